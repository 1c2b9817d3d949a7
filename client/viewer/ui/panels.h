// The parts of the interface. Each lays itself out within an ImGui frame.
#pragma once

#include "client/viewer/session/session.h"

namespace crumple::viewer {

/// `lift` keeps it above the timeline.
void show_gauges(const Session& session, float lift);
/// What a game's rules have to say: its clock, scores and messages and the player's own data. And the crosshair.
void show_game(const Session& session, float lift);
void show_stress_legend(float lift);
void show_help(const Session& session, bool in_full);
/// Notices, and the state of a connection that is not playing.
void show_status(Session& session);

/// What has been typed into the side panel.
struct TypedText {
    std::array<char, 64> entity_filter{};
    std::array<char, 2048> command{};
};
void show_side_panel(Session& session, TypedText& typed, float lift);

/// Returns its height.
float show_timeline(Session& session);
/// What the player whom the camera follows is pressing, in a replay.
void show_input(const Session& session, float lift);
/// Two sections of the side panel, in a replay.
void list_found_events(Session& session);
void list_players(Session& session);
/// At the end of the log, playing starts again from its beginning.
void toggle_pause(Playback& playback);

}  // namespace crumple::viewer
