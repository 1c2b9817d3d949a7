#include "sim/characters/tethers.h"

#include <algorithm>

namespace crumple::sim {
namespace {

// A spring holds a walker where it pulls as hard as legs can push.
Length reach_of(const JointRules& rules, const Character& character) {
    if (rules.kind != JointKind::kSpring) return rules.length;
    Length reach = rules.limits ? to<Length>(rules.limits->high * 1_m) : limits::kJointReach * 2;
    if (character.state.footing == Footing::kGrounded && rules.stiffness > Stiffness{})
        reach = to<Length>(std::min(wide(reach), wide(rules.length) + character.build.push_strength / rules.stiffness));
    return reach;
}

// What the solver needed in this tick to keep the far end from running away.
Impulse solved_pull(const JointSet& joints, JointId joint) {
    const std::span<const JointLoad> loads = joints.loads();
    const auto load = std::ranges::lower_bound(loads, joint, {}, &JointLoad::joint);
    return load != loads.end() && load->joint == joint ? length(load->impulse) : Impulse{};
}

}  // namespace

std::vector<Tether> tethers_of(const Dynamics& dynamics, const JointSet& joints, const Character& character) {
    std::vector<Tether> tethers;
    const CharacterState& state = character.state;
    for (const JointId id : joints.on_body(state.body)) {
        const Joint& joint = joints[id];
        // A rope over a pulley has no length of its own.
        if (joint.broken || !is_tether(joint.rules.kind) || !joints.coupled_with(id).empty()) continue;
        const std::size_t own = joint.ends[0].body == state.body ? 0 : 1;
        Tether tether{.joint = id,
                      .anchor = joints.pose_of(joint, 1 - own).position,
                      .hook = rotate(rotation_about(kAxisY, state.heading), joint.ends[own].point),
                      .reach = reach_of(joint.rules, character)};
        // A teleport has taken it further than any tether goes.
        if (largest_component(tether.span(state.feet)) > limits::kJointReach * 2) continue;
        if (const Body* other = dynamics.find(joint.ends[1 - own].body)) {
            tether.anchor_velocity = other->velocity_at(tether.anchor);
            if (other->is_dynamic()) {
                tether.body = other->id;
                tether.share = to<Ratio>(other->mass.mass / (other->mass.mass + character.build.mass));
            }
        }
        tether.is_rigid = joint.rules.kind == JointKind::kRod && tether.body == BodyId::kNone;
        tethers.push_back(tether);
    }
    return tethers;
}

Haul yield_to_tethers(Dynamics& dynamics, const JointSet& joints, const Character& character) {
    const CharacterState& state = character.state;
    Haul fastest;
    for (const Tether& tether : tethers_of(dynamics, joints, character)) {
        const Polar<Length> span = polar(tether.span(state.feet));
        const Velocity velocity = dynamics.body(state.body).velocity;
        const Speed parting = dot(velocity - tether.anchor_velocity, span.direction);
        if (span.length + dynamics.timing().travel({parting}).x < tether.reach - 0.001_m) continue;
        const Speed hauling = dot(state.carried_velocity - tether.anchor_velocity, span.direction) * tether.share;
        if (hauling > fastest.speed) fastest = {hauling, tether.body};
        if (parting > Speed{} && tether.body != BodyId::kNone)
            dynamics.set_velocity(state.body, velocity - along(span.direction, parting), {});
    }
    return fastest;
}

void spring_walker(const Dynamics& dynamics, const JointSet& joints, std::span<const Tether> tethers,
                   Character& character) {
    CharacterState& state = character.state;
    if (state.footing == Footing::kGrounded) return;
    const Duration tick = dynamics.timing().tick();
    for (const Tether& tether : tethers) {
        const JointRules& rules = joints[tether.joint].rules;
        if (rules.kind != JointKind::kSpring) continue;
        const Polar<Length> span = polar(tether.span(state.feet));
        const Speed parting = dot(state.own_velocity + state.carried_velocity - tether.anchor_velocity, span.direction);
        // Backward Euler, which is stable at any stiffness: m dv = -(k (x + (v + dv) t) + c (v + dv)) t.
        const Damping resistance = rules.stiffness * tick + rules.damping;
        const Force pull = rules.stiffness * (span.length - rules.length) + resistance * parting;
        const Speed change = to<Speed>(pull * tick / (character.build.mass + resistance * tick));
        state.own_velocity -= along(span.direction, std::clamp(change, -Intent::kFastest, Intent::kFastest));
    }
}

void pull_on_tethers(Dynamics& dynamics, JointSet& joints, std::span<const Tether> tethers,
                     const Character& character) {
    const Duration tick = dynamics.timing().tick();
    const CharacterBuild& type = character.build;
    for (const Tether& tether : tethers) {
        const JointRules& rules = joints[tether.joint].rules;
        Impulse pull = type.mass * tether.checked;
        if (character.state.footing == Footing::kGrounded) {
            // If the solver has used more than legs can hold, the far end gets back its share of the excess.
            const Impulse spare = type.push_strength * tick - solved_pull(joints, tether.joint);
            pull = spare < Impulse{} ? spare * tether.share : std::min(pull * tether.share, spare);
        }
        if (rules.break_force && pull > *rules.break_force * tick) {
            joints.break_joint(tether.joint);
        } else if (pull != Impulse{} && tether.body != BodyId::kNone && rules.kind != JointKind::kSpring) {
            dynamics.apply_impulse(tether.body, along(direction_of(tether.span(character.state.feet)), pull),
                                   tether.anchor);
            dynamics.keep_awake(tether.body);
        }
    }
}

}  // namespace crumple::sim
