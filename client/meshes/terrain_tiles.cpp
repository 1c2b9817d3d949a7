#include "client/meshes/terrain_tiles.h"

#include <algorithm>

#include "client/math/from_fixed.h"

namespace crumple::client {
namespace {

/// Along X, and along Z.
using GridPoint = std::array<int, 2>;

GridPoint cells_of(const sim::HeightField& field) {
    return {static_cast<int>(field.columns() - 1), static_cast<int>(field.rows() - 1)};
}

class TileChooser {
public:
    TileChooser(const sim::HeightField& field, const std::optional<glm::vec3>& eye)
        : cells_(cells_of(field)), eye_(eye) {
        while (span_of(top_level_) < std::max(cells_[0], cells_[1])) ++top_level_;
    }

    std::vector<TerrainTile> choose() && {
        add(top_level_, {0, 0});
        return std::move(tiles_);
    }

private:
    static int span_of(int level) { return TerrainTile::kCells << level; }

    bool exists(int level, const GridPoint& place) const {
        return std::min(place[0], place[1]) >= 0 && place[0] * span_of(level) < cells_[0] &&
               place[1] * span_of(level) < cells_[1];
    }

    // A tile that is split is within 1.5 spans of the eye, so one that touches it is within 2.5, and so is that one's
    // parent, which splits within 3. So neighbours differ by a level at most.
    bool is_split(int level, const GridPoint& place) const {
        constexpr float kSplitWithinSpans = 1.5F;
        constexpr int kEvenLevels = 4;
        if (level == 0) return false;
        if (!eye_) return level > top_level_ - kEvenLevels;
        const auto span = static_cast<float>(span_of(level));
        const auto away = [span](float eye, int index) {
            return std::abs(eye - (static_cast<float>(index) + 0.5F) * span) - span / 2;
        };
        return std::max({away(eye_->x, place[0]), eye_->y, away(eye_->z, place[1])}) < kSplitWithinSpans * span;
    }

    void add(int level, const GridPoint& place) {
        if (!exists(level, place)) return;
        if (is_split(level, place)) {
            for (int child = 0; child < 4; ++child)
                add(level - 1, {2 * place[0] + child % 2, 2 * place[1] + child / 2});
            return;
        }
        TerrainTile& tile = tiles_.emplace_back(TerrainTile{level, place});
        for (int axis = 0; axis < 2; ++axis) {
            for (int side = 0; side < 2; ++side) {
                GridPoint beyond = place;
                beyond[axis] += 2 * side - 1;
                tile.meets_coarser[axis][side] =
                    exists(level, beyond) && !is_split(level + 1, {beyond[0] / 2, beyond[1] / 2});
            }
        }
    }

    GridPoint cells_;
    std::optional<glm::vec3> eye_;
    int top_level_ = 0;
    std::vector<TerrainTile> tiles_;
};

/// Its points count the tile's own cells from its first corner.
class TileMesher {
public:
    TileMesher(const sim::HeightField& field, const TerrainTile& tile)
        : field_(field), tile_(tile), stride_(1 << tile.level) {
        for (int axis = 0; axis < 2; ++axis) {
            const int left = cells_of(field)[axis] - tile.place[axis] * TerrainTile::kCells * stride_;
            counts_[axis] = std::min((left + stride_ - 1) / stride_, TerrainTile::kCells);
        }
    }

    std::map<std::uint32_t, Geometry> mesh(std::span<const std::uint32_t> materials) {
        for (int z = 0; z < counts_[1]; ++z) {
            for (int x = 0; x < counts_[0]; ++x) {
                const GridPoint low = sample_at({x, z});
                const GridPoint high = sample_at({x + 1, z + 1});
                const sim::PartIndex part = field_.part_of_cell(static_cast<std::uint32_t>(low[0] + high[0]) / 2,
                                                                static_cast<std::uint32_t>(low[1] + high[1]) / 2);
                if (part == sim::HeightFieldDef::kHole) continue;
                Section& section = sections_[materials[part]];
                add_triangle(section, {{{x, z}, {x, z + 1}, {x + 1, z}}});
                add_triangle(section, {{{x + 1, z + 1}, {x + 1, z}, {x, z + 1}}});
            }
        }
        std::map<std::uint32_t, Geometry> meshes;
        for (auto& [material, section] : sections_) {
            section.geometry.vertices.shrink_to_fit();
            section.geometry.indices.shrink_to_fit();
            if (!section.geometry.indices.empty()) meshes[material] = std::move(section.geometry);
        }
        return meshes;
    }

private:
    static constexpr std::size_t kSide = TerrainTile::kCells + 1;

    struct Section {
        Geometry geometry;
        /// For each point, its vertex's index plus one, or 0.
        std::array<std::uint16_t, kSide * kSide> vertices{};
    };

    GridPoint sample_at(const GridPoint& point) const {
        const auto along = [&](int axis) {
            return std::clamp((tile_.place[axis] * TerrainTile::kCells + point[axis]) * stride_, 0,
                              cells_of(field_)[axis]);
        };
        return {along(0), along(1)};
    }

    glm::vec3 position_at(const GridPoint& point) const {
        const auto [column, row] = sample_at(point);
        return vec3_of(field_.vertex(static_cast<std::uint32_t>(column), static_cast<std::uint32_t>(row)));
    }

    bool is_on_coarser_side(const GridPoint& point, int axis) const {
        return (point[axis] == 0 && tile_.meets_coarser[axis][0]) ||
               (point[axis] == counts_[axis] && tile_.meets_coarser[axis][1]);
    }

    // A point that the coarser tile lacks joins the next one towards the nearer corner. Moving it the other way would
    // fold over the triangle in a corner between two such sides.
    GridPoint stitched(GridPoint point) const {
        for (int axis = 0; axis < 2; ++axis) {
            int& along = point[1 - axis];
            const int count = counts_[1 - axis];
            if (is_on_coarser_side(point, axis) && along % 2 != 0 && along != count)
                along += 2 * along < count ? -1 : 1;
        }
        return point;
    }

    RenderVertex vertex_at(const GridPoint& point) const {
        // As the coarser tile has it, so that the light does not jump there.
        const int step = is_on_coarser_side(point, 0) || is_on_coarser_side(point, 1) ? 2 : 1;
        const auto [x, z] = point;
        const glm::vec3 position = position_at(point);
        const glm::vec3 normal = cross(position_at({x, z + step}) - position_at({x, z - step}),
                                       position_at({x + step, z}) - position_at({x - step, z}));
        return {to_array(position), to_array(direction_of(normal)), {position.x, position.z}};
    }

    void add_triangle(Section& section, std::array<GridPoint, 3> corners) const {
        for (GridPoint& corner : corners) corner = stitched(corner);
        if (corners[0] == corners[1] || corners[1] == corners[2] || corners[2] == corners[0]) return;
        for (const GridPoint& corner : corners) {
            std::uint16_t& number = section.vertices[corner[1] * kSide + corner[0]];
            if (number == 0) {
                section.geometry.vertices.push_back(vertex_at(corner));
                number = static_cast<std::uint16_t>(section.geometry.vertices.size());
            }
            section.geometry.indices.push_back(number - 1U);
        }
    }

    const sim::HeightField& field_;
    const TerrainTile& tile_;
    int stride_;
    /// Of its cells, which are fewer at the field's far sides.
    GridPoint counts_{};
    std::map<std::uint32_t, Section> sections_;
};

}  // namespace

glm::vec3 place_in_cells(const sim::HeightField& field, const glm::vec3& point) {
    const Box bounds = box_of(field.bounds());
    const float cell_x = bounds.size().x / static_cast<float>(field.columns() - 1);
    const float cell_z = bounds.size().z / static_cast<float>(field.rows() - 1);
    const float beyond = std::max({bounds.low.y - point.y, point.y - bounds.high.y, 0.0F});
    return {(point.x - bounds.low.x) / cell_x, beyond / std::max(cell_x, cell_z), (point.z - bounds.low.z) / cell_z};
}

std::vector<TerrainTile> choose_tiles(const sim::HeightField& field, const std::optional<glm::vec3>& eye) {
    return TileChooser(field, eye).choose();
}

std::map<std::uint32_t, Geometry> geometry_of(const sim::HeightField& field, const TerrainTile& tile,
                                              std::span<const std::uint32_t> materials) {
    return TileMesher(field, tile).mesh(materials);
}

}  // namespace crumple::client
