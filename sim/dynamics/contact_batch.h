// What the solver's kernels work on: contacts side by side, one in each lane.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "sim/dynamics/constraint.h"
#include "sim/dynamics/execution.h"
#include "sim/dynamics/pair.h"
#include "sim/dynamics/solver_bodies.h"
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

    /// A lane that is not in use points at an empty manifold.
    std::array<const Manifold*, kBatchLanes> manifolds;
};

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
};

const Kernels& choose_kernels(Simd simd);

const Kernels& scalar_kernels();

}  // namespace crumple::sim
