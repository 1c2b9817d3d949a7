#pragma once

#include <map>
#include <span>
#include <vector>

#include "content/fracture/voronoi.h"

namespace crumple::content {

/// Convex parts that break off as one.
struct Piece {
    std::vector<Polyhedron> parts;
    double volume = 0;
    /// The area that it shares with each piece that it touches, by that one's index.
    std::map<std::size_t, double> neighbours;
};

/// Cuts solids that do not overlap into pieces that fill them. Every piece can be reached from every other: parts of
/// the shape that do not touch are tied where they come nearest.
std::vector<Piece> cut_into_pieces(std::span<const Polyhedron> solids, const FractureOptions& options);

}  // namespace crumple::content
