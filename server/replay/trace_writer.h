#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "server/platform/output_file.h"
#include "server/replay/named_json.h"

namespace crumple::server {

/// Writes a trace, as docs/reference/commands.md describes it, of a World or of a LogReader that follows its state
/// track.
class TraceWriter {
public:
    enum class Velocities : std::uint8_t { kInclude, kLeaveOut };

    /// The file must outlive it.
    TraceWriter(OutputFile& file, const sim::WorldSettings& settings, const sim::Structure& structure,
                Velocities velocities);

    /// After every step, whether or not it gets a line.
    void note_step(const sim::StructureDelta& changes, std::span<const sim::Event> events);

    /// Does nothing if this tick has its line already.
    template <class Source>
    void write_line(const Source& source) {
        write_line(source.tick(), source.hash(), source.structure(), [&](sim::BodyId id) { return source.motion(id); });
    }

private:
    void write_line(sim::Tick tick, std::uint64_t hash, const sim::Structure& structure,
                    const std::function<sim::BodyMotion(sim::BodyId)>& motion_of);
    void write_body(const sim::BodyRecord& body, const sim::BodyMotion& motion, bool is_chassis);

    OutputFile& file_;
    Velocities velocities_;
    NamedJson named_;
    /// Those since the last line.
    JsonWriter events_;
    JsonWriter line_;
    sim::Tick last_line_tick_ = -1;
};

}  // namespace crumple::server
