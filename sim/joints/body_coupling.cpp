#include "sim/joints/body_coupling.h"

namespace crumple::sim {
namespace {

// A response past 2 to this power would leave too few bits for what the joint lets move.
constexpr int kMostResponseOrder = 20;
// The most that the lever may differ from a body's scale, either way, which keeps every shift within its range.
constexpr int kMostLeverShift = 14;

int order_of(const Offset& arm) { return Fine::of(largest_component(arm)).order(); }

FineMatrix matrix_of(const AgilityMatrix& agility, Fine share) {
    const FineVector on = FineVector::of(agility.diagonal) * share;
    const FineVector off = FineVector::of(agility.off_diagonal) * share;
    return {{on.x, off.z, off.y}, {off.z, on.y, off.x}, {off.y, off.x, on.z}};
}

Velocity speeds_of(const FineVector& v) {
    const auto convert = [](Fine value) {
        return Speed::from_raw(shift_round(value.raw, Fine::kBits - Speed::kFractionBits));
    };
    return {convert(v.x), convert(v.y), convert(v.z)};
}

}  // namespace

BodyCoupling::BodyCoupling(SolverBodies& bodies, std::array<SolverIndex, 2> indices,
                           const std::array<Offset, 2>& arms) {
    std::array<InverseMass, 2> inverse_masses;
    for (std::size_t end = 0; end < 2; ++end) {
        const auto index = static_cast<std::uint32_t>(indices[end]);
        if (indices[end] == SolverIndex::kImmobile) continue;
        sides_[end] = {&bodies.velocities[index], &bodies.movements[index], bodies.bodies[index]->build.scale};
        inverse_masses[end] = bodies.inverse_masses[index];
    }
    inverse_mass_ = inverse_masses[0] + inverse_masses[1];
    const std::size_t lighter = inverse_masses[1] >= inverse_masses[0] ? 1 : 0;
    lever_power_ = std::max(sides_[lighter].scale, order_of(arms[lighter]));
    for (const Side& side : sides_) {
        if (side.velocity != nullptr) lever_power_ = std::min(lever_power_, side.scale + kMostLeverShift);
    }

    for (std::size_t end = 0; end < 2; ++end) {
        if (inverse_masses[end] == InverseMass{}) continue;
        Side& side = sides_[end];
        side.share = Fine::of(inverse_masses[end] / inverse_mass_);
        side.spin = matrix_of(bodies.agilities[static_cast<std::uint32_t>(indices[end])], side.share);
        // A body that is a mere point at the end of its arm is made harder to turn, by a millionth of the whole.
        const int reach = std::max(order_of(arms[end]), lever_power_) - side.scale;
        const int excess = (side.spin.x.x + side.spin.y.y + side.spin.z.z).order() + 2 * reach - kMostResponseOrder;
        if (excess > 0) side.spin = side.spin.shifted(-excess);
    }
}

void BodyCoupling::set_arms(const std::array<Offset, 2>& arms) {
    for (std::size_t end = 0; end < 2; ++end) {
        if (sides_[end].velocity != nullptr) sides_[end].arm = FineVector::of(arms[end], -sides_[end].scale);
    }
}

JointResponse BodyCoupling::response() const {
    constexpr Fine kOne = Fine::one();
    JointResponse sum{.linear = {{kOne, {}, {}}, {{}, kOne, {}}, {{}, {}, kOne}}};
    for (const Side& side : sides_) {
        if (side.share == Fine{}) continue;
        const int lever = lever_power_ - side.scale;
        const FineMatrix spin_of_push = side.spin.crossed(side.arm);
        sum.linear = sum.linear + spin_of_push.transposed().crossed(side.arm);
        sum.mixed = sum.mixed + spin_of_push * Fine::one().shifted(lever);
        sum.angular = sum.angular + side.spin.shifted(2 * lever);
    }
    return sum;
}

template <class T>
JointScrew BodyCoupling::at_joint(const Side& side, const Screw<T>* value) const {
    if (value == nullptr) return {};
    return {FineVector::of(value->linear) + cross(FineVector::of(value->angular), side.arm),
            FineVector::of(value->angular, lever_power_ - side.scale)};
}

JointScrew BodyCoupling::speed() const {
    const JointScrew first = at_joint(sides_[0], sides_[0].velocity);
    const JointScrew second = at_joint(sides_[1], sides_[1].velocity);
    return {second.linear - first.linear, second.angular - first.angular};
}

JointScrew BodyCoupling::moved() const {
    const JointScrew first = at_joint(sides_[0], sides_[0].movement);
    const JointScrew second = at_joint(sides_[1], sides_[1].movement);
    return {second.linear - first.linear, second.angular - first.angular};
}

void BodyCoupling::push(const Side& side, const JointScrew& impulse) const {
    if (side.share == Fine{}) return;
    const Fine lever = Fine::one().shifted(lever_power_ - side.scale);
    side.velocity->linear += speeds_of(impulse.linear * side.share);
    side.velocity->angular += speeds_of(side.spin * (cross(side.arm, impulse.linear) + impulse.angular * lever));
}

void BodyCoupling::apply(const JointScrew& impulse) {
    push(sides_[0], {-impulse.linear, -impulse.angular});
    push(sides_[1], impulse);
}

}  // namespace crumple::sim
