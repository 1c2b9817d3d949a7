#include "sim/joints/joint_winches.h"

#include <algorithm>

#include "sim/math/assert.h"
#include "sim/math/checks.h"
#include "sim/math/hash.h"

namespace crumple::sim {
namespace {

// Getting a load moving takes a jerk, which must not count as a stall.
constexpr std::int32_t kMostStrainedTicks = 3;
// A rope or a rod that is this far from its length is pulling on something that cannot move.
constexpr Length kJammedStretch = 0.05_m;

}  // namespace

Length JointWinches::length_at(EntityId entity, Tick tick) const {
    return entities_.record_of(entity).length.at(tick, core_.settings().tick_rate);
}

void JointWinches::start(const Wind& wind) {
    if (!is_tether(entities_.whole_joint(wind.target).rules.kind)) refuse_input("only a tether can be wound");
    const Winch& winch = entities_.def_of(wind.target).winch;
    const Speed speed = wind.speed.value_or(winch.speed);
    require_within(speed, {}, limits::kSpeed, "a winch's speed must be from 0 to 500 m/s");
    const Tick since = core_.tick() - 1;
    const Length now = length_at(wind.target, since);
    if (speed == Speed{}) return stop(wind.target, now);
    JointRecord record = entities_.record_of(wind.target);
    record.length = {now, std::clamp(wind.length, winch.shortest, winch.longest), speed, since};
    core_.update_record(record);
    strained_ticks_.emplace(wind.target, 0);
}

void JointWinches::set_length(const Joint& joint, Length now, Speed winding) {
    CRUMPLE_ASSERT(now >= Length{} && now <= limits::kJointReach);
    JointRules rules = joint.rules;
    rules.length = now;
    set_.set_rules(joint.id, rules, winding);
}

void JointWinches::stop(EntityId entity, Length at) {
    set_length(joint_of(entity), at, {});
    JointRecord record = entities_.record_of(entity);
    record.length = {at, at};
    core_.update_record(record);
    strained_ticks_.erase(entity);
}

void JointWinches::before_step() {
    for (const auto& [entity, ticks] : strained_ticks_) {
        const Length now = length_at(entity, core_.tick() - 1);
        const Length step = length_at(entity, core_.tick()) - now;
        const Speed speed = Speed::from_raw(step.raw * core_.settings().tick_rate);
        set_length(joint_of(entity), now, std::clamp(speed, -limits::kSpeed, limits::kSpeed));
    }
}

bool JointWinches::is_overloaded(EntityId entity) const {
    const std::optional<Force>& most = entities_.def_of(entity).winch.force;
    const Joint& joint = joint_of(entity);
    const std::span<const JointLoad> loads = set_.loads();
    const auto load = std::ranges::lower_bound(loads, joint.id, {}, &JointLoad::joint);
    // Paying out a rope takes no force.
    const bool works = joint.winding < Speed{} || joint.rules.kind != JointKind::kRope;
    return most && works && load != loads.end() && load->joint == joint.id &&
           length(load->impulse) > *most * core_.dynamics().timing().tick();
}

// The distance between its ends, and what a rope that shares its pulley has taken of it.
Length JointWinches::length_in_use(const Joint& joint) const {
    const auto span_of = [this](const Joint& each) {
        return length(offset_between(set_.pose_of(each, 0).position, set_.pose_of(each, 1).position));
    };
    Length used = span_of(joint);
    for (const JointId id : set_.coupled_with(joint.id)) {
        const Joint& other = set_[id];
        const Number ratio = joint.coupling ? joint.coupling->ratio : 1_number / other.coupling->ratio;
        used += to<Length>((span_of(other) - other.rules.length) * ratio);
    }
    return std::max(used, Length{});
}

void JointWinches::after_step() {
    for (const auto& [entity, ticks] : std::map(strained_ticks_)) {
        const Joint& joint = joint_of(entity);
        const Length now = length_at(entity, core_.tick());
        if (joint.broken) {
            stop(entity, now);
            continue;
        }
        const Length distance = length_in_use(joint);
        const Length behind = joint.winding < Speed{} ? distance - now : now - distance;
        const bool can_jam =
            joint.rules.kind == JointKind::kRod || (joint.rules.kind == JointKind::kRope && joint.winding < Speed{});
        const bool is_jammed = can_jam && behind > kJammedStretch;
        strained_ticks_[entity] = is_overloaded(entity) ? ticks + 1 : 0;
        const bool is_stalled = is_jammed || strained_ticks_[entity] > kMostStrainedTicks;
        if (!is_stalled && now != entities_.record_of(entity).length.goal) continue;
        // A stalled winch lets go of the strain.
        const Length end = is_stalled && can_jam && behind > Length{} ? std::min(distance, limits::kJointReach) : now;
        stop(entity, end);
        core_.emit(JointEvent{WinchEvent{entity, end, is_stalled}});
    }
}

std::int32_t JointWinches::strained_ticks(EntityId entity) const {
    const auto found = strained_ticks_.find(entity);
    return found == strained_ticks_.end() ? 0 : found->second;
}

std::uint64_t JointWinches::hash() const {
    Hasher hasher;
    for (const auto& [entity, ticks] : strained_ticks_) hasher.add(entity, ticks);
    return hasher.result();
}

void JointWinches::restore(std::span<const JointEntityState> states) {
    for (const JointEntityState& state : states) {
        require_within(state.strained_ticks, 0, kMostStrainedTicks, "a winch has an impossible strain");
        if (entities_.record_of(state.entity).length.speed > Speed{})
            strained_ticks_[state.entity] = state.strained_ticks;
    }
}

}  // namespace crumple::sim
