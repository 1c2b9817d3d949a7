#include "content/characters/skeleton_survey.h"

namespace crumple::content {

bool is_under(const Model& model, std::uint32_t node, std::uint32_t ancestor) {
    while (node != ancestor && model.nodes[node].parent) node = *model.nodes[node].parent;
    return node == ancestor;
}

SkeletonSurvey::SkeletonSurvey(const Model& surveyed) : model(surveyed), deforms_(surveyed.nodes.size()) {
    for (const ModelNode& node : model.nodes) {
        for (const ModelVertex& vertex : node.mesh.vertices) {
            if (vertex.bones.front().weight > 0) flesh.add(vertex.position);
            for (const BoneWeight& pull : vertex.bones) {
                if (pull.weight > 0) deforms_[pull.node] = true;
            }
        }
    }
    is_bone_ = deforms_;
    for (std::size_t node = model.nodes.size(); node-- > 0;) {
        if (is_bone_[node] && model.nodes[node].parent) is_bone_[*model.nodes[node].parent] = true;
    }
    for (std::uint32_t node = 0; node < model.nodes.size(); ++node) {
        if (is_bone_[node]) bones.push_back(node);
    }
}

std::optional<std::uint32_t> SkeletonSurvey::fork(std::optional<std::uint32_t> first,
                                                  std::optional<std::uint32_t> second) const {
    if (!second) return std::nullopt;
    while (first && !is_under(model, *second, *first)) first = model.nodes[*first].parent;
    return first;
}

}  // namespace crumple::content
