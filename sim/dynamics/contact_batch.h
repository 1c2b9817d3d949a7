// What the solver's kernels work on: contacts side by side, one in each lane.
//
// Scaling
// -------
// An impulse P along a unit vector n, at an arm r from a body's centre of mass, changes its velocity by w P n and its
// spin by P I^-1 (r x n), where w is its inverse mass. Masses span 10^12 and inertias 10^19, so no 32-bit format could
// hold P, w or I. Two changes of unit take mass and size out:
//
//   p = P (w_a + w_b)     The impulse over the pair's reduced mass, which is a speed
//   s = w / (w_a + w_b)   A body's share of it
//   L = 2^scale           The least power of two above the body's radius, so that changing units is a shift
//
// With t = (r / L) x n for the torque, u = L omega for the spin, and A = m L^2 I^-1, a row becomes
//
//   speed = n . (v_b - v_a) + t_b . u_b - t_a . u_a
//   v_b += s_b p n,   u_b += s_b p A_b t_b,   and the opposite for a
//   k = d speed / d p = 1 + s_a t_a . A_a t_a + s_b t_b . A_b t_b
//
// Every term is now a speed, or a number that depends on proportions alone. A is positive, so k is at least 1, and the
// row's effective mass, 1 / k, is a Ratio.
//
// Overflow budget
// ---------------
// Products are summed in 64 bits that wrap, and rounded<B>() keeps bits B to B + 31 of the sum. So no product or
// partial sum can do harm: a result is right whenever it fits its own 32 bits.
//
//   Quantity      Format          Holds   At most   Because
//   n, s, 1 / k   Ratio           2       1
//   t             Ratio           2       1.91      Each axis of r / L is held to kMaxArm, and |t| <= 1.1 sqrt(3)
//   A             InverseInertia  16,384  8,000     kMaxInverseInertia
//   s A t         InverseInertia  16,384  15,242    8,000 |t|
//   k, couplings  InverseInertia  16,384  9,681     1 + 8,000 |t|^2, since the shares add up to 1, for |t| <= 1.1
//   v, u          Speed           2,048   500       Body::limit_speeds(); 512 on each axis between substeps
//   speed         Speed           2,048   2,000     Four terms of 500
//   p             Speed           2,048   1,024     kUnlimited, so that any two can be added before they are capped
//   gap / h       Speed           2,048   1,024     A gap is first held to widest_gap
//   movement      Displacement    128     51.2      512 m/s for the longest tick
//   separation    Displacement    128     127       60 at first, and 2,000 m/s for a tick at 30 Hz
//
// Some corners lie outside it: a needle that is touched from beyond its own radius, two bodies that meet with all four
// speeds at the limit, and a gap that opens at such a speed below 30 Hz. Lanes wrap there, alike on every processor, so
// the kernels assert no range: what they are given is asserted as each batch is filled. The push is then wrong for a
// tick, and the speeds are still held to their limits.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "sim/dynamics/constraint.h"
#include "sim/dynamics/execution.h"
#include "sim/dynamics/pair.h"
#include "sim/dynamics/solver_bodies.h"
#include "sim/math/limits.h"
#include "sim/math/prefetch.h"

namespace crumple::sim {

/// The same on every machine. A narrower processor takes a batch in several parts.
inline constexpr std::size_t kBatchLanes = 16;

struct alignas(64) LaneArray : std::array<std::int32_t, kBatchLanes> {};

using LaneArray3 = std::array<LaneArray, 3>;

/// The angular half of one row. Its values are raw integers of the types named.
struct RowArrays {
    /// Ratio: arm cross direction.
    LaneArray3 torque_a;
    LaneArray3 torque_b;
    /// InverseInertia: the change of spin for each unit of impulse.
    LaneArray3 spin_a;
    LaneArray3 spin_b;
    /// Speed.
    LaneArray impulse;
};

struct PointArrays {
    RowArrays row;
    /// Ratio: the row's effective mass over the pair's reduced mass. 0 in a lane that lacks this point.
    LaneArray mass;
    /// Displacement: at the start of the tick, and now.
    LaneArray first_separation;
    LaneArray separation;
    /// Speed: the sum of the impulse over the substeps.
    LaneArray total;
};

constexpr std::size_t coupling_index(std::size_t first, std::size_t second) {
    const auto [low, high] = std::minmax(first, second);
    return high * (high - 1) / 2 + low;
}

/// No dynamic body is in two lanes of one batch, or in two batches of one colour.
struct ContactBatch {
    /// An impulse with no limit. Twice it still fits.
    static constexpr std::int32_t kUnlimited = (1 << 30) - 1;

    std::uint8_t lanes = 0;
    /// 1 or kMaxContactPoints.
    std::uint8_t points_in_use = 0;
    bool is_against_immobile = false;
    bool has_rules = false;
    bool has_restitution = false;
    bool has_locks = false;
    bool has_slip = false;
    bool has_rolling = false;
    std::array<std::uint8_t, kBatchLanes> point_counts{};
    /// SolverIndex.
    LaneArray body_a;
    LaneArray body_b;
    /// Ratio.
    LaneArray share_a;
    LaneArray3 normal;
    std::array<PointArrays, kMaxContactPoints> points;
    /// InverseInertia: how an impulse at one point changes the speed at another, by coupling_index().
    std::array<LaneArray, kMaxContactPoints*(kMaxContactPoints - 1) / 2> couplings;

    std::array<LaneArray3, 2> tangents;
    std::array<RowArrays, 2> sliding;
    RowArrays twisting;
    /// Ratio.
    LaneArray sliding_mass;
    LaneArray twisting_mass;
    /// Tuning.
    LaneArray friction;

    /// Speed: of each point towards the other body at the start of the tick, and the speed it should bounce back at.
    std::array<LaneArray, kMaxContactPoints> approach;
    std::array<LaneArray, kMaxContactPoints> rebound;

    /// With has_rules. Speed: what is left of the impulse cap, and the crush force's impulse in one substep.
    LaneArray budget;
    LaneArray crush_impulse;
    /// Displacement.
    LaneArray crush_depth;
    /// Speed: the impulse of a second row for each point, which ends the crush at its depth.
    std::array<LaneArray, kMaxContactPoints> stop_impulse;

    /// With has_slip. Speed: as in a SurfaceContact, but for this substep.
    std::array<LaneArray, 2> slip;
    std::array<LaneArray, 2> slip_step;
    /// With has_rolling: about the tangents and the normal, at the end of the radius of the body that rolls.
    std::array<RowArrays, 3> rolling;
    /// Ratio: for both tangents, and for the normal.
    std::array<LaneArray, 2> rolling_masses;
    /// As in a SurfaceContact.
    LaneArray rolling_resistance;
    LaneArray radius_a;
    LaneArray radius_b;

    /// A lane that is not in use points at an empty manifold.
    std::array<const Manifold*, kBatchLanes> manifolds;
};

// The overflow budget. 1.733 is above sqrt(3).
static_assert(wide(kMaxArm) * 1.733_number < 2_number);
static_assert(wide(kMaxInverseInertia) * kMaxArm * 1.733_number <
              wide(InverseInertia{std::numeric_limits<std::int32_t>::max()}));
static_assert(wide(kMaxInverseInertia) * kMaxArm * kMaxArm + 1_number <
              wide(InverseInertia{std::numeric_limits<std::int32_t>::max()}));
static_assert(std::int64_t{limits::kSpeed.raw} * 4 <= std::numeric_limits<std::int32_t>::max());
static_assert(limits::kAngularSpeed.raw / 2 <= limits::kSpeed.raw, "L is at most 1/2 where spin has its own limit");
static_assert(std::int64_t{ContactBatch::kUnlimited} * 2 <= std::numeric_limits<std::int32_t>::max());

/// A Softness (constraint.h) for the kernels: the new impulse is (old - mass (speed + bias_rate gap)) firmness.
struct ContactSoftness {
    /// Per second.
    Tuning bias_rate;
    /// 1 is rigid.
    Ratio firmness;
};

struct KernelContext {
    Screw<Speed>* velocities;
    Screw<Displacement>* movements;
    const Screw<Speed>* kicks;
    const Screw<Ratio>* retained;
    const InverseInertiaMatrix* inverse_inertias;
    const AxisSet* locks;
    std::uint32_t first_dynamic;
    Ratio substep_seconds;
    /// Per second.
    Tuning substep_rate;
    /// A gap that no speed closes in a substep.
    Displacement widest_gap;
    ContactSoftness between_dynamic;
    ContactSoftness against_immobile;
    /// The batches are too many to stay in the cache.
    bool prefetches;
};

struct JointKernels;

/// The solver's inner loops for one instruction set. All sets give the same bits.
struct Kernels {
    using BatchPass = void(const KernelContext& context, std::span<ContactBatch> batches);
    /// Over the bodies from `begin` to `end`, a multiple of kBodiesPerStep apart for all but the scalar kernels.
    using BodyPass = void(const KernelContext& context, std::size_t begin, std::size_t end);

    static constexpr std::size_t kBodiesPerStep = kBatchLanes * sizeof(std::int32_t) / sizeof(Screw<Speed>);

    std::string_view name;
    BatchPass* prepare;
    BatchPass* warm_start;
    BatchPass* solve;
    BatchPass* relax;
    BatchPass* bounce;
    BodyPass* integrate_velocities;
    BodyPass* integrate_positions;
    const JointKernels* joints;
};

const Kernels& choose_kernels(Simd simd);

const Kernels& scalar_kernels();

}  // namespace crumple::sim
