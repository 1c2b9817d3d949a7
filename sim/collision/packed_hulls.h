#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "sim/collision/convex.h"
#include "sim/math/inline_vector.h"
#include "sim/math/limits.h"

namespace crumple::sim {

/// Hulls that belong to one shape alone, such as a dented body's blocks, in a fifth of the room that a Convex takes.
/// Nothing of their shape is lost.
class PackedHulls {
public:
    /// One of them, widened for as long as it is needed.
    class Unpacked {
    public:
        Unpacked(const PackedHulls& hulls, std::uint32_t index);
        Unpacked(const Unpacked&) = delete;
        Unpacked& operator=(const Unpacked&) = delete;

        const ConvexView& view() const { return view_; }

    private:
        InlineVector<Offset, limits::kHullVertices> vertices_;
        InlineVector<HullFace, 2 * limits::kHullVertices> faces_;
        ConvexView view_;
    };

    /// All hulls must be within 2 km of the first.
    void add(const ConvexView& hull, PartIndex part);
    void shrink_to_fit();

    std::uint32_t size() const { return static_cast<std::uint32_t>(hulls_.size()); }
    PartIndex part(std::uint32_t index) const { return hulls_[index].part; }
    Length inner_radius(std::uint32_t index) const { return {hulls_[index].inner_radius}; }
    Aabb bounds(std::uint32_t index) const;
    /// Of their geometry and labels.
    std::uint64_t hash() const;

private:
    /// From origin_.
    using Point = std::array<std::int32_t, 3>;
    struct Face {
        Direction normal;
        std::uint8_t corner_count = 0;
        /// The face's plane passes through it.
        std::uint8_t top_vertex = 0;
    };
    /// Its runs in the lists below.
    struct Hull {
        Point centre;
        std::int32_t inner_radius = 0;
        std::uint32_t first_vertex = 0;
        std::uint32_t first_face = 0;
        std::uint32_t first_corner = 0;
        std::uint32_t first_edge = 0;
        std::uint8_t vertex_count = 0;
        std::uint8_t face_count = 0;
        std::uint16_t edge_count = 0;
        PartIndex part = 0;
    };

    Point narrowed(const Offset& point) const;
    Offset widened(const Point& point) const { return origin_ + Offset{{point[0]}, {point[1]}, {point[2]}}; }

    Offset origin_;
    std::vector<Hull> hulls_;
    std::vector<Point> vertices_;
    std::vector<Face> faces_;
    std::vector<HullCorner> corners_;
    std::vector<HullEdge> edges_;
};

}  // namespace crumple::sim
