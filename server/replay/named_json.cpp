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
const std::string* known_name(const std::map<Id, std::string>& names, Id id) {
    const auto found = names.find(id);
    return found == names.end() ? nullptr : &found->second;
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
    : surfaces_(std::make_shared<const std::vector<std::string>>(settings.surfaces)) {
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

std::string_view type_of_event(const sim::Event& event) { return event_type_of(event.what); }

std::optional<const std::string*> NamedJson::name_of(const Reflected& value) const {
    static const std::array<std::string, 3> motions{"static", "kinematic", "dynamic"};
    if (value.type().fraction_bits > 0) return std::nullopt;
    if (const auto* entity = value.as<sim::EntityId>()) return known_name(entity_names_, *entity);
    if (const auto* body = value.as<sim::BodyId>()) return known_name(body_names_, *body);
    if (value.as<sim::SurfaceId>() != nullptr)
        return value.bits() < surfaces_->size() ? &(*surfaces_)[value.bits()] : nullptr;
    if (value.as<sim::Motion>() != nullptr) return &motions.at(value.bits());
    return std::nullopt;
}

NamedJson NamedJson::of_events(std::span<const sim::Event> events) const {
    NamedJson copy;
    copy.surfaces_ = surfaces_;
    for (const sim::Event& event : events) copy_names(event_fields_of(event), copy);
    return copy;
}

void NamedJson::copy_names(const Reflected& value, NamedJson& copy) const {
    const auto copy_one = [](const auto& from, auto& into, auto id) {
        const std::string* name = into.contains(id) ? nullptr : known_name(from, id);
        if (name != nullptr) into.emplace(id, *name);
    };
    if (value.kind() == Kind::kTable || value.kind() == Kind::kList) {
        for (std::size_t i = 0; i < value.size(); ++i) copy_names(value[i], copy);
    } else if (value.kind() == Kind::kChoice && value.chosen()) {
        copy_names(*value.chosen(), copy);
    } else if (const auto* entity = value.as<sim::EntityId>()) {
        copy_one(entity_names_, copy.entity_names_, *entity);
    } else if (const auto* body = value.as<sim::BodyId>()) {
        copy_one(body_names_, copy.body_names_, *body);
    }
}

content::Value NamedJson::value_of(const sim::Event& event) const {
    content::Value value = value_of(event_fields_of(event));
    value.set("tick", {event.tick});
    value.set("type", {std::string(type_of_event(event))});
    return value;
}

content::Value NamedJson::value_of(const Reflected& value) const {
    using content::Value;
    if (value.kind() == Kind::kText) return {value.text()};
    if (value.kind() == Kind::kChoice) return value.chosen() ? value_of(*value.chosen()) : Value{};
    if (value.kind() == Kind::kTuple || value.kind() == Kind::kList) {
        Value::List list(value.size());
        for (std::size_t i = 0; i < list.size(); ++i) list[i] = value_of(value[i]);
        return {std::move(list)};
    }
    if (value.kind() == Kind::kTable) {
        Value::Table table;
        table.reserve(value.size() + 2);
        for (std::size_t i = 0; i < value.size(); ++i)
            table.push_back({std::string(value.type().members[i].name), value_of(value[i])});
        return {std::move(table)};
    }
    if (const auto name = name_of(value)) return *name != nullptr ? Value{**name} : Value{};
    if (value.kind() == Kind::kBool) return {value.bits() != 0};
    if (value.as<sim::Angle>() != nullptr) return {value.number() * 180 / std::numbers::pi};
    const bool is_whole = value.kind() != Kind::kWide && value.type().fraction_bits == 0;
    return is_whole ? Value{static_cast<std::int64_t>(value.bits())} : Value{value.number()};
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
            if (const auto name = name_of(value)) {
                *name != nullptr ? json.value(**name) : json.null();
            } else {
                write_number(json, value);
            }
    }
}

}  // namespace crumple::server
