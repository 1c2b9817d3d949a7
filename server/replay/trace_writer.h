#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>

#include "protocol/log/game_record.h"
#include "server/platform/output_file.h"
#include "server/replay/named_json.h"
#include "server/replay/trace_filter.h"

namespace crumple::server {

/// What led to a tick, and what came of it.
struct TracedStep {
    sim::Tick tick = 0;
    std::span<const sim::Command> commands;
    const protocol::GameRecord& game;
    const sim::StructureDelta& changes;
    std::span<const sim::Event> events;
};

/// Writes a trace, as docs/reference/commands.md describes it, of a World or of a LogReader that follows its state
/// track.
class TraceWriter {
public:
    enum class Velocities : std::uint8_t { kInclude, kLeaveOut };

    /// The file must outlive it. It starts with this structure and these players.
    TraceWriter(OutputFile& file, const sim::WorldSettings& settings, const sim::Structure& structure,
                Velocities velocities, TraceChoice choice = {}, const protocol::GameState& game = {});

    /// After every step, whether or not it gets a line.
    void note_step(const TracedStep& step);

    /// Does nothing if this tick has its line already.
    template <class Source>
    void write_line(const Source& source) {
        write_line(source.tick(), source.hash(), source.structure(), [&](sim::BodyId id) { return source.motion(id); });
    }

    const TraceFilter& filter() const { return filter_; }

private:
    void write_line(sim::Tick tick, std::uint64_t hash, const sim::Structure& structure,
                    const std::function<sim::BodyMotion(sim::BodyId)>& motion_of);
    void write_body(const sim::BodyRecord& body, const sim::BodyMotion& motion, bool is_chassis);

    JsonWriter& begin_event(sim::Tick tick, std::string_view type);
    /// Adds `sender`, and the `name` of one that is a player.
    void write_sender(std::string_view sender);
    void note_player(sim::Tick tick, const protocol::PlayerNote& note);
    void note_input(sim::Tick tick, const protocol::InputNote& note);
    void note_command(const TracedStep& step, std::size_t index);
    void note_data(const TracedStep& step);

    OutputFile& file_;
    Velocities velocities_;
    TraceFilter filter_;
    NamedJson named_;
    /// By id. They stay after leaving, since their last commands may follow that.
    std::map<std::string, protocol::PlayerNote, std::less<>> players_;
    /// Those since the last line.
    JsonWriter events_;
    JsonWriter line_;
    sim::Tick last_line_tick_ = -1;
};

}  // namespace crumple::server
