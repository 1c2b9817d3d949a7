#include "sim/collision/height_field.h"

#include <algorithm>

#include "sim/collision/packed_grid.h"
#include "sim/math/checks.h"
#include "sim/math/limits.h"

namespace crumple::sim {
namespace {

// Past this many cells, the blocks save more than they cost.
constexpr std::uint32_t kFewCells = 64;

std::vector<Length> grid_lines(Length size, std::uint32_t count) {
    require(count >= 2 && count <= limits::kHeightSamples, "a height field must have from 2 to 4,097 samples a side");
    require_within(size, limits::kMinThickness * static_cast<int>(count - 1), limits::kMaxStaticSize,
                   "a height field may be at most 4,096 m across, with cells of at least 1 mm");
    std::vector<Length> lines;
    lines.reserve(count);
    for (std::uint32_t line = 0; line < count; ++line)
        lines.push_back(size * static_cast<int>(line) / static_cast<int>(count - 1) - size / 2);
    return lines;
}

// The cells that reach into a range: the first, and the one after the last.
std::pair<std::uint32_t, std::uint32_t> cells_between(const std::vector<Length>& lines, Length low, Length high) {
    const auto first = std::lower_bound(lines.begin() + 1, lines.end(), low) - 1;
    const auto end = std::upper_bound(first, lines.end() - 1, high);
    return {static_cast<std::uint32_t>(first - lines.begin()), static_cast<std::uint32_t>(end - lines.begin())};
}

// A triangle's first corner is its right angle, so the slopes along its two sides give the normal exactly.
Plane plane_of_half_cell(const std::array<Offset, 3>& corners) {
    if (corners[0].y == corners[1].y && corners[0].y == corners[2].y) return {kAxisY, corners[0].y};
    const auto along_z = wide(corners[1] - corners[0]);
    const auto along_x = wide(corners[2] - corners[0]);
    const Direction normal =
        direction_of(Vec3<Area>{-along_x.y * along_z.z, along_x.x * along_z.z, -along_z.y * along_x.x});
    return {normal, dot(corners[0], normal)};
}

}  // namespace

HeightField::HeightField(const HeightFieldDef& def)
    : xs_(grid_lines(def.size.x, def.columns)), zs_(grid_lines(def.size.z, def.rows)) {
    require_within(def.size.y, limits::kMinThickness, limits::kMaxStaticSize,
                   "a height field's height must be from 1 mm to 4,096 m");
    samples_ = unpack_grid(def.samples, def.columns, def.rows);
    require(def.highest_sample > 0 && std::ranges::max(samples_) <= def.highest_sample,
            "a height field has a sample above its highest");
    height_step_ = (def.size.y.raw << kStepBits) / def.highest_sample;
    if (!def.parts.empty()) {
        const std::vector<std::uint16_t> parts = unpack_grid(def.parts, def.columns - 1, def.rows - 1);
        require(std::ranges::max(parts) <= HeightFieldDef::kHole, "a height field may have at most 255 surfaces");
        require(std::ranges::min(parts) < HeightFieldDef::kHole, "every cell of the height field is a hole");
        parts_.resize(parts.size());
        std::ranges::transform(parts, parts_.begin(),
                               [](std::uint16_t part) { return static_cast<std::uint8_t>(part); });
    }
    build_levels();
}

void HeightField::build_levels() {
    // Each block takes in `split` of the items below it on each side, and `shared` more that the next block has too.
    const auto add_level = [this](std::uint32_t columns, std::uint32_t rows, std::uint32_t split, std::uint32_t shared,
                                  const auto& range_at) {
        Level level{(columns - shared + split - 1) / split, (rows - shared + split - 1) / split};
        level.blocks.reserve(std::size_t{level.columns} * level.rows);
        for (std::uint32_t row = 0; row < level.rows; ++row) {
            for (std::uint32_t column = 0; column < level.columns; ++column) {
                SampleRange& range = level.blocks.emplace_back();
                for (std::uint32_t z = row * split; z < std::min((row + 1) * split + shared, rows); ++z) {
                    for (std::uint32_t x = column * split; x < std::min((column + 1) * split + shared, columns); ++x) {
                        const SampleRange item = range_at(std::size_t{z} * columns + x);
                        range = {std::min(range.lowest, item.lowest), std::max(range.highest, item.highest)};
                    }
                }
            }
        }
        levels_.push_back(std::move(level));
    };
    add_level(columns(), rows(), kBlockCells, 1,
              [this](std::size_t at) { return SampleRange{samples_[at], samples_[at]}; });
    while (levels_.back().blocks.size() > 1)
        add_level(levels_.back().columns, levels_.back().rows, 2, 0,
                  [this](std::size_t at) { return levels_.back().blocks[at]; });
}

Aabb HeightField::bounds_of_block(std::size_t level, std::uint32_t column, std::uint32_t row) const {
    const std::size_t cells = std::size_t{kBlockCells} << level;
    const SampleRange range = levels_[level].blocks[std::size_t{row} * levels_[level].columns + column];
    return {{xs_[column * cells], height_of(range.lowest), zs_[row * cells]},
            {xs_[std::min((column + 1) * cells, xs_.size() - 1)], height_of(range.highest),
             zs_[std::min((row + 1) * cells, zs_.size() - 1)]}};
}

Aabb HeightField::bounds_of_cell(std::uint32_t column, std::uint32_t row) const {
    const std::size_t at = std::size_t{row} * columns() + column;
    const auto [lowest, highest] =
        std::minmax({samples_[at], samples_[at + 1], samples_[at + columns()], samples_[at + columns() + 1]});
    return {{xs_[column], height_of(lowest), zs_[row]}, {xs_[column + 1], height_of(highest), zs_[row + 1]}};
}

Length HeightField::top_within(const Aabb& region) const {
    const auto [first_column, end_column] = cells_between(xs_, region.low.x, region.high.x);
    const auto [first_row, end_row] = cells_between(zs_, region.low.z, region.high.z);
    if ((end_column - first_column) * (end_row - first_row) > kFewCells) return bounds().high.y;
    std::uint16_t top = 0;
    for (std::uint32_t row = first_row; row <= end_row; ++row) {
        for (std::uint32_t column = first_column; column <= end_column; ++column)
            top = std::max(top, samples_[std::size_t{row} * columns() + column]);
    }
    return height_of(top);
}

void HeightField::list_overlapping(const Aabb& region, std::vector<std::uint32_t>& found) const {
    const auto [first_column, end_column] = cells_between(xs_, region.low.x, region.high.x);
    const auto [first_row, end_row] = cells_between(zs_, region.low.z, region.high.z);
    const auto overlaps = [&](const Aabb& box) { return box.overlaps(region); };
    if ((end_column - first_column) * (end_row - first_row) > kFewCells)
        return search(overlaps, [&](std::uint32_t index) { found.push_back(index); });
    for (std::uint32_t row = first_row; row < end_row; ++row) {
        for (std::uint32_t column = first_column; column < end_column; ++column) {
            if (part_of_cell(column, row) != HeightFieldDef::kHole && overlaps(bounds_of_cell(column, row)))
                found.insert(found.end(), {first_triangle(column, row), first_triangle(column, row) + 1});
        }
    }
}

std::array<Offset, 3> HeightField::corners(std::uint32_t index) const {
    CRUMPLE_ASSERT(index < size());
    const std::uint32_t x = index / 2 % (columns() - 1);
    const std::uint32_t z = index / 2 / (columns() - 1);
    if (index % 2 == 0) return {vertex(x, z), vertex(x, z + 1), vertex(x + 1, z)};
    return {vertex(x + 1, z + 1), vertex(x + 1, z), vertex(x, z + 1)};
}

Plane HeightField::plane(std::uint32_t index) const { return plane_of_half_cell(corners(index)); }

Triangle HeightField::triangle(std::uint32_t index) const {
    const std::array<Offset, 3> at = corners(index);
    const int sign = index % 2 == 0 ? 1 : -1;
    return {at,
            plane_of_half_cell(at),
            {at[1].y == at[0].y ? kAxisZ * sign : direction_of(at[1] - at[0]), direction_of(at[2] - at[1]),
             at[2].y == at[0].y ? kAxisX * -sign : direction_of(at[0] - at[2])}};
}

Rim HeightField::rim(std::uint32_t index) const {
    CRUMPLE_ASSERT(index < size());
    const std::uint32_t x = index / 2 % (columns() - 1);
    const std::uint32_t z = index / 2 / (columns() - 1);
    // A cell before the first wraps round to one that is past the last.
    const auto beyond = [this](std::uint32_t cell_x, std::uint32_t cell_z, std::uint32_t far_x, std::uint32_t far_z) {
        const bool is_solid =
            cell_x < columns() - 1 && cell_z < rows() - 1 && part_of_cell(cell_x, cell_z) != HeightFieldDef::kHole;
        return is_solid ? std::optional(vertex(far_x, far_z)) : std::nullopt;
    };
    if (index % 2 == 0) return {beyond(x - 1, z, x - 1, z + 1), vertex(x + 1, z + 1), beyond(x, z - 1, x + 1, z - 1)};
    return {beyond(x + 1, z, x + 2, z), vertex(x, z), beyond(x, z + 1, x, z + 2)};
}

}  // namespace crumple::sim
