#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "client/math/vectors.h"

namespace crumple::client {

/// A hierarchical hash grid of balls. Each is in the one cell that has its centre, on the finest level whose cells are
/// as wide as it is, so it reaches at most half a cell beyond that.
class LooseGrid {
public:
    struct Cell {
        std::size_t level = 0;
        std::uint64_t key = 0;
    };

    /// Any numbers are safe to pass.
    Cell insert(std::uint32_t id, const Place& centre, float radius);
    void erase(std::uint32_t id, const Cell& cell);
    /// Adds to `ids` every ball that overlaps this one, and some that are only near it.
    void find_near(const Place& centre, float radius, std::vector<std::uint32_t>& ids) const;

private:
    /// From 8 m to 32 km, each four times the one before.
    static constexpr std::size_t kLevels = 7;

    std::array<std::unordered_map<std::uint64_t, std::vector<std::uint32_t>>, kLevels> levels_;
};

}  // namespace crumple::client
