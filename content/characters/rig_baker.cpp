#include "content/characters/rig_baker.h"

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

// The character's body does the travelling, so a clip must stay in place.
protocol::RigTrack bake_track(const ModelTrack& track, Vec3d origin, bool carries_body) {
    protocol::RigTrack baked{static_cast<std::uint16_t>(track.node)};
    const Vec3d travel = track.frames.back().point(origin) - track.frames.front().point(origin);
    for (std::size_t frame = 0; frame < track.frames.size(); ++frame) {
        const double progress =
            carries_body ? static_cast<double>(frame) / std::max(1., static_cast<double>(track.frames.size()) - 1) : 0;
        const Vec3d shift = track.frames[frame].point(origin) - origin - Vec3d{travel.x, 0, travel.z} * progress;
        for (const double component : quaternion_of(track.frames[frame]))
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
        bone.dangles =
            std::ranges::any_of(choices.dangling, [&](std::uint32_t top) { return is_under(model, index, top); });
    }
    for (const auto& [limb, bone] : choices.limbs) rig.bones[bone].limb = limb;
    const auto pelvis = choices.limbs.find("pelvis");
    for (const auto& [gait, index] : choices.clips) {
        const ModelClip& clip = model.clips[index];
        protocol::RigClip& baked = rig.clips.emplace_back(
            protocol::RigClip{clip.name, gait, static_cast<std::uint32_t>(clip.tracks.front().frames.size())});
        for (const ModelTrack& track : clip.tracks) {
            const bool carries_body = pelvis != choices.limbs.end() && is_under(model, pelvis->second, track.node);
            baked.tracks.push_back(bake_track(track, model.nodes[track.node].frame.origin, carries_body));
        }
    }
    return rig;
}

void add_slack(LookMesh& mesh, const Bounds3d& box, double most) {
    for (std::size_t index = 1; index < mesh.positions.size(); index += 3) {
        // The top tenth is sewn on.
        const double depth =
            (box.max.y - mesh.positions[index] / LookMesh::kPositionScale) / std::max(box.size().y, 0.001);
        mesh.skin->slack.push_back(quantised<std::uint16_t>(std::max(depth - 0.1, 0.) / 0.9 * most, 1'000));
    }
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

}  // namespace crumple::content
