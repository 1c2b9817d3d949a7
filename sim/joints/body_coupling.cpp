#include "sim/joints/body_coupling.h"

#include "sim/core/joint_data.h"
#include "sim/math/assert.h"
#include "sim/math/limits.h"

namespace crumple::sim {
namespace {

// A response past 2 to this power would leave too few bits for what the joint lets move.
constexpr int kMostResponseOrder = 20;
// The most that the lever may differ from a body's scale, either way, which keeps every shift within its range.
constexpr int kMostLeverShift = 14;
// About the square of the angle through which a quiver may run in a substep. It is unstable at 4. Far lower
// is unstable too, since a body's joints then disagree about its inertia.
constexpr Fine kMostQuiver = Fine::one();
// The budget in fine.h: the longest arm on the smallest body, times the greatest Speed, for both bodies.
static_assert(limits::kJointReach / (limits::kMinMovingSize / 2) < Number::of(1 << 17));
static_assert(17 + (31 - Speed::kFractionBits) + 1 < 63 - Fine::kBits);
static_assert(2 * kMostLeverShift < 63 - Fine::kBits, "the square of a lever is a Fine");

int order_of(const Offset& arm) { return Fine::of(largest_component(arm)).order(); }

FineMatrix matrix_of(const InverseInertiaMatrix& inverse_inertia, Fine share) {
    const FineVector on = FineVector::of(inverse_inertia.diagonal) * share;
    const FineVector off = FineVector::of(inverse_inertia.off_diagonal) * share;
    return {{on.x, off.z, off.y}, {off.z, on.y, off.x}, {off.y, off.x, on.z}};
}

void add_to(Velocity& velocity, const FineVector& change) {
    const auto add = [](Speed& speed, Fine value) {
        speed = Speed::from_raw(speed.raw + shift_round(value.raw, Fine::kBits - Speed::kFractionBits));
    };
    add(velocity.x, change.x);
    add(velocity.y, change.y);
    add(velocity.z, change.z);
}

}  // namespace

BodyCoupling::BodyCoupling(SolverBodies& bodies, std::array<SolverIndex, 2> indices,
                           const std::array<Offset, 2>& arms) {
    std::array<InverseMass, 2> inverse_masses;
    for (std::size_t end = 0; end < 2; ++end) {
        const auto index = static_cast<std::uint32_t>(indices[end]);
        if (indices[end] == SolverIndex::kImmobile) continue;
        CRUMPLE_ASSERT(index < bodies.size());
        sides_[end] = {&bodies.velocities[index], &bodies.movements[index], bodies.bodies[index]->build.scale};
        inverse_masses[end] = bodies.inverse_masses[index];
    }
    inverse_mass_ = inverse_masses[0] + inverse_masses[1];
    CRUMPLE_ASSERT(inverse_mass_ > InverseMass{} && indices[0] != indices[1]);
    const std::size_t lighter = inverse_masses[1] >= inverse_masses[0] ? 1 : 0;
    lever_power_ = std::max(sides_[lighter].scale, order_of(arms[lighter]));
    for (const Side& side : sides_) {
        if (side.velocity != nullptr) lever_power_ = std::min(lever_power_, side.scale + kMostLeverShift);
    }

    const Fine heavier_share = Fine::of(inverse_masses[1 - lighter] / inverse_mass_);
    for (std::size_t end = 0; end < 2; ++end) {
        Side& side = sides_[end];
        side.lever = Fine::one().shifted(lever_power_ - side.scale);
        side.share = end == lighter ? Fine::one() - heavier_share : heavier_share;
        CRUMPLE_ASSERT(side.share >= Fine{} && side.share <= Fine::one());
        CRUMPLE_ASSERT(side.share == Fine{} || side.velocity != nullptr);
        if (side.share == Fine{}) continue;
        side.spin = matrix_of(bodies.inverse_inertias[static_cast<std::uint32_t>(indices[end])], side.share);
        // A body that is a mere point at the end of its arm is made harder to turn, by a millionth of the whole.
        const int reach = std::max(order_of(arms[end]), lever_power_) - side.scale;
        const int excess = (side.spin.x.x + side.spin.y.y + side.spin.z.z).order() + 2 * reach - kMostResponseOrder;
        if (excess > 0) side.spin = side.spin.shifted(-excess);
    }
    set_arms(arms);
}

void BodyCoupling::steady_under(Fine pull, Fine substep) {
    for (Side& side : sides_) {
        const Fine trace = side.spin.x.x + side.spin.y.y + side.spin.z.z;
        const Fine stiffness = pull * substep.shifted(-side.scale) * side.arm.largest();
        if (trace * stiffness <= kMostQuiver) continue;
        const Fine along_arm = dot(side.arm, side.spin * side.arm) / FineDivisor(dot(side.arm, side.arm));
        const Fine quiver = (trace - along_arm) * stiffness;
        if (quiver > kMostQuiver) side.spin = side.spin * (kMostQuiver / FineDivisor(quiver));
    }
}

void BodyCoupling::set_arms(const std::array<Offset, 2>& arms) {
    for (std::size_t end = 0; end < 2; ++end) {
        Side& side = sides_[end];
        if (side.velocity == nullptr) continue;
        side.arm = FineVector::of(arms[end], -side.scale);
        side.turn_at_arm = side.movement->angular;
    }
}

bool BodyCoupling::are_arms_stale() const {
    // About a degree. Short arms stray less from their tangents, and get up to four.
    const int turn_power = -6 - std::clamp(lever_power_, -2, 0);
    return std::ranges::any_of(sides_, [&](const Side& side) {
        if (side.movement == nullptr) return false;
        const FineVector turn = FineVector::of(side.movement->angular) - FineVector::of(side.turn_at_arm);
        return turn.largest() > Fine::one().shifted(turn_power + side.scale);
    });
}

JointResponse BodyCoupling::response() const {
    constexpr Fine kOne = Fine::one();
    JointResponse sum{.linear = {{kOne, {}, {}}, {{}, kOne, {}}, {{}, {}, kOne}}};
    for (const Side& side : sides_) {
        if (side.share == Fine{}) continue;
        const FineMatrix spin_of_push = side.spin.crossed(side.arm);
        sum.linear = sum.linear + spin_of_push.transposed().crossed(side.arm);
        sum.mixed = sum.mixed + spin_of_push * side.lever;
        sum.angular = sum.angular + side.spin * (side.lever * side.lever);
    }
    return sum;
}

template <class T>
JointScrew BodyCoupling::at_joint(const Side& side, const Screw<T>* value) const {
    if (value == nullptr) return {};
    return {FineVector::of(value->linear) + cross(FineVector::of(value->angular), side.arm),
            FineVector::of(value->angular) * side.lever};
}

JointScrew BodyCoupling::speed() const {
    const JointScrew first = at_joint(sides_[0], sides_[0].velocity);
    const JointScrew second = at_joint(sides_[1], sides_[1].velocity);
    return {second.linear - first.linear, second.angular - first.angular};
}

FineVector BodyCoupling::swerve(Fine substep) const {
    const auto swerve_of = [substep](const Side& side) -> FineVector {
        if (side.velocity == nullptr) return {};
        const FineVector spin = FineVector::of(side.velocity->angular);
        // Past a radian in a substep, the first term of the series would overshoot.
        const FineVector half_turn = within(spin * substep.shifted(-side.scale - 1), Fine::one().shifted(-1));
        return cross(half_turn, cross(spin, side.arm));
    };
    return swerve_of(sides_[1]) - swerve_of(sides_[0]);
}

JointScrew BodyCoupling::moved() const {
    const JointScrew first = at_joint(sides_[0], sides_[0].movement);
    const JointScrew second = at_joint(sides_[1], sides_[1].movement);
    return {second.linear - first.linear, second.angular - first.angular};
}

void BodyCoupling::apply(const JointScrew& impulse) {
    JointScrew push{-impulse.linear, -impulse.angular};
    for (const Side& side : sides_) {
        if (side.share != Fine{}) {
            add_to(side.velocity->linear, push.linear * side.share);
            add_to(side.velocity->angular, side.spin * (cross(side.arm, push.linear) + push.angular * side.lever));
        }
        push = impulse;
    }
}

}  // namespace crumple::sim
