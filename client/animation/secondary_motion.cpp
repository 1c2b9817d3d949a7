#include "client/animation/secondary_motion.h"

#include <algorithm>
#include <map>
#include <utility>

#include "client/effects/common/colliders.h"
#include "client/effects/soft_bodies/bone_chain.h"
#include "client/effects/soft_bodies/cloth_solver.h"
#include "client/math/from_fixed.h"
#include "crumple/error.h"

namespace crumple::client {
namespace {

constexpr std::size_t kMostParticles = 4'096;

Frame frame_of_body(const Body& body) { return {body.position, to_rotation(body.rotation)}; }

glm::quat turn_between(const glm::vec3& from, const glm::vec3& until) {
    const glm::vec3 start = direction_of(from, kUp);
    const glm::vec3 halfway = direction_of(start + direction_of(until, start), start);
    return {dot(start, halfway), cross(start, halfway)};
}

}  // namespace

/// The character's limbs, and level ground at its feet.
class LimbColliders final : public Obstacles {
public:
    void pose(const Skeleton& skeleton, std::span<const BoneTransform> transforms, const Body& capsule) {
        const ColliderBody body{.rotation = frame_of_body(capsule).rotation, .velocity = to_glm(capsule.velocity)};
        colliders_.clear();
        colliders_.add_box(body, {glm::vec3{-50, -10, -50}, glm::vec3{50, 0, 50}});
        for (std::size_t bone = 0; bone < transforms.size(); ++bone) {
            if (!skeleton.bones[bone].limb) continue;
            const sim::ChildDef& shape = skeleton.ragdoll.limbs[*skeleton.bones[bone].limb].shape;
            const auto* rod = std::get_if<sim::CapsuleDef>(&shape.convex);
            const auto* ball = std::get_if<sim::SphereDef>(&shape.convex);
            if (rod == nullptr && ball == nullptr) continue;
            const auto [radius, spine] =
                rod != nullptr ? float_array(rod->radius, rod->length) : float_array(ball->radius, sim::Length{});
            const glm::vec3 half = rotation_of(shape.rotation) * (kUp * (spine / 2));
            colliders_.add_capsule(body, transforms[bone].apply(vec3_of(shape.position) - half),
                                   transforms[bone].apply(vec3_of(shape.position) + half), radius);
        }
    }

    const Colliders& within(const Place& /*origin*/, const Box& /*box*/) override { return colliders_; }

private:
    Colliders colliders_;
};

/// A run of bones, each the first dangling child of the one before.
struct SecondaryMotion::Chain {
    std::vector<std::size_t> bones;
    /// Of each bone, and then where the last one ends.
    std::vector<glm::vec3> rest;
    std::optional<BoneChain> solver;
};

struct SecondaryMotion::SimulatedCloth {
    ClothMesh mesh;
    /// For each vertex. Vertices at one place share a particle.
    std::vector<std::uint32_t> particle_of;
    std::vector<glm::vec3> skinned;
    std::vector<glm::vec3> skinned_normals;
    std::optional<ClothSolver> solver;
    LimbColliders limbs;

    static constexpr ClothSettings kSettings{
        .density = 0.4F, .bend_compliance = 1, .damping = 2, .drag = 0.6F, .thickness = 0.01F, .friction = 0.1F};

    /// Throws InputError for a section that cannot be cloth.
    explicit SimulatedCloth(const SkeletalMesh::Section& section) {
        const Geometry& geometry = section.mesh->geometry;
        std::map<std::array<float, 3>, std::uint32_t> known;
        Surface surface;
        std::vector<float> radii;
        for (std::size_t index = 0; index < geometry.vertices.size(); ++index) {
            const RenderVertex& vertex = geometry.vertices[index];
            const auto [entry, is_new] = known.try_emplace(vertex.position, static_cast<std::uint32_t>(known.size()));
            particle_of.push_back(entry->second);
            if (!is_new) continue;
            surface.points.push_back(to_glm(vertex.position));
            surface.uvs.push_back(vertex.uv);
            radii.push_back(static_cast<float>(section.skin.slack[index]) / 1'000);
        }
        if (known.size() > kMostParticles) throw InputError("a character's cloth has too many vertices");
        for (const std::uint32_t corner : geometry.indices) surface.indices.push_back(particle_of[corner]);
        mesh = make_cloth_mesh(surface, kSettings);
        for (std::uint32_t particle = 0; particle < radii.size(); ++particle) {
            if (radii[particle] == 0) mesh.pinned.push_back(particle);
        }
        mesh.radii = std::move(radii);
        skinned = skinned_normals = surface.points;
    }
};

SecondaryMotion::SecondaryMotion(const SkeletalMesh& mesh) : mesh_(mesh), cloths_(mesh.sections.size()) {
    const std::vector<Skeleton::Bone>& bones = mesh.skeleton.bones;
    for (std::size_t bone = 0; bone < bones.size(); ++bone) {
        if (!bones[bone].dangles || !bones[bone].parent) continue;
        auto chain =
            std::ranges::find(chains_, *bones[bone].parent, [](const Chain& each) { return each.bones.back(); });
        if (chain == chains_.end()) chain = chains_.emplace(chain);
        chain->bones.push_back(bone);
        chain->rest.push_back(bones[bone].origin);
    }
    for (Chain& chain : chains_) {
        const glm::vec3 last = chain.rest.back();
        chain.rest.push_back(last + (last - bones[*bones[chain.bones.back()].parent].origin));
    }
    for (std::size_t section = 0; section < cloths_.size(); ++section) {
        try {
            if (!mesh.sections[section].skin.slack.empty())
                cloths_[section] = std::make_unique<SimulatedCloth>(mesh.sections[section]);
        } catch (const InputError&) {
            // It is drawn as it is skinned.
            cloths_[section].reset();
        }
    }
}

SecondaryMotion::~SecondaryMotion() = default;

void SecondaryMotion::swing_bones(float seconds, const Body& capsule, std::span<BoneTransform> transforms) {
    const Frame frame = frame_of_body(capsule);
    for (Chain& chain : chains_) {
        std::vector<glm::vec3> pose;
        pose.reserve(chain.rest.size());
        for (std::size_t joint = 0; joint < chain.rest.size(); ++joint)
            pose.push_back(transforms[chain.bones[std::min(joint, chain.bones.size() - 1)]].apply(chain.rest[joint]));
        if (!chain.solver) chain.solver.emplace(pose, BoneChain::Spring{}, frame);
        chain.solver->update(seconds, pose, frame, to_glm(ClothWeather{}.gravity));
        const auto swung = [&](std::size_t joint) { return conjugate(frame.rotation) * chain.solver->joints()[joint]; };
        for (std::size_t joint = 0; joint < chain.bones.size(); ++joint) {
            BoneTransform& transform = transforms[chain.bones[joint]];
            transform.rotation =
                turn_between(pose[joint + 1] - pose[joint], swung(joint + 1) - swung(joint)) * transform.rotation;
            transform.translation = swung(joint) - transform.rotation * chain.rest[joint];
        }
    }
}

void SecondaryMotion::simulate_cloth(std::size_t section, float seconds, const Body& capsule,
                                     std::span<const BoneTransform> transforms, std::span<RenderVertex> vertices) {
    if (!cloths_[section]) return;
    SimulatedCloth& cloth = *cloths_[section];
    const Frame frame = frame_of_body(capsule);
    for (std::size_t index = 0; index < vertices.size(); ++index)
        cloth.skinned[cloth.particle_of[index]] = to_glm(vertices[index].position);
    if (!cloth.solver) cloth.solver.emplace(cloth.mesh, SimulatedCloth::kSettings, frame);
    cloth.limbs.pose(mesh_.skeleton, transforms, capsule);
    cloth.solver->pose(cloth.skinned);
    cloth.solver->update(seconds, frame, {.obstacles = &cloth.limbs});

    sum_face_normals(cloth.skinned, cloth.mesh.graph.indices, cloth.skinned_normals);
    const ParticleSolver& particles = cloth.solver->particles();
    for (std::size_t index = 0; index < vertices.size(); ++index) {
        const std::uint32_t particle = cloth.particle_of[index];
        const glm::vec3 facing = conjugate(frame.rotation) * particles.normals()[particle];
        vertices[index].position = to_array(conjugate(frame.rotation) * particles.points()[particle]);
        vertices[index].normal =
            to_array(turn_between(cloth.skinned_normals[particle], facing) * to_glm(vertices[index].normal));
    }
}

}  // namespace crumple::client
