#include "client/puppets/trimmings.h"

#include "client/effects/cloth/bone_chain.h"
#include "client/effects/cloth/cloth_solver.h"
#include "client/effects/colliders.h"
#include "client/view/floats.h"
#include "crumple/error.h"

namespace crumple::client::drawing {
namespace {

constexpr std::size_t kMostParticles = 4'096;

Float4 lanes_of(const Float3& point) { return Float4{point[0], point[1], point[2], 0}; }
Float3 point_of(Float4 lanes) { return {lanes[0], lanes[1], lanes[2]}; }

Frame frame_of_body(const Body& body) {
    return {body.position, Float4{body.rotation[0], body.rotation[1], body.rotation[2], body.rotation[3]}};
}

Rotation turn_between(const Float3& from, const Float3& until) {
    const Float3 start = unit_or(from, kUp);
    const Float3 halfway = unit_or(start + unit_or(until, start), start);
    const auto [x, y, z] = cross(start, halfway);
    return {x, y, z, dot(start, halfway)};
}

}  // namespace

/// The wearer's limbs, and level ground at its feet.
class Wearer final : public Obstacles {
public:
    void pose(const Skeleton& skeleton, std::span<const Move> moves, const Body& capsule) {
        const ColliderBody body{.rotation = frame_of_body(capsule).rotation, .velocity = lanes_of(capsule.velocity)};
        colliders_.clear();
        colliders_.add_box(body, {Float4{-50, -10, -50, 0}, Float4{50, 0, 50, 0}});
        for (std::size_t bone = 0; bone < moves.size(); ++bone) {
            if (!skeleton.bones[bone].limb) continue;
            const sim::ChildDef& shape = skeleton.ragdoll.limbs[*skeleton.bones[bone].limb].shape;
            const auto* rod = std::get_if<sim::CapsuleDef>(&shape.convex);
            const auto* ball = std::get_if<sim::SphereDef>(&shape.convex);
            if (rod == nullptr && ball == nullptr) continue;
            const auto [radius, spine] =
                rod != nullptr ? float_array(rod->radius, rod->length) : float_array(ball->radius, sim::Length{});
            const Float3 half = rotated(floats(shape.rotation), kUp * (spine / 2));
            colliders_.add_capsule(body, lanes_of(moves[bone].apply(floats(shape.position) - half)),
                                   lanes_of(moves[bone].apply(floats(shape.position) + half)), radius);
        }
    }

    const Colliders& within(const Place& /*origin*/, const Box& /*box*/) override { return colliders_; }

private:
    Colliders colliders_;
};

/// A run of bones, each the first dangling child of the one before.
struct Trimmings::Chain {
    std::vector<std::size_t> bones;
    /// Of each bone, and then where the last one ends.
    std::vector<Float3> rest;
    std::optional<BoneChain> solver;
};

struct Trimmings::Drape {
    ClothMesh mesh;
    /// For each vertex. Vertices at one place share a particle.
    std::vector<std::uint32_t> particle_of;
    std::vector<Float4> skinned;
    std::vector<Float4> skinned_normals;
    std::optional<ClothSolver> solver;
    Wearer wearer;

    static constexpr ClothSettings kSettings{
        .density = 0.4F, .bend_compliance = 1, .damping = 2, .drag = 0.6F, .thickness = 0.01F, .friction = 0.1F};

    /// Throws InputError for a garment that cannot be cloth.
    explicit Drape(const Costume::Garment& garment) {
        const Geometry& geometry = garment.mesh->geometry;
        std::map<Float3, std::uint32_t> known;
        Surface surface;
        std::vector<float> radii;
        for (std::size_t index = 0; index < geometry.vertices.size(); ++index) {
            const RenderVertex& vertex = geometry.vertices[index];
            const auto [entry, is_new] = known.try_emplace(vertex.position, static_cast<std::uint32_t>(known.size()));
            particle_of.push_back(entry->second);
            if (!is_new) continue;
            surface.points.push_back(lanes_of(vertex.position));
            surface.uvs.push_back(vertex.uv);
            radii.push_back(static_cast<float>(garment.skin.slack[index]) / 1'000);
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

Trimmings::Trimmings(const Costume& costume) : costume_(costume), drapes_(costume.garments.size()) {
    const std::vector<Skeleton::Bone>& bones = costume.skeleton.bones;
    for (std::size_t bone = 0; bone < bones.size(); ++bone) {
        if (!bones[bone].dangles || !bones[bone].parent) continue;
        auto chain =
            std::ranges::find(chains_, *bones[bone].parent, [](const Chain& each) { return each.bones.back(); });
        if (chain == chains_.end()) chain = chains_.emplace(chain);
        chain->bones.push_back(bone);
        chain->rest.push_back(bones[bone].origin);
    }
    for (Chain& chain : chains_) {
        const Float3 last = chain.rest.back();
        chain.rest.push_back(last + (last - bones[*bones[chain.bones.back()].parent].origin));
    }
    for (std::size_t garment = 0; garment < drapes_.size(); ++garment) {
        try {
            if (!costume.garments[garment].skin.slack.empty())
                drapes_[garment] = std::make_unique<Drape>(costume.garments[garment]);
        } catch (const InputError&) {
            // It is drawn as it is skinned.
            drapes_[garment].reset();
        }
    }
}

Trimmings::~Trimmings() = default;

void Trimmings::swing_bones(float seconds, const Body& capsule, std::span<Move> moves) {
    const Frame frame = frame_of_body(capsule);
    for (Chain& chain : chains_) {
        std::vector<Float4> pose;
        pose.reserve(chain.rest.size());
        for (std::size_t joint = 0; joint < chain.rest.size(); ++joint)
            pose.push_back(
                lanes_of(moves[chain.bones[std::min(joint, chain.bones.size() - 1)]].apply(chain.rest[joint])));
        if (!chain.solver) chain.solver.emplace(pose, BoneChain::Spring{}, frame);
        chain.solver->update(seconds, pose, frame, lanes_of(ClothWeather{}.gravity));
        const auto swung = [&](std::size_t joint) {
            return point_of(unrotated(chain.solver->joints()[joint], frame.rotation));
        };
        for (std::size_t joint = 0; joint < chain.bones.size(); ++joint) {
            Move& move = moves[chain.bones[joint]];
            move.turn = composed(turn_between(point_of(pose[joint + 1] - pose[joint]), swung(joint + 1) - swung(joint)),
                                 move.turn);
            move.shift = swung(joint) - rotated(move.turn, chain.rest[joint]);
        }
    }
}

void Trimmings::drape(std::size_t garment, float seconds, const Body& capsule, std::span<const Move> moves,
                      std::span<RenderVertex> vertices) {
    if (!drapes_[garment]) return;
    Drape& drape = *drapes_[garment];
    const Frame frame = frame_of_body(capsule);
    for (std::size_t index = 0; index < vertices.size(); ++index)
        drape.skinned[drape.particle_of[index]] = lanes_of(vertices[index].position);
    if (!drape.solver) drape.solver.emplace(drape.mesh, Drape::kSettings, frame);
    drape.wearer.pose(costume_.skeleton, moves, capsule);
    drape.solver->pose(drape.skinned);
    drape.solver->update(seconds, frame, {.obstacles = &drape.wearer});

    sum_face_normals(drape.skinned, drape.mesh.graph.indices, drape.skinned_normals);
    const ParticleSolver& particles = drape.solver->particles();
    for (std::size_t index = 0; index < vertices.size(); ++index) {
        const std::uint32_t particle = drape.particle_of[index];
        const Float3 facing = point_of(unrotated(particles.normals()[particle], frame.rotation));
        vertices[index].position = point_of(unrotated(particles.points()[particle], frame.rotation));
        vertices[index].normal =
            rotated(turn_between(point_of(drape.skinned_normals[particle]), facing), vertices[index].normal);
    }
}

}  // namespace crumple::client::drawing
