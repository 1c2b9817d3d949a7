#include "client/animation/scene_characters.h"

#include <cmath>

#include "client/animation/animator.h"
#include "client/animation/secondary_motion.h"
#include "client/animation/skeletal_mesh.h"
#include "client/math/from_fixed.h"
#include "client/scene/shown_scene.h"
#include "crumple/error.h"

namespace crumple::client {

/// One character as it is shown: its pose, and its own copies of the meshes that bend.
class SkeletalInstance {
public:
    SkeletalInstance(const SkeletalMesh& mesh, MeshStore& store);

    const SkeletalMesh& mesh() const { return mesh_; }
    /// `limbs` has the body of each limb that has one. It fills in the view's bones and blend.
    void update(float seconds, const Body& capsule, std::span<const Body* const> limbs, CharacterView& view);
    /// `common` has the fields that all of its drawables share.
    void draw(const Drawable& common, const MeshStore& store, std::vector<Drawable>& drawables) const;

private:
    const SkeletalMesh& mesh_;
    Animator animator_;
    SecondaryMotion secondary_motion_;
    std::vector<BoneTransform> transforms_;
    std::vector<BonePose> bones_;
    /// By section. Null for one that a single bone carries.
    std::vector<MeshHandle> skinned_;
};

SkeletalInstance::SkeletalInstance(const SkeletalMesh& mesh, MeshStore& store)
    : mesh_(mesh), animator_(mesh.skeleton), secondary_motion_(mesh) {
    for (const Skeleton::Bone& bone : mesh.skeleton.bones)
        bones_.push_back(
            {bone.name, bone.parent ? static_cast<std::int32_t>(*bone.parent) : -1, to_array(bone.origin)});
    for (const SkeletalMesh::Section& section : mesh.sections) {
        const StoredMesh& rest = *section.mesh;
        skinned_.push_back(section.bone ? nullptr : store.add_mesh(rest.geometry, rest.shown.material, rest.node));
    }
}

void SkeletalInstance::update(float seconds, const Body& capsule, std::span<const Body* const> limbs,
                              CharacterView& view) {
    const Frame frame = frame_of(capsule);
    const glm::quat from_world = conjugate(frame.rotation);
    std::vector<std::optional<BoneTransform>> limb_transforms(limbs.size());
    for (std::size_t limb = 0; limb < limbs.size(); ++limb) {
        if (limbs[limb] == nullptr) continue;
        const Frame shapes = frame_of(*limbs[limb]);
        limb_transforms[limb] = {from_world * shapes.rotation,
                                 from_world * offset_between(capsule.position, shapes.position)};
    }
    animator_.update(seconds, view, limb_transforms);
    transforms_.assign(animator_.transforms().begin(), animator_.transforms().end());
    secondary_motion_.swing_bones(seconds, capsule, transforms_);

    for (std::size_t bone = 0; bone < bones_.size(); ++bone) {
        bones_[bone].position = frame.to_world(transforms_[bone].apply(to_glm(bones_[bone].rest)));
        bones_[bone].rotation = to_array(frame.rotation * transforms_[bone].rotation);
    }
    for (std::size_t section = 0; section < skinned_.size(); ++section) {
        if (!skinned_[section]) continue;
        std::vector<RenderVertex>& vertices = skinned_[section]->geometry.vertices;
        skin_vertices(mesh_.sections[section], transforms_, vertices);
        secondary_motion_.simulate_cloth(section, seconds, capsule, transforms_, vertices);
        skinned_[section]->revise();
    }
    view.bones = bones_;
    view.ragdoll_blend = animator_.ragdoll_blend();
}

void SkeletalInstance::draw(const Drawable& common, const MeshStore& store, std::vector<Drawable>& drawables) const {
    for (std::size_t index = 0; index < skinned_.size(); ++index) {
        const SkeletalMesh::Section& section = mesh_.sections[index];
        const RenderMesh& mesh = (section.bone ? section.mesh : skinned_[index])->shown;
        Drawable& drawable = drawables.emplace_back(common);
        drawable.mesh = mesh.id;
        drawable.material = mesh.material;
        drawable.name = mesh.node;
        // A model and a cape have colours of their own.
        if (!section.skin.bones.empty() || !store.takes_colour(mesh.material)) drawable.tint = {1, 1, 1};
        if (!section.bone) continue;
        const BoneTransform& transform = transforms_[*section.bone];
        const Frame placed =
            Frame{common.position, to_rotation(common.rotation)}.nested(transform.translation, transform.rotation);
        drawable.position = placed.position;
        drawable.rotation = to_array(placed.rotation);
    }
}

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
