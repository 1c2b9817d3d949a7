#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "content/geometry/vec3d.h"

namespace crumple::content {

/// A k-d tree of points, in which each axis counts for its weight in a distance. Points that come in random order keep
/// it shallow. Its answers have the same bits as those of a search through all of them.
class SiteTree {
public:
    /// The bounds need only be about right.
    SiteTree(const Bounds3d& bounds, Vec3d weights) : bounds_(bounds), weights_(weights) {}

    void add(Vec3d site);
    /// The square of the distance to the nearest site. Infinite if there is none.
    double nearest_square(Vec3d point) const;
    /// Appends the distance and the index of each site that is further than `from` and no further than `until`.
    void list_between(Vec3d point, double from, double until, std::vector<std::pair<double, std::size_t>>& found) const;

private:
    struct Node {
        Vec3d site;
        int axis = 0;
        /// Below the site along the axis, and above. 0 is none.
        std::array<std::uint32_t, 2> children{};
    };

    /// Calls visit(index, gap) for at least the sites within the root of `square`, which it may lower.
    template <class Visit>
    void search(std::uint32_t index, Vec3d point, const double& square, const Visit& visit) const;
    Vec3d weighted(Vec3d v) const { return {v.x * weights_.x, v.y * weights_.y, v.z * weights_.z}; }

    Bounds3d bounds_;
    Vec3d weights_;
    std::vector<Node> nodes_;
};

}  // namespace crumple::content
