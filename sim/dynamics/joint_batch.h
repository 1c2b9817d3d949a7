// What the kernels for joints work on: balls, hinges and welds side by side, one in each lane, and the bodies they
// hold.
//
// Turning
// -------
// A contact keeps its geometry for a tick, but a joint cannot. A pole that is 40 times as long as it is thick is 800
// times easier to turn about its length than across it. If its inertia lags its arms by a few degrees, a torque across
// the pole seems to be partly along it, the joint answers with far too much spin, and that grows. So each jointed body
// is a rotor, whose rotation, inertia and precession are advanced in every substep, and its joints are then aimed
// afresh.
//
// A substep is then the RATTLE method: an impulse that puts the joint's ends together after the move, a free move, and
// an impulse that stops them parting. That method is symplectic, so the energy has no drift.
//
// Scaling
// -------
// As in contact_batch.h, impulses are divided by the reduced mass, and a body's spin and arm are in its scale L. What
// is angular at the joint is measured at the end of a lever, which is the smaller L. With W = s A for each body, and l
// for the lever over L, a linear impulse p and an angular one t give the speeds
//
//   linear  = K p + B^T t       K = 1 - sum [r] W [r]       where [r] v = r x v
//   angular = B p + C t         B = sum l W [r],   C = sum l^2 W
//
// The point is held by one solve with K. An angular row then pushes with the reaction p = -K^-1 B^T t, which keeps the
// point still, and so feels S = C - B K^-1 B^T: the true inertia about the joint. Each row is also made independent of
// the locked rows before it. So one pass solves what a lone joint holds.
//
// A joint is given a lane only within the limits in JointBatch. With them K and S are under 1,024, S is over 1/16, and
// a row's push is under 128.
#pragma once

#include "sim/dynamics/contact_batch.h"

namespace crumple::sim {

/// A quaternion's x, y, z and w.
using LaneArray4 = std::array<LaneArray, 4>;
/// A symmetric matrix: its diagonal, then yz, zx and xy.
using LaneMatrix = std::array<LaneArray3, 2>;

template <class T>
void set_lane(LaneArray3& arrays, std::size_t lane, const Vec3<T>& v) {
    for (int axis = 0; axis < 3; ++axis) arrays[axis][lane] = v[axis].raw;
}

inline void set_lane(LaneArray4& arrays, std::size_t lane, const Quat& q) {
    const std::array parts{q.x, q.y, q.z, q.w};
    for (std::size_t part = 0; part < parts.size(); ++part) arrays[part][lane] = parts[part].raw;
}

/// How a jointed body stands in this substep.
struct alignas(64) RotorPose {
    InverseInertiaMatrix inverse_inertia;
    /// Of its principal axes.
    Quat rotation;
};

/// Values are raw integers of the types named. Vectors are along the principal axes.
struct RotorBatch {
    std::uint8_t lanes = 0;
    bool has_imbalance = false;
    /// SolverIndex.
    LaneArray body;
    /// Ratio: a quarter of the angle that a substep turns it by, for each m/s of spin.
    LaneArray quarter_turn;
    LaneArray4 rotation;
    /// InverseInertia.
    LaneArray3 inverse_inertia;
    /// Ratio: as in BodyBuild.
    LaneArray3 imbalance;
    /// Speed: the half of this substep's precession that was added before the joints were solved.
    LaneArray3 lead;
};

/// An arm in units of its body's scale.
using JointArm = Fixed<Dimensionless, std::int32_t, 27>;
/// The same bits are the sine of its half, as a Ratio.
using JointAngle = Fixed<Dimensionless, std::int32_t, 29>;

struct JointEndArrays {
    /// Ratio: the body's share of the inverse mass, the lever over its scale, and twice its rotor's quarter_turn.
    LaneArray share;
    LaneArray lever;
    LaneArray half_turn;
    /// Displacement.
    LaneArray scale;
    /// JointArm: along the body's principal axes, and in the world.
    LaneArray3 own_arm;
    LaneArray3 arm;
    /// InverseInertia: W.
    LaneMatrix response;
};

struct JointRowArrays {
    /// Ratio: it measures along this.
    LaneArray3 axis;
    /// With 20 bits of fraction: the angular impulse for each unit of its own.
    LaneArray3 push;
    /// InverseInertia: what that does to the angular speed, and to its own.
    LaneArray3 change;
    LaneArray response;
    /// With 26 bits of fraction. 0 in a lane that lacks this row.
    LaneArray mass;
    /// Speed: that which would close the error in a substep. A limit's is its gap below.
    LaneArray error;
    LaneArray gap_above;
    LaneArray impulse;
};

/// Of half of an angle, as Ratios.
struct HalfAngleArrays {
    LaneArray sine;
    LaneArray cosine;
};

/// No dynamic body is in two lanes of one batch, or in two batches of one colour.
struct JointBatch {
    enum class Kind : std::uint8_t { kWeld, kHinge, kBall };

    /// A weld has three locks. A hinge has two locks, a drive and a limit. A ball has three drives and two limits.
    static constexpr std::size_t kRows = 5;
    static constexpr std::size_t kHingeDrive = 2;
    static constexpr std::size_t kFirstLimit = 3;

    /// Limits on the joints that are given a lane: on arms, on the trace of W times the square of an arm, and on S.
    static constexpr JointArm kLongestArm = JointArm::of(15, 2);
    static constexpr int kLargestScale = 3;
    static constexpr InverseInertia kMostResponse = InverseInertia::of(512);
    static constexpr InverseInertia kLeastResponse = InverseInertia::of(1, 16);
    /// Impulses are held to this on each axis.
    static constexpr Speed kMostImpulse = 256_mps;
    /// A sum over substeps has this many fewer bits of fraction than a Speed.
    static constexpr int kSpentShift = 4;

    Kind kind = Kind::kBall;
    std::uint8_t lanes = 0;
    bool has_drives = false;
    bool has_limits = false;
    /// SolverIndex.
    LaneArray body_a;
    LaneArray body_b;
    /// 1 in the lanes that a solve may change, and 0 in the others.
    LaneArray is_enabled;
    /// Speed: about how much the last solve changed that of the lighter body.
    LaneArray change;
    /// Ratio: an impulse is -mass (firmness speed + gain error).
    LaneArray firmness;
    LaneArray gain;
    /// Displacement: from a's centre to b's, as the tick begins.
    LaneArray3 offset;
    std::array<JointEndArrays, 2> ends;
    /// Ratio: K^-1.
    LaneMatrix mass;
    /// Speed: that which would close the gap in a substep.
    LaneArray3 error;
    /// Speed: what the arcs that the arms' ends follow add to their speed over the next move, on average.
    LaneArray3 swerve;
    /// Speed: the impulses of this substep, and the sums of those before.
    LaneArray3 linear;
    LaneArray3 linear_spent;

    /// The rest is for a batch with rows.
    LaneArray3 angular;
    LaneArray3 angular_spent;
    /// What the point would take if there were no rows.
    LaneArray3 point_impulse;
    /// The columns of B, as InverseInertia, and the rows of -K^-1 B^T, with 24 bits of fraction.
    std::array<LaneArray3, 3> mixed;
    std::array<LaneArray3, 3> reaction;
    std::array<JointRowArrays, kRows> rows;

    /// Each end's frame within its body's principal axes.
    std::array<LaneArray4, 2> frames;
    /// Tuning: the lever times the substep rate. JointAngle: a gap that no speed closes in a substep.
    LaneArray lever_rate;
    LaneArray widest_angle;
    /// 1 or 0.
    LaneArray has_range;
    LaneArray has_cone;
    LaneArray is_servo;
    /// The twist counts as within half a turn of `mark`, which follows it if it has a range.
    HalfAngleArrays mark;
    HalfAngleArrays low;
    HalfAngleArrays high;
    HalfAngleArrays cone;
    /// Of a servo: the second frame within the first.
    LaneArray4 pose;
    /// Speed.
    LaneArray drive_bound;
    LaneArray drive_speed;
    /// Ratio.
    LaneArray drive_firmness;
    LaneArray drive_gain;
    /// Ratio: the share of its impulses that give_way() takes back.
    LaneArray returned;

    std::size_t locks() const { return kind == Kind::kWeld ? 3 : kind == Kind::kHinge ? 2 : 0; }
    bool has_rows() const { return kind != Kind::kBall || has_drives || has_limits; }
    bool has_row(std::size_t row) const {
        if (row < kFirstLimit) return row < locks() || has_drives;
        return has_limits && (row == kFirstLimit || kind == Kind::kBall);
    }
};

/// The loops for one instruction set. `poses` go by solver index.
struct JointKernels {
    using RotorPass = void(const KernelContext& context, RotorPose* poses, std::span<RotorBatch> batches);
    using JointPass = void(const KernelContext& context, RotorPose* poses, std::span<JointBatch> batches);

    /// Before the first substep; before each one's joints; and after each one's move.
    RotorPass* place_rotors;
    RotorPass* lead_rotors;
    RotorPass* turn_rotors;
    JointPass* prepare;
    JointPass* warm_start;
    JointPass* solve;
    JointPass* aim_and_relax;
    JointPass* relax;
    JointPass* give_way;
};

}  // namespace crumple::sim
