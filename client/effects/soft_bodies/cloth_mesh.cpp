#include "client/effects/soft_bodies/cloth_mesh.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "client/effects/common/require_within.h"
#include "crumple/error.h"

namespace crumple::client {
namespace {

/// Points that are closer together than this, in metres, are held this far apart.
constexpr float kShortestEdge = 1e-4F;

/// What is known of an edge from the triangles that have it.
struct TriangleSide {
    std::vector<std::uint32_t> opposite_corners;
    /// A side that is clearly the longest in two triangles is the diagonal of a cell.
    int times_longest = 0;
};

}  // namespace

void ClothMesh::add_slack(float share) {
    for (std::vector<Edge>* edges : {&graph.stretch, &graph.soft}) {
        for (Edge& edge : *edges) edge.length *= 1 + share;
    }
    flat_scale *= 1 + share;
}

void ClothMesh::add_edge(const Edge& edge) {
    if (edge.a != edge.b) graph.soft.push_back({edge.a, edge.b, std::max(edge.length, kShortestEdge), edge.compliance});
}

void validate(const ClothSettings& settings) {
    require_within("a cloth's density", settings.density, 0.001F, 100.0F);
    require_within("a cloth's stretch_compliance", settings.stretch_compliance, 0.0F, 1e6F);
    require_within("a cloth's shear_compliance", settings.shear_compliance, 0.0F, 1e6F);
    require_within("a cloth's bend_compliance", settings.bend_compliance, 0.0F, 1e6F);
    require_within("a cloth's damping", settings.damping, 0.0F, 1000.0F);
    require_within("a cloth's drag", settings.drag, 0.0F, 100.0F);
    require_within("a cloth's skin_drag", settings.skin_drag, 0.0F, 100.0F);
    require_within("a cloth's substeps", settings.substeps, 1, 64);
    require_within("a cloth's over_relaxation", settings.over_relaxation, 1.0F, 1.7F);
    require_within("a cloth's max_speed", settings.max_speed, 0.01F, 1000.0F);
    require_within("a cloth's thickness", settings.thickness, 0, 1);
    require_within("a cloth's friction", settings.friction, 0, 10);
}

void validate(const Surface& surface) {
    const auto is_a_point = [&](std::uint32_t index) { return index < surface.points.size(); };
    if (surface.indices.empty() || surface.indices.size() % 3 != 0 || surface.uvs.size() != surface.points.size() ||
        !std::ranges::all_of(surface.indices, is_a_point)) {
        throw InputError("a cloth's mesh must be whole triangles of its own points");
    }
    for (const glm::vec3 point : surface.points) require_within("a cloth's reach", length(point), 0, 10'000);
}

ClothMesh make_cloth_mesh(const ClothGrid& grid, const ClothSettings& settings) {
    require_within("a cloth's width", grid.width, 0.001F, 10'000.0F);
    require_within("a cloth's height", grid.height, 0.001F, 10'000.0F);
    require_within("a cloth's columns", grid.columns, 2, 256);
    require_within("a cloth's rows", grid.rows, 2, 256);
    validate(settings);
    ClothMesh mesh{.graph = {.area = grid.width * grid.height}, .flat_scale = 1};
    ParticleGraph& graph = mesh.graph;
    const auto at = [&](int column, int row) { return static_cast<std::uint32_t>(row * grid.columns + column); };
    for (int row = 0; row < grid.rows; ++row) {
        for (int column = 0; column < grid.columns; ++column) {
            const float u = static_cast<float>(column) / static_cast<float>(grid.columns - 1);
            const float v = static_cast<float>(row) / static_cast<float>(grid.rows - 1);
            graph.points.push_back(glm::vec3{u * grid.width, -v * grid.height, 0});
            mesh.uvs.push_back({u, v});
            if ((grid.pins == ClothGrid::Pins::kFirstColumn && column == 0) ||
                (grid.pins == ClothGrid::Pins::kFirstRow && row == 0)) {
                mesh.pinned.push_back(at(column, row));
            }
            if (row == 0 || column == 0) continue;
            graph.indices.insert(graph.indices.end(), {at(column - 1, row - 1), at(column - 1, row), at(column, row),
                                                       at(column - 1, row - 1), at(column, row), at(column, row - 1)});
        }
    }

    const auto join = [&](std::vector<Edge>& edges, int across, int down, float compliance) {
        for (int row = 0; row + down < grid.rows; ++row) {
            for (int column = std::max(0, -across); column < grid.columns - std::max(0, across); ++column) {
                const std::uint32_t a = at(column, row);
                const std::uint32_t b = at(column + across, row + down);
                edges.push_back({a, b, length(graph.points[b] - graph.points[a]), compliance});
            }
        }
    };
    join(graph.stretch, 1, 0, settings.stretch_compliance);
    join(graph.stretch, 0, 1, settings.stretch_compliance);
    join(graph.soft, 1, 1, settings.shear_compliance);
    join(graph.soft, -1, 1, settings.shear_compliance);
    join(graph.soft, 2, 0, settings.bend_compliance);
    join(graph.soft, 0, 2, settings.bend_compliance);
    return mesh;
}

ClothMesh make_cloth_mesh(const Surface& surface, const ClothSettings& settings) {
    validate(settings);
    validate(surface);
    ClothMesh mesh{.graph = {.points = surface.points, .indices = surface.indices}, .uvs = surface.uvs};
    ParticleGraph& graph = mesh.graph;
    const auto distance = [&](std::uint32_t a, std::uint32_t b) { return length(graph.points[b] - graph.points[a]); };

    std::map<std::pair<std::uint32_t, std::uint32_t>, TriangleSide> sides;
    for (std::size_t first = 0; first < graph.indices.size(); first += 3) {
        const auto corner = [&](std::size_t k) { return graph.indices[first + k % 3]; };
        const auto point = [&](std::size_t k) { return graph.points[corner(k)]; };
        graph.area += length(cross(point(1) - point(0), point(2) - point(0))) / 2;
        for (std::size_t k = 0; k < 3; ++k) {
            const std::uint32_t a = corner(k);
            const std::uint32_t b = corner(k + 1);
            const std::uint32_t c = corner(k + 2);
            if (a == b) continue;
            TriangleSide& side = sides[{std::min(a, b), std::max(a, b)}];
            side.opposite_corners.push_back(c);
            if (distance(a, b) > 1.05F * std::max(distance(b, c), distance(c, a))) ++side.times_longest;
        }
    }
    require_within("a cloth's area", graph.area, 1e-6, 1e8);

    for (const auto& [ends, side] : sides) {
        const auto [a, b] = ends;
        const bool is_diagonal = side.times_longest > 1;
        if (is_diagonal) {
            mesh.add_edge({a, b, distance(a, b), settings.shear_compliance});
        } else {
            graph.stretch.push_back({a, b, std::max(distance(a, b), kShortestEdge), settings.stretch_compliance});
        }
        if (side.opposite_corners.size() < 2) continue;
        const std::uint32_t left = side.opposite_corners[0];
        const std::uint32_t right = side.opposite_corners[1];
        mesh.add_edge(
            {left, right, distance(left, right), is_diagonal ? settings.shear_compliance : settings.bend_compliance});
    }
    return mesh;
}

Surface simplified(const Surface& surface, float cube, std::span<const std::uint32_t> first_choices) {
    Box bounds;
    for (const glm::vec3 point : surface.points) bounds.include(point);
    // The cubes' centres lie on the mesh's lowest sides, so that a regular mesh is not cut along its rows.
    const auto cube_of = [&](std::uint32_t point) {
        const glm::vec3 place = (surface.points[point] - bounds.low) / cube + 0.25F;
        return std::array{std::floor(place[0]), std::floor(place[1]), std::floor(place[2])};
    };
    std::map<std::array<float, 3>, std::uint32_t> kept;
    for (const std::uint32_t point : first_choices) kept.try_emplace(cube_of(point), point);

    Surface result;
    std::map<std::uint32_t, std::uint32_t> numbers;
    std::set<std::array<std::uint32_t, 3>> triangles;
    for (std::size_t first = 0; first < surface.indices.size(); first += 3) {
        std::array<std::uint32_t, 3> corners{};
        for (std::size_t k = 0; k < 3; ++k) {
            const std::uint32_t point = surface.indices[first + k];
            corners[k] = kept.try_emplace(cube_of(point), point).first->second;
        }
        std::array<std::uint32_t, 3> key = corners;
        std::ranges::sort(key);
        if (key[0] == key[1] || key[1] == key[2] || !triangles.insert(key).second) continue;
        for (const std::uint32_t corner : corners) {
            const auto [entry, is_new] = numbers.try_emplace(corner, static_cast<std::uint32_t>(numbers.size()));
            result.indices.push_back(entry->second);
            if (!is_new) continue;
            result.points.push_back(surface.points[corner]);
            result.uvs.push_back(surface.uvs[corner]);
        }
    }
    return result;
}

}  // namespace crumple::client
