// Everything that a scene can hold. A new kind of entity or command is one row in tables.cpp.
#pragma once

#include <string_view>
#include <vector>

#include "content/scene/field.h"
#include "content/scene/scene_builder.h"
#include "content/scene/targets.h"
#include "sim/core/command.h"

namespace crumple::content {

/// A [[table]] that makes an entity.
struct EntityTable {
    std::string_view name;
    /// Its own keys. The caller checks them, and reads name, position, rotation and colour; also velocity,
    /// angular_velocity and seat if they are listed here. An entity that may have `seat` is a seat unless that is
    /// false.
    Keys keys;
    sim::EntityKind (*read)(const Field& table, SceneBuilder& builder);
};

/// An action of a [[command]], or of the HTTP command route.
struct ActionTable {
    std::string_view name;
    /// The caller checks them.
    Keys keys;
    sim::Command (*read)(const Field& action, const Targets& targets);
};

const std::vector<EntityTable>& entity_tables();
const std::vector<ActionTable>& action_tables();
/// Top-level tables that entities refer to, which their readers find through SceneBuilder::root().
const Keys& preset_tables();

template <class Table>
Keys names_of(const std::vector<Table>& tables) {
    Keys names;
    for (const Table& table : tables) names.push_back(table.name);
    return names;
}

}  // namespace crumple::content
