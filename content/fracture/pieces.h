#pragma once

#include <functional>
#include <map>
#include <vector>

#include "content/fracture/mesh_solid.h"

namespace crumple::content {

/// As much of a shape as lies in a convex region, and collides as one hull.
struct CutPart {
    Polyhedron region;
    Bounds3d bounds;
    std::vector<Vec3d> hull;
    double volume = 0;
    /// The Voronoi cell that it is in.
    std::size_t cell = 0;
    /// The shape's own surface within it.
    std::vector<Facet> facets;
};

/// Where two parts lie against each other.
struct Seam {
    std::size_t first = 0;
    std::size_t second = 0;
    double area = 0;
    /// Out of the first, as the triangles that cover it face.
    Vec3d normal;
    std::vector<Triangle3d> triangles;
};

/// Parts that fill a shape and do not overlap.
struct Cutting {
    std::vector<CutPart> parts;
    std::vector<Seam> seams;

    /// Between regions that are within `tolerance`. `cover` gives the triangles of a face that are inside the shape.
    void find_seams(double tolerance, const std::function<std::vector<Triangle3d>(const Polyhedron::Face&)>& cover);
};

/// Parts that break off as one.
struct Piece {
    std::vector<std::size_t> parts;
    double volume = 0;
    Bounds3d bounds;
    /// The area that it shares with each piece that it touches, by that one's index.
    std::map<std::size_t, double> neighbours;
};

/// The smallest body that may move is 2 cm long.
inline constexpr double kShortestPiece = 0.025;

/// At most `most` pieces, none of them a sliver. Every piece can be reached from every other: parts of the shape that
/// do not touch are tied where they come nearest.
std::vector<Piece> gather_pieces(const Cutting& cutting, int most);

}  // namespace crumple::content
