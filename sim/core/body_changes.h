// What commands can change of a body or a vehicle once it has been spawned.
#pragma once

#include <cstdint>
#include <optional>

#include "sim/core/ids.h"
#include "sim/dynamics/body_def.h"

namespace crumple::sim {

/// Multiples of what a vehicle's type says.
struct VehicleTuning {
    static constexpr Tuning kMost = 10_tuning;

    /// The engine's torque, and the clutch's.
    Tuning power = Tuning::one();
    /// The tyres' friction.
    Tuning grip = Tuning::one();
    Tuning brakes = Tuning::one();
    /// The lock.
    Tuning steering = Tuning::one();
    Tuning drag = Tuning::one();

    CRUMPLE_FIELDS(VehicleTuning, power, grip, brakes, steering, drag)
};

/// What is absent stays as it is.
struct BodyChanges {
    /// Of a vehicle, with all of its parts.
    std::optional<Mass> mass;
    std::optional<Tuning> friction;
    std::optional<Tuning> restitution;
    std::optional<std::uint32_t> layers;
    std::optional<std::uint32_t> collides_with;
    std::optional<std::uint32_t> group;
    /// Only for a vehicle.
    std::optional<VehicleTuning> tuning;

    CRUMPLE_FIELDS(BodyChanges, mass, friction, restitution, layers, collides_with, group, tuning)
};

/// Throws InputError for a mass or a tuning beyond the limits.
void validate(const BodyChanges& changes);

/// For the main body of a plain body or a vehicle. A repair keeps the changes.
struct ChangeBody {
    EntityId target = EntityId::kNone;
    BodyChanges changes;

    CRUMPLE_FIELDS(ChangeBody, target, changes)
};

}  // namespace crumple::sim
