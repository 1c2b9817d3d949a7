#pragma once

#include "content/models/model.h"
#include "content/reading/scene_builder.h"
#include "sim/collision/shape_def.h"

namespace crumple::content {

/// Of a `shape`, but for those that go with a height field.
Keys shape_keys();

/// A table with one of box, sphere, capsule, cylinder and hull.
sim::ConvexDef read_convex(const Field& shape);

/// Any shape as a solid: a primitive, a compound, or a mesh decomposed into hulls.
sim::ShapeDef read_solid(const Field& shape, SceneBuilder& builder);

/// Decomposes all or part of a mesh shape, as its `hulls` says.
sim::CompoundDef hulls_of(const ModelMesh& mesh, const Field& shape);
int read_hull_count(const Field& hulls);

/// Of the solid that a mesh shape encloses, given that of its hulls, which also hold air.
double volume_of_mesh(const Field& shape, double hull_volume, SceneBuilder& builder);

/// Refuses all or part of a mesh shape that is beyond the limits for shapes, as one in centimetres often is.
void check_model_size(const Bounds3d& bounds, const Field& shape);

/// Gives the builder the look of a shape that is a mesh, and for any other takes back the look that it has.
void give_look_of(const Field& shape, SceneBuilder& builder);

/// Whether a shape is `{ mesh = ... }`. It also checks the shape's keys, and refuses a height field.
bool is_mesh(const Field& shape);

/// The model of a shape that is a mesh, cut down to its `node` if it names one.
Model read_mesh_model(const Field& shape, SceneBuilder& builder);

/// For each node or material, whether its name fits a pattern, or any of a list of them. All do if `patterns` is
/// absent. Refuses a pattern that fits none.
std::vector<bool> match_nodes(const Field& patterns, const Model& model);
std::vector<bool> match_materials(const Field& patterns, const Model& model);

/// The keys scale, up, forward and scene of a table that names a model.
ModelOptions read_model_options(const Field& table);

}  // namespace crumple::content
