#include "client/animation/scene_characters.h"

#include <algorithm>
#include <cmath>

#include "client/animation/activity.h"
#include "client/animation/skeletal_instance.h"
#include "client/effects/scene_colliders.h"
#include "client/math/from_fixed.h"
#include "client/scene/shown_scene.h"
#include "crumple/error.h"

namespace crumple::client {

SceneCharacters::SceneCharacters(ShownScene& scene, MeshStore& store, DrawList& list)
    : scene_(scene), store_(store), list_(list) {}

SceneCharacters::~SceneCharacters() = default;

std::span<const CharacterView> SceneCharacters::views() {
    const bool has_changed = follow_records();
    const double ticks = scene_.tick() - std::exchange(tick_, scene_.tick());
    if (!has_changed && ticks == 0 && changes_.moved.empty()) return views_;
    views_.clear();
    is_drawn_ = false;
    const auto seconds = static_cast<float>(ticks / scene_.settings().tick_rate);
    follow_obstacles(seconds);
    for (const auto& [id, instance] : instances_) {
        const SceneBody& capsule = *scene_.find(id);
        views_.push_back(describe(capsule));
        if (instance) pose(capsule, *instance, seconds);
    }
    bool has_moved_any = false;
    for (const auto& [id, instance] : instances_) {
        if (instance) has_moved_any |= place_attachments(*scene_.find(id), *instance);
    }
    // Those moves are no reason to pose them again.
    if (has_moved_any) scene_.read_changes(changes_);
    return views_;
}

void SceneCharacters::follow_obstacles(float seconds) {
    if (std::ranges::none_of(instances_,
                             [](const auto& entry) { return entry.second && entry.second->meets_scene(); })) {
        obstacles_.reset();
        obstacle_changes_ = {};
        return;
    }
    scene_.read_changes(obstacle_changes_);
    if (!obstacles_ || obstacle_changes_.is_whole) obstacles_ = std::make_unique<SceneColliders>(scene_);
    obstacles_->update(obstacle_changes_, seconds);
}

void SceneCharacters::pose(const SceneBody& capsule, SkeletalInstance& instance, float seconds) {
    const Body& motion = scene_.motion_of(capsule);
    const sim::BodyRecord& record = *capsule.record;
    const Activity activity = activity_of(scene_, capsule);
    ignored_.assign({record.entity, record.character->vehicle});
    if (const SceneBody* load = scene_.find(record.character->load)) ignored_.push_back(load->record->entity);
    for (const sim::BoneAttachment& attachment : activity.record.attachments) ignored_.push_back(attachment.body);
    instance.update({seconds, motion, vec3_of(scene_.gravity()), obstacles_.get(), ignored_}, activity,
                    limbs_of(capsule, instance.mesh()), views_.back());
}

// The world has them on its limbs, but here they go with the bones as those are drawn, predicted or not.
bool SceneCharacters::place_attachments(const SceneBody& capsule, const SkeletalInstance& instance) {
    const std::vector<sim::BoneAttachment>& attachments = animation_in(*capsule.record).attachments;
    for (const sim::BoneAttachment& attachment : attachments) {
        const std::optional<Frame> frame = instance.place_of(attachment);
        for (const sim::BodyId id : scene_.bodies_of(attachment.body)) {
            if (!frame || !scene_.find(id)->record->part.empty()) continue;
            Body& body = scene_.move(id);
            body.position = frame->position;
            body.rotation = to_array(frame->rotation);
        }
    }
    return !attachments.empty();
}

void SceneCharacters::draw() {
    views();
    if (std::exchange(is_drawn_, true)) return;
    drawables_.clear();
    for (const auto& [id, instance] : instances_) {
        if (!instance) continue;
        const Body& capsule = *scene_.find_body(id);
        instance->draw({.entity = capsule.entity,
                        .body = capsule.id,
                        .tint = tint_of(scene_.find_entity(sim::EntityId{capsule.entity})->colour),
                        .position = capsule.position,
                        .rotation = capsule.rotation},
                       store_, drawables_);
    }
    list_.set(DrawList::kCharacters, drawables_);
}

bool SceneCharacters::follow_records() {
    scene_.read_changes(changes_);
    if (changes_.is_whole || changes_.looks) {
        // `follow` may erase the one that it is given.
        for (auto next = instances_.begin(); next != instances_.end();) follow((next++)->first);
    }
    for (const sim::BodyId id : changes_.bodies) follow(id);
    return changes_.is_whole || changes_.looks || !changes_.bodies.empty();
}

void SceneCharacters::follow(sim::BodyId id) {
    const SceneBody* body = scene_.find(id);
    if (body == nullptr || !body->record->character || body->entity == nullptr) {
        instances_.erase(id);
        return;
    }
    std::unique_ptr<SkeletalInstance>& instance = instances_[id];
    const SkeletalMesh* mesh = mesh_for(*body->entity);
    if (mesh == nullptr) {
        instance.reset();
    } else if (!instance || &instance->mesh() != mesh) {
        instance = std::make_unique<SkeletalInstance>(*mesh, store_);
    }
}

const SkeletalMesh* SceneCharacters::mesh_for(const sim::EntityRecord& entity) {
    const auto* def = entity.def.kind.get_if<sim::CharacterDef>();
    const sim::Asset* asset = def != nullptr && def->ragdoll ? scene_.find(*def->ragdoll) : nullptr;
    const auto* ragdoll = asset != nullptr ? asset->content.get_if<sim::RagdollType>() : nullptr;
    if (ragdoll == nullptr) return nullptr;
    const LookLibrary& looks = scene_.looks();
    const std::optional<protocol::Digest> digest = looks.look_for(entity.id, *def->ragdoll, {});
    const auto [entry, is_new] = meshes_.try_emplace({*def->ragdoll, digest});
    if (!is_new) return entry->second.get();
    try {
        validate(def->type);
        const protocol::Look look = digest ? looks.unpack(*digest) : protocol::Look{};
        entry->second = std::make_unique<SkeletalMesh>(*ragdoll, def->type.height, look.rig,
                                                       sections_of(look, looks, store_), store_);
    } catch (const InputError&) {
        return nullptr;
    }
    return entry->second.get();
}

CharacterView SceneCharacters::describe(const SceneBody& capsule) const {
    const sim::CharacterRecord& state = *capsule.record->character;
    const Body& motion = scene_.motion_of(capsule);
    CharacterView view{.entity = motion.entity,
                       .body = motion.id,
                       .posture = static_cast<Posture>(state.posture),
                       .footing = static_cast<CharacterView::Footing>(state.footing),
                       .down = state.down,
                       .aim = motion.aim,
                       .place = state.place,
                       .mantling = state.mantling};
    if (state.load != sim::BodyId::kNone) view.load = static_cast<std::uint32_t>(state.load);
    const glm::vec3 velocity = own_velocity_of(scene_, capsule);
    if (state.vehicle == sim::EntityId::kNone) {
        view.speed = std::hypot(velocity.x, velocity.z);
    } else {
        view.vehicle = static_cast<std::uint32_t>(state.vehicle);
    }
    return view;
}

std::vector<const Body*> SceneCharacters::limbs_of(const SceneBody& capsule, const SkeletalMesh& mesh) const {
    if (!capsule.record->character->down) return {};
    std::vector<const Body*> limbs(mesh.skeleton.ragdoll.limbs.size());
    for (const sim::BodyId id : scene_.bodies_of(capsule.record->entity)) {
        const Body* body = scene_.find_body(id);
        if (const auto limb = mesh.skeleton.ragdoll.find(body->part)) limbs[*limb] = body;
    }
    return limbs;
}

}  // namespace crumple::client
