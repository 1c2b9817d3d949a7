#include "server/replay/trace_writer.h"

#include <utility>

#include "server/replay/log_file.h"

namespace crumple::server {

TraceWriter::TraceWriter(OutputFile& file, const sim::WorldSettings& settings, const sim::Structure& structure,
                         Velocities velocities)
    : file_(file), velocities_(velocities), named_(settings, structure) {}

void TraceWriter::note_step(const sim::StructureDelta& changes, std::span<const sim::Event> events) {
    named_.learn_names(changes);
    for (const sim::Event& event : events) named_.write_event(events_, event);
}

void TraceWriter::write_body(const sim::BodyRecord& body, const sim::BodyMotion& motion, bool is_chassis) {
    const auto field = [this](std::string_view name, const auto& value) {
        named_.write_value(line_.key(name), protocol::reflect(value));
    };
    line_.begin_object();
    field("name", body.id);
    field("entity", body.entity);
    field("motion", body.motion);
    field("mass", body.mass);
    field("asleep", motion.asleep);
    field("position", motion.pose.position);
    field("rotation", motion.pose.rotation);
    if (velocities_ == Velocities::kInclude) {
        field("velocity", motion.velocity);
        field("angular_velocity", motion.angular_velocity);
    }
    if (is_chassis) field("wheels", motion.wheels);
    line_.end_object();
}

void TraceWriter::write_line(sim::Tick tick, std::uint64_t hash, const sim::Structure& structure,
                             const std::function<sim::BodyMotion(sim::BodyId)>& motion_of) {
    if (std::exchange(last_line_tick_, tick) == tick) return;
    line_.clear();
    line_.begin_object().field("tick", tick).field("hash", hash_text(hash)).key("bodies").begin_array();
    for (const auto& [id, body] : structure.bodies()) {
        const auto entity = structure.entities().find(body.entity);
        const bool is_vehicle =
            entity != structure.entities().end() && entity->second.def.kind.holds<sim::VehicleDef>();
        write_body(body, motion_of(id), is_vehicle && body.part.empty());
    }
    line_.end_array().key("events").begin_array().literal(events_.text()).end_array().end_object();
    events_.clear();
    file_.write(line_.text() + '\n');
}

}  // namespace crumple::server
