#include "sim/collision/hull_builder.h"

#include <algorithm>
#include <array>

#include "sim/collision/quickhull.h"
#include "sim/math/assert.h"
#include "sim/math/limits.h"
#include "sim/math/trigonometry.h"

namespace crumple::sim {
namespace {

using VertexList = std::vector<std::uint8_t>;

void add_face(Polytope& hull, const Direction& normal, std::span<const std::uint8_t> ring) {
    CRUMPLE_ASSERT(ring.size() >= 3 && hull.faces.size() < 0xff);
    CRUMPLE_ASSERT(is_nearly_unit(normal));
    Length offset = -kMaxOffset;
    for (const Offset& vertex : hull.vertices) offset = std::max(offset, dot(vertex, normal));
    hull.faces.push_back(
        {normal, static_cast<std::uint16_t>(hull.corners.size()), static_cast<std::uint16_t>(ring.size()), offset});
    for (const std::uint8_t vertex : ring) hull.corners.push_back({vertex});
}

// Keeps the vertices of the outline, seen along the normal, and puts them in anticlockwise order.
void make_outline(const std::vector<Offset>& vertices, const Direction& normal, VertexList& ring) {
    const Direction right = perpendicular(normal);
    const Direction up = cross(normal, right);
    std::array<std::array<std::int64_t, 2>, limits::kHullVertices> flat;
    for (const std::uint8_t i : ring) flat[i] = {dot(vertices[i], right).raw, dot(vertices[i], up).raw};
    std::ranges::sort(ring, {}, [&](std::uint8_t i) { return std::pair{flat[i], i}; });
    const auto turns_left = [&](std::uint8_t a, std::uint8_t b, std::uint8_t c) {
        return multiply_exactly(flat[b][0] - flat[a][0], flat[c][1] - flat[a][1]) >
               multiply_exactly(flat[b][1] - flat[a][1], flat[c][0] - flat[a][0]);
    };
    std::array<std::uint8_t, 2 * limits::kHullVertices> outline;
    std::size_t count = 0;
    for (int half = 0; half < 2; ++half) {
        const std::size_t start = count;
        for (const std::uint8_t vertex : ring) {
            while (count >= start + 2 && !turns_left(outline[count - 2], outline[count - 1], vertex)) --count;
            CRUMPLE_ASSERT(count < outline.size());
            outline[count++] = vertex;
        }
        --count;
        std::ranges::reverse(ring);
    }
    ring.assign(outline.begin(), outline.begin() + count);
}

void drop_unused_vertices(TriangulatedHull& hull) {
    CRUMPLE_ASSERT(hull.vertices.size() <= limits::kHullVertices);
    constexpr std::uint8_t kUnused = 0xff;
    std::array<std::uint8_t, limits::kHullVertices> renumbered;
    renumbered.fill(kUnused);
    std::vector<Offset> used;
    used.reserve(hull.vertices.size());
    for (HullTriangle& triangle : hull.triangles) {
        for (std::uint8_t& vertex : triangle.vertices) {
            if (renumbered[vertex] == kUnused) {
                renumbered[vertex] = static_cast<std::uint8_t>(used.size());
                used.push_back(hull.vertices[vertex]);
            }
            vertex = renumbered[vertex];
        }
    }
    hull.vertices = std::move(used);
}

// Largest first, each triangle that is still free claims all that lie in its plane. A sliver's own normal is mostly
// rounding error, and this way it goes to a neighbour.
class FaceMerger {
public:
    explicit FaceMerger(TriangulatedHull source) : source_(std::move(source)) {
        drop_unused_vertices(source_);
        std::ranges::sort(source_.triangles, [](const HullTriangle& a, const HullTriangle& b) {
            return a.area != b.area ? a.area > b.area : a.vertices > b.vertices;
        });
        hull_.vertices = std::move(source_.vertices);
        hull_.faces.reserve(source_.triangles.size());
        hull_.corners.reserve(3 * source_.triangles.size());
        hull_.edges.reserve(3 * source_.triangles.size() / 2);
        ring_.reserve(hull_.vertices.size());
        face_left_of_.resize(hull_.vertices.size() * hull_.vertices.size(), kNoFace);
    }

    Polytope run() && {
        for (const HullTriangle& triangle : source_.triangles) {
            if (is_free(triangle)) grow_face(triangle);
        }
        for (const HullTriangle& triangle : source_.triangles) {
            for (int side = 0; side < 3; ++side) {
                const std::uint8_t from = triangle.vertices[side];
                const std::uint8_t until = triangle.vertices[(side + 1) % 3];
                const std::uint8_t left = face_left_of(from, until);
                const std::uint8_t right = face_left_of(until, from);
                // The surface is closed.
                CRUMPLE_ASSERT(left != kNoFace && right != kNoFace);
                if (left < right) hull_.edges.push_back({from, until, left, right});
            }
        }
        return std::move(hull_);
    }

private:
    static constexpr std::uint8_t kNoFace = 0xff;
    static_assert(2 * limits::kHullVertices - 4 < kNoFace);

    std::uint8_t& face_left_of(std::uint8_t from, std::uint8_t until) {
        CRUMPLE_ASSERT(from < hull_.vertices.size() && until < hull_.vertices.size());
        return face_left_of_[from * hull_.vertices.size() + until];
    }
    bool is_free(const HullTriangle& triangle) {
        return face_left_of(triangle.vertices[0], triangle.vertices[1]) == kNoFace;
    }

    void grow_face(const HullTriangle& seed) {
        const Offset origin = hull_.vertices[seed.vertices[0]];
        // Numbers, since one branch on their sum is much better predicted than three.
        std::array<int, limits::kHullVertices> in_plane;
        for (std::size_t vertex = 0; vertex < hull_.vertices.size(); ++vertex) {
            in_plane[vertex] = dot(origin - hull_.vertices[vertex], seed.normal) <= source_.tolerance ? 1 : 0;
        }
        ring_.clear();
        for (const HullTriangle& triangle : source_.triangles) {
            const auto [a, b, c] = triangle.vertices;
            if (in_plane[a] + in_plane[b] + in_plane[c] < 3 || !is_free(triangle)) continue;
            for (int side = 0; side < 3; ++side) {
                const std::uint8_t vertex = triangle.vertices[side];
                face_left_of(vertex, triangle.vertices[(side + 1) % 3]) = static_cast<std::uint8_t>(hull_.faces.size());
                if (std::ranges::find(ring_, vertex) == ring_.end()) ring_.push_back(vertex);
            }
        }
        if (ring_.size() > 3) make_outline(hull_.vertices, seed.normal, ring_);
        if (ring_.size() < 3) ring_.assign(seed.vertices.begin(), seed.vertices.end());
        add_face(hull_, seed.normal, ring_);
    }

    TriangulatedHull source_;
    Polytope hull_;
    VertexList face_left_of_;
    VertexList ring_;
};

}  // namespace

std::optional<Polytope> build_hull(std::span<const Offset> points, Length slack) {
    std::optional<TriangulatedHull> triangulated = quickhull(points, slack);
    if (!triangulated) return std::nullopt;
    return FaceMerger(std::move(*triangulated)).run();
}

Polytope build_box(const Offset& half_size) {
    // Bit n of a vertex's index says that it is on the positive side of axis n.
    Polytope box;
    for (int i = 0; i < 8; ++i) {
        box.vertices.push_back({i & 1 ? half_size.x : -half_size.x, i & 2 ? half_size.y : -half_size.y,
                                i & 4 ? half_size.z : -half_size.z});
    }
    constexpr Basis kAxes;
    for (int axis = 0; axis < 3; ++axis) {
        // The faces toward the other two axes. Each one's opposite is the next.
        const auto face = [axis](int other, int is_opposite) {
            return static_cast<std::uint8_t>((axis + other) % 3 * 2 + is_opposite);
        };
        const auto vertex = [axis](int on_axis, int on_u, int on_v) {
            return static_cast<std::uint8_t>(on_axis << axis | on_u << (axis + 1) % 3 | on_v << (axis + 2) % 3);
        };
        add_face(box, kAxes[axis], std::array{vertex(1, 0, 0), vertex(1, 1, 0), vertex(1, 1, 1), vertex(1, 0, 1)});
        add_face(box, -kAxes[axis], std::array{vertex(0, 0, 0), vertex(0, 0, 1), vertex(0, 1, 1), vertex(0, 1, 0)});
        box.edges.push_back({vertex(0, 1, 1), vertex(1, 1, 1), face(1, 0), face(2, 0)});
        box.edges.push_back({vertex(0, 0, 1), vertex(1, 0, 1), face(2, 0), face(1, 1)});
        box.edges.push_back({vertex(0, 0, 0), vertex(1, 0, 0), face(1, 1), face(2, 1)});
        box.edges.push_back({vertex(0, 1, 0), vertex(1, 1, 0), face(2, 1), face(1, 0)});
    }
    return box;
}

Polytope build_prism(Length radius, Length length) {
    const auto outward = [](int half_steps) {
        return rotate(rotation_about(kAxisY, kPi * half_steps / kPrismSides), kAxisZ);
    };
    const auto lower = [](int corner) { return static_cast<std::uint8_t>(corner % kPrismSides); };
    const auto upper = [](int corner) { return static_cast<std::uint8_t>(corner % kPrismSides + kPrismSides); };
    constexpr std::uint8_t kBottom = kPrismSides;
    constexpr std::uint8_t kTop = kPrismSides + 1;
    Polytope prism;
    for (const Length height : {-length / 2, length / 2}) {
        for (int corner = 0; corner < kPrismSides; ++corner)
            prism.vertices.push_back(along(outward(2 * corner), radius) + along(kAxisY, height));
    }
    VertexList bottom, top;
    for (int side = 0; side < kPrismSides; ++side) {
        add_face(prism, outward(2 * side + 1), std::array{lower(side), lower(side + 1), upper(side + 1), upper(side)});
        prism.edges.push_back({lower(side), lower(side + 1), lower(side), kBottom});
        prism.edges.push_back({lower(side + 1), upper(side + 1), lower(side), lower(side + 1)});
        prism.edges.push_back({upper(side + 1), upper(side), lower(side), kTop});
        bottom.push_back(lower(kPrismSides - side));
        top.push_back(upper(side));
    }
    add_face(prism, -kAxisY, bottom);
    add_face(prism, kAxisY, top);
    return prism;
}

}  // namespace crumple::sim
