#include "content/characters/rig_baker.h"

#include "content/characters/rig_hierarchy.h"
#include "content/geometry/numbers.h"
#include "content/looks/look_builder.h"

namespace crumple::content {
namespace {

using protocol::LookMesh;

std::array<double, 4> quaternion_of(const Affine3d& frame) {
    const Vec3d x = normalised(frame.x);
    const Vec3d y = normalised(frame.y);
    const Vec3d z = normalised(frame.z);
    // Each row is the quaternion times one of its own components, and the longest is the most exact.
    const std::array<std::array<double, 4>, 4> rows{{{1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y},
                                                     {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
                                                     {x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x},
                                                     {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z}}};
    std::size_t best = 3;
    for (std::size_t row = 0; row < 3; ++row) best = rows[row][row] > rows[best][best] ? row : best;
    std::array<double, 4> turn = rows[best];
    const double size = 2 * std::sqrt(turn[best]);
    for (double& component : turn) component /= size;
    return turn;
}

template <class T>
void keep_one_if_all_alike(std::vector<T>& values, std::size_t width) {
    if (std::equal(values.begin() + width, values.end(), values.begin())) values.resize(width);
}

protocol::RigTrack bake_track(const ModelTrack& track, Vec3d origin) {
    protocol::RigTrack baked{static_cast<std::uint16_t>(track.node)};
    for (const Affine3d& frame : track.frames) {
        const Vec3d shift = frame.point(origin) - origin;
        for (const double component : quaternion_of(frame))
            baked.turns.push_back(quantised<std::int16_t>(component, LookMesh::kNormalScale));
        for (int axis = 0; axis < 3; ++axis)
            baked.shifts.push_back(quantised<std::int32_t>(shift[axis], LookMesh::kPositionScale));
    }
    keep_one_if_all_alike(baked.turns, 4);
    keep_one_if_all_alike(baked.shifts, 3);
    return baked;
}

protocol::Rig bake_rig(const Model& model, const RigChoices& choices) {
    protocol::Rig rig;
    for (std::uint32_t index = 0; index < model.nodes.size(); ++index) {
        const ModelNode& node = model.nodes[index];
        protocol::RigBone& bone = rig.bones.emplace_back(protocol::RigBone{node.name});
        if (node.parent) bone.parent = static_cast<std::uint16_t>(*node.parent);
        for (int axis = 0; axis < 3; ++axis)
            bone.origin[axis] = quantised<std::int32_t>(node.frame.origin[axis], LookMesh::kPositionScale);
        for (const auto& [top, spring] : choices.dangling) {
            if (!is_under(model, index, top)) continue;
            bone.dangles = true;
            bone.spring = spring;
        }
    }
    for (const auto& [limb, bone] : choices.limbs) rig.bones[bone].limb = limb;
    for (const auto& [gait, clip] : choices.clips) {
        protocol::RigClip& baked = rig.clips.emplace_back(
            protocol::RigClip{clip.name, gait, static_cast<std::uint32_t>(clip.tracks.front().frames.size())});
        for (const ModelTrack& track : clip.tracks)
            baked.tracks.push_back(bake_track(track, model.nodes[track.node].frame.origin));
    }
    return rig;
}

void add_slack(LookMesh& mesh, const Bounds3d& box, const ClothChoice& cloth) {
    mesh.skin->cloth = cloth.role;
    for (std::size_t vertex = 0; 3 * vertex < mesh.positions.size(); ++vertex) {
        // The top tenth is sewn on.
        const double depth =
            (box.max.y - mesh.positions[3 * vertex + 1] / LookMesh::kPositionScale) / std::max(box.size().y, 0.001);
        double share = std::max(depth - 0.1, 0.) / 0.9;
        if (cloth.is_painted) {
            const double red = mesh.colours.empty() ? 1 : 1. * mesh.colours[4 * vertex] / protocol::kFullColour;
            share = red <= kSewnOnRed ? 0 : red;
        }
        mesh.skin->slack.push_back(quantised<std::uint16_t>(cloth.role.simulated ? share * cloth.slack : 60, 1'000));
    }
    if (cloth.is_painted) mesh.colours = {};
}

sim::LimbClip bake_limb_clip(const Model& model, const BoneMap& bones, const RagdollDraft& ragdoll,
                             const ModelClip& clip) {
    sim::LimbClip baked{clip.name};
    for (std::size_t frame = 0; frame < clip.tracks.front().frames.size(); ++frame) {
        const std::vector<Affine3d> pose = pose_in_frame(model, clip, frame);
        const auto move_of = [&](const LimbDraft& draft) { return pose[bones.at(draft.limb.name)]; };
        const LimbDraft& root = ragdoll.limbs.front();
        const Vec3d shift = move_of(root).point(root.from) - root.from;
        baked.shifts.push_back(from_double<sim::Length>(shift * (99 / std::max(largest_component(shift), 99.))));
        for (const LimbDraft& draft : ragdoll.limbs) {
            const Affine3d turn =
                &draft == &root ? move_of(draft) : inverted(move_of(ragdoll.limbs[draft.limb.parent])) * move_of(draft);
            for (const double component : quaternion_of(turn))
                baked.turns.push_back(quantised<std::int16_t>(component, LookMesh::kNormalScale));
        }
    }
    return baked;
}

}  // namespace

protocol::Look bake_rigged_look(const Model& model, const RigChoices& choices) {
    LookBuilder builder(model);
    for (std::uint32_t index = 0; index < model.nodes.size(); ++index) {
        ModelMesh mesh = model.nodes[index].mesh;
        for (ModelVertex& vertex : mesh.vertices) {
            if (vertex.bones.front().weight == 0) vertex.bones.front() = {index, 1};
        }
        const std::span<LookMesh> added = builder.add_skinned(model.nodes[index].name, mesh);
        if (const auto cloth = choices.cloth.find(index); cloth != choices.cloth.end()) {
            for (LookMesh& each : added) add_slack(each, mesh.bounds(), cloth->second);
        }
    }
    protocol::Look look = builder.take();
    look.rig = bake_rig(model, choices);
    return look;
}

void add_limb_clips(const Model& model, const RigChoices& choices, RagdollDraft& ragdoll) {
    for (const auto& [gait, clip] : choices.clips) {
        ragdoll.clips.push_back(bake_limb_clip(model, choices.limbs, ragdoll, clip));
        ragdoll.clips.back().gait = gait;
    }
    std::vector<std::optional<std::uint16_t>> limbs(model.nodes.size());
    for (std::size_t limb = 0; limb < ragdoll.limbs.size(); ++limb)
        limbs[choices.limbs.at(ragdoll.limbs[limb].limb.name)] = static_cast<std::uint16_t>(limb);
    for (std::size_t index = 0; index < limbs.size(); ++index) {
        const ModelNode& node = model.nodes[index];
        if (!limbs[index] && node.parent) limbs[index] = limbs[*node.parent];
        if (limbs[index] && !node.name.empty() && largest_component(node.frame.origin) < 100)
            ragdoll.sockets.push_back({node.name, *limbs[index], from_double<sim::Length>(node.frame.origin)});
    }
}

}  // namespace crumple::content
