#include "content/fracture/triangle_tree.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace crumple::content {
namespace {

constexpr std::uint32_t kTrianglesInLeaf = 4;

}  // namespace

TriangleTree::TriangleTree(std::vector<Triangle3d> triangles)
    : triangles_(std::move(triangles)), order_(triangles_.size()) {
    std::iota(order_.begin(), order_.end(), 0U);
    add_node(0, static_cast<std::uint32_t>(order_.size()));
}

void TriangleTree::add_node(std::uint32_t first, std::uint32_t count) {
    const std::span<std::uint32_t> members = std::span(order_).subspan(first, count);
    Bounds3d bounds;
    for (const std::uint32_t member : members) {
        for (const Vec3d corner : triangles_[member]) bounds.add(corner);
    }
    const std::size_t index = nodes_.size();
    nodes_.push_back({bounds.centre(), bounds.size() / 2, first, count});
    if (count > kTrianglesInLeaf) {
        const int axis = axes_by_size(bounds.size())[2];
        // The index breaks ties, so every standard library makes the same halves.
        std::ranges::nth_element(members, members.begin() + count / 2, {}, [&](std::uint32_t member) {
            const Triangle3d& corners = triangles_[member];
            return std::pair(corners[0][axis] + corners[1][axis] + corners[2][axis], member);
        });
        add_node(first, count / 2);
        add_node(first + count / 2, count - count / 2);
    }
    nodes_[index].next = static_cast<std::uint32_t>(nodes_.size());
}

std::vector<std::uint32_t> TriangleTree::behind(std::span<const Plane> planes) const {
    std::vector<std::uint32_t> found;
    for (std::uint32_t index = 0; index < nodes_.size();) {
        const Node& node = nodes_[index];
        const bool is_outside = std::ranges::any_of(planes, [&](const Plane& plane) {
            const Vec3d slope{std::abs(plane.normal.x), std::abs(plane.normal.y), std::abs(plane.normal.z)};
            return plane.height_of(node.centre) > dot(slope, node.half) + kPlaneTolerance;
        });
        if (!is_outside && node.count <= kTrianglesInLeaf) {
            found.insert(found.end(), order_.begin() + node.first, order_.begin() + node.first + node.count);
        }
        index = is_outside ? node.next : index + 1;
    }
    std::ranges::sort(found);
    return found;
}

}  // namespace crumple::content
