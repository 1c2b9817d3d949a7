// A level is a body whose shape is a triangle mesh. Its `picks` choose nodes and materials by name, to leave them out,
// give them a surface, or make entities of them where they stand. The marks in its model do the same for what no pick
// takes.
#pragma once

#include <string>
#include <vector>

#include "content/reading/scene_builder.h"
#include "content/scene/tables.h"
#include "sim/collision/shape_def.h"

namespace crumple::content {

/// The triangles that the body keeps. It gives the builder their look.
sim::MeshDef read_level_mesh(const Field& body, SceneBuilder& builder);

/// An entity that a pick or a mark makes, as the table that a user would write for it.
struct PickedEntity {
    /// Null for a place.
    const EntityTable* kind = nullptr;
    /// Its root is the table.
    Document document;
    sim::Pose pose;
};

/// Both are for any [[body]]. The second is for one that has been read.
std::vector<PickedEntity> read_picked_entities(const Field& body, SceneBuilder& builder);
std::vector<PickedEntity> read_marked_entities(const Field& body, SceneBuilder& builder);

}  // namespace crumple::content
