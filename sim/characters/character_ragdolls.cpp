#include "sim/characters/character_ragdolls.h"

#include "sim/characters/ragdoll_type.h"
#include "sim/joints/joint_ends.h"
#include "sim/math/assert.h"
#include "sim/math/checks.h"
#include "sim/math/pose.h"
#include "sim/math/trigonometry.h"

namespace crumple::sim {
namespace {

// How far a limb may be out of its joint before it is put back.
constexpr Length kLimbPlay = 0.005_m;

// The nearest pose for a limb that is within kLimbPlay of its joint, and within 3 degrees of its limits.
Pose within_joint(const Limb& limb, const Pose& parent, const Pose& own) {
    constexpr Angle kPlay = kPi / 60;
    const Quat socket = parent.rotation * limb.parent_frame;
    Quat turn = inverse(socket) * own.rotation * limb.frame;
    if (turn.w < Ratio{}) turn = {-turn.x, -turn.y, -turn.z, -turn.w};

    // It twists about X first, and then swings.
    const Angle twist = arc_tangent(turn.x, turn.w) * 2;
    const Quat swing = turn * rotation_about(kAxisX, -twist);
    const Polar<Ratio> lean = polar(Direction{{}, swing.y, swing.z});
    const Angle bend = arc_tangent(lean.length, swing.w) * 2;
    const Angle held_twist = std::clamp(twist, to<Angle>(limb.limits.low) - kPlay, to<Angle>(limb.limits.high) + kPlay);
    const Angle held_bend = std::min(bend, (limb.is_hinge ? Angle{} : limb.cone) + kPlay);

    const WorldPoint pivot = parent.to_world(limb.joint);
    const Polar<Length> gap = polar(offset_between(pivot, own.to_world(limb.joint)));
    if (held_twist == twist && held_bend == bend && gap.length <= kLimbPlay) return own;
    const Quat rotation = normalised(socket * rotation_about(lean.direction, held_bend) *
                                     rotation_about(kAxisX, held_twist) * inverse(limb.frame));
    return {pivot + along(gap.direction, std::min(gap.length, kLimbPlay)) - rotate(rotation, limb.joint), rotation};
}

}  // namespace

void Ragdolls::add_type(AssetId id, const Asset& asset) {
    const auto* type = asset.content.get_if<RagdollType>();
    for (const Detail detail : {Detail::kHigh, Detail::kMedium, Detail::kLow}) {
        // An id whose asset another system refused comes again.
        builds_.erase({id, detail});
        if (type != nullptr) builds_.try_emplace({id, detail}, *type, detail);
    }
}

const RagdollBuild* Ragdolls::build_for(const CharacterDef& def) const {
    const auto found = def.ragdoll ? builds_.find({*def.ragdoll, def.detail}) : builds_.end();
    return found == builds_.end() ? nullptr : &found->second;
}

bool Ragdolls::can_fall(const CharacterDef& def, const CharacterState& state) const {
    const RagdollBuild* build = build_for(def);
    return build != nullptr && state.vehicle == BodyId::kNone && !state.is_down() &&
           core_.has_room_for(build->parts().size()) && joints_.has_room_for(build->parts().size());
}

void Ragdolls::let_fall(const CharacterDef& def, CharacterState& state, const Ragdoll& command) {
    require(build_for(def) != nullptr, "the character has no ragdoll");
    require(state.vehicle == BodyId::kNone, "the character is in a vehicle");
    require(state.is_down() || can_fall(def, state), "the world has no room for the ragdoll's bodies");
    const RagdollBuild& build = *build_for(def);
    std::vector<Quat> turns;
    for (const Limb& limb : build.type().limbs)
        turns.push_back(state.posture == Posture::kCrouch ? limb.crouching : limb.standing);
    std::vector<Tuning> powers(turns.size(), command.power);
    for (const LimbPose& pose : command.limbs) {
        const std::optional<std::size_t> limb = build.type().find(pose.limb);
        require(limb.has_value(), "the ragdoll has no limb named " + pose.limb.substr(0, 64));
        turns[*limb] = normalised(pose.turn.value_or(turns[*limb]));
        powers[*limb] = pose.power.value_or(command.power);
    }
    for (const Tuning power : powers) require_within("power", power, "0", "1");

    if (!state.is_down()) make_bodies(def, state, turns);
    for (std::size_t part = 1; part < state.limbs.size(); ++part) {
        const std::size_t limb = build.parts()[part].limb;
        const JointRules rules = rules_of(build.limb_of(part), turns[limb], powers[limb]);
        const Joint* joint = joints_.find(state.joints[part - 1]);
        if (joint != nullptr && !joint->broken && joint->rules != rules) joints_.set_rules(joint->id, rules);
    }
}

void Ragdolls::make_bodies(const CharacterDef& def, CharacterState& state, std::span<const Quat> turns) {
    CRUMPLE_ASSERT(can_fall(def, state) && state.joints.empty());
    const RagdollBuild& build = *build_for(def);
    const EntityId entity = core_.entity_of(state.body);
    BodyTraits traits{.material = build.type().material,
                      .angular_damping = 0.5_tuning,
                      .filter = def.filter,
                      .source = Source::kRagdoll};
    // Scenes give no group this high.
    if (!build.type().self_collision && traits.filter.group == 0)
        traits.filter.group = 0x80000000U | static_cast<std::uint32_t>(entity);
    const Pose whole{state.feet, rotation_about(kAxisY, state.heading)};
    const std::vector<Pose> poses = build.arrange(turns, state.posture == Posture::kProne);
    for (std::size_t index = 0; index < poses.size(); ++index) {
        const RagdollBuild::Part& part = build.parts()[index];
        const Limb& limb = build.limb_of(index);
        const Pose pose{whole.to_world(to<Length>(poses[index].position)),
                        normalised(whole.rotation * poses[index].rotation)};
        // A limp figure that stands quite straight would balance on its legs, so its knees are given a nudge.
        const Length height = offset_between(state.feet, pose.to_world(part.mass.centre)).y;
        const Speed nudge = height > def.type.height / 8 && height < def.type.height / 2 ? 0.3_mps : Speed{};
        const Placement placement{pose, state.velocity + along(rotate(whole.rotation, kAxisZ), nudge)};
        MassProperties mass = part.mass.with_mass(std::max(def.type.mass * (part.mass.mass / 1_kg), limits::kMinMass));
        state.limbs.push_back(
            core_.add_body({part.shape, traits, placement, mass}, {.entity = entity, .part = limb.name}));
        if (index == 0) continue;
        CRUMPLE_ASSERT(part.parent < index);
        state.joints.push_back(joints_.add({.owner = JointOwner::kRagdoll,
                                            .ends = {JointEnd{state.limbs[part.parent], limb.joint, limb.parent_frame},
                                                     JointEnd{state.limbs.back(), limb.joint, limb.frame}},
                                            .rules = rules_of(limb, {}, {})}));
    }
    for (const auto& [first, second] : build.near_pairs()) {
        core_.dynamics().add_link(state.limbs[first], state.limbs[second], LinkKind::kJointWithoutContacts);
    }
    hand_over_joint_ends(core_.dynamics(), joints_, state.body, state.limbs);
    state.footing = Footing::kAirborne;
    state.intent = {};
}

void Ragdolls::hold_together(const CharacterDef& def, const CharacterState& state) {
    CRUMPLE_ASSERT(build_for(def) != nullptr && state.limbs.size() == build_for(def)->parts().size());
    const RagdollBuild& build = *build_for(def);
    Dynamics& dynamics = core_.dynamics();
    // One that is going nowhere may be wedged, and limbs put back into the walls would keep it trembling.
    Vec3<Impulse> momentum;
    for (const BodyId id : state.limbs) {
        if (const Body* limb = dynamics.find(id); limb != nullptr && !limb->asleep)
            momentum += wide(limb->velocity) * limb->mass.mass;
    }
    if (largest_component(momentum) < def.type.mass * 0.7_mps) return;
    for (std::size_t part = 1; part < state.limbs.size(); ++part) {
        const Body* parent = dynamics.find(state.limbs[build.parts()[part].parent]);
        const Body* own = dynamics.find(state.limbs[part]);
        if (parent == nullptr || own == nullptr || own->asleep) continue;
        const Limb& limb = build.limb_of(part);
        const Offset gap = offset_between(parent->origin + rotate(parent->basis, limb.joint),
                                          own->origin + rotate(own->basis, limb.joint));
        // A joint that is closed and all but still is left to the solver, which lets it come to rest.
        const bool is_calm = largest_component(own->angular_velocity - parent->angular_velocity) < 0.5_radps;
        if ((is_calm && largest_component(gap) <= kLimbPlay) || largest_component(gap) > limits::kJointReach) continue;
        const Pose held = within_joint(limb, parent->pose(), own->pose());
        if (held != own->pose()) dynamics.set_pose(own->id, held);
    }
}

void Ragdolls::follow(CharacterState& state) const {
    CRUMPLE_ASSERT(state.is_down());
    const Body* root = core_.dynamics().find(state.limbs.front());
    state.velocity = root != nullptr ? root->velocity : Velocity{};
    if (root == nullptr) return;
    state.feet = root->centre;
    state.feet.y = to<Coordinate>(root->bounds().low.y);
}

void Ragdolls::get_up(CharacterState& state) {
    remove_joints(state);
    for (const BodyId limb : std::exchange(state.limbs, {})) {
        if (core_.dynamics().find(limb) == nullptr) continue;
        hand_over_joint_ends(core_.dynamics(), joints_, limb, {&state.body, 1});
        core_.remove_body(limb);
    }
}

void Ragdolls::remove_joints(CharacterState& state) {
    for (const JointId joint : std::exchange(state.joints, {})) {
        if (joints_.find(joint) != nullptr) joints_.remove(joint);
    }
}

void Ragdolls::check_restored(const CharacterDef& def, const CharacterState& state,
                              std::span<const Joint> joints) const {
    if (state.limbs.empty() && state.joints.empty()) return;
    const RagdollBuild* build = build_for(def);
    require(build != nullptr && state.limbs.size() == build->parts().size() &&
                state.joints.size() + 1 == state.limbs.size(),
            "a ragdoll does not match its type");
    for (const BodyId limb : state.limbs) {
        const auto record = core_.structure().bodies().find(limb);
        require(record == core_.structure().bodies().end() ||
                    (record->second.entity == core_.entity_of(state.body) && !record->second.part.empty()),
                "a ragdoll's limb is another's body");
    }
    for (const JointId id : state.joints) {
        const auto joint = std::ranges::find(joints, id, &Joint::id);
        require(joint != joints.end() && joint->owner == JointOwner::kRagdoll, "a ragdoll's joint is another's");
    }
}

SharedShape Ragdolls::shape_of(BodyId body) const {
    const BodyRecord& record = core_.record_of(body);
    const auto* def = core_.find_entity(record.entity)->kind.get_if<CharacterDef>();
    const RagdollBuild* build = def != nullptr ? build_for(*def) : nullptr;
    for (std::size_t part = 0; build != nullptr && part < build->parts().size(); ++part) {
        if (build->limb_of(part).name == record.part) return build->parts()[part].shape;
    }
    return nullptr;
}

}  // namespace crumple::sim
