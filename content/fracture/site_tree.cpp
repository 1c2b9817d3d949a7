#include "content/fracture/site_tree.h"

#include <algorithm>

namespace crumple::content {

void SiteTree::add(Vec3d site) {
    const auto index = static_cast<std::uint32_t>(nodes_.size());
    std::array low{bounds_.min.x, bounds_.min.y, bounds_.min.z};
    std::array high{bounds_.max.x, bounds_.max.y, bounds_.max.z};
    for (std::uint32_t at = 0; at != index;) {
        Node& node = nodes_[at];
        const bool is_above = site[node.axis] >= node.site[node.axis];
        (is_above ? low : high)[node.axis] = node.site[node.axis];
        std::uint32_t& child = node.children[is_above ? 1 : 0];
        if (child == 0) child = index;
        at = child;
    }
    const Vec3d size = weighted({high[0] - low[0], high[1] - low[1], high[2] - low[2]});
    nodes_.push_back({site, size.x >= std::max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2});
}

template <class Visit>
void SiteTree::search(std::uint32_t index, Vec3d point, const double& square, const Visit& visit) const {
    const Node& node = nodes_[index];
    const Vec3d gap = weighted(node.site - point);
    visit(index, gap);
    const std::size_t near = point[node.axis] >= node.site[node.axis] ? 1 : 0;
    if (node.children[near] != 0) search(node.children[near], point, square, visit);
    if (node.children[1 - near] != 0 && gap[node.axis] * gap[node.axis] <= square)
        search(node.children[1 - near], point, square, visit);
}

double SiteTree::nearest_square(Vec3d point) const {
    double nearest = Bounds3d::kFar;
    if (!nodes_.empty())
        search(0, point, nearest,
               [&](std::uint32_t /*index*/, Vec3d gap) { nearest = std::min(nearest, dot(gap, gap)); });
    return nearest;
}

void SiteTree::list_between(Vec3d point, double from, double until,
                            std::vector<std::pair<double, std::size_t>>& found) const {
    if (nodes_.empty()) return;
    search(0, point, until * until, [&](std::uint32_t index, Vec3d gap) {
        const double distance = length(gap);
        if (distance > from && distance <= until) found.emplace_back(distance, index);
    });
}

}  // namespace crumple::content
