// A height field as a quadtree of tiles. Each has the same number of cells, which are twice as wide at each level.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "client/meshes/polygons.h"
#include "sim/collision/height_field.h"

namespace crumple::client {

struct TerrainTile {
    static constexpr int kCells = 32;

    /// It takes every 2^level'th sample.
    int level = 0;
    /// Among the tiles of its level: along X, and along Z.
    std::array<int, 2> place{};
    /// For X and for Z, whether the neighbours below and above are one level coarser. None is coarser than that.
    std::array<std::array<bool, 2>, 2> meets_coarser{};

    auto operator<=>(const TerrainTile&) const = default;
};

/// A point of the field's frame, in cells from its first sample. Y is how far it is above or below all of the field.
glm::vec3 place_in_cells(const sim::HeightField& field, const glm::vec3& point);

/// Tiles that cover the field once, finest near the eye, which is in cells. With no eye, all have one level. Either way
/// there are at most a few hundred.
std::vector<TerrainTile> choose_tiles(const sim::HeightField& field, const std::optional<glm::vec3>& eye);

/// Its triangles, by the material that `materials` has for their parts. On a side that meets a coarser tile it has only
/// that tile's vertices, so that no crack opens.
std::map<std::uint32_t, Geometry> geometry_of(const sim::HeightField& field, const TerrainTile& tile,
                                              std::span<const std::uint32_t> materials);

}  // namespace crumple::client
