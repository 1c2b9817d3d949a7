#include "client/meshes/solids.h"

#include <algorithm>
#include <numbers>

#include "client/math/from_fixed.h"

namespace crumple::client {
namespace {

constexpr float kHalfTurn = std::numbers::pi_v<float>;

Polygons rounded_polygons(const sim::ConvexView& core, std::uint32_t material) {
    constexpr int kSteps = 24;
    constexpr int kBands = 6;
    const glm::vec3 start = vec3_of(core.vertices.front());
    const glm::vec3 reach = vec3_of(core.vertices.back()) - start;
    const float radius = float_of(core.radius);
    const auto point = [radius](int band, float centre) {
        const float angle = kHalfTurn / 2 * static_cast<float>(band) / kBands;
        const float out = std::abs(band) == kBands ? 0 : std::cos(angle);
        return LathePoint{centre + radius * std::sin(angle), radius * out, std::sin(angle), out};
    };
    Polygons polygons;
    const auto add = [&](const LathePoint& from, const LathePoint& until) {
        append(polygons, lathe(start, direction_of(reach, kUp), from, until, kSteps, material));
    };
    for (int band = 0; band < kBands; ++band) {
        add(point(-band - 1, 0), point(-band, 0));
        add(point(band, length(reach)), point(band + 1, length(reach)));
    }
    if (length(reach) > 0) add(point(0, 0), point(0, length(reach)));
    return polygons;
}

Polygons cylinder_polygons(const sim::ConvexView& capsule, std::uint32_t material) {
    constexpr int kSteps = 48;
    const glm::vec3 start = vec3_of(capsule.vertices.front());
    const glm::vec3 reach = vec3_of(capsule.vertices.back()) - start;
    const float radius = float_of(capsule.radius);
    Polygons polygons = lathe(start, direction_of(reach), {0, radius}, {length(reach), radius}, kSteps, material);
    std::vector<glm::vec3> bottom;
    std::vector<glm::vec3> top;
    for (const Polygon& side : polygons) {
        bottom.push_back(side.corners.front().position);
        top.push_back(side.corners.back().position);
    }
    std::ranges::reverse(bottom);
    polygons.push_back(flat_polygon(bottom, material));
    polygons.push_back(flat_polygon(top, material));
    return polygons;
}

void set_plane(Polygon& polygon, const glm::vec3& normal) {
    const bool is_level = std::abs(normal[1]) > 0.7F;
    const glm::vec3 across = is_level ? kLeft : direction_of(cross(kUp, normal), kLeft);
    const glm::vec3 down = is_level ? kForward : -kUp;
    for (Vertex& corner : polygon.corners) {
        corner.normal = normal;
        corner.uv = {dot(corner.position, across), dot(corner.position, down)};
    }
}

}  // namespace

Polygon flat_polygon(std::span<const glm::vec3> corners, std::uint32_t material) {
    Polygon polygon{.material = material};
    for (const glm::vec3& corner : corners) polygon.corners.push_back({corner});
    set_plane(polygon, polygon.normal());
    return polygon;
}

Polygons polygons_of(const sim::ConvexView& view, std::uint32_t material) {
    if (view.is_cylinder()) return cylinder_polygons(*view.capsule, material);
    if (!view.is_hull()) return rounded_polygons(view, material);
    Polygons polygons;
    for (const sim::HullFace& face : view.faces) {
        Polygon& polygon = polygons.emplace_back(Polygon{.material = material});
        for (const sim::HullCorner& corner : view.corners_of(face)) {
            polygon.corners.push_back({vec3_of(view.vertices[corner.vertex])});
        }
        set_plane(polygon, vec3_of(face.normal));
    }
    return polygons;
}

Polygons polygons_of(const Box& box, std::uint32_t material) {
    Polygons polygons;
    for (int axis = 0; axis < 3; ++axis) {
        const int u = (axis + 1) % 3;
        const int v = (axis + 2) % 3;
        for (const bool is_high : {false, true}) {
            std::array<glm::vec3, 4> corners{box.low, box.low, box.high, box.high};
            corners[1][u] = box.high[u];
            corners[3][u] = box.low[u];
            corners[3][v] = box.high[v];
            for (glm::vec3& corner : corners) corner[axis] = (is_high ? box.high : box.low)[axis];
            if (!is_high) std::ranges::reverse(corners);
            polygons.push_back(flat_polygon(corners, material));
        }
    }
    return polygons;
}

Polygons polygons_of(const sim::Shape& shape, const MaterialOfPart& material_of) {
    Polygons polygons;
    shape.for_each_piece([&](const sim::ConvexView& piece, sim::PartIndex part, std::uint32_t /*index*/) {
        append(polygons, polygons_of(piece, material_of(part)));
    });
    return polygons;
}

Polygons polygons_of(const sim::MeshDef& mesh, const MaterialOfPart& material_of) {
    Polygons polygons;
    for (std::size_t triangle = 0; triangle < mesh.indices.size() / 3; ++triangle) {
        const std::span corners = std::span(mesh.indices).subspan(3 * triangle, 3);
        if (std::ranges::max(corners) >= mesh.vertices.size()) continue;
        const auto at = [&](std::size_t corner) { return vec3_of(mesh.vertices[corners[corner]]); };
        const sim::PartIndex part = triangle < mesh.parts.size() ? mesh.parts[triangle] : sim::PartIndex{};
        polygons.push_back(flat_polygon(std::array{at(0), at(1), at(2)}, material_of(part)));
    }
    return polygons;
}

Polygons lathe(const glm::vec3& origin, const glm::vec3& axis, const LathePoint& from, const LathePoint& until,
               int steps, std::uint32_t material) {
    const glm::vec3 first = direction_of(cross(axis, std::abs(axis[2]) < 0.9F ? kForward : kLeft), kUp);
    const glm::vec3 second = cross(axis, first);
    const auto vertex = [&](const LathePoint& point, int step) {
        const float angle = 2 * kHalfTurn * static_cast<float>(step) / static_cast<float>(steps);
        const glm::vec3 out = first * std::cos(angle) + second * std::sin(angle);
        return Vertex{origin + axis * point.along + out * point.radius,
                      direction_of(axis * point.normal_along + out * point.normal_out, out),
                      {angle * std::max(from.radius, until.radius), point.along}};
    };
    Polygons polygons;
    for (int step = 0; step < steps; ++step) {
        Polygon& polygon = polygons.emplace_back(Polygon{{vertex(from, step)}, material});
        if (from.radius > 0) polygon.corners.push_back(vertex(from, step + 1));
        if (until.radius > 0) polygon.corners.push_back(vertex(until, step + 1));
        polygon.corners.push_back(vertex(until, step));
    }
    return polygons;
}

}  // namespace crumple::client
