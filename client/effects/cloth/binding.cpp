#include "client/effects/cloth/binding.h"

#include <algorithm>

namespace crumple::client {
namespace {

struct RestTriangle {
    std::array<std::uint32_t, 3> corners;
    std::array<Float4, 3> points;
    Float4 centre;
    float radius;

    /// Of the point's shadow on its plane. They add up to 1, and one is negative if that is outside it.
    Float4 weights_of(Float4 point) const {
        const Float4 normal = cross(points[1] - points[0], points[2] - points[0]);
        const float whole = dot(normal, normal);
        if (whole < 1e-24F) return Float4{1, 0, 0, 0};
        const float first = dot(cross(points[1] - point, points[2] - point), normal) / whole;
        const float second = dot(cross(points[2] - point, points[0] - point), normal) / whole;
        return Float4{first, second, 1 - first - second, 0};
    }

    float distance_to(Float4 point) const {
        Float4 inside = highest(weights_of(point), Float4{});
        inside /= dot(inside, splat(1));
        return length(points[0] * inside[0] + points[1] * inside[1] + points[2] * inside[2] - point);
    }
};

}  // namespace

std::vector<Binding> bind_points(std::span<const Float4> points, const ParticleGraph& mesh) {
    std::vector<RestTriangle> triangles;
    for (std::size_t first = 0; first < mesh.indices.size(); first += 3) {
        RestTriangle& triangle = triangles.emplace_back();
        Box bounds;
        for (std::size_t k = 0; k < 3; ++k) {
            triangle.corners[k] = mesh.indices[first + k];
            triangle.points[k] = mesh.points[triangle.corners[k]];
            bounds.include(triangle.points[k]);
        }
        triangle.centre = bounds.centre();
        triangle.radius = bounds.radius();
    }
    std::vector<Float4> normals(mesh.points.size());
    sum_face_normals(mesh.points, mesh.indices, normals);
    for (Float4& normal : normals) normal = direction_of(normal);

    std::vector<Binding> bindings;
    // The last point's triangle is a good first guess, which rules most others out at a glance.
    const RestTriangle* nearest = triangles.data();
    for (const Float4 point : points) {
        float least = nearest->distance_to(point);
        for (const RestTriangle& triangle : triangles) {
            const Float4 apart = triangle.centre - point;
            if (dot(apart, apart) >= (least + triangle.radius) * (least + triangle.radius)) continue;
            if (const float distance = triangle.distance_to(point); distance < least) {
                least = distance;
                nearest = &triangle;
            }
        }
        // A point far beyond a small triangle would swing wildly with it.
        Float4 weights = highest(nearest->weights_of(point), Float4{-1, -1, -1, 0});
        weights /= dot(weights, splat(1));
        Binding binding{.corners = nearest->corners, .weights = weights};
        binding.height = dot(point - binding.position(mesh.points, normals), binding.normal(normals));
        bindings.push_back(binding);
    }
    return bindings;
}

}  // namespace crumple::client
