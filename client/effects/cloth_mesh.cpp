#include "client/effects/cloth_mesh.h"

#include <algorithm>

#include "client/effects/require_within.h"

namespace crumple::client {
namespace {

void check(const ClothGrid& grid, const ClothSettings& settings) {
    require_within("a cloth's width", grid.width, 0.001F, 10'000.0F);
    require_within("a cloth's height", grid.height, 0.001F, 10'000.0F);
    require_within("a cloth's columns", grid.columns, 2, 256);
    require_within("a cloth's rows", grid.rows, 2, 256);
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
}

}  // namespace

ClothMesh make_cloth_mesh(const ClothGrid& grid, const ClothSettings& settings) {
    check(grid, settings);
    ClothMesh mesh{.area = grid.width * grid.height};
    const auto at = [&](int column, int row) { return static_cast<std::uint32_t>(row * grid.columns + column); };
    for (int row = 0; row < grid.rows; ++row) {
        for (int column = 0; column < grid.columns; ++column) {
            const float u = static_cast<float>(column) / static_cast<float>(grid.columns - 1);
            const float v = static_cast<float>(row) / static_cast<float>(grid.rows - 1);
            mesh.points.push_back(Float4{u * grid.width, -v * grid.height, 0, 0});
            mesh.uvs.push_back({u, v});
            if ((grid.pins == ClothGrid::Pins::kFirstColumn && column == 0) ||
                (grid.pins == ClothGrid::Pins::kFirstRow && row == 0)) {
                mesh.pinned.push_back(at(column, row));
            }
            if (row == 0 || column == 0) continue;
            mesh.indices.insert(mesh.indices.end(), {at(column - 1, row - 1), at(column - 1, row), at(column, row),
                                                     at(column - 1, row - 1), at(column, row), at(column, row - 1)});
        }
    }

    const auto join = [&](std::vector<Edge>& edges, int across, int down, float compliance) {
        for (int row = 0; row + down < grid.rows; ++row) {
            for (int column = std::max(0, -across); column < grid.columns - std::max(0, across); ++column) {
                const std::uint32_t a = at(column, row);
                const std::uint32_t b = at(column + across, row + down);
                edges.push_back({a, b, length(mesh.points[b] - mesh.points[a]), compliance});
            }
        }
    };
    join(mesh.stretch, 1, 0, settings.stretch_compliance);
    join(mesh.stretch, 0, 1, settings.stretch_compliance);
    join(mesh.soft, 1, 1, settings.shear_compliance);
    join(mesh.soft, -1, 1, settings.shear_compliance);
    join(mesh.soft, 2, 0, settings.bend_compliance);
    join(mesh.soft, 0, 2, settings.bend_compliance);
    return mesh;
}

}  // namespace crumple::client
