#include "sim/dynamics/validation.h"

#include "sim/math/checks.h"
#include "sim/math/limits.h"

namespace crumple::sim {

void validate(const WorldPoint& point) {
    for (int axis = 0; axis < 3; ++axis) {
        require(point[axis] >= -limits::kCoordinate && point[axis] <= limits::kCoordinate,
                "a position must be within 131,072 m of the origin on each axis");
    }
}

void validate(const Pose& pose) {
    validate(pose.position);
    require(is_unit(pose.rotation), "a rotation must be a unit quaternion");
}

void validate_direction(const Direction& direction) {
    require(abs(length(direction) - Ratio::one()) < 0.001_ratio, "a direction must have a length of 1");
}

void validate_speeds(const Velocity& velocity, const AngularVelocity& angular_velocity) {
    require(length(velocity) <= limits::kSpeed + 0.001_mps, "a speed may be at most 500 m/s");
    require(length(angular_velocity) <= limits::kAngularSpeed + 0.1_radps, "a spin may be at most 1,000 rad/s");
}

void validate(const Placement& placement) {
    validate(placement.pose);
    validate_speeds(placement.velocity, placement.angular_velocity);
}

void validate(const BodyTraits& traits) {
    validate(traits.material);
    for (const Tuning damping : {traits.linear_damping, traits.angular_damping}) {
        require(damping >= Tuning{} && damping <= limits::kDamping, "damping must be from 0 to 1,000");
    }
    require(std::max(traits.locked_position.bits, traits.locked_rotation.bits) <= AxisSet::kAll,
            "only X, Y and Z can be locked");
    require(abs(traits.gravity_scale) <= limits::kGravityScale, "a gravity scale must be from -10 to 10");
    require(traits.rolling_resistance >= Tuning{} && traits.rolling_resistance <= Tuning::one(),
            "rolling resistance must be from 0 to 1");
    require(length(traits.surface_velocity) <= limits::kSpeed + 0.001_mps, "a surface may move at up to 500 m/s");
}

void validate_mass(Mass mass) {
    // The slack is for a mass at the limit that was worked out from a density.
    require(mass >= limits::kMinMass * 0.999_number && mass <= limits::kMaxMass * 1.001_number,
            "a mass must be from 1 g to 1,000,000 t");
}

void validate_shape_for(const Shape& shape, Motion motion) {
    require(motion != Motion::kDynamic || !shape.is_mesh(), "a dynamic body cannot have a triangle mesh as its shape");
    if (motion != Motion::kStatic) validate_moving_size(shape.bounds());
}

void validate_moving_size(const Aabb& bounds) {
    const Length size = largest_component(bounds.size());
    require(size + Length{4} >= limits::kMinMovingSize && size - Length{4} <= limits::kMaxMovingSize,
            "a body that moves must be from 2 cm to 64 m across");
    require(Aabb{}.inflated(limits::kMaxMovingReach).contains(bounds),
            "a body that moves may reach at most 256 m from its origin");
}

}  // namespace crumple::sim
