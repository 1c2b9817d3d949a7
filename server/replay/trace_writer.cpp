#include "server/replay/trace_writer.h"

#include <algorithm>
#include <array>
#include <numbers>
#include <utility>

#include <fmt/core.h>

#include "server/replay/log_file.h"

namespace crumple::server {
namespace {

using protocol::Kind;
using protocol::reflect;
using protocol::Reflected;

constexpr std::array<std::string_view, 3> kMotionNames = {"static", "kinematic", "dynamic"};

/// As many as the number has, and at least six.
int decimals_of(const protocol::Type& type) { return std::clamp(type.fraction_bits * 3 / 10, 6, 9); }

void write_number(JsonWriter& json, const Reflected& value) {
    if (value.as<sim::Angle>() != nullptr) {
        json.value(value.number() * 180 / std::numbers::pi);
    } else if (value.kind() == Kind::kWide) {
        json.literal(fmt::format("{:.8g}", std::clamp(value.number(), -1e300, 1e300)));
    } else if (value.type().fraction_bits > 0) {
        json.value(value.number(), decimals_of(value.type()));
    } else {
        json.literal(to_text(value));
    }
}

template <class Id>
void write_known(JsonWriter& json, const std::map<Id, std::string>& names, Id id) {
    const auto found = names.find(id);
    found == names.end() ? json.null() : json.value(found->second);
}

template <class Happening>
std::pair<std::string_view, Reflected> innermost(const Happening& happening) {
    if constexpr (requires { Happening::kEventType; }) {
        return {Happening::kEventType, reflect(happening)};
    } else {
        return std::visit([](const auto& inner) { return innermost(inner); }, happening);
    }
}

}  // namespace

TraceWriter::TraceWriter(OutputFile& file, const sim::WorldSettings& settings, const sim::Structure& structure,
                         Velocities velocities)
    : file_(file), velocities_(velocities), surfaces_(settings.surfaces) {
    learn_names(structure.whole());
}

void TraceWriter::learn_names(const sim::StructureDelta& changes) {
    for (const sim::EntityRecord& entity : changes.entities) entity_names_[entity.id] = entity.def.name;
    for (const sim::BodyRecord& body : changes.bodies) {
        body_names_[body.id] = entity_names_[body.entity] + (body.part.empty() ? "" : "/" + body.part);
    }
}

void TraceWriter::note_step(const sim::StructureDelta& changes, std::span<const sim::Event> events) {
    learn_names(changes);
    for (const sim::Event& event : events) write_event(event);
}

void TraceWriter::write_event(const sim::Event& event) {
    const auto [type, fields] = innermost(event.what);
    events_.begin_object().field("tick", event.tick).field("type", type);
    for (std::size_t i = 0; i < fields.size(); ++i) write_value(events_.key(fields.type().members[i].name), fields[i]);
    events_.end_object();
}

bool TraceWriter::write_name(JsonWriter& json, const Reflected& value) const {
    if (const auto* entity = value.as<sim::EntityId>()) {
        write_known(json, entity_names_, *entity);
    } else if (const auto* body = value.as<sim::BodyId>()) {
        write_known(json, body_names_, *body);
    } else if (value.as<sim::SurfaceId>() != nullptr) {
        value.bits() < surfaces_.size() ? json.value(surfaces_[value.bits()]) : json.null();
    } else if (value.as<sim::Motion>() != nullptr) {
        json.value(kMotionNames.at(value.bits()));
    } else {
        return false;
    }
    return true;
}

void TraceWriter::write_value(JsonWriter& json, const Reflected& value) const {
    switch (value.kind()) {
        case Kind::kText:
            json.value(value.text());
            break;
        case Kind::kTuple:
        case Kind::kList:
            json.begin_array();
            for (std::size_t i = 0; i < value.size(); ++i) write_value(json, value[i]);
            json.end_array();
            break;
        case Kind::kTable:
            json.begin_object();
            for (std::size_t i = 0; i < value.size(); ++i)
                write_value(json.key(value.type().members[i].name), value[i]);
            json.end_object();
            break;
        case Kind::kChoice:
            value.chosen() ? write_value(json, *value.chosen()) : void(json.null());
            break;
        default:
            if (value.type().fraction_bits > 0 || !write_name(json, value)) write_number(json, value);
    }
}

void TraceWriter::write_body(const sim::BodyRecord& body, const sim::BodyMotion& motion, bool is_chassis) {
    const auto field = [this](std::string_view name, const auto& value) {
        write_value(line_.key(name), reflect(value));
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
            entity != structure.entities().end() && std::holds_alternative<sim::VehicleDef>(entity->second.def.kind);
        write_body(body, motion_of(id), is_vehicle && body.part.empty());
    }
    line_.end_array().key("events").begin_array().literal(events_.text()).end_array().end_object();
    events_.clear();
    file_.write(line_.text() + '\n');
}

}  // namespace crumple::server
