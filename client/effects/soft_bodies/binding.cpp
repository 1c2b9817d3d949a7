#include "client/effects/soft_bodies/binding.h"

#include <algorithm>

namespace crumple::client {
namespace {

struct RestTriangle {
    std::array<std::uint32_t, 3> corners;
    std::array<glm::vec3, 3> points;
    glm::vec3 centre;
    float radius;

    /// Of the point's shadow on its plane. They add up to 1, and one is negative if that is outside it.
    glm::vec3 weights_of(glm::vec3 point) const {
        const glm::vec3 normal = cross(points[1] - points[0], points[2] - points[0]);
        const float whole = dot(normal, normal);
        if (whole < 1e-24F) return glm::vec3{1, 0, 0};
        const float first = dot(cross(points[1] - point, points[2] - point), normal) / whole;
        const float second = dot(cross(points[2] - point, points[0] - point), normal) / whole;
        return glm::vec3{first, second, 1 - first - second};
    }

    float distance_to(glm::vec3 point) const {
        glm::vec3 inside = max(weights_of(point), glm::vec3{});
        inside /= inside.x + inside.y + inside.z;
        return length(points[0] * inside[0] + points[1] * inside[1] + points[2] * inside[2] - point);
    }
};

}  // namespace

std::vector<Binding> bind_points(std::span<const glm::vec3> points, const ParticleGraph& mesh) {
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
    std::vector<glm::vec3> normals(mesh.points.size());
    sum_face_normals(mesh.points, mesh.indices, normals);
    for (glm::vec3& normal : normals) normal = direction_of(normal);

    std::vector<Binding> bindings;
    // The last point's triangle is a good first guess, which rules most others out at a glance.
    const RestTriangle* nearest = triangles.data();
    for (const glm::vec3 point : points) {
        float least = nearest->distance_to(point);
        for (const RestTriangle& triangle : triangles) {
            const glm::vec3 apart = triangle.centre - point;
            if (dot(apart, apart) >= (least + triangle.radius) * (least + triangle.radius)) continue;
            if (const float distance = triangle.distance_to(point); distance < least) {
                least = distance;
                nearest = &triangle;
            }
        }
        // A point far beyond a small triangle would swing wildly with it.
        glm::vec3 weights = max(nearest->weights_of(point), glm::vec3{-1, -1, -1});
        weights /= weights.x + weights.y + weights.z;
        Binding binding{.corners = nearest->corners, .weights = weights};
        binding.height = dot(point - binding.position(mesh.points, normals), binding.normal(normals));
        bindings.push_back(binding);
    }
    return bindings;
}

}  // namespace crumple::client
