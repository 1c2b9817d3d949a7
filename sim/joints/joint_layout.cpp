#include "sim/joints/joint_layout.h"

#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

// The rotation as a vector: exact for small angles, and at most 2 long.
Direction half_turn_of(const Quat& q) { return q.w < Ratio{} ? Direction{-q.x, -q.y, -q.z} : Direction{q.x, q.y, q.z}; }

// How far one angle is past another, from the sines and cosines of their halves. It is exact near 0, which is all that
// a limit needs, and much cheaper than an arc tangent.
Fine angle_past(const SineCosine& angle, const SineCosine& mark) {
    const Fine sine = Fine::of(angle.sine * mark.cosine - angle.cosine * mark.sine);
    const bool is_far = angle.cosine * mark.cosine + angle.sine * mark.sine < Ratio{};
    return (is_far ? (sine < Fine{} ? -Fine::one() : Fine::one()) : sine).shifted(1);
}

class Layout {
public:
    Layout(const BuiltJoint& joint, const JointConfiguration& configuration, const JointScales& scales, JointRows& rows)
        : joint_(joint), rules_(joint.rules), configuration_(configuration), scales_(scales), rows_(rows) {}

    FineVector block_error() const {
        return rules_.kind == JointKind::kSlider ? FineVector::of(misalignment(), 1)
                                                 : FineVector::of(configuration_.gap);
    }

    void fixed() {
        const Direction half_turn = misalignment();
        for (int axis = 0; axis < 3; ++axis) rows_.lock(Basis{}[axis], Fine::of(half_turn[axis], 1));
    }

    void hinge() {
        const Basis first = basis_of(configuration_.frames[0]);
        const Direction tilt = cross(first.x, basis_of(configuration_.frames[1]).x);
        rows_.lock(first.y, Fine::of(dot(tilt, first.y)));
        rows_.lock(first.z, Fine::of(dot(tilt, first.z)));
        const Quat turn = inverse(configuration_.frames[0]) * configuration_.frames[1];
        const SineCosine angle = twist_near(turn, rules_.limits ? joint_.middle : joint_.target);
        add_drive(0, first.x, joint_.servo ? angle_past(angle, joint_.target) : Fine{});
        if (rules_.limits) rows_.limit(0, first.x, gaps_of(angle));
    }

    void ball() {
        const Basis second = basis_of(configuration_.frames[1]);
        Direction half_error;
        if (joint_.servo) {
            CRUMPLE_ASSERT(rules_.motor && rules_.motor->pose);
            half_error =
                half_turn_of(configuration_.frames[1] * inverse(configuration_.frames[0] * *rules_.motor->pose));
        }
        for (int axis = 0; axis < 3; ++axis) {
            add_drive(static_cast<std::size_t>(axis), second[axis], Fine::of(dot(half_error, second[axis]), 1));
        }
        if (!rules_.limits && !rules_.cone) return;

        const Direction first_axis = basis_of(configuration_.frames[0]).x;
        // The lengths of these are the cosine and sine of half of the swing.
        const Polar<Ratio> between = polar(first_axis / 2 + second.x / 2);
        if (rules_.limits && between.length > Ratio{}) {
            const Quat turn = inverse(configuration_.frames[0]) * configuration_.frames[1];
            rows_.limit(0, between.direction, gaps_of(twist_near(turn, joint_.middle)));
        }
        const Polar<Ratio> across = polar(second.x / 2 - first_axis / 2);
        if (rules_.cone && between.length > Ratio{} && across.length > Ratio{}) {
            rows_.limit(1, cross(between.direction, across.direction),
                        {.above = -angle_past({across.length, between.length}, joint_.cone)});
        }
    }

    void slider() {
        const Basis first = basis_of(configuration_.frames[0]);
        const FineVector place = FineVector::of(unrotate(first, configuration_.gap));
        rows_.lock(first.y, place.y);
        rows_.lock(first.z, place.z);
        add_drive(0, first.x, joint_.servo ? place.x - Fine::of(*rules_.motor->target) : Fine{});
        if (rules_.limits) rows_.limit(0, first.x, gaps_of(place.x));
    }

    void tether() {
        CRUMPLE_ASSERT(is_tether(rules_.kind) && configuration_.length <= limits::kJointReach * 2);
        const Polar<Length> line = polar(configuration_.gap);
        const Direction axis = line.length > Length{} ? line.direction : kAxisY;
        const Fine stretch = Fine::of(line.length - configuration_.length);
        const Fine winding = Fine::of(joint_.winding);
        if (rules_.kind == JointKind::kSpring) {
            rows_.drive(0, axis, {Fine::largest(), winding, stretch, spring_along(axis)});
            if (rules_.limits) rows_.limit(0, axis, gaps_of(Fine::of(line.length)));
        } else {
            rows_.limit(0, axis, {rules_.kind == JointKind::kRod ? stretch : JointRows::kNoLimit, -stretch, winding});
        }
    }

private:
    Direction misalignment() const {
        return half_turn_of(configuration_.frames[1] * inverse(configuration_.frames[0]));
    }

    // Half of the turn about X, within half a turn of the mark. A swing shrinks it as it does the twist's speed.
    static SineCosine twist_near(const Quat& turn, const SineCosine& mark) {
        const bool is_opposite = turn.x * mark.sine + turn.w * mark.cosine < Ratio{};
        return is_opposite ? SineCosine{-turn.x, -turn.w} : SineCosine{turn.x, turn.w};
    }

    JointRows::Gaps gaps_of(const SineCosine& angle) const {
        return {angle_past(angle, joint_.low), -angle_past(angle, joint_.high)};
    }
    JointRows::Gaps gaps_of(Fine place) const {
        CRUMPLE_ASSERT(rules_.limits && rules_.limits->low <= rules_.limits->high);
        return {place - Fine::of(rules_.limits->low), Fine::of(rules_.limits->high) - place};
    }

    void add_drive(std::size_t slot, const Direction& axis, Fine error) {
        if (scales_.drive_bound == Fine{}) return;
        const Fine speed = rules_.motor && !joint_.servo ? Fine::of(rules_.motor->speed) : Fine{};
        rows_.drive(slot, axis, {scales_.drive_bound, speed, error, joint_.servo});
    }

    // A Softness looks a whole substep ahead, which is stable but damps. Only a stiff spring needs that.
    RowSoftness spring_along(const Direction& axis) const {
        const auto per_mass = scales_.inverse_mass * rows_.response_along(axis).number() * scales_.substep;
        const Number stiffness = rules_.stiffness * per_mass * scales_.substep;
        const Number firmness = rules_.damping * per_mass + stiffness * std::min(stiffness, 1_number);
        return {Fine::of(firmness / (1_number + firmness)),
                Fine::of(rules_.stiffness * per_mass / (1_number + firmness))};
    }

    const BuiltJoint& joint_;
    const JointRules& rules_;
    const JointConfiguration& configuration_;
    const JointScales& scales_;
    JointRows& rows_;
};

}  // namespace

void BuiltJoint::update_build(const Timing& timing) {
    const auto halved = [](Number angle) { return sine_cosine(to<Angle>(angle / 2)); };
    const bool turns = rules.kind == JointKind::kHinge || rules.kind == JointKind::kBall;
    if (turns && rules.limits) {
        low = halved(rules.limits->low);
        high = halved(rules.limits->high);
        middle = halved((rules.limits->low + rules.limits->high) / 2);
    }
    if (rules.cone) cone = halved(*rules.cone);
    const std::optional<JointMotor>& motor = rules.motor;
    target = halved(turns && motor ? motor->target.value_or(Number{}) : Number{});
    servo.reset();
    if (motor && (motor->target || motor->pose)) {
        servo = RowSoftness::of(Softness::of_frequency(motor->frequency, motor->damping_ratio, timing.substep()));
    }
}

JointRows::Block block_of(JointKind kind) {
    if (is_tether(kind)) return JointRows::Block::kNone;
    return kind == JointKind::kSlider ? JointRows::Block::kOrientation : JointRows::Block::kPoint;
}

void lay_out(const BuiltJoint& joint, const JointConfiguration& configuration, const JointScales& scales,
             const JointResponse& response, JointRows& rows) {
    Layout layout(joint, configuration, scales, rows);
    rows.begin(response, layout.block_error());
    switch (joint.rules.kind) {
        case JointKind::kFixed:
            layout.fixed();
            break;
        case JointKind::kHinge:
            layout.hinge();
            break;
        case JointKind::kBall:
            layout.ball();
            break;
        case JointKind::kSlider:
            layout.slider();
            break;
        default:
            layout.tether();
    }
    rows.end();
}

}  // namespace crumple::sim
