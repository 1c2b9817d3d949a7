#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "content/text/value.h"
#include "protocol/codec/reflected.h"
#include "server/platform/json_writer.h"
#include "sim/core/event.h"
#include "sim/core/settings.h"
#include "sim/core/structure.h"

namespace crumple::server {

/// Such as "contact".
std::string_view type_of_event(const sim::Event& event);

/// Writes a world's values in SI units, with entities, bodies and surfaces by name.
class NamedJson {
public:
    NamedJson(const sim::WorldSettings& settings, const sim::Structure& structure);

    /// A name stays after its removal, since later events can mention what has gone, until it is forgotten.
    void learn_names(const sim::StructureDelta& changes);
    void forget_names(const sim::StructureDelta& changes);

    /// Returns its type.
    std::string_view write_event(JsonWriter& json, const sim::Event& event) const;
    void write_value(JsonWriter& json, const protocol::Reflected& value) const;

    /// A small copy, which knows only the names that these need.
    NamedJson of_events(std::span<const sim::Event> events) const;
    /// What write_event() writes, without the detour through text.
    content::Value value_of(const sim::Event& event) const;

private:
    NamedJson() = default;

    void copy_names(const protocol::Reflected& value, NamedJson& copy) const;
    content::Value value_of(const protocol::Reflected& value) const;
    /// Null for a name that is not known, and nothing for a value that has none.
    std::optional<const std::string*> name_of(const protocol::Reflected& value) const;

    std::shared_ptr<const std::vector<std::string>> surfaces_;
    std::map<sim::EntityId, std::string> entity_names_;
    std::map<sim::BodyId, std::string> body_names_;
};

}  // namespace crumple::server
