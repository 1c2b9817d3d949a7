#include "client/effects/common/loose_grid.h"

#include <algorithm>
#include <cmath>

namespace crumple::client {
namespace {

using CellIndices = std::array<std::uint64_t, 3>;

constexpr unsigned kBitsPerAxis = 21;
constexpr std::uint64_t kLastCell = (std::uint64_t{1} << kBitsPerAxis) - 1;

double cell_width(std::size_t level) { return static_cast<double>(8U << (2 * level)); }

/// Of the point that is `shift` further on each axis. All that is beyond the grid is in its outermost cells.
CellIndices cell_at(const Place& place, double shift, std::size_t level) {
    constexpr double kMiddle = 1U << (kBitsPerAxis - 1);
    CellIndices cell{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double index = (place[axis] + shift) / cell_width(level) + kMiddle;
        cell[axis] = index > 0 ? static_cast<std::uint64_t>(std::min(index, double{kLastCell})) : 0;
    }
    return cell;
}

std::uint64_t key_of(const CellIndices& cell) { return (cell[0] << kBitsPerAxis | cell[1]) << kBitsPerAxis | cell[2]; }

bool is_between(std::uint64_t key, const CellIndices& low, const CellIndices& high) {
    for (std::size_t axis = 3; axis-- > 0; key >>= kBitsPerAxis) {
        if ((key & kLastCell) < low[axis] || (key & kLastCell) > high[axis]) return false;
    }
    return true;
}

}  // namespace

LooseGrid::Cell LooseGrid::insert(std::uint32_t id, const Place& centre, float radius) {
    std::size_t level = 0;
    while (level + 1 < kLevels && 2 * double{radius} > cell_width(level)) ++level;
    const Cell cell{level, key_of(cell_at(centre, 0, level))};
    levels_[level][cell.key].push_back(id);
    return cell;
}

void LooseGrid::erase(std::uint32_t id, const Cell& cell) {
    const auto entry = levels_[cell.level].find(cell.key);
    std::erase(entry->second, id);
    if (entry->second.empty()) levels_[cell.level].erase(entry);
}

void LooseGrid::find_near(const Place& centre, float radius, std::vector<std::uint32_t>& ids) const {
    if (!(radius >= 0)) return;
    for (std::size_t level = 0; level < kLevels; ++level) {
        const auto& cells = levels_[level];
        const double reach = double{radius} + cell_width(level) / 2;
        const CellIndices low = cell_at(centre, -reach, level);
        const CellIndices high = cell_at(centre, reach, level);
        // It goes through the cells in reach or through those in use, whichever are fewer.
        if ((high[0] - low[0] + 1) * (high[1] - low[1] + 1) * (high[2] - low[2] + 1) > cells.size()) {
            for (const auto& [key, own] : cells) {
                if (is_between(key, low, high)) ids.insert(ids.end(), own.begin(), own.end());
            }
            continue;
        }
        for (std::uint64_t x = low[0]; x <= high[0]; ++x) {
            for (std::uint64_t y = low[1]; y <= high[1]; ++y) {
                for (std::uint64_t z = low[2]; z <= high[2]; ++z) {
                    const auto found = cells.find(key_of({x, y, z}));
                    if (found != cells.end()) ids.insert(ids.end(), found->second.begin(), found->second.end());
                }
            }
        }
    }
}

}  // namespace crumple::client
