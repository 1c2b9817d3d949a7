#pragma once

#include <span>
#include <vector>

#include "content/reading/table_rows.h"

namespace crumple::content {

const Keys& joint_keys();

sim::EntityKind read_joint(const Field& table, SceneBuilder& builder);

/// The keys of a [[joint]], or of an `attach`. `kind` is the type of one that does not give any.
sim::JointDef read_joint_def(const Field& table, std::optional<sim::JointKind> kind);

/// `speed`, `target` or `pose`, and the keys that go with them, for this joint.
sim::JointMotor read_motor(const Field& table, const sim::JointDef& joint);

/// Refuses a joint that names something that is not there, or that has no body.
void check_joint_sides(const Field& table, const Targets& targets);

/// The same for each [[joint]] of a scene, and for one that is out of its body's reach. The entities are in order of
/// name.
void check_joint_tables(const Field& tables, std::span<const sim::EntityDef> entities);

std::vector<ActionTable> joint_actions();

}  // namespace crumple::content
