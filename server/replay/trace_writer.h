#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "protocol/codec/reflected.h"
#include "server/replay/json_writer.h"
#include "server/replay/output_file.h"
#include "sim/world/event.h"
#include "sim/world/settings.h"
#include "sim/world/structure.h"

namespace crumple::server {

/// Writes a trace, as docs/commands.md describes it, of a World or of a LogReader that follows its state track.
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
    void write_event(const sim::Event& event);
    void write_value(JsonWriter& json, const protocol::Reflected& value) const;
    bool write_name(JsonWriter& json, const protocol::Reflected& value) const;
    void learn_names(const sim::StructureDelta& changes);

    OutputFile& file_;
    Velocities velocities_;
    std::vector<std::string> surfaces_;
    /// Names stay after a removal, since later events can mention what has gone.
    std::map<sim::EntityId, std::string> entity_names_;
    std::map<sim::BodyId, std::string> body_names_;
    /// Those since the last line.
    JsonWriter events_;
    JsonWriter line_;
    sim::Tick last_line_tick_ = -1;
};

}  // namespace crumple::server
