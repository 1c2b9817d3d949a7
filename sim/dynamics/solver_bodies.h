#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sim/dynamics/body.h"
#include "sim/dynamics/pair.h"
#include "sim/dynamics/timing.h"
#include "sim/math/assert.h"

namespace crumple::sim {

/// A body's place in the solver for one round. Static and sleeping bodies share kImmobile.
enum class SolverIndex : std::uint32_t { kImmobile = 0 };

/// Something linear and its angular counterpart, measured at the body's scale so that it has the same unit.
template <class T>
struct alignas(32) Screw {
    Vec3<T> linear;
    T unused_linear;
    Vec3<T> angular;
    T unused_angular;
};

/// A symmetric matrix, with the world's orientation.
struct alignas(32) InverseInertiaMatrix {
    Vec3<InverseInertia> diagonal;
    InverseInertia unused_diagonal;
    /// yz, zx and xy.
    Vec3<InverseInertia> off_diagonal;
    InverseInertia unused_off_diagonal;

    Vec3<InverseInertia> times(const Vec3<Ratio>& v) const {
        return {dot(Vec3<InverseInertia>{diagonal.x, off_diagonal.z, off_diagonal.y}, v),
                dot(Vec3<InverseInertia>{off_diagonal.z, diagonal.y, off_diagonal.x}, v),
                dot(Vec3<InverseInertia>{off_diagonal.y, off_diagonal.x, diagonal.z}, v)};
    }
};

/// What holds a body up, other than another body.
enum class Support : std::uint8_t {
    kNone,
    /// Air or water bears on it, so it is not in free fall.
    kCarried,
    /// And it is at rest there, so it may sleep.
    kAfloat,
};

/// A bit for each way along each of the world's axes.
struct PushedWays {
    static constexpr std::uint8_t kAll = 63;

    std::uint8_t bits = 0;
    /// They are noted only for a ragdoll's limbs.
    bool is_limb = false;

    void add(const Direction& direction) {
        for (int axis = 0; axis < 3; ++axis) {
            if (abs(direction[axis]) > 0.5_ratio)
                bits |= static_cast<std::uint8_t>((direction[axis] > Ratio{} ? 1 : 8) << axis);
        }
    }
    bool are_opposed() const { return (bits & bits >> 3) != 0; }
};

/// The awake bodies as the solver works on them, one array for each use. Kinematic bodies come before dynamic ones.
struct SolverBodies {
    std::vector<Screw<Speed>> velocities;
    /// Since the start of the tick.
    std::vector<Screw<Displacement>> movements;
    /// Each substep adds the kick to the velocity, then multiplies by what damping retains.
    std::vector<Screw<Speed>> kicks;
    std::vector<Screw<Ratio>> retained;
    std::vector<InverseInertiaMatrix> inverse_inertias;
    /// Less than the body's own while it is braced.
    std::vector<InverseMass> inverse_masses;
    /// The axes that it cannot move along. Those that it cannot turn about are in its inverse inertia.
    std::vector<AxisSet> locks;
    /// For a body that has been turned substep by substep, precession and all: its rotation at the end of the tick.
    std::vector<std::optional<Quat>> rotations;
    /// For a body that is tied to something: how much its velocity changed in the tick, once it has been moved.
    std::vector<Velocity> velocity_changes;
    std::vector<Support> supports;
    /// The ways in which it is pushed out of what it is deep in.
    std::vector<PushedWays> pushed_ways;
    std::vector<Body*> bodies;
    std::uint32_t first_dynamic = 1;
    /// The indices that constraints have asked for, some of them twice.
    std::vector<std::uint32_t> claimed;

    std::uint32_t size() const { return static_cast<std::uint32_t>(bodies.size()); }
};

/// An arm in units of a body's scale, held to what the solver's sums have room for.
constexpr Vec3<Ratio> scaled_arm(const Offset& arm, int scale) {
    const auto convert = [scale](Length value) {
        constexpr std::int64_t kLimit = kMaxArm.raw;
        const int shift = Ratio::kFractionBits - Length::kFractionBits - scale;
        CRUMPLE_ASSERT(shift < 0 || shift_fits(value.raw, shift));
        const std::int64_t raw = shift >= 0 ? value.raw * (std::int64_t{1} << shift) : shift_round(value.raw, -shift);
        return Ratio{static_cast<std::int32_t>(std::clamp(raw, -kLimit, kLimit))};
    };
    return {convert(arm.x), convert(arm.y), convert(arm.z)};
}

constexpr Length scale_length(int scale) {
    CRUMPLE_ASSERT(scale >= -Length::kFractionBits && scale < 32);
    return {std::int64_t{1} << (Length::kFractionBits + scale)};
}

/// The same number times 2^power, in another unit with the same scale or not.
template <FixedPoint To, FixedPoint From>
constexpr Vec3<To> rescaled(const Vec3<From>& v, int power) {
    const int shift = power + To::kFractionBits - From::kFractionBits;
    const auto convert = [shift](From value) {
        CRUMPLE_ASSERT(shift < 0 || shift_fits(value.raw, shift));
        return To::from_raw(shift >= 0 ? value.raw * (std::int64_t{1} << shift) : shift_round(value.raw, -shift));
    };
    return {convert(v.x), convert(v.y), convert(v.z)};
}

}  // namespace crumple::sim
