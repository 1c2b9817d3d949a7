#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "sim/collision/axis_hint.h"
#include "sim/collision/contact.h"
#include "sim/dynamics/body_def.h"

namespace crumple::sim {

// Impulses here are divided by the pair's reduced mass, which makes them speeds; arms are in units of their body's
// scale, and zero on a static body. contact_batch.h derives why. The solver loads these structs four integers at a
// time: keep each vector with the value after it.

/// On each axis. A point of the body is within 1, and a speculative point can be a little outside it.
inline constexpr Ratio kMaxArm = 1.1_ratio;

struct ManifoldPoint {
    static constexpr Displacement kUnused{std::numeric_limits<std::int32_t>::max()};

    Vec3<Ratio> arm_a;
    Displacement separation = kUnused;
    Vec3<Ratio> arm_b;
    /// In the last substep.
    Speed impulse;

    CRUMPLE_FIELDS(ManifoldPoint, arm_a, separation, arm_b, impulse)
};

/// Points with one normal. Friction acts once, at their middle.
struct Manifold {
    Direction normal = kAxisY;
    Tuning friction;
    Direction tangent = kAxisX;
    Speed twist_impulse;
    Vec3<Ratio> middle_a;
    /// How far the points are from the middle, in the units of the arm.
    Ratio spread_a;
    Vec3<Ratio> middle_b;
    Ratio spread_b;
    Speed tangent_impulse;
    Speed bitangent_impulse;
    /// Each body's part of the sum of the inverse masses.
    Ratio share_a;
    Ratio share_b;
    std::array<ManifoldPoint, kMaxContactPoints> points;

    /// What the shares and impulses were worked out for.
    InverseMass inverse_mass_a;
    InverseMass inverse_mass_b;
    Tuning restitution;
    PartIndex part_a = 0;
    PartIndex part_b = 0;
    std::uint8_t point_count = 0;
    /// Of rolling resistance, about the world's axes.
    Vec3<Speed> rolling_impulse;

    CRUMPLE_FIELDS(Manifold, normal, friction, tangent, twist_impulse, middle_a, spread_a, middle_b, spread_b,
                   tangent_impulse, bitangent_impulse, share_a, share_b, points, inverse_mass_a, inverse_mass_b,
                   restitution, part_a, part_b, point_count, rolling_impulse)
};

/// Whether its arms and shares are within what the solver's sums have room for.
inline bool has_solvable_ranges(const Manifold& manifold) {
    bool holds = std::max({largest_component(manifold.middle_a), largest_component(manifold.middle_b),
                           abs(manifold.spread_a), abs(manifold.spread_b)}) <= kMaxArm;
    for (const ManifoldPoint& point : manifold.points)
        holds = holds && std::max(largest_component(point.arm_a), largest_component(point.arm_b)) <= kMaxArm;
    // One that has never been solved has no shares yet.
    const Ratio whole = manifold.inverse_mass_a + manifold.inverse_mass_b > InverseMass{} ? Ratio::one() : Ratio{};
    return holds && std::min(manifold.inverse_mass_a, manifold.inverse_mass_b) >= InverseMass{} &&
           std::min(manifold.share_a, manifold.share_b) >= Ratio{} && manifold.share_a + manifold.share_b == whole;
}

/// How two bodies stood when their manifolds were found, or last turned with them.
struct Arrangement {
    /// From a's centre to b's.
    Offset offset;
    Quat rotation_a;
    Quat rotation_b;

    CRUMPLE_FIELDS(Arrangement, offset, rotation_a, rotation_b)
};

/// Two bodies whose boxes in the broadphase overlap. `a` has the lower slot.
/// What every tick reads of it comes first, in one cache line.
struct alignas(64) Pair {
    BodyId a = BodyId::kNone;
    BodyId b = BodyId::kNone;
    /// What is known of the pair holds until the sum of its odometers reaches this. At 0, nothing is known.
    Length valid_until;
    std::vector<Manifold> manifolds;
    /// For a pair with a sensor, which has no manifolds.
    bool overlapping = false;
    /// So that a hit that takes several ticks is reported once.
    bool was_hit = false;

    /// These four hold within a step only.
    bool is_due = false;
    bool overlap_changed = false;
    /// A rule lets one body into the other on purpose.
    bool gives_way = false;
    /// So that a second round does not find the same contacts again. 0 is no step.
    std::uint64_t collided_in_step = 0;
    /// Above 0 while the two are entangled: how far they must still part along the first manifold's normal.
    Length depth_to_ease;

    Arrangement found_in;
    /// How far they may move against each other from there. At 0, only the odometers count.
    Length room;
    AxisHints hints{};

    void invalidate() {
        valid_until = {};
        collided_in_step = 0;
    }
    /// Whatever overlap is found next is eased, however slight.
    void suspect_entangled() {
        depth_to_ease = kMayBeEntangled;
        invalidate();
    }

    static constexpr Length kMayBeEntangled{1};

    CRUMPLE_FIELDS(Pair, a, b, valid_until, manifolds, found_in, overlapping, was_hit, hints, depth_to_ease, room)
};

/// A pair that has manifolds, with what a round needs of it, so that the pair itself need not be read again.
struct TouchingPair {
    Pair* pair = nullptr;
    std::span<Manifold> manifolds;
    std::uint32_t slot_a = 0;
    std::uint32_t slot_b = 0;
    bool was_hit = false;
};

}  // namespace crumple::sim
