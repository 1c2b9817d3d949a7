#include "sim/dents/facets.h"

#include <bit>

#include "sim/math/assert.h"
#include "sim/math/hash.h"

namespace crumple::sim {
namespace {

using Polygon = std::vector<Offset>;

class Slicer {
public:
    Slicer(const ConvexView& hull, const Lattice& lattice)
        : hull_(hull),
          lattice_(lattice),
          area_shift_(2 * (64 - std::countl_zero(magnitude(largest_component(lattice.grid.bounds().size()).raw))) -
                      26) {}

    FacetedHull run() && {
        constexpr std::size_t kUsualFacets = 64;
        result_.facets.reserve(kUsualFacets);
        result_.vertices.reserve(2 * kUsualFacets);
        result_.corners.reserve(4 * kUsualFacets);
        above_.reserve(hull_.vertices.size());
        for (Polygon& polygon : remaining_) polygon.reserve(hull_.vertices.size());
        for (const HullFace& face : hull_.faces) {
            remaining_[0].clear();
            for (const HullCorner& corner : hull_.corners_of(face))
                remaining_[0].push_back(hull_.vertices[corner.vertex]);
            slice_along(0, face.normal);
            ++facet_.face;
        }
        return std::move(result_);
    }

private:
    // Peels remaining_[axis] off cell by cell, and passes each strip to the next axis.
    void slice_along(int axis, const Direction& normal) {
        if (axis == 3) return add_facet(remaining_[3]);
        const auto [low, high] = std::ranges::minmax(remaining_[axis], {}, [axis](const Offset& p) { return p[axis]; });
        int first = lattice_.grid.cell_at(axis, low[axis] + kOnPlane);
        int last = lattice_.grid.cell_at(axis, high[axis] - kOnPlane);
        // A face that lies in a lattice plane belongs to the cell behind it.
        if (first > last) first = last = normal[axis] > Ratio{} ? last : first;
        for (int cell = first; cell <= last; ++cell) {
            if (cell < last) {
                peel(axis, lattice_.grid.plane(axis, cell + 1));
            } else {
                remaining_[axis + 1].swap(remaining_[axis]);
            }
            facet_.cell[axis] = cell;
            if (remaining_[axis + 1].size() >= 3) slice_along(axis + 1, normal);
        }
    }

    void peel(int axis, Length plane) {
        CRUMPLE_ASSERT(axis < 3);
        const Polygon& whole = remaining_[axis];
        Polygon& below = remaining_[axis + 1];
        below.clear();
        above_.clear();
        const auto side = [&](const Offset& p) {
            return p[axis] > plane + kOnPlane ? 1 : p[axis] < plane - kOnPlane ? -1 : 0;
        };
        const Offset* previous = &whole.back();
        for (const Offset& point : whole) {
            if (side(*previous) * side(point) < 0) {
                below.push_back(crossing(*previous, point, axis, plane));
                above_.push_back(below.back());
            }
            if (side(point) <= 0) below.push_back(point);
            if (side(point) >= 0) above_.push_back(point);
            previous = &point;
        }
        remaining_[axis].swap(above_);
    }

    // Neighbouring facets share their vertices. A clash in the table only leaves a vertex doubled.
    std::uint32_t vertex_at(const Offset& rest) {
        std::uint32_t& known = recent_[hash_of(rest) % recent_.size()];
        if (known >= result_.vertices.size() || result_.vertices[known].rest != rest) {
            known = static_cast<std::uint32_t>(result_.vertices.size());
            result_.vertices.push_back({rest, lattice_.deformed(rest)});
        }
        return known;
    }

    void add_facet(const Polygon& polygon) {
        CRUMPLE_ASSERT(polygon.size() >= 3);
        facet_.first_corner = static_cast<std::uint32_t>(result_.corners.size());
        facet_.corner_count = static_cast<std::uint32_t>(polygon.size());
        for (const Offset& point : polygon) result_.corners.push_back(vertex_at(point));
        const std::span<const std::uint32_t> corners = result_.corners_of(facet_);
        std::array<std::int64_t, 3> doubled{};
        for (std::size_t i = 2; i < corners.size(); ++i) {
            const Offset u = result_.vertices[corners[i - 1]].moved - result_.vertices[corners[0]].moved;
            const Offset v = result_.vertices[corners[i]].moved - result_.vertices[corners[0]].moved;
            CRUMPLE_ASSERT(is_short(u) && is_short(v));
            doubled[0] += u.y.raw * v.z.raw - u.z.raw * v.y.raw;
            doubled[1] += u.z.raw * v.x.raw - u.x.raw * v.z.raw;
            doubled[2] += u.x.raw * v.y.raw - u.y.raw * v.x.raw;
        }
        for (int axis = 0; axis < 3; ++axis) facet_.facing[axis] = shift_round(doubled[axis], area_shift_ + 1);
        facet_.area = polar_of_raw(facet_.facing[0], facet_.facing[1], facet_.facing[2]).length + 1;
        result_.facets.push_back(facet_);
    }

    const ConvexView& hull_;
    const Lattice& lattice_;
    int area_shift_;
    FacetedHull result_;
    Facet facet_;
    std::array<Polygon, 4> remaining_;
    Polygon above_;
    std::array<std::uint32_t, 2'048> recent_{};
};

}  // namespace

Offset crossing(Offset a, Offset b, int axis, Length plane) {
    if (b[axis] < a[axis]) std::swap(a, b);
    const Offset step = b - a;
    CRUMPLE_ASSERT(step[axis] > Length{} && plane >= a[axis] && plane <= b[axis]);
    const std::int64_t way = (plane - a[axis]).raw;
    for (int other = 0; other < 3; ++other) a[other].raw += divide_round(step[other].raw * way, step[axis].raw);
    return a;
}

FacetedHull slice(const ConvexView& hull, const Lattice& lattice) { return Slicer(hull, lattice).run(); }

}  // namespace crumple::sim
