#include "sim/collision/packed_hulls.h"

#include "sim/math/assert.h"
#include "sim/math/hash.h"

namespace crumple::sim {

PackedHulls::Unpacked::Unpacked(const PackedHulls& hulls, std::uint32_t index) {
    CRUMPLE_ASSERT(index < hulls.size());
    const Hull& hull = hulls.hulls_[index];
    for (const Point& vertex : std::span(hulls.vertices_).subspan(hull.first_vertex, hull.vertex_count)) {
        vertices_.push_back(hulls.widened(vertex));
    }
    std::uint16_t corners = 0;
    for (const Face& face : std::span(hulls.faces_).subspan(hull.first_face, hull.face_count)) {
        faces_.push_back({face.normal, corners, face.corner_count, dot(vertices_[face.top_vertex], face.normal)});
        corners = static_cast<std::uint16_t>(corners + face.corner_count);
    }
    view_ = {vertices_,
             faces_,
             std::span(hulls.corners_).subspan(hull.first_corner, corners),
             std::span(hulls.edges_).subspan(hull.first_edge, hull.edge_count),
             {},
             hulls.widened(hull.centre),
             {hull.inner_radius}};
}

PackedHulls::Point PackedHulls::narrowed(const Offset& point) const {
    const Offset near = point - origin_;
    CRUMPLE_ASSERT(largest_component(near).raw <= std::numeric_limits<std::int32_t>::max());
    return {saturate<std::int32_t>(near.x.raw), saturate<std::int32_t>(near.y.raw), saturate<std::int32_t>(near.z.raw)};
}

void PackedHulls::add(const ConvexView& hull, PartIndex part) {
    CRUMPLE_ASSERT(hull.is_hull() && hull.vertices.size() <= limits::kHullVertices && hull.faces.size() <= 0xff);
    if (hulls_.empty()) origin_ = hull.centre;
    const auto next = [](const auto& list) { return static_cast<std::uint32_t>(list.size()); };
    hulls_.push_back({narrowed(hull.centre), saturate<std::int32_t>(hull.inner_radius.raw), next(vertices_),
                      next(faces_), next(corners_), next(edges_), static_cast<std::uint8_t>(hull.vertices.size()),
                      static_cast<std::uint8_t>(hull.faces.size()), static_cast<std::uint16_t>(hull.edges.size()),
                      part});
    for (const Offset& vertex : hull.vertices) vertices_.push_back(narrowed(vertex));
    for (const HullFace& face : hull.faces) {
        const auto is_top = [&](std::uint8_t vertex) { return face.height_of(hull.vertices[vertex]) >= Length{}; };
        // It is nearly always one of the face's own.
        const std::span<const HullCorner> ring = hull.corners_of(face);
        const auto own = std::ranges::find_if(ring, is_top, &HullCorner::vertex);
        std::uint8_t top = own != ring.end() ? own->vertex : 0;
        while (own == ring.end() && top + 1U < hull.vertices.size() && !is_top(top)) ++top;
        faces_.push_back({face.normal, static_cast<std::uint8_t>(face.corner_count), top});
    }
    corners_.insert(corners_.end(), hull.corners.begin(), hull.corners.end());
    edges_.insert(edges_.end(), hull.edges.begin(), hull.edges.end());
}

void PackedHulls::shrink_to_fit() {
    hulls_.shrink_to_fit();
    vertices_.shrink_to_fit();
    faces_.shrink_to_fit();
    corners_.shrink_to_fit();
    edges_.shrink_to_fit();
}

Aabb PackedHulls::bounds(std::uint32_t index) const {
    CRUMPLE_ASSERT(index < size());
    const Hull& hull = hulls_[index];
    Aabb box{widened(hull.centre), widened(hull.centre)};
    for (const Point& vertex : std::span(vertices_).subspan(hull.first_vertex, hull.vertex_count)) {
        box = box.including(widened(vertex));
    }
    return box;
}

std::uint64_t PackedHulls::hash() const {
    Hasher hasher;
    hasher.add(origin_, vertices_);
    for (const Hull& hull : hulls_) hasher.add(hull.vertex_count, hull.part);
    return hasher.result();
}

}  // namespace crumple::sim
