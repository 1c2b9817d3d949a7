#pragma once

#include <map>
#include <string>
#include <vector>

#include "protocol/codec/reflected.h"
#include "server/platform/json_writer.h"
#include "sim/core/event.h"
#include "sim/core/settings.h"
#include "sim/core/structure.h"

namespace crumple::server {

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

private:
    bool write_name(JsonWriter& json, const protocol::Reflected& value) const;

    std::vector<std::string> surfaces_;
    std::map<sim::EntityId, std::string> entity_names_;
    std::map<sim::BodyId, std::string> body_names_;
};

}  // namespace crumple::server
