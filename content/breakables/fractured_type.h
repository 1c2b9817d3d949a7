#pragma once

#include "content/breakables/type_looks.h"

namespace crumple::content {

const Keys& fracture_keys();

/// Fractures a model, which is all or part of a mesh `shape`, as a `fracture` table says. The keys of both are the
/// caller's to check. `frame` moves the look but not the type.
BakedType fracture_model(const Model& model, const Field& shape, const Field& fracture, const sim::Substance& substance,
                         SceneBuilder& builder, const Affine3d& frame = {});

/// Fractures a table's `shape` as its `fracture` says. `frame` moves the look but not the type.
BakedType read_fractured_type(const Field& table, const sim::Substance& substance, SceneBuilder& builder,
                              const Affine3d& frame = {});

}  // namespace crumple::content
