#include "sim/characters/animation_system.h"

#include <algorithm>

#include "sim/math/checks.h"

namespace crumple::sim {
namespace {

bool has_power(const std::optional<PlayingClip>& playing) { return playing && playing->power > Tuning{}; }

// The limb nearest to the point. An elbow or a knee turns only one way, so it hands the blow on.
std::size_t limb_struck(const RagdollType& type, std::span<const Pose> poses, const WorldPoint& point,
                        const Direction& direction) {
    std::size_t nearest = 0;
    Length least = kMaxOffset;
    for (std::size_t limb = 0; limb < poses.size(); ++limb) {
        // A blow meets the capsule first, so a limb that is further along its line is hardly further away.
        const Offset way = offset_between(point, poses[limb].to_world(type.limbs[limb].shape.position));
        const Length distance = length(way - along(direction, dot(way, direction) * 0.75_tuning));
        if (distance >= least) continue;
        least = distance;
        nearest = limb;
    }
    while (nearest != 0 && (type.limbs[nearest].is_hinge || type.limbs[nearest].least_detail != Detail::kLow))
        nearest = type.limbs[nearest].parent;
    return nearest;
}

// Of a limb and all that hangs from it, about its joint. Each counts as a lump that is 20 cm across.
Inertia inertia_beyond(const RagdollType& type, std::span<const Pose> poses, std::size_t limb, Mass mass) {
    const WorldPoint joint = poses[limb].to_world(type.limbs[limb].joint);
    Number total;
    Area sum;
    for (std::size_t each = 0; each < poses.size(); ++each) {
        total += type.limbs[each].weight;
        std::size_t above = each;
        while (above > limb) above = type.limbs[above].parent;
        const auto arm = wide(offset_between(joint, poses[each].to_world(type.limbs[each].shape.position)));
        if (above == limb) sum += (dot(arm, arm) + wide(0.1_m) * 0.1_m) * type.limbs[each].weight;
    }
    return mass * sum / total;
}

}  // namespace

const Character& AnimationSystem::target_of(EntityId target) {
    const Character* character = roster_.find(core_.main_body(target));
    require(character != nullptr, "the target must be a character");
    require(roster_.ragdolls.build_for(character->def) != nullptr, "the character has no ragdoll");
    return *character;
}

const RagdollType& AnimationSystem::type_of(const Character& character) const {
    return roster_.ragdolls.build_for(character.def)->type();
}

AnimationRecord AnimationSystem::record_of(const Character& character) const {
    const HeapOptional<AnimationRecord>& record = core_.record_of(character.state.body).animation;
    return record ? *record : AnimationRecord{};
}

void AnimationSystem::publish(const Character& character, AnimationRecord record) {
    const AnimationRecord before = record_of(character);
    if (record == before) return;
    validate(record);
    if ((has_power(before.whole) && before.whole != record.whole) ||
        (has_power(before.upper) && before.upper != record.upper))
        roster_.ragdolls.go_limp(character.def, character.state);
    BodyRecord body = core_.record_of(character.state.body);
    body.animation.reset();
    if (record != AnimationRecord{}) body.animation = std::move(record);
    core_.update_record(std::move(body));
}

void AnimationSystem::forget_body(BodyId body) {
    const BodyRecord* record = core_.find_record(body);
    if (record == nullptr || !record->animation) return;
    for (const BoneAttachment& attachment : record->animation->attachments) set_attached(attachment.body, false);
}

void AnimationSystem::apply(const Command& command) {
    if (const auto* own = std::get_if<AnimationCommand>(&command.action))
        std::visit([this](const auto& action) { run(action); }, *own);
    if (const auto* teleport = std::get_if<Teleport>(&command.action)) take_off_bone(teleport->target);
    if (const auto* impact = std::get_if<Impact>(&command.action)) {
        flinch(core_.main_body(impact->target), impact->point,
               along(impact->direction, Impact::kImpulsePerSpeedSquared * impact->speed * impact->speed));
    }
}

void AnimationSystem::take_off_bone(EntityId entity) {
    if (!core_.dynamics().body(core_.main_body(entity)).traits.ghost) return;
    for (const auto& [body, character] : roster_.all) {
        const std::vector<BoneAttachment> worn = record_of(character).attachments;
        if (std::ranges::count(worn, entity, &BoneAttachment::body) != 0)
            run(DetachFromBone{core_.entity_of(body), entity});
    }
}

void AnimationSystem::run(const Animate& command) {
    const Character& character = target_of(command.target);
    AnimationRecord record = record_of(character);
    std::optional<PlayingClip>& playing = command.upper ? record.upper : record.whole;
    playing.reset();
    if (!command.clip.empty()) {
        require(find_clip(type_of(character), command.clip).has_value(),
                "the character has no clip named " + command.clip.substr(0, 64) +
                    "; if its model has, list that under `extra_clips`");
        playing = {command.clip, core_.tick() - 1, command.loop, command.hold, command.speed, command.power};
    }
    publish(character, std::move(record));
}

void AnimationSystem::run(const AttachToBone& command) {
    const Character& character = target_of(command.target);
    require(find_socket(type_of(character), command.bone).has_value(),
            "the character has no bone or limb named " + command.bone.substr(0, 64));
    const Body* body = core_.dynamics().find(core_.main_body(command.body));
    require(body != nullptr && body->is_dynamic() && core_.find_entity(command.body)->kind.holds<BodyDef>(),
            "only a plain dynamic body can be attached");
    AnimationRecord record = record_of(character);
    const bool was_on_it =
        std::erase_if(record.attachments, [&](const auto& each) { return each.body == command.body; }) > 0;
    require(was_on_it || !body->traits.sensor, "the body is a sensor, or someone has it already");
    record.attachments.push_back({command.body, command.bone, command.position, command.rotation});
    publish(character, std::move(record));
    set_attached(command.body, true);
    place_attachments(character);
}

void AnimationSystem::run(const DetachFromBone& command) {
    const Character& character = target_of(command.target);
    AnimationRecord record = record_of(character);
    require(std::erase_if(record.attachments, [&](const auto& each) { return each.body == command.body; }) > 0,
            "the body is not attached to the character");
    publish(character, std::move(record));
    set_attached(command.body, false);
    // A hand can reach through a wall, but what it holds is not left there.
    const Body* body = core_.dynamics().find(core_.main_body(command.body));
    if (body == nullptr || !character.state.is_on_foot()) return;
    const WorldPoint middle =
        character.state.feet + Offset{{}, character.def.type.figure(character.state.posture).height / 2, {}};
    const Polar<Length> way = polar(offset_between(middle, body->centre));
    if (way.length == Length{}) return;
    const auto hit =
        core_.dynamics().cast_ray(middle, way.direction, way.length, {body->traits.filter, character.state.body});
    if (!hit || hit->body == body->id) return;
    const Length back = way.length - hit->distance + std::min(body->build.inner_radius, hit->distance);
    core_.dynamics().set_pose(body->id, {body->origin - along(way.direction, back), body->rotation});
}

void AnimationSystem::set_attached(EntityId entity, bool is_attached) {
    const Body* body = core_.dynamics().find(core_.main_body(entity));
    if (body == nullptr || !body->is_dynamic()) return;
    BodyTraits traits = body->traits;
    traits.sensor = traits.ghost = is_attached;
    core_.dynamics().reshape(body->id, body->shape, traits, MassProperties(body->mass));
    core_.dynamics().keep_awake(body->id);
}

void AnimationSystem::flinch(BodyId body, const WorldPoint& point, const Vec3<Impulse>& impulse) {
    constexpr Angle kLeast = 0.02_rad;
    constexpr Angle kMost = 0.6_rad;
    const Character* character = roster_.find(body);
    if (character == nullptr || character->state.is_down() || roster_.ragdolls.build_for(character->def) == nullptr)
        return;
    const RagdollType& type = type_of(*character);
    // An Impact counts at the surface that is nearest to its point.
    const WorldPoint struck = core_.dynamics().nearest_surface(body, point).point;
    const std::vector<Pose> poses = roster_.ragdolls.limb_poses(character->def, character->state);
    const std::size_t limb = limb_struck(type, poses, struck, direction_of(impulse));
    const auto arm = wide(offset_between(poses[limb].to_world(type.limbs[limb].joint), struck));
    const auto turn =
        polar(cross(arm, impulse) / inertia_beyond(type, poses, limb, character->def.type.mass) * kFlinchReach);
    if (turn.length < wide(kLeast)) return;
    AnimationRecord record = record_of(*character);
    const Direction axis = rotate(inverse(core_.dynamics().body(body).rotation), turn.direction);
    record.flinch = {static_cast<std::uint16_t>(limb), core_.tick() - 1,
                     along(axis, to<Angle>(std::min(turn.length, wide(limb == 0 ? kMost / 4 : kMost))))};
    publish(*character, std::move(record));
}

void AnimationSystem::forget_what_is_over(const Character& character) {
    const Moment now{core_.tick(), core_.settings().tick_rate};
    AnimationRecord record = record_of(character);
    if (!progress_of(type_of(character), record.whole, now)) record.whole.reset();
    if (!progress_of(type_of(character), record.upper, now)) record.upper.reset();
    if (record.flinch && record.flinch->start < now.tick - now.tick_rate) record.flinch.reset();
    std::erase_if(record.attachments, [this](const BoneAttachment& each) {
        const Body* body = core_.dynamics().find(core_.main_body(each.body));
        return body == nullptr || !body->is_dynamic() || !body->traits.ghost;
    });
    publish(character, std::move(record));
}

void AnimationSystem::before_step() {
    for (const auto& [body, character] : roster_.all) {
        if (!core_.record_of(body).animation) continue;
        forget_what_is_over(character);
        if (character.state.is_down()) roster_.ragdolls.follow_clips(character.def, character.state);
    }
}

void AnimationSystem::place_attachments(const Character& character) {
    const HeapOptional<AnimationRecord>& record = core_.record_of(character.state.body).animation;
    if (!record || record->attachments.empty()) return;
    const std::vector<Pose> poses = roster_.ragdolls.limb_poses(character.def, character.state);
    for (const BoneAttachment& attachment : record->attachments) {
        const std::optional<LimbSocket> socket = find_socket(type_of(character), attachment.bone);
        const Body* body = core_.dynamics().find(core_.main_body(attachment.body));
        if (!socket || body == nullptr || !body->is_dynamic() || !body->traits.ghost) continue;
        const Pose& limb = poses[socket->limb];
        core_.dynamics().set_pose(body->id, {limb.to_world(socket->origin + attachment.position),
                                             normalised(limb.rotation * attachment.rotation)});
        core_.dynamics().set_velocity(body->id, character.state.velocity, {});
    }
}

void AnimationSystem::after_step(std::span<const SolvedContact> contacts) {
    for (const SolvedContact& contact : contacts) {
        // What it walks into is no blow.
        constexpr Speed kLeastBlow = 2_mps;
        if (contact.closing_speed < kLeastBlow || roster_.all.empty()) continue;
        for (const bool is_first : {true, false}) {
            const Character* character = roster_.find(is_first ? contact.a : contact.b);
            const Direction direction = is_first ? -contact.normal : contact.normal;
            if (character != nullptr && contact.closing_speed + dot(character->state.velocity, direction) >= kLeastBlow)
                flinch(character->state.body, is_first ? contact.point_a : contact.point_b,
                       along(direction, contact.impulse));
        }
    }
    for (const auto& [body, character] : roster_.all) place_attachments(character);
}

void AnimationSystem::check_invariants() const {
    for (const auto& [body, character] : roster_.all) {
        const HeapOptional<AnimationRecord>& record = core_.record_of(body).animation;
        if (!record) continue;
        CRUMPLE_INVARIANT(roster_.ragdolls.build_for(character.def) != nullptr, "what is animated has no limbs");
        validate(*record);
    }
}

}  // namespace crumple::sim
