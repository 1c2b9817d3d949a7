// Makes the flat faces along which a breakable was cut look broken.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "client/meshes/polygons.h"

namespace crumple::client {

/// The slope of a surface's broken faces. It is 0 for one that breaks clean.
float fracture_roughness(std::string_view surface);

/// A piece as it was cut.
struct FlatPiece {
    std::uint32_t group = 0;
    /// All of its meshes, and the polygons of those that a break uncovers.
    std::vector<const Geometry*> meshes;
    Polygons cut_faces;
};

/// The piece's cut faces, with a relief wherever one lies against a neighbour's. The neighbour gets the same relief, so
/// the two still mate. No rim moves, and no bump leaves the two pieces. A type with many `pieces` gets coarser reliefs.
Polygons rough_cut_faces(const FlatPiece& piece, std::span<const FlatPiece> neighbours, float roughness,
                         std::size_t pieces);

}  // namespace crumple::client
