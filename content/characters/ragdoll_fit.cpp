#include "content/characters/ragdoll_fit.h"

#include <utility>

namespace crumple::content {
namespace {

RagdollDraft without_boneless(const RagdollDraft& plain, const BoneMap& bones) {
    RagdollDraft kept = plain;
    kept.limbs.clear();
    std::vector<std::uint16_t> heir;
    for (LimbDraft draft : plain.limbs) {
        const std::uint16_t parent = heir.empty() ? 0 : heir[draft.limb.parent];
        if (bones.contains(draft.limb.name)) {
            heir.push_back(static_cast<std::uint16_t>(kept.limbs.size()));
            draft.limb.parent = parent;
            kept.limbs.push_back(std::move(draft));
        } else {
            heir.push_back(parent);
            kept.limbs[parent].limb.weight += draft.limb.weight;
        }
    }
    return kept;
}

/// For each limb, the skinned vertices that its bones pull hardest.
std::vector<std::vector<Vec3d>> flesh_of(const RagdollDraft& ragdoll, const Model& model, const BoneMap& bones) {
    std::vector<std::optional<std::size_t>> owner(model.nodes.size());
    for (std::size_t limb = 0; limb < ragdoll.limbs.size(); ++limb)
        owner[bones.at(ragdoll.limbs[limb].limb.name)] = limb;
    for (std::size_t node = 0; node < owner.size(); ++node) {
        if (!owner[node]) owner[node] = model.nodes[node].parent ? owner[*model.nodes[node].parent] : 0;
    }
    std::vector<std::vector<Vec3d>> flesh(ragdoll.limbs.size());
    for (const ModelNode& node : model.nodes) {
        for (const ModelVertex& vertex : node.mesh.vertices) {
            if (vertex.bones.front().weight > 0) flesh[*owner[vertex.bones.front().node]].push_back(vertex.position);
        }
    }
    return flesh;
}

/// A limb ends where the child that carries on its line starts, and else where its flesh does.
Vec3d end_of(const RagdollDraft& before, const RagdollDraft& fitted, std::size_t index,
             const std::vector<Vec3d>& flesh) {
    const LimbDraft& own = before.limbs[index];
    const Vec3d start = fitted.limbs[index].from;
    const Vec3d plain_line = normalised(own.to - own.from);
    std::optional<std::size_t> next;
    double straightest = 0.7;
    for (std::size_t child = index + 1; child < before.limbs.size(); ++child) {
        const double straightness = dot(normalised(before.limbs[child].from - own.from), plain_line);
        if (before.limbs[child].limb.parent != index || straightness <= straightest) continue;
        straightest = straightness;
        next = child;
    }
    if (next && length(fitted.limbs[*next].from - start) > 0.005) return fitted.limbs[*next].from;
    // A hand carries on from its arm however that is held, but a foot or a head points as it always does.
    const LimbDraft& parent = before.limbs[own.limb.parent];
    const bool follows_parent =
        index > 0 && plain_line.y < -0.5 && dot(normalised(parent.to - parent.from), plain_line) > 0.9;
    Vec3d line = follows_parent ? normalised(start - fitted.limbs[own.limb.parent].from) : plain_line;
    // An arm of one bone has only its flesh to show how it is held.
    Bounds3d box;
    for (const Vec3d& point : flesh) box.add(point);
    if (!follows_parent && plain_line.y < -0.5 && !box.empty() && length(box.centre() - start) > 0.02)
        line = normalised(box.centre() - start);
    double reach = flesh.empty() ? length(own.to - own.from) : 0.03;
    for (const Vec3d& point : flesh) reach = std::max(reach, dot(point - start, line));
    return start + line * reach;
}

void size_to_flesh(LimbDraft& draft, const std::vector<Vec3d>& flesh) {
    if (flesh.size() < 4 || draft.shape) return;
    const Vec3d line = normalised(draft.to - draft.from);
    Bounds3d box;
    double distances = 0;
    for (const Vec3d& point : flesh) {
        box.add(point);
        distances += length(cross(point - draft.from, line));
    }
    draft.radius = std::max(distances / static_cast<double>(flesh.size()), 0.02);
    if (draft.width > 0) {
        draft.radius = std::max(0.45 * box.size().z, 0.02);
        draft.width = std::max(0.9 * box.size().x, 0.02);
    }
    // A trunk of one bone is longer than it is wide.
    if (draft.width > 0 && length(draft.to - draft.from) > std::max(draft.width, 3 * draft.radius))
        draft.radius = (draft.radius + std::exchange(draft.width, 0) / 2) / 2;
}

}  // namespace

RagdollDraft fit_ragdoll(const RagdollDraft& plain, const Model& model, const BoneMap& bones) {
    const RagdollDraft before = without_boneless(plain, bones);
    const std::vector<std::vector<Vec3d>> flesh = flesh_of(before, model, bones);
    RagdollDraft fitted = before;
    for (LimbDraft& draft : fitted.limbs) draft.from = model.nodes[bones.at(draft.limb.name)].frame.origin;
    for (std::size_t index = 0; index < fitted.limbs.size(); ++index) {
        fitted.limbs[index].to = end_of(before, fitted, index, flesh[index]);
        size_to_flesh(fitted.limbs[index], flesh[index]);
    }
    return fitted;
}

}  // namespace crumple::content
