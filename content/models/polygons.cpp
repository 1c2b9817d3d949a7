#include "content/models/polygons.h"

#include <numeric>

namespace crumple::content {
namespace {

/// The cosine of 30 degrees.
constexpr double kSmoothCosine = 0.866;

/// Positive if a, b, c turn anticlockwise about `normal`.
double turn(Vec3d a, Vec3d b, Vec3d c, Vec3d normal) { return dot(cross(b - a, c - a), normal); }

/// Whether the triangle lies inside the polygon, which holds if it is convex and no other corner is in it.
bool is_ear(const std::array<Vec3d, 3>& ear, std::span<const Vec3d> reflex_corners, Vec3d normal) {
    const auto is_inside = [&](Vec3d p) {
        return p != ear[0] && p != ear[1] && p != ear[2] && turn(ear[0], ear[1], p, normal) >= 0 &&
               turn(ear[1], ear[2], p, normal) >= 0 && turn(ear[2], ear[0], p, normal) >= 0;
    };
    return turn(ear[0], ear[1], ear[2], normal) > 0 && std::ranges::none_of(reflex_corners, is_inside);
}

Vec3d area_normal(const ModelMesh& mesh, const ModelTriangle& triangle) {
    const Vec3d first = mesh.vertices[triangle.vertices[0]].position;
    return cross(mesh.vertices[triangle.vertices[1]].position - first,
                 mesh.vertices[triangle.vertices[2]].position - first);
}

}  // namespace

std::vector<std::array<std::uint32_t, 3>> triangulate(std::span<const Vec3d> corners) {
    const std::size_t count = corners.size();
    Vec3d normal;
    for (std::size_t i = 2; i < count; ++i)
        normal = normal + cross(corners[i - 1] - corners[0], corners[i] - corners[0]);
    std::vector<Vec3d> reflex_corners;
    for (std::size_t i = 0; i < count; ++i) {
        if (turn(corners[(i + count - 1) % count], corners[i], corners[(i + 1) % count], normal) <= 0) {
            reflex_corners.push_back(corners[i]);
        }
    }

    std::vector<std::uint32_t> ring(count);
    std::iota(ring.begin(), ring.end(), 0U);
    std::vector<std::array<std::uint32_t, 3>> triangles;
    std::size_t at = 1;
    // A polygon that crosses itself runs out of ears; after a whole round without one, the rest is cut as a fan.
    for (std::size_t misses = 0; ring.size() > 3 && misses < ring.size(); at %= ring.size()) {
        const std::array ear{ring[(at + ring.size() - 1) % ring.size()], ring[at], ring[(at + 1) % ring.size()]};
        if (is_ear({corners[ear[0]], corners[ear[1]], corners[ear[2]]}, reflex_corners, normal)) {
            triangles.push_back(ear);
            ring.erase(ring.begin() + static_cast<std::ptrdiff_t>(at));
            misses = 0;
        } else {
            ++at;
            ++misses;
        }
    }
    for (std::size_t i = 2; i < ring.size(); ++i) triangles.push_back({ring[0], ring[i - 1], ring[i]});
    return triangles;
}

void fill_missing_normals(ModelMesh& mesh) {
    std::vector<Vec3d> sums(mesh.vertices.size());
    for (const ModelTriangle& triangle : mesh.triangles) {
        const Vec3d normal = area_normal(mesh, triangle);
        for (const std::uint32_t index : triangle.vertices) sums[index] = sums[index] + normal;
    }
    std::vector<bool> given(mesh.vertices.size());
    for (std::size_t i = 0; i < given.size(); ++i) given[i] = mesh.vertices[i].normal != Vec3d{};

    for (ModelTriangle& triangle : mesh.triangles) {
        const Vec3d face = normalised(area_normal(mesh, triangle));
        const Vec3d flat = face == Vec3d{} ? Vec3d{0, 1, 0} : face;
        for (std::uint32_t& index : triangle.vertices) {
            if (given[index]) continue;
            const Vec3d smooth = normalised(sums[index]);
            const Vec3d wanted = dot(smooth, flat) >= kSmoothCosine ? smooth : flat;
            const ModelVertex shared = mesh.vertices[index];
            if (shared.normal != Vec3d{} && shared.normal != wanted) {
                index = static_cast<std::uint32_t>(mesh.vertices.size());
                mesh.vertices.push_back(shared);
            }
            mesh.vertices[index].normal = wanted;
        }
    }
}

}  // namespace crumple::content
