#pragma once

#include <cstdint>

#include "sim/collision/shape_def.h"
#include "sim/math/pose.h"

namespace crumple::sim {

/// A slot in the low bits, and above them a count of the slot's uses, so that a stale id does not name a new body.
enum class BodyId : std::uint32_t { kNone = 0xffffffff };

inline constexpr int kBodySlotBits = 20;

constexpr std::uint32_t slot_of(BodyId id) { return static_cast<std::uint32_t>(id) & ((1U << kBodySlotBits) - 1); }

enum class Motion : std::uint8_t { kStatic, kKinematic, kDynamic };
constexpr Motion last_value(Motion) { return Motion::kDynamic; }

/// What a body counts as when it strikes something.
enum class Source : std::uint8_t { kObject, kVehicle, kCharacter, kRagdoll, kWeapon, kExplosion };
constexpr Source last_value(Source) { return Source::kExplosion; }

/// Two bodies meet if each one's mask has a layer of the other, unless they are in one group.
struct Filter {
    std::uint32_t layers = 1;
    std::uint32_t mask = 0xffffffff;
    /// 0 is no group.
    std::uint32_t group = 0;

    constexpr bool meets(const Filter& other) const {
        return (mask & other.layers) != 0 && (other.mask & layers) != 0 && (group == 0 || group != other.group);
    }

    CRUMPLE_FIELDS(Filter, layers, mask, group)
};

/// Some of the world's axes: X is 1, Y is 2 and Z is 4.
struct AxisSet {
    static constexpr std::uint8_t kAll = 7;

    std::uint8_t bits = 0;

    constexpr bool empty() const { return bits == 0; }
    constexpr bool has(int axis) const { return (bits >> axis & 1) != 0; }
    /// The vector with nothing along these axes.
    template <class T>
    constexpr Vec3<T> taken_from(const Vec3<T>& v) const {
        return {has(0) ? T{} : v.x, has(1) ? T{} : v.y, has(2) ? T{} : v.z};
    }

    CRUMPLE_FIELDS(AxisSet, bits)
};

/// What a body is like, apart from its shape, mass and movement.
struct BodyTraits {
    Motion motion = Motion::kDynamic;
    Material material;
    /// Speed falls by a factor of e in 1 / damping seconds.
    Tuning linear_damping;
    Tuning angular_damping;
    Filter filter;
    /// A sensor reports what enters and leaves it, and stops nothing.
    bool sensor = false;
    Source source = Source::kObject;
    /// A dynamic body does not move along the first, nor turn about the second.
    AxisSet locked_position;
    AxisSet locked_rotation;
    Tuning gravity_scale = Tuning::one();
    /// The share of the normal force that resists rolling. A pair uses the larger.
    Tuning rolling_resistance;
    /// In its own frame. Its surface moves like a conveyor's belt, while it stays where it is.
    Velocity surface_velocity;
    /// With `sensor`, it meets nothing and senses nothing, but other sensors report it: a passenger, or a load.
    bool ghost = false;
    /// It sleeps and wakes by itself, rather than with all that it touches. See rubble.h.
    bool rubble = false;

    bool senses() const { return sensor && !ghost; }

    CRUMPLE_FIELDS(BodyTraits, motion, material, linear_damping, angular_damping, filter, sensor, source,
                   locked_position, locked_rotation, gravity_scale, rolling_resistance, surface_velocity, ghost, rubble)
};

namespace limits {
/// Either way.
inline constexpr Tuning kGravityScale = 10_tuning;
}  // namespace limits

/// Where something starts, and how it moves.
struct Placement {
    /// Of the shape's origin.
    Pose pose;
    /// Of the centre of mass.
    Velocity velocity;
    AngularVelocity angular_velocity;

    CRUMPLE_FIELDS(Placement, pose, velocity, angular_velocity)
};

}  // namespace crumple::sim
