#include "sim/dents/cut_out.h"

#include <algorithm>

#include "sim/dents/facets.h"
#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

/// Between a part and the sides of its gap.
constexpr Length kClearance = 0.01_m;
/// Less than this is not worth a child of its own.
constexpr Length kThinnest = 0.004_m;

// What the hull has on one side of a plane: above it for a `side` of 1, below for -1.
SharedConvex clipped(const SharedConvex& hull, int axis, Length plane, int side) {
    CRUMPLE_ASSERT(hull != nullptr && hull->view().is_hull() && (side == 1 || side == -1));
    const auto height = [&](const Offset& point) { return (point[axis] - plane) * side; };
    const Length at_low = height(hull->bounds().low);
    const Length at_high = height(hull->bounds().high);
    if (std::max(at_low, at_high) < kThinnest) return nullptr;
    if (std::min(at_low, at_high) >= Length{}) return hull;
    const ConvexView& view = hull->view();
    std::vector<Offset> points;
    std::ranges::copy_if(view.vertices, std::back_inserter(points),
                         [&](const Offset& p) { return height(p) >= Length{}; });
    for (const HullEdge& edge : view.edges) {
        const Offset& from = view.vertices[edge.from];
        const Offset& until = view.vertices[edge.until];
        if ((height(from) < Length{}) != (height(until) < Length{}))
            points.push_back(crossing(from, until, axis, plane));
    }
    return try_make_hull(points);
}

// Returns what is inside the box, and adds what is outside it to `outside`, if that is given.
SharedConvex divide(const ShapeChild& child, const Aabb& box, std::vector<ShapeChild>* outside) {
    SharedConvex inside = child.convex;
    // Bodies are longest along Z, and cutting across that first leaves the stoutest pieces.
    for (const int axis : {2, 0, 1}) {
        for (const int side : {-1, 1}) {
            const Length plane = side < 0 ? box.low[axis] : box.high[axis];
            if (outside != nullptr) {
                if (SharedConvex piece = clipped(inside, axis, plane, side))
                    outside->push_back({std::move(piece), child.part});
            }
            inside = clipped(inside, axis, plane, -side);
            if (!inside) return nullptr;
        }
    }
    return inside;
}

SharedConvex inside_of(const ShapeChild& child, const DentProfile& profile, const Aabb& box) {
    const bool can_be_cut = child.convex->view().is_hull() && !profile.is_rigid(child.part);
    return can_be_cut && child.convex->bounds().overlaps(box) ? divide(child, box, nullptr) : nullptr;
}

}  // namespace

SharedConvex hull_of_part(const Shape& shape, const DentProfile& profile, const BodyPart& part) {
    std::vector<Offset> points;
    for (const ShapeChild& child : shape.children()) {
        if (const SharedConvex inside = inside_of(child, profile, part.box.inflated(-kClearance))) {
            points.insert(points.end(), inside->view().vertices.begin(), inside->view().vertices.end());
        }
    }
    return try_make_hull(points);
}

SharedShape without_parts(const SharedShape& shape, const DentProfile& profile, PartSet parts) {
    if (parts == 0) return shape;
    CRUMPLE_ASSERT(std::uint64_t{parts} >> profile.parts.size() == 0);
    std::vector<ShapeChild> children(shape->children().begin(), shape->children().end());
    for (std::size_t part = 0; part < profile.parts.size(); ++part) {
        if ((parts >> part & 1) == 0) continue;
        const Aabb& box = profile.parts[part].box;
        std::vector<ShapeChild> left;
        for (const ShapeChild& child : children) {
            if (inside_of(child, profile, box)) {
                divide(child, box, &left);
            } else {
                left.push_back(child);
            }
        }
        children = std::move(left);
    }
    // What is new belongs to this body alone.
    PackedHulls blocks;
    std::erase_if(children, [&](const ShapeChild& child) {
        if (std::ranges::find(shape->children(), child.convex, &ShapeChild::convex) != shape->children().end())
            return false;
        blocks.add(child.convex->view(), child.part);
        return true;
    });
    return with_pieces(shape, std::move(children), std::move(blocks));
}

SharedShape with_pieces(const SharedShape& shape, std::vector<ShapeChild> children, PackedHulls blocks) {
    if (children.empty() && blocks.size() == 0) return shape;
    const std::span<const PartMaterial> materials = shape->materials();
    return std::make_shared<const Shape>(std::move(children), std::vector(materials.begin(), materials.end()),
                                         std::move(blocks));
}

}  // namespace crumple::sim
