// Who is in a replay, and what they are pressing.
#include <algorithm>
#include <numbers>
#include <string>
#include <utility>

#include <fmt/core.h>

#include "client/viewer/ui/panels.h"
#include "client/viewer/ui/widgets.h"

namespace crumple::viewer {
namespace {

const std::string& shown_name(const RecordedPlayer& player) { return player.name.empty() ? player.id : player.name; }

/// Whether it is their seat, or a vehicle that their seat is in.
bool is_at(const RecordedPlayer& player, std::uint32_t entity, const View& view) {
    return player.seat == entity || std::ranges::any_of(view.characters(), [&](const CharacterView& character) {
               return character.entity == player.seat && character.vehicle == entity;
           });
}

/// From -1 at its left to 1 at its right.
void control_bar(const char* name, float value) {
    const ImVec2 size{120, 8};
    ImGui::TextDisabled("%s", name);
    ImGui::SameLine(75);
    const ImVec2 corner{ImGui::GetCursorScreenPos().x, ImGui::GetCursorScreenPos().y + 5};
    const float middle = corner.x + size.x / 2;
    const float end = middle + value * size.x / 2;
    ImDrawList& canvas = *ImGui::GetWindowDrawList();
    canvas.AddRectFilled(corner, {corner.x + size.x, corner.y + size.y}, ImGui::GetColorU32(ImGuiCol_FrameBg));
    canvas.AddRectFilled({std::min(middle, end) - 0.5F, corner.y}, {std::max(middle, end) + 0.5F, corner.y + size.y},
                         ImColor(kAccent));
    ImGui::Dummy(size);
}

std::string switches_held(const Input& input) {
    std::string held;
    for (const auto& [name, is_held] : {std::pair{"handbrake", input.handbrake},
                                        {"boost", input.boost},
                                        {"jump", input.jump},
                                        {"use", input.use},
                                        {"sprint", input.sprint},
                                        {"mantle", input.mantle},
                                        {"grab", input.grab},
                                        {"toss", input.toss},
                                        {"next place", input.next_place},
                                        {"crouch", input.posture == Posture::kCrouch},
                                        {"prone", input.posture == Posture::kProne}}) {
        if (is_held) held.append(name).append("  ");
    }
    for (unsigned bit = 0; bit < 16; ++bit) {
        if ((input.buttons >> bit & 1U) != 0) held += fmt::format("button {}  ", bit);
    }
    return held;
}

void show_controls(const Input& input, bool is_on_foot) {
    if (is_on_foot) {
        control_bar("walk X", input.walk[0]);
        control_bar("walk Z", input.walk[1]);
    } else {
        control_bar("throttle", input.throttle);
        control_bar("brake", input.brake);
        control_bar("steer", input.steer);
    }
    for (const auto& [name, value] : {std::pair{"clutch", input.clutch},
                                      {"pitch", input.pitch},
                                      {"roll", input.roll},
                                      {"axis 0", input.axes[0]},
                                      {"axis 1", input.axes[1]},
                                      {"axis 2", input.axes[2]},
                                      {"axis 3", input.axes[3]}}) {
        if (value != 0) control_bar(name, value);
    }
    constexpr double kDegrees = 180 / std::numbers::pi;
    if (input.aim) ImGui::Text("aim %.1f°, %.1f°", (*input.aim)[0] * kDegrees, (*input.aim)[1] * kDegrees);
    if (input.gear != 0) ImGui::Text("gear %d", input.gear);
    coloured_text(kAccent, switches_held(input));
}

}  // namespace

void show_input(const Session& session, float lift) {
    const std::optional<std::uint32_t> followed = session.camera.followed();
    if (!followed) return;
    const View& view = *session.view();
    std::vector<RecordedPlayer> players = session.playback->players();
    std::erase_if(players, [&](const RecordedPlayer& player) { return !is_at(player, *followed, view); });
    if (players.empty()) return;
    begin_box("input", {0.25F, 1}, ImGuiWindowFlags_NoInputs, lift);
    for (const RecordedPlayer& player : players) {
        plain_text(shown_name(player));
        show_controls(player.input, std::ranges::any_of(view.characters(), [&](const CharacterView& character) {
                          return character.entity == player.seat && !character.vehicle;
                      }));
    }
    ImGui::End();
}

void list_players(Session& session) {
    constexpr std::size_t kMostRows = 5;
    const std::vector<RecordedPlayer> players = session.playback->players();
    if (players.empty()) return ImGui::TextDisabled("None");
    ImGui::BeginChild("players", {0, ImGui::GetTextLineHeightWithSpacing() *
                                         static_cast<float>(std::min(players.size(), kMostRows))});
    for (const RecordedPlayer& player : players) {
        const Entity* seat = player.seat ? session.view()->find_entity(*player.seat) : nullptr;
        ImGui::PushID(static_cast<int>(&player - players.data()));
        if (ImGui::Selectable("##player", seat != nullptr && seat->id == session.camera.followed()) && seat != nullptr)
            session.camera.follow(seat->id);
        ImGui::SameLine(0, 0);
        plain_text(shown_name(player) + (seat != nullptr ? ", in " + seat->name : ", watching"));
        ImGui::PopID();
    }
    ImGui::EndChild();
}

}  // namespace crumple::viewer
