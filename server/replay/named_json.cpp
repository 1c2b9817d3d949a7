#include "server/replay/named_json.h"

#include <algorithm>
#include <array>
#include <numbers>

#include <fmt/core.h>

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
std::string_view event_type_of(const Happening& happening) {
    if constexpr (requires { Happening::kEventType; }) {
        return Happening::kEventType;
    } else {
        return std::visit([](const auto& inner) { return event_type_of(inner); }, happening);
    }
}

/// The table inside `what`, however deeply its variants nest.
Reflected event_fields_of(const sim::Event& event) {
    constexpr std::size_t kWhatField = 1;
    Reflected fields = reflect(event)[kWhatField];
    while (fields.kind() == Kind::kChoice) fields = fields.chosen().value();
    return fields;
}

}  // namespace

NamedJson::NamedJson(const sim::WorldSettings& settings, const sim::Structure& structure)
    : surfaces_(settings.surfaces) {
    learn_names(structure.whole());
}

void NamedJson::learn_names(const sim::StructureDelta& changes) {
    for (const sim::EntityRecord& entity : changes.entities) entity_names_[entity.id] = entity.def.name;
    for (const sim::BodyRecord& body : changes.bodies) {
        body_names_[body.id] = entity_names_[body.entity] + (body.part.empty() ? "" : "/" + body.part);
    }
}

void NamedJson::forget_names(const sim::StructureDelta& changes) {
    for (const sim::EntityId entity : changes.removed_entities) entity_names_.erase(entity);
    for (const sim::BodyId body : changes.removed_bodies) body_names_.erase(body);
}

std::string_view NamedJson::write_event(JsonWriter& json, const sim::Event& event) const {
    const std::string_view type = event_type_of(event.what);
    const Reflected fields = event_fields_of(event);
    json.begin_object().field("tick", event.tick).field("type", type);
    for (std::size_t i = 0; i < fields.size(); ++i) write_value(json.key(fields.type().members[i].name), fields[i]);
    json.end_object();
    return type;
}

bool NamedJson::write_name(JsonWriter& json, const Reflected& value) const {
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

void NamedJson::write_value(JsonWriter& json, const Reflected& value) const {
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

}  // namespace crumple::server
