#pragma once

#include "content/reading/scene_builder.h"
#include "sim/core/dent_data.h"

namespace crumple::content {

/// `dents` of [world]: true, false or a table of switches.
sim::DentSwitches read_dent_switches(const Field& dents);

/// What a shape of this size and mass gets where its profile says nothing. A body that is not dynamic has no mass.
sim::DentProfile default_dents(const sim::Aabb& bounds, sim::Mass mass);

/// Changes the profile as `dents` says, which is true, false or a table, and labels the shape's rigid children.
/// The result has still to be validated.
void read_dents(const Field& dents, sim::DentProfile& profile, sim::ShapeDef& shape);

/// Warns if collision is meant to follow the dents, but nothing of the shape can.
void warn_if_rigid(const Field& about, const sim::DentProfile& profile, const sim::ShapeDef& shape,
                   SceneBuilder& builder);

/// `dents` of a [[body]], whose shape and mass have been read.
void read_body_dents(const Field& table, sim::BodyDef& body, SceneBuilder& builder);

}  // namespace crumple::content
