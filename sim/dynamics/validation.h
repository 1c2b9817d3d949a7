// Checks of what comes from files and the network. Each throws InputError with the cause; the caller adds the place.
#pragma once

#include "sim/collision/mass.h"
#include "sim/dynamics/body_def.h"

namespace crumple::sim {

void validate(const WorldPoint& point);
void validate(const Pose& pose);
void validate_direction(const Direction& direction);
void validate_speeds(const Velocity& velocity, const AngularVelocity& angular_velocity);
void validate(const Placement& placement);
void validate(const BodyTraits& traits);
void validate_mass(Mass mass);
/// Whether a body that moves in this way may have this shape.
void validate_shape_for(const Shape& shape, Motion motion);
/// The same for a shape with these bounds that is no mesh.
void validate_moving_size(const Aabb& bounds);

}  // namespace crumple::sim
