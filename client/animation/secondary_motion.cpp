#include "client/animation/secondary_motion.h"

#include <algorithm>
#include <utility>

#include "client/effects/scene_colliders.h"
#include "client/effects/soft_bodies/bone_chain.h"
#include "client/effects/soft_bodies/cloth_solver.h"
#include "client/math/from_fixed.h"

namespace crumple::client {
namespace {

Frame frame_of_body(const Body& body) { return {body.position, to_rotation(body.rotation)}; }

glm::quat turn_between(const glm::vec3& from, const glm::vec3& until) {
    const glm::vec3 start = direction_of(from, kUp);
    const glm::vec3 halfway = direction_of(start + direction_of(until, start), start);
    return {dot(start, halfway), cross(start, halfway)};
}

// A server can send any numbers.
BoneChain::Spring spring_of(const protocol::RigSpring& spring) {
    const auto within = [](sim::Number value, float least, float most) {
        return std::clamp(float_of(value), least, most);
    };
    return {within(spring.frequency, 0.11F, 20), within(spring.damping, 0, 10), within(spring.gravity, 0, 10),
            within(spring.drag, 0, 100), within(spring.radius, 0, 1)};
}

}  // namespace

/// A run of bones, each the first dangling child of the one before.
struct SecondaryMotion::Chain {
    static constexpr std::size_t kMostBones = 255;

    std::vector<std::size_t> bones;
    /// Of each bone, and then where the last one ends.
    std::vector<glm::vec3> rest;
    std::vector<glm::vec3> pose;
    std::optional<BoneChain> solver;
};

/// To the garments over it, it is a ground that faces outward. So one that has slipped under it comes out again.
struct SecondaryMotion::Garment final : Ground {
    explicit Garment(const GarmentModel& source)
        : model(source), skinned(source.anchors.size()), skinned_normals(source.anchors.size()) {}

    std::optional<Plane> plane_under(glm::vec3 point) const override {
        const std::span<const glm::vec3> points = solver->particles().points();
        const auto nearest =
            std::ranges::min_element(points, {}, [&](glm::vec3 at) { return dot(at - point, at - point); });
        const glm::vec3 normal = solver->particles().normals()[nearest - points.begin()] * model.outward;
        const float height = dot(point - *nearest, normal);
        if (length(point - *nearest - normal * height) > 0.75F * model.spacing || height < -0.15F) return std::nullopt;
        return Plane{normal, dot(normal, *nearest)};
    }

    /// Each vertex is as far from its skinned place as the particles that it rides on are from theirs.
    void move(std::span<const Binding> bindings, std::span<const std::uint16_t> slack, const glm::quat& from_world,
              std::span<RenderVertex> vertices) const {
        const ParticleSolver& particles = solver->particles();
        for (std::size_t index = 0; index < vertices.size(); ++index) {
            const Binding& binding = bindings[index];
            const glm::vec3 shift = binding.mix(
                [&](std::uint32_t corner) { return from_world * particles.points()[corner] - skinned[corner]; });
            RenderVertex& vertex = vertices[index];
            vertex.position = to_array(to_glm(vertex.position) + (slack[index] > 0 ? shift : glm::vec3{}));
            vertex.normal = to_array(
                turn_between(binding.normal(skinned_normals), from_world * binding.normal(particles.normals())) *
                to_glm(vertex.normal));
        }
    }

    const GarmentModel& model;
    std::vector<glm::vec3> skinned;
    std::vector<glm::vec3> skinned_normals;
    std::optional<ClothSolver> solver;
};

/// The character's limbs, the garments that have been moved so far, and the scene around it.
class SecondaryMotion::Nearby final : public Obstacles {
public:
    const Colliders& within(const Place& origin, const Box& box) override {
        const glm::vec3 velocity = to_glm(setting->capsule.velocity);
        colliders_.clear();
        add_limbs({.rotation = frame_of_body(setting->capsule).rotation, .velocity = velocity, .is_own = true}, box);
        for (const Garment* under : layers)
            colliders_.add_ground({.velocity = velocity}, *under, under->solver->particles().bounds());
        if (setting->scene != nullptr) setting->scene->add_within(origin, box, setting->ignored, colliders_);
        return colliders_;
    }

    const Skeleton* skeleton = nullptr;
    const Setting* setting = nullptr;
    std::span<const BoneTransform> transforms;
    std::vector<const Garment*> layers;
    std::span<const float> paddings;

private:
    void add_limbs(const ColliderBody& body, const Box& box) {
        for (std::size_t bone = 0; bone < transforms.size(); ++bone) {
            const std::optional<std::size_t> limb = skeleton->bones[bone].limb;
            if (!limb || !skeleton->rods[*limb] || skeleton->bones[bone].spring) continue;
            const LimbRod& rod = *skeleton->rods[*limb];
            const float radius = rod.radius + (paddings.empty() ? 0 : paddings[*limb]);
            const glm::vec3 from = transforms[bone].apply(rod.from);
            const glm::vec3 until = transforms[bone].apply(rod.to);
            if (box.inflated(radius + length(until - from)).contains(body.rotation * from))
                colliders_.add_capsule(body, from, until, radius);
        }
    }

    Colliders colliders_;
};

SecondaryMotion::SecondaryMotion(const SkeletalMesh& mesh) : mesh_(mesh) {
    const std::vector<Skeleton::Bone>& bones = mesh.skeleton.bones;
    for (std::size_t bone = 0; bone < bones.size(); ++bone) {
        if (!bones[bone].spring || !bones[bone].parent) continue;
        auto chain =
            std::ranges::find(chains_, *bones[bone].parent, [](const Chain& each) { return each.bones.back(); });
        if (chain == chains_.end() || chain->bones.size() == Chain::kMostBones) chain = chains_.emplace(chains_.end());
        chain->bones.push_back(bone);
        chain->rest.push_back(bones[bone].origin);
    }
    for (Chain& chain : chains_) {
        const glm::vec3 last = chain.rest.back();
        chain.rest.push_back(last + (last - bones[*bones[chain.bones.back()].parent].origin));
        chain.pose = chain.rest;
    }
    for (const GarmentModel& model : mesh.garments) garments_.push_back(std::make_unique<Garment>(model));
    if (!chains_.empty() || !garments_.empty()) nearby_ = std::make_unique<Nearby>();
}

SecondaryMotion::~SecondaryMotion() = default;

bool SecondaryMotion::has_any() const { return nearby_ != nullptr; }

Surroundings SecondaryMotion::surroundings_for(const Setting& setting, std::span<const BoneTransform> transforms) {
    nearby_->skeleton = &mesh_.skeleton;
    nearby_->setting = &setting;
    nearby_->transforms = transforms;
    nearby_->layers.clear();
    nearby_->paddings = {};
    return {{to_array(setting.gravity), mesh_.weather.wind, mesh_.weather.gusts}, nearby_.get()};
}

void SecondaryMotion::swing_bones(const Setting& setting, std::span<BoneTransform> transforms) {
    const Frame frame = frame_of_body(setting.capsule);
    for (Chain& chain : chains_) {
        std::vector<glm::vec3>& pose = chain.pose;
        for (std::size_t joint = 0; joint < pose.size(); ++joint)
            pose[joint] = transforms[chain.bones[std::min(joint, chain.bones.size() - 1)]].apply(chain.rest[joint]);
        if (!chain.solver)
            chain.solver.emplace(pose, spring_of(*mesh_.skeleton.bones[chain.bones.front()].spring), frame);
        chain.solver->update(setting.seconds, pose, frame, surroundings_for(setting, transforms));
        const auto swung = [&](std::size_t joint) { return conjugate(frame.rotation) * chain.solver->joints()[joint]; };
        for (std::size_t joint = 0; joint < chain.bones.size(); ++joint) {
            BoneTransform& transform = transforms[chain.bones[joint]];
            transform.rotation =
                turn_between(pose[joint + 1] - pose[joint], swung(joint + 1) - swung(joint)) * transform.rotation;
            transform.translation = swung(joint) - transform.rotation * chain.rest[joint];
        }
    }
}

void SecondaryMotion::simulate_cloth(const Setting& setting, std::span<const BoneTransform> transforms,
                                     std::span<const MeshHandle> skinned) {
    if (garments_.empty()) return;
    const Frame frame = frame_of_body(setting.capsule);
    const Surroundings surroundings = surroundings_for(setting, transforms);
    for (const std::unique_ptr<Garment>& garment : garments_) {
        const GarmentModel& model = garment->model;
        for (std::size_t particle = 0; particle < model.anchors.size(); ++particle) {
            const auto [section, vertex] = model.anchors[particle];
            garment->skinned[particle] = to_glm(skinned[section]->geometry.vertices[vertex].position);
        }
        const bool is_new = !garment->solver;
        if (is_new) garment->solver.emplace(model.mesh, model.settings, frame);
        garment->solver->pose(garment->skinned);
        if (is_new) garment->solver->lay_out(frame);
        nearby_->paddings = model.paddings;
        garment->solver->update(setting.seconds, frame, surroundings);
        nearby_->layers.push_back(garment.get());

        sum_face_normals(garment->skinned, model.mesh.graph.indices, garment->skinned_normals);
        for (const auto& [section, bindings] : model.drawn) {
            garment->move(bindings, mesh_.sections[section].skin.slack, conjugate(frame.rotation),
                          skinned[section]->geometry.vertices);
        }
    }
}

}  // namespace crumple::client
