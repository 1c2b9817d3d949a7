#include "sim/characters/character_ragdolls.h"

#include "sim/characters/ragdoll_room.h"
#include "sim/joints/joint_ends.h"
#include "sim/math/assert.h"
#include "sim/math/checks.h"
#include "sim/math/pose.h"
#include "sim/math/trigonometry.h"

namespace crumple::sim {
namespace {

// How far from every player a ragdoll has medium detail, and low.
constexpr Length kMediumDetailFrom = 30_m;
constexpr Length kLowDetailFrom = 60_m;
// A clip that jumps from one pose to the next must not fling a limb.
constexpr AngularSpeed kFastestStart = 25_radps;

// Changes all the velocities alike, so that the whole has this one.
void set_mean_velocity(const RagdollBuild& build, const Velocity& wanted, std::span<Placement> placements) {
    Velocity mean;
    for (std::size_t part = 0; part < placements.size(); ++part)
        mean += placements[part].velocity * to<Ratio>(build.parts()[part].mass.mass / 1_kg);
    for (Placement& placement : placements) placement.velocity += wanted - mean;
}

// Each part spins as it did between the two poses, and its joint goes with its parent.
std::vector<Placement> placements_between(const RagdollBuild& build, std::span<const Pose> before,
                                          std::span<const Pose> after, Duration time) {
    std::vector<Placement> placements;
    for (const RagdollBuild::Part& part : build.parts()) {
        const Pose& pose = after[placements.size()];
        const Quat turn = pose.rotation * inverse(before[placements.size()].rotation);
        const Polar<Ratio> half = polar(Direction{turn.x, turn.y, turn.z});
        const AngularSpeed rate = to<AngularSpeed>(std::min(wide(half.length) * 2 / time, wide(kFastestStart)));
        Placement placement{pose, {}, along(half.direction, turn.w < Ratio{} ? -rate : rate)};
        if (!placements.empty()) {
            const Offset& joint = build.type().limbs[part.limb].joint;
            const Placement& parent = placements[part.parent];
            const Offset out = rotate(parent.pose.rotation, joint - build.parts()[part.parent].mass.centre);
            placement.velocity = parent.velocity + cross(parent.angular_velocity, out) +
                                 cross(placement.angular_velocity, rotate(pose.rotation, part.mass.centre - joint));
        }
        placements.push_back(placement);
    }
    return placements;
}

Length depth_below(const RagdollBuild& build, std::span<const Pose> poses, const WorldPoint& feet) {
    Length depth;
    for (std::size_t part = 0; part < poses.size(); ++part) {
        for (const ShapeChild& child : build.parts()[part].shape->children()) {
            const ConvexView& convex = child.convex->view();
            for (const Offset& vertex : convex.vertices)
                depth = std::max(depth, convex.radius - offset_between(feet, poses[part].to_world(vertex)).y);
        }
    }
    return depth;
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

const RagdollBuild* Ragdolls::present_build(const CharacterDef& def, const CharacterState& state) const {
    // Each detail has some of the parts of the one above, so two with as many parts are the same.
    for (const Detail detail : {Detail::kHigh, Detail::kMedium, Detail::kLow}) {
        const auto found = def.ragdoll ? builds_.find({*def.ragdoll, detail}) : builds_.end();
        if (found != builds_.end() && found->second.parts().size() == state.limbs.size()) return &found->second;
    }
    return nullptr;
}

const RagdollBuild& Ragdolls::build_for_distance(const CharacterDef& def, const WorldPoint& place,
                                                 Tuning leeway) const {
    std::optional<Length> nearest;
    for (const EntityId player : players_) {
        const Body* body = core_.dynamics().find(core_.main_body(player));
        if (body == nullptr) continue;
        const Length distance = length(offset_between(place, body->centre));
        nearest = std::min(nearest.value_or(distance), distance);
    }
    const Length distance = nearest.value_or(Length{});
    const Detail detail = distance > kLowDetailFrom * leeway      ? Detail::kLow
                          : distance > kMediumDetailFrom * leeway ? Detail::kMedium
                                                                  : Detail::kHigh;
    return builds_.at({*def.ragdoll, std::max(detail, def.detail)});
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
    const RagdollBuild& build =
        state.is_down() ? *present_build(def, state) : build_for_distance(def, state.feet, Tuning::one());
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

    if (!state.is_down()) {
        make_bodies(def, state, build, starting_placements(def, state, build, command.limbs));
        hand_over_joint_ends(core_.dynamics(), joints_, state.body, state.limbs);
        state.footing = Footing::kAirborne;
        state.intent = {};
    }
    for (std::size_t part = 1; part < state.limbs.size(); ++part)
        set_motor(state, build, part, turns[build.parts()[part].limb], powers[build.parts()[part].limb]);
}

void Ragdolls::set_motor(const CharacterState& state, const RagdollBuild& build, std::size_t part, const Quat& turn,
                         Tuning power) {
    const JointRules rules = rules_of(build.limb_of(part), turn, power);
    const Joint* joint = joints_.find(state.joints[part - 1]);
    if (joint != nullptr && !joint->broken && joint->rules != rules) joints_.set_rules(joint->id, rules);
}

const AnimationRecord& Ragdolls::animation_of(const CharacterState& state) const {
    static const AnimationRecord none;
    const HeapOptional<AnimationRecord>& record = core_.record_of(state.body).animation;
    return record ? *record : none;
}

Locomotion Ragdolls::locomotion_of(const CharacterState& state) const {
    const BodyRecord& record = core_.record_of(state.body);
    const Velocity own = state.vehicle == BodyId::kNone ? state.velocity - state.carried_velocity : Velocity{};
    Locomotion locomotion{*record.character, unrotate(core_.dynamics().body(state.body).basis, own), {}, record.entity};
    if (const std::optional<Aim>& aim = state.intent.aim)
        locomotion.aim = Aim{aim->yaw - state.heading, aim->pitch}.normalised();
    return locomotion;
}

std::vector<Pose> Ragdolls::animated_in_world(const CharacterDef& def, const CharacterState& state, Tuning fraction,
                                              std::span<const LimbPose> named) const {
    const RagdollType& type = build_for(def)->type();
    const Pose whole{state.feet, core_.dynamics().body(state.body).rotation};
    std::vector<Pose> poses = animated_poses(type, def.type.height, locomotion_of(state), animation_of(state),
                                             {core_.tick(), core_.settings().tick_rate, fraction});
    if (!named.empty()) {
        std::vector<Quat> turns{poses.front().rotation};
        for (std::size_t limb = 1; limb < poses.size(); ++limb)
            turns.push_back(inverse(poses[type.limbs[limb].parent].rotation) * poses[limb].rotation);
        for (const LimbPose& pose : named) {
            if (pose.turn) turns[*type.find(pose.limb)] = normalised(*pose.turn);
        }
        const Offset& root = type.limbs.front().joint;
        poses = poses_of(type, rotations_of(type, turns), to<Length>(poses.front().to_world(root)) - root);
    }
    for (Pose& pose : poses)
        pose = {whole.to_world(to<Length>(pose.position)), normalised(whole.rotation * pose.rotation)};
    return poses;
}

std::vector<Pose> Ragdolls::limb_poses(const CharacterDef& def, const CharacterState& state) const {
    if (!state.is_down()) return animated_in_world(def, state, {}, {});
    const RagdollBuild& build = *present_build(def, state);
    std::vector<Pose> poses;
    for (std::size_t limb = 0; limb < build.type().limbs.size(); ++limb) {
        const Body* body = core_.dynamics().find(state.limbs[build.part_of(limb)]);
        poses.push_back(body != nullptr ? body->pose() : Pose{state.feet});
    }
    return poses;
}

std::vector<Placement> Ragdolls::starting_placements(const CharacterDef& def, const CharacterState& state,
                                                     const RagdollBuild& build, std::span<const LimbPose> named) const {
    // The step has begun, and the character is still where the last one left it.
    std::vector<Pose> poses = build.assemble(animated_in_world(def, state, -Tuning::one(), named));
    std::vector<Pose> before = build.assemble(animated_in_world(def, state, -1.5_tuning, named));
    const Offset lift{{}, depth_below(build, poses, state.feet), {}};
    for (Pose& pose : poses) pose.position = pose.position + lift;
    const Offset middle{{}, def.type.figure(state.posture).height / 2, {}};
    if (!RagdollRoom(core_.dynamics(), build, def, state.feet + middle).make_way(poses)) {
        // In so narrow a place it keeps its limbs to itself.
        std::vector<Quat> turns;
        for (const Limb& limb : build.type().limbs)
            turns.push_back(state.posture == Posture::kStand ? limb.standing : limb.crouching);
        turns.front() = rotation_about(kAxisY, state.heading);
        poses = build.assemble(poses_of(build.type(), rotations_of(build.type(), turns), {}));
        const Offset drop{
            {}, depth_below(build, poses, WorldPoint{} + Offset{{}, def.type.height, {}}) - def.type.height, {}};
        for (Pose& pose : poses) pose.position = state.feet + (to<Length>(pose.position) + drop);
        before = poses;
    }
    std::vector<Placement> placements = placements_between(build, before, poses, core_.dynamics().timing().tick() / 2);
    set_mean_velocity(build, state.velocity, placements);
    if (length(state.velocity) > 1_mps) return placements;
    // A limp figure that stands quite straight would balance on its legs, so its knees are given a nudge.
    const Velocity nudge = along(rotate(rotation_about(kAxisY, state.heading), kAxisZ), 0.3_mps);
    for (std::size_t part = 0; part < placements.size(); ++part) {
        const Length height = offset_between(state.feet, poses[part].to_world(build.parts()[part].mass.centre)).y;
        if (height > def.type.height / 8 && height < def.type.height / 2) placements[part].velocity += nudge;
    }
    return placements;
}

void Ragdolls::make_bodies(const CharacterDef& def, CharacterState& state, const RagdollBuild& build,
                           std::span<const Placement> placements) {
    CRUMPLE_ASSERT(state.limbs.empty() && state.joints.empty());
    const EntityId entity = core_.entity_of(state.body);
    BodyTraits traits{.material = build.type().material,
                      .angular_damping = 0.5_tuning,
                      .filter = def.filter,
                      .source = Source::kRagdoll};
    // Scenes give no group this high.
    if (!build.type().self_collision && traits.filter.group == 0)
        traits.filter.group = 0x80000000U | static_cast<std::uint32_t>(entity);
    for (std::size_t index = 0; index < placements.size(); ++index) {
        const RagdollBuild::Part& part = build.parts()[index];
        const Limb& limb = build.limb_of(index);
        MassProperties mass = part.mass.with_mass(std::max(def.type.mass * (part.mass.mass / 1_kg), limits::kMinMass));
        state.limbs.push_back(
            core_.add_body({part.shape, traits, placements[index], mass}, {.entity = entity, .part = limb.name}));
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
}

void Ragdolls::follow_players(const CharacterDef& def, CharacterState& state) {
    const int interval = std::max(core_.settings().tick_rate / 2, 1);
    const Dynamics& dynamics = core_.dynamics();
    if ((core_.tick() + slot_of(state.body)) % interval != 0) return;
    const RagdollBuild& present = *present_build(def, state);
    // It must go well past a border before it loses detail, so that it does not go back and forth.
    const RagdollBuild& finest = build_for_distance(def, state.feet, 1.2_tuning);
    const RagdollBuild& build =
        finest.parts().size() < state.limbs.size() ? finest : build_for_distance(def, state.feet, Tuning::one());
    if (build.parts().size() <= state.limbs.size() && finest.parts().size() >= state.limbs.size()) return;
    const auto is_awake = [&](BodyId limb) { return dynamics.find(limb) != nullptr && !dynamics.body(limb).asleep; };
    const auto is_limp = [&](JointId id) { return joints_.find(id) != nullptr && !joints_[id].rules.motor; };
    if (!std::ranges::all_of(state.limbs, is_awake) || !std::ranges::all_of(state.joints, is_limp) ||
        !core_.has_room_for(build.parts().size()) || !joints_.has_room_for(build.parts().size()))
        return;
    const std::vector<Pose> poses = build.assemble(limb_poses(def, state));
    if (RagdollRoom(dynamics, build, def, dynamics.body(state.limbs.front()).centre).find_way_out(poses)) return;

    Velocity mean;
    for (std::size_t part = 0; part < state.limbs.size(); ++part)
        mean += dynamics.body(state.limbs[part]).velocity * to<Ratio>(present.parts()[part].mass.mass / 1_kg);
    std::vector<Placement> placements;
    for (const RagdollBuild::Part& part : build.parts()) {
        const Body& old = dynamics.body(state.limbs[present.part_of(part.limb)]);
        const Pose& pose = poses[placements.size()];
        placements.push_back({pose, old.velocity_at(old.pose().to_world(part.mass.centre)), old.angular_velocity});
    }
    set_mean_velocity(build, mean, placements);
    remove_joints(state);
    const std::vector<BodyId> old_limbs = std::exchange(state.limbs, {});
    make_bodies(def, state, build, placements);
    for (const BodyId limb : old_limbs) {
        hand_over_joint_ends(dynamics, joints_, limb, state.limbs);
        core_.remove_body(limb);
    }
}

void Ragdolls::follow_clips(const CharacterDef& def, const CharacterState& state) {
    const RagdollBuild& build = *present_build(def, state);
    const RagdollType& type = build.type();
    const AnimationRecord& record = animation_of(state);
    const auto drives = [](const std::optional<PlayingClip>& playing) { return playing && playing->power > Tuning{}; };
    for (const bool is_upper : {false, true}) {
        const std::optional<PlayingClip>& playing = is_upper ? record.upper : record.whole;
        const auto progress = progress_of(type, playing, {core_.tick(), core_.settings().tick_rate});
        if (!progress || !drives(playing)) continue;
        const std::vector<Quat> rotations =
            rotations_of(type, sample_clip(type, progress->clip, progress->phase).turns);
        for (std::size_t index = 1; index < state.limbs.size(); ++index) {
            const RagdollBuild::Part& part = build.parts()[index];
            if ((drives(record.upper) && is_above_waist(type, part.limb)) != is_upper) continue;
            const Quat turn = inverse(rotations[build.parts()[part.parent].limb]) * rotations[part.limb];
            set_motor(state, build, index, within_limits(type.limbs[part.limb], turn), playing->power);
        }
    }
}

void Ragdolls::go_limp(const CharacterDef& def, const CharacterState& state) {
    for (std::size_t part = 1; part < state.limbs.size(); ++part)
        set_motor(state, *present_build(def, state), part, {}, {});
}

void Ragdolls::follow(CharacterState& state) const {
    CRUMPLE_ASSERT(state.is_down());
    const Body* root = core_.dynamics().find(state.limbs.front());
    state.velocity = root != nullptr ? root->velocity : Velocity{};
    if (root == nullptr) return;
    // A capsule that followed every tremor would wake and sleep all the time, and have the joints planned afresh.
    if (root->still_ticks * 4 >= core_.settings().tick_rate) state.velocity = {};
    WorldPoint feet = root->centre;
    feet.y = to<Coordinate>(root->bounds().low.y);
    if (state.velocity != Velocity{} || largest_component(offset_between(state.feet, feet)) > 0.002_m)
        state.feet = feet;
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

void Ragdolls::check_restored(const CharacterDef& def, const CharacterState& state, std::span<const Joint> joints) {
    if (state.limbs.empty() && state.joints.empty()) return;
    require(present_build(def, state) != nullptr && state.joints.size() + 1 == state.limbs.size(),
            "a ragdoll does not match its type");
    restored_[core_.entity_of(state.body)] = present_build(def, state);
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
    if (def == nullptr) return nullptr;
    const auto found = restored_.find(record.entity);
    const RagdollBuild* build = found != restored_.end() ? found->second : build_for(*def);
    for (std::size_t part = 0; build != nullptr && part < build->parts().size(); ++part) {
        if (build->limb_of(part).name == record.part) return build->parts()[part].shape;
    }
    return nullptr;
}

}  // namespace crumple::sim
