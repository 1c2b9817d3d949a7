#include "sim/joints/active_joint.h"

#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

// Ends that are further apart are drawn together as if they were this near.
constexpr Offset kWidestGap{2'000_m, 2'000_m, 2'000_m};
// In m/s. A stored impulse can be anything, since masses change.
constexpr Fine kMostWarmStart = Fine::one().shifted(16);

template <class Stored, class Factor>
FineVector warm_start_from(const Vec3<Stored>& stored, Factor factor) {
    const auto part = [factor](Stored value) { return Fine::of_product(value, factor, kMostWarmStart); };
    return {part(stored.x), part(stored.y), part(stored.z)};
}

Fine size_of(const FineVector& v) {
    const FineVector safe = within(v, Fine::largest());
    return {polar_of_raw(safe.x.raw, safe.y.raw, safe.z.raw).length};
}

// The share of this impulse that a budget still has room for.
Fine share_that_fits(const FineVector& spent, const FineVector& impulse, Fine budget) {
    CRUMPLE_ASSERT(budget >= Fine{});
    const FineVector sum = spent + impulse;
    if (sum.largest().shifted(1) <= budget || size_of(sum) <= budget) return Fine::one();
    return std::clamp((budget - size_of(spent)) / FineDivisor(size_of(impulse)), Fine{}, Fine::one() - Fine{1});
}

}  // namespace

ActiveJoint::ActiveJoint(BuiltJoint& joint, const std::array<End, 2>& ends, const SolverView& view, Duration substep,
                         RowSoftness firmness)
    : joint_(&joint),
      ends_(ends),
      coupling_(view.bodies(), {ends[0].index, ends[1].index}, {ends[0].arm, ends[1].arm}),
      rows_(block_of(joint.rules.kind), coupling_.lever_power(), firmness, view.timing().substep_rate()),
      scales_{{}, coupling_.inverse_mass(), substep},
      substep_(Fine::of(substep)) {
    CRUMPLE_ASSERT(!joint.broken && substep > Duration{});
    const JointRules& rules = joint.rules;
    const auto per_impulse = coupling_.inverse_mass() * Wide<Dimension<0, -1, 1>>::of(1);
    const auto per_angular_impulse = per_impulse.times_power_of_two(-coupling_.lever_power());
    const auto per_part = block_of(rules.kind) == JointRows::Block::kPoint ? per_angular_impulse : per_impulse;
    scales_.drive_bound = Fine::of((rules.motor ? rules.motor->strength : rules.friction) * substep * per_part);
    if (rules.break_force) linear_budget_ = Fine::of(*rules.break_force * view.timing().tick() * per_impulse);
    if (rules.break_torque)
        angular_budget_ = Fine::of(*rules.break_torque * view.timing().tick() * per_angular_impulse);

    rows_.impulse = {warm_start_from(joint.impulses.linear, per_impulse),
                     warm_start_from(joint.impulses.angular, per_angular_impulse)};
    for (std::size_t slot = 0; slot < JointRows::kSlots; ++slot) {
        rows_.parts[slot] = Fine::of_product(joint.impulses.parts[slot], per_part, kMostWarmStart);
    }
    coupling_.steady_under(rows_.impulse.linear.largest(), substep_);
    is_turning_fast_ = block_of(rules.kind) == JointRows::Block::kPoint;
    aim(view);
}

void ActiveJoint::aim(const SolverView& view) {
    JointConfiguration configuration{offset_between(ends_[0].centre, ends_[1].centre),
                                     {ends_[0].frame, ends_[1].frame}};
    std::array<Offset, 2> arms{ends_[0].arm, ends_[1].arm};
    for (std::size_t end = 0; end < 2; ++end) {
        Offset shift;
        if (substeps_ > 0 && ends_[end].index != SolverIndex::kImmobile) {
            const Quat turn = rotation_by(view.turn(ends_[end].index));
            arms[end] = rotate(turn, arms[end]);
            configuration.frames[end] = turn * configuration.frames[end];
            shift = to<Length>(view.translation(ends_[end].index));
        }
        configuration.gap += (shift + arms[end]) * (end == 0 ? -1 : 1);
    }
    configuration.gap = lowest(highest(configuration.gap, -kWidestGap), kWidestGap);
    configuration.length =
        joint_->rules.length + Length{std::int64_t{joint_->winding.raw} * substeps_ / view.timing().substep_rate()};
    // A slider bears on its rail where it is now.
    if (joint_->rules.kind == JointKind::kSlider) arms[0] += configuration.gap;
    coupling_.set_arms(arms);
    lay_out(*joint_, configuration, scales_, coupling_.response(), rows_);
    if (substeps_ > 0) moved_ = coupling_.moved();
}

void ActiveJoint::warm_start() {
    if (!broke_) coupling_.apply(rows_.impulse);
}

void ActiveJoint::follow(const SolverView& view) {
    if (broke_) return;
    ++substeps_;
    CRUMPLE_ASSERT(substeps_ <= view.timing().substeps);
    // The directions of a slider and a tether change without any turn.
    if (block_of(joint_->rules.kind) != JointRows::Block::kPoint) return aim(view);
    is_turning_fast_ = coupling_.are_arms_stale();
    if (is_turning_fast_) return aim(view);
    const JointScrew moved = coupling_.moved();
    rows_.move({moved.linear - moved_.linear, moved.angular - moved_.angular});
    moved_ = moved;
}

Fine ActiveJoint::solve(SolvePass pass) {
    if (broke_) return {};
    JointScrew speed = coupling_.speed();
    if (pass == SolvePass::kBiased && is_turning_fast_) speed.linear = speed.linear + coupling_.swerve(substep_);
    const JointScrew added = rows_.solve(speed, pass);
    coupling_.apply(added);
    if (joint_->rules.break_force || joint_->rules.break_torque) give_way_if_overloaded();
    return std::max(added.linear.largest(), added.angular.largest());
}

// What it could not hold is handed back at once, so that a striker pays only for the joint's strength.
void ActiveJoint::give_way_if_overloaded() {
    JointScrew& impulse = rows_.impulse;
    const Fine held = std::min(share_that_fits(spent_.linear, impulse.linear, linear_budget_),
                               share_that_fits(spent_.angular, impulse.angular, angular_budget_));
    if (held == Fine::one()) return;
    CRUMPLE_ASSERT(held >= Fine{} && held < Fine::one());
    coupling_.apply({impulse.linear * (held - Fine::one()), impulse.angular * (held - Fine::one())});
    impulse = {impulse.linear * held, impulse.angular * held};
    finish_substep();
    broke_ = true;
}

void ActiveJoint::finish_substep() {
    if (!broke_) spent_ = {spent_.linear + rows_.impulse.linear, spent_.angular + rows_.impulse.angular};
}

JointImpulses ActiveJoint::impulses() const {
    if (broke_) return {};
    const Impulse linear = linear_unit();
    const AngularImpulse angular = linear * scale_length(coupling_.lever_power());
    JointImpulses result{rows_.impulse.linear.of_unit(linear), rows_.impulse.angular.of_unit(angular)};
    const bool parts_turn = block_of(joint_->rules.kind) == JointRows::Block::kPoint;
    const Number unit = Number::scaled(linear.mantissa(), parts_turn ? angular.exponent() : linear.exponent());
    for (std::size_t slot = 0; slot < JointRows::kSlots; ++slot) result.parts[slot] = rows_.parts[slot].of_unit(unit);
    return result;
}

JointLoad ActiveJoint::load() const {
    const bool has_speed_motor = joint_->rules.motor && !joint_->servo;
    return {joint_->id,
            joint_->owner,
            spent_.linear.of_unit(linear_unit()),
            inverse(ends_[0].frame) * ends_[1].frame,
            broke_,
            has_speed_motor && !broke_ && rows_.makes_way(coupling_.speed())};
}

}  // namespace crumple::sim
