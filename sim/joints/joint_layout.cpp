#include "sim/joints/joint_layout.h"

#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

// How near a rope's end can be drawn to its pulley.
constexpr Length kShortestReevedRope = 0.1_m;

// The rotation as a vector: exact for small angles, and at most 2 long.
Direction half_turn_of(const Quat& q) { return q.w < Ratio{} ? Direction{-q.x, -q.y, -q.z} : Direction{q.x, q.y, q.z}; }

Number doubled(Ratio half) { return wide(half).times_power_of_two(1); }

SineCosine turned_back(const SineCosine& angle, const SineCosine& mark) {
    return {angle.sine * mark.cosine - angle.cosine * mark.sine, angle.cosine * mark.cosine + angle.sine * mark.sine};
}

// How far one angle is past another, from the sines and cosines of their halves, for one that is from -270 to 450
// degrees past it. It is exact near 0, which is all that a limit needs, and much cheaper than an arc tangent.
Number angle_past(const SineCosine& angle, const SineCosine& mark) {
    const auto [sine, cosine] = turned_back(angle, mark);
    return doubled(cosine >= Ratio{} ? sine : sine < cosine ? -Ratio::one() : Ratio::one());
}

Polar<Length> line_of(const JointConfiguration& configuration) {
    const Polar<Length> line = polar(configuration.gap);
    return {line.length, line.length > Length{} ? line.direction : kAxisY};
}

// The axis that a hinge or a slider moves by.
JointAxis free_axis_of(const StandingJoint& standing) {
    return {basis_of(standing.configuration.frames[0]).x, standing.joint.rules.kind == JointKind::kHinge};
}

class Layout {
public:
    Layout(const StandingJoint& standing, LayoutContext& context, std::vector<RowLayout>& rows)
        : standing_(standing),
          joint_(standing.joint),
          rules_(standing.joint.rules),
          configuration_(standing.configuration),
          context_(context),
          rows_(rows) {}

    void hold_point() {
        for (int axis = 0; axis < 3; ++axis) lock({Basis{}[axis]}, number_of(configuration_.gap[axis]));
    }

    void hold_orientation() {
        const Direction half_turn = half_turn_of(configuration_.frames[1] * inverse(configuration_.frames[0]));
        for (int axis = 0; axis < 3; ++axis) lock({Basis{}[axis], true}, doubled(half_turn[axis]));
    }

    void hinge() {
        const Basis first = basis_of(configuration_.frames[0]);
        const Direction tilt = cross(first.x, basis_of(configuration_.frames[1]).x);
        lock({first.y, true}, dot(tilt, first.y));
        lock({first.z, true}, dot(tilt, first.z));
        const SineCosine angle = twist();
        const Number past = abs(angle_past(angle, joint_.target));
        drive(0, {first.x, true}, turned_back(angle, joint_.target).sine < Ratio{} ? -past : past);
        if (rules_.limits) limit_twist(first.x, angle);
        gear();
    }

    void ball() {
        const Basis second = basis_of(configuration_.frames[1]);
        Direction half_error;
        if (joint_.servo) {
            CRUMPLE_ASSERT(rules_.motor && rules_.motor->pose);
            half_error =
                half_turn_of(inverse(configuration_.frames[0] * *rules_.motor->pose) * configuration_.frames[1]);
        }
        for (int axis = 0; axis < 3; ++axis)
            drive(static_cast<std::size_t>(axis), {second[axis], true}, doubled(half_error[axis]));
        if (!rules_.limits && !rules_.cone) return;

        const Direction first_axis = basis_of(configuration_.frames[0]).x;
        // The lengths of these are the cosine and sine of half of the swing.
        const Polar<Ratio> between = polar(first_axis / 2 + second.x / 2);
        if (rules_.limits) limit_twist(between.direction, twist());
        if (!rules_.cone) return;
        const Polar<Ratio> across = polar(second.x / 2 - first_axis / 2);
        add(RowLayout::Kind::kHighLimit, {cross(between.direction, across.direction), true},
            -angle_past(joint_.cone, {across.length, between.length}), BuiltJoint::kFirstLimitPart + 1);
    }

    void slider() {
        const Basis first = basis_of(configuration_.frames[0]);
        const Offset place = unrotate(first, configuration_.gap);
        lock({first.y}, number_of(place.y));
        lock({first.z}, number_of(place.z));
        drive(0, {first.x}, joint_.servo ? number_of(place.x) - *rules_.motor->target : Number{});
        if (rules_.limits) limit_travel(first.x, place.x);
        gear();
    }

    void tether() {
        CRUMPLE_ASSERT(is_tether(rules_.kind) && configuration_.length <= limits::kJointReach * 2);
        const auto [length, axis] = line_of(configuration_);
        if (context_.is_reeved || context_.partner != nullptr)
            add(RowLayout::Kind::kLowLimit, {axis}, number_of(length - kShortestReevedRope),
                BuiltJoint::kFirstLimitPart + 1);
        if (context_.is_reeved) return;
        const bool is_spring = rules_.kind == JointKind::kSpring;
        const RowLayout::Kind kind = is_spring                        ? RowLayout::Kind::kSpring
                                     : rules_.kind == JointKind::kRod ? RowLayout::Kind::kLock
                                                                      : RowLayout::Kind::kHighLimit;
        RowLayout& row =
            add(kind, {axis}, number_of(length - configuration_.length), is_spring ? 0 : BuiltJoint::kFirstLimitPart);
        row.speed = number_of(joint_.winding);
        if (const StandingJoint* partner = context_.partner) {
            const Polar<Length> line = line_of(partner->configuration);
            row.partner_share = joint_.coupling->ratio;
            row.partner_axis = {line.direction};
            row.error += number_of(line.length - partner->configuration.length) * row.partner_share;
            row.speed += number_of(partner->joint.winding) * row.partner_share;
        }
        if (rules_.limits) limit_travel(axis, length);
    }

private:
    RowLayout& add(RowLayout::Kind kind, const JointAxis& axis, Number error, std::size_t part) {
        return rows_.emplace_back(RowLayout{kind, axis, error, {}, static_cast<std::uint8_t>(part)});
    }

    void lock(const JointAxis& axis, Number error) { add(RowLayout::Kind::kLock, axis, error, RowLayout::kNoPart); }

    void drive(std::size_t part, const JointAxis& axis, Number error) {
        if (joint_.drive_strength() == Number{}) return;
        RowLayout& row = add(joint_.servo ? RowLayout::Kind::kServo : RowLayout::Kind::kDrive, axis, error, part);
        if (rules_.motor && !joint_.servo) row.speed = rules_.motor->speed;
    }

    void gear() {
        if (context_.partner == nullptr) return;
        RowLayout& row = add(RowLayout::Kind::kLock, free_axis_of(standing_), context_.slip, BuiltJoint::kGearPart);
        row.partner_share = -joint_.coupling->ratio;
        row.partner_axis = free_axis_of(*context_.partner);
    }

    // Half of the turn about X. A swing shrinks it as it does the twist's speed.
    SineCosine twist() {
        const Quat turn = inverse(configuration_.frames[0]) * configuration_.frames[1];
        SineCosine angle{turn.x, turn.w};
        if (turned_back(angle, context_.mark).cosine < Ratio{}) angle = {-turn.x, -turn.w};
        if (rules_.limits) context_.mark = angle;
        return angle;
    }

    void limit_twist(const Direction& axis, const SineCosine& angle) {
        add(RowLayout::Kind::kLowLimit, {axis, true}, angle_past(angle, joint_.low), BuiltJoint::kFirstLimitPart);
        add(RowLayout::Kind::kHighLimit, {axis, true}, -angle_past(joint_.high, angle), BuiltJoint::kFirstLimitPart);
    }

    void limit_travel(const Direction& axis, Length place) {
        CRUMPLE_ASSERT(rules_.limits && rules_.limits->low <= rules_.limits->high);
        add(RowLayout::Kind::kLowLimit, {axis}, number_of(place) - rules_.limits->low, BuiltJoint::kFirstLimitPart);
        add(RowLayout::Kind::kHighLimit, {axis}, number_of(place) - rules_.limits->high, BuiltJoint::kFirstLimitPart);
    }

    const StandingJoint& standing_;
    const BuiltJoint& joint_;
    const JointRules& rules_;
    const JointConfiguration& configuration_;
    LayoutContext& context_;
    std::vector<RowLayout>& rows_;
};

}  // namespace

void lay_out(const StandingJoint& joint, LayoutContext& context, std::vector<RowLayout>& rows) {
    Layout layout(joint, context, rows);
    if (joint.joint.holds_point()) layout.hold_point();
    switch (joint.joint.rules.kind) {
        case JointKind::kFixed:
            return layout.hold_orientation();
        case JointKind::kHinge:
            return layout.hinge();
        case JointKind::kBall:
            return layout.ball();
        case JointKind::kSlider:
            layout.hold_orientation();
            return layout.slider();
        default:
            return layout.tether();
    }
}

}  // namespace crumple::sim
