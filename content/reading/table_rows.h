// How a feature says what it adds to scenes. scene/tables.cpp lists the rows.
#pragma once

#include <string_view>

#include "content/reading/field.h"
#include "content/reading/scene_builder.h"
#include "content/reading/targets.h"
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

}  // namespace crumple::content
