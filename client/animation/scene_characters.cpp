#include "client/animation/scene_characters.h"

#include <cmath>

#include "client/animation/skeletal_instance.h"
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
    for (const auto& [id, instance] : instances_) {
        const SceneBody& capsule = *scene_.find(id);
        views_.push_back(describe(capsule));
        if (!instance) continue;
        instance->update(static_cast<float>(ticks / scene_.settings().tick_rate), scene_.motion_of(capsule),
                         limbs_of(capsule, instance->mesh()), views_.back());
    }
    return views_;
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
        entry->second = std::make_unique<SkeletalMesh>(*ragdoll, float_of(def->type.height), look.rig,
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
                       .down = state.down};
    glm::vec3 velocity = to_glm(motion.velocity);
    if (const Body* carrier = scene_.find_body(state.carrier)) {
        const glm::vec3 arm = offset_between(carrier->position, motion.position);
        velocity -= to_glm(carrier->velocity) + cross(to_glm(carrier->angular_velocity), arm);
    }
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
