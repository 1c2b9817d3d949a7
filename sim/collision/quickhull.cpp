#include "sim/collision/quickhull.h"

#include <algorithm>
#include <bit>

#include "sim/collision/convex.h"
#include "sim/math/assert.h"
#include "sim/math/limits.h"

namespace crumple::sim {
namespace {

using Exact = std::array<std::int64_t, 3>;

class Quickhull {
public:
    Quickhull(std::span<const Offset> points, Length slack) : slack_(slack) {
        // Cross products must fit in 64 bits, so a hull over 1 km across is snapped to a grid of a few micrometres.
        const Aabb bounds = bounds_of(points);
        size_ = largest_component(bounds.size());
        grid_bits_ = std::max(0, 34 - std::countl_zero(magnitude(size_.raw)));
        const auto snap = [this](Length value) { return Length{value.raw >> grid_bits_ << grid_bits_}; };
        outside_.reserve(points.size());
        for (const Offset& point : points) outside_.push_back({{snap(point.x), snap(point.y), snap(point.z)}});
        hull_.vertices.reserve(std::min(points.size(), limits::kHullVertices));
        faces_.reserve(2 * hull_.vertices.capacity());
        alive_.reserve(4 * faces_.capacity());
        alive_.push_back(0);
        rim_.reserve(hull_.vertices.capacity());
    }

    std::optional<TriangulatedHull> run() && {
        if (!start_with_tetrahedron()) return std::nullopt;
        while (hull_.vertices.size() < limits::kHullVertices) {
            reassign_outside_points();
            if (outside_.empty()) break;
            const auto farthest = std::ranges::max_element(outside_, {}, &OutsidePoint::height);
            const Offset point = farthest->point;
            outside_.erase(farthest);
            add_vertex(point);
        }
        // Euler's formula, for a closed surface of triangles.
        CRUMPLE_ASSERT(faces_.size() % 2 == 0 && faces_.size() <= 2 * hull_.vertices.size() - 4);
        hull_.triangles.reserve(faces_.size());
        for (const Face& face : faces_) hull_.triangles.push_back(face.triangle);
        return std::move(hull_);
    }

private:
    struct Face {
        HullTriangle triangle;
        Exact exact_normal;
        std::uint32_t id;
    };
    struct OutsidePoint {
        Offset point;
        Length height;
        std::uint32_t face_id = 0;
    };
    using Edge = std::array<std::uint8_t, 2>;

    Exact exact_difference(const Offset& from, const Offset& until) const {
        const Offset difference = until - from;
        return {difference.x.raw >> grid_bits_, difference.y.raw >> grid_bits_, difference.z.raw >> grid_bits_};
    }

    bool sees(const Offset& point, const Face& face) const {
        // The rounded height settles all but the points that are nearly in the plane.
        if (const Length above = height(point, face); abs(above) > Length{64}) return above > Length{};
        const Exact d = exact_difference(hull_.vertices[face.triangle.vertices[0]], point);
        const Exact& n = face.exact_normal;
        return multiply_exactly(d[0], n[0]) + multiply_exactly(d[1], n[1]) + multiply_exactly(d[2], n[2]) > Int128{};
    }

    Length height(const Offset& point, const Face& face) const {
        return dot(point - hull_.vertices[face.triangle.vertices[0]], face.triangle.normal);
    }

    void add_face(std::uint8_t a, std::uint8_t b, std::uint8_t c) {
        CRUMPLE_ASSERT(a != b && b != c && c != a);
        const Exact u = exact_difference(hull_.vertices[a], hull_.vertices[b]);
        const Exact v = exact_difference(hull_.vertices[a], hull_.vertices[c]);
        // Both have 31 bits at most.
        CRUMPLE_ASSERT(product_fits(u[0] * 2, v[1]) && product_fits(u[1] * 2, v[2]) && product_fits(u[2] * 2, v[0]));
        const Exact normal{u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]};
        const Polar<std::int64_t> unit = polar_of_raw(normal[0], normal[1], normal[2]);
        faces_.push_back({{{a, b, c}, unit.direction, unit.length}, normal, static_cast<std::uint32_t>(alive_.size())});
        alive_.push_back(1);
    }

    // The length of away(point) is its distance. Comparing squares first spares most of the roots.
    template <class Away>
    Length add_farthest(Away away) {
        const Offset* farthest = nullptr;
        Length best;
        for (const OutsidePoint& candidate : outside_) {
            const Offset v = away(candidate.point);
            const bool is_nearer = farthest != nullptr && grid_bits_ == 0 &&
                                   v.x.raw * v.x.raw + v.y.raw * v.y.raw + v.z.raw * v.z.raw <= best.raw * best.raw;
            if (is_nearer) continue;
            const Length distance = v.y == Length{} && v.z == Length{} ? abs(v.x) : length(v);
            if (farthest != nullptr && distance <= best) continue;
            farthest = &candidate.point;
            best = distance;
        }
        CRUMPLE_ASSERT(farthest != nullptr);
        hull_.vertices.push_back(*farthest);
        return best;
    }

    bool start_with_tetrahedron() {
        // The tetrahedron of a slab that is just thick enough can be half as thick as the slab.
        const Length least = limits::kMinThickness / 2;
        const Offset any = outside_.front().point;
        add_farthest([&](const Offset& point) { return point - any; });
        const Offset first = hull_.vertices[0];
        if (add_farthest([&](const Offset& point) { return point - first; }) < least) return false;
        const Direction line = direction_of(hull_.vertices[1] - first);
        if (add_farthest([&](const Offset& point) { return cross(point - first, line); }) < least) return false;
        add_face(0, 1, 2);
        add_face(0, 2, 1);
        const Length thickness = add_farthest([&](const Offset& point) { return Offset{height(point, faces_[0])}; });
        if (thickness < least) return false;
        const Length wanted = std::max(std::min(size_ / 4'000, 0.001_m), slack_);
        hull_.tolerance = std::max(std::min(wanted, thickness / 32), Length{8 << grid_bits_});
        const Offset apex = hull_.vertices.back();
        hull_.vertices.pop_back();
        add_vertex(apex);
        return true;
    }

    // Replaces the faces that the point sees with a fan from it to their rim.
    void add_vertex(const Offset& point) {
        CRUMPLE_ASSERT(hull_.vertices.size() < limits::kHullVertices);
        rim_.clear();
        std::erase_if(faces_, [&](const Face& face) {
            if (!sees(point, face)) return false;
            alive_[face.id] = 0;
            for (int side = 0; side < 3; ++side) {
                const Edge edge{face.triangle.vertices[side], face.triangle.vertices[(side + 1) % 3]};
                const auto twin = std::ranges::find_if(
                    rim_, [&](const Edge& other) { return other[0] == edge[1] && other[1] == edge[0]; });
                if (twin == rim_.end()) {
                    rim_.push_back(edge);
                } else {
                    rim_.erase(twin);
                }
            }
            return true;
        });
        const auto apex = static_cast<std::uint8_t>(hull_.vertices.size());
        hull_.vertices.push_back(point);
        for (const Edge& edge : rim_) add_face(edge[0], edge[1], apex);
    }

    void reassign_outside_points() {
        for (OutsidePoint& outside : outside_) {
            if (alive_[outside.face_id] != 0) continue;
            Length highest;
            std::uint32_t id = outside.face_id;
            for (const Face& face : faces_) {
                const Length above = height(outside.point, face);
                id = above > highest ? face.id : id;
                highest = std::max(highest, above);
            }
            outside = {outside.point, highest, id};
        }
        std::erase_if(outside_, [this](const OutsidePoint& outside) { return outside.height <= hull_.tolerance; });
    }

    TriangulatedHull hull_;
    std::vector<Face> faces_;
    std::vector<std::uint8_t> alive_;  // By face id. Id 0 stands for no face.
    std::vector<OutsidePoint> outside_;
    std::vector<Edge> rim_;
    Length slack_;
    Length size_;
    int grid_bits_ = 0;
};

}  // namespace

std::optional<TriangulatedHull> quickhull(std::span<const Offset> points, Length slack) {
    if (points.size() < 4) return std::nullopt;
    return Quickhull(points, slack).run();
}

}  // namespace crumple::sim
