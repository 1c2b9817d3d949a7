#include "client/effects/debris/cells.h"

#include <algorithm>
#include <cstdlib>

namespace crumple::client {

std::int64_t whole_root(std::int64_t square) {
    std::int64_t root = 0;
    for (std::int64_t bit = std::int64_t{1} << 30; bit > 0; bit /= 2) {
        if ((root + bit) * (root + bit) <= square) root += bit;
    }
    return root;
}

std::int64_t area_of(const Cell& cell) {
    std::int64_t twice = 0;
    for (std::size_t i = 2; i < cell.size(); ++i) {
        twice += turn_of(cell[i - 1].point - cell[0].point, cell[i].point - cell[0].point);
    }
    return twice / 2;
}

PanePoint middle_of(const Cell& cell) {
    PanePoint sum;
    for (const CellCorner& corner : cell) sum = sum + corner.point;
    return sum.scaled(1, std::max<std::int64_t>(1, std::ssize(cell)));
}

bool encloses(const Cell& cell, PanePoint point) {
    for (std::size_t i = 0; i < cell.size(); ++i) {
        if (turn_of(cell[(i + 1) % cell.size()].point - cell[i].point, point - cell[i].point) < 0) return false;
    }
    return !cell.empty();
}

CellHalves cut(const Cell& cell, PanePoint through, PanePoint direction) {
    constexpr std::int64_t kLongestDirection = 1 << 13;
    while (std::max(std::abs(direction.x), std::abs(direction.y)) > kLongestDirection) {
        direction = direction.scaled(1, 2);
    }
    CellHalves halves;
    for (std::size_t i = 0; i < cell.size(); ++i) {
        const CellCorner& corner = cell[i];
        const PanePoint next = cell[(i + 1) % cell.size()].point;
        const std::int64_t here = turn_of(direction, corner.point - through);
        const std::int64_t there = turn_of(direction, next - through);
        Cell& own = here >= 0 ? halves.left : halves.right;
        Cell& other = here >= 0 ? halves.right : halves.left;
        own.push_back(corner);
        if ((here >= 0) == (there >= 0)) continue;
        const PanePoint crossing = corner.point + (next - corner.point).scaled(here, here - there);
        own.push_back({crossing, CellCorner::kCrack});
        other.push_back({crossing, corner.side});
    }
    for (Cell* half : {&halves.left, &halves.right}) {
        if (area_of(*half) <= 0) half->clear();
    }
    return halves;
}

}  // namespace crumple::client
