#include "content/characters/rig_hierarchy.h"

#include <algorithm>
#include <span>
#include <utility>

namespace crumple::content {
namespace {

using NodeParents = std::vector<std::optional<std::uint32_t>>;

bool hangs_under(const NodeParents& parents, std::uint32_t node, std::uint32_t ancestor) {
    while (node != ancestor && parents[node]) node = *parents[node];
    return node == ancestor;
}

void hang_limbs(const RagdollDraft& ragdoll, const BoneMap& bones, NodeParents& parents) {
    for (const LimbDraft& draft : std::span(ragdoll.limbs).subspan(1)) {
        const auto own = bones.find(draft.limb.name);
        if (own == bones.end()) continue;
        // The bones of the limbs that it hangs from, from the root.
        std::vector<std::uint32_t> above;
        for (const LimbDraft* next = &draft; next != ragdoll.limbs.data();) {
            next = &ragdoll.limbs[next->limb.parent];
            if (bones.contains(next->limb.name)) above.insert(above.begin(), bones.at(next->limb.name));
        }
        if (hangs_under(parents, own->second, above.back())) continue;
        // Hips that hang from the chest change places with it.
        for (const std::uint32_t bone : above) {
            if (hangs_under(parents, bone, own->second)) parents[bone] = parents[own->second];
        }
        parents[own->second] = above.back();
    }
}

void hang_strays(const SkeletonSurvey& skeleton, const BoneMap& bones, std::uint32_t root, NodeParents& parents) {
    for (const std::uint32_t bone : skeleton.bones) {
        if (!skeleton.deforms(bone) || hangs_under(parents, bone, root) || hangs_under(parents, root, bone)) continue;
        parents[bone] = std::ranges::min_element(bones, {}, [&](const auto& entry) {
                            return length(skeleton.place(entry.second) - skeleton.place(bone));
                        })->second;
    }
}

/// Gives each node that is to have another parent the track that moves it as before.
void keep_motion(const Model& model, const NodeParents& parents, ModelClip& clip) {
    std::vector<ModelTrack> tracks;
    for (std::uint32_t node = 0; node < parents.size(); ++node) {
        if (parents[node] != model.nodes[node].parent) tracks.push_back({node});
    }
    for (std::size_t frame = 0; frame < clip.tracks.front().frames.size(); ++frame) {
        const std::vector<Affine3d> pose = pose_in_frame(model, clip, frame);
        for (ModelTrack& track : tracks) {
            const std::optional<std::uint32_t> parent = parents[track.node];
            track.frames.push_back(parent ? inverted(pose[*parent]) * pose[track.node] : pose[track.node]);
        }
    }
    std::erase_if(clip.tracks,
                  [&](const ModelTrack& track) { return parents[track.node] != model.nodes[track.node].parent; });
    clip.tracks.insert(clip.tracks.end(), tracks.begin(), tracks.end());
}

/// Returns each node's new place.
std::vector<std::uint32_t> put_parents_first(Model& model, const NodeParents& parents) {
    constexpr std::uint32_t kUnplaced = 0xffffffff;
    std::vector<std::uint32_t> places(parents.size(), kUnplaced);
    std::vector<ModelNode> sorted;
    while (sorted.size() < parents.size()) {
        for (std::uint32_t node = 0; node < parents.size(); ++node) {
            if (places[node] != kUnplaced || (parents[node] && places[*parents[node]] == kUnplaced)) continue;
            places[node] = static_cast<std::uint32_t>(sorted.size());
            sorted.push_back(std::move(model.nodes[node]));
            sorted.back().parent = parents[node] ? std::optional(places[*parents[node]]) : std::nullopt;
        }
    }
    model.nodes = std::move(sorted);
    for (ModelNode& node : model.nodes) {
        for (ModelVertex& vertex : node.mesh.vertices) {
            for (BoneWeight& pull : vertex.bones) pull.node = pull.weight > 0 ? places[pull.node] : 0;
        }
    }
    for (ModelClip& clip : model.clips) {
        for (ModelTrack& track : clip.tracks) track.node = places[track.node];
    }
    return places;
}

}  // namespace

std::vector<Affine3d> pose_in_frame(const Model& model, const ModelClip& clip, std::size_t frame) {
    std::vector<Affine3d> pose(model.nodes.size());
    for (const ModelTrack& track : clip.tracks) pose[track.node] = track.frames[frame];
    for (std::size_t node = 0; node < pose.size(); ++node) {
        if (const std::optional<std::uint32_t> parent = model.nodes[node].parent)
            pose[node] = pose[*parent] * pose[node];
    }
    return pose;
}

void hang_bones_as_limbs(const RagdollDraft& ragdoll, Model& model, BoneMap& bones) {
    NodeParents parents;
    for (const ModelNode& node : model.nodes) parents.push_back(node.parent);
    const NodeParents before = parents;
    hang_limbs(ragdoll, bones, parents);
    hang_strays(SkeletonSurvey(model), bones, bones.at(ragdoll.limbs.front().limb.name), parents);
    if (parents == before) return;
    for (ModelClip& clip : model.clips) keep_motion(model, parents, clip);
    const std::vector<std::uint32_t> places = put_parents_first(model, parents);
    for (auto& [limb, bone] : bones) bone = places[bone];
}

}  // namespace crumple::content
