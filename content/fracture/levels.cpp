#include "content/fracture/levels.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <utility>

namespace crumple::content {
namespace {

using Members = std::vector<std::size_t>;

// The largest number that, raised to `levels`, is at most `count`.
std::size_t branches_for(std::size_t count, int levels) {
    for (std::size_t branches = 1;; ++branches) {
        std::size_t power = 1;
        for (int level = 0; level < levels; ++level) power *= branches + 1;
        if (power > count) return branches;
    }
}

// A Voronoi diagram along the bonds, so that each cell is connected. A step counts for less across a wider bond, which
// makes chunks follow the pattern of their pieces.
std::vector<Members> divide(std::span<const Piece> pieces, const Members& members, std::size_t count) {
    // For each member, the distance to the nearest seed, and which that is.
    std::map<std::size_t, std::pair<double, std::size_t>> nearest;
    for (const std::size_t member : members) nearest[member] = {Bounds3d::kFar, 0};
    for (std::size_t cell = 0; cell < count; ++cell) {
        std::set<std::pair<double, std::size_t>> front{
            {0, std::ranges::max(members, {}, [&](std::size_t member) { return nearest[member].first; })}};
        while (!front.empty()) {
            const auto [distance, piece] = front.extract(front.begin()).value();
            const auto known = nearest.find(piece);
            if (known == nearest.end() || known->second.first <= distance) continue;
            known->second = {distance, cell};
            double surface = 0;
            for (const auto& [other, area] : pieces[piece].neighbours) surface += area;
            for (const auto& [other, area] : pieces[piece].neighbours) {
                front.emplace(distance + 2 - (surface > 0 ? area / surface : 0), other);
            }
        }
    }
    std::vector<Members> cells(count);
    for (const auto& [member, seed] : nearest) cells[seed.second].push_back(member);
    return cells;
}

void add_tiers(std::vector<ChunkNode>& chunk_nodes, std::span<const Piece> pieces, const Members& members, int levels) {
    const std::size_t parent = chunk_nodes.size() - 1;
    while (levels > 1 && branches_for(members.size(), levels) < 2) --levels;
    if (levels == 1) {
        for (const std::size_t member : members) chunk_nodes.push_back({parent, member});
        return;
    }
    for (const Members& cell : divide(pieces, members, branches_for(members.size(), levels))) {
        chunk_nodes.push_back({parent, cell.size() == 1 ? std::optional(cell[0]) : std::nullopt});
        if (cell.size() > 1) add_tiers(chunk_nodes, pieces, cell, levels - 1);
    }
}

}  // namespace

std::vector<ChunkNode> nest_pieces(std::span<const Piece> pieces, int levels) {
    Members all(pieces.size());
    std::iota(all.begin(), all.end(), std::size_t{0});
    std::vector<ChunkNode> chunk_nodes(1);
    add_tiers(chunk_nodes, pieces, all, levels);
    return chunk_nodes;
}

}  // namespace crumple::content
