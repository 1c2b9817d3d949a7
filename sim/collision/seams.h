// Where the pieces of a surface meet, each has edges and faces that its neighbours bury. A body that has sunk a little
// into the surface, or whose straight path leads under it, would strike them.
//
// Take a face that the body bears on, and that all of it is in front of. A contact whose points are on or behind that
// face's plane cannot be reached but through the face. So it is given the face's normal or, if its own piece rises
// above the plane as a ramp does, the normal of the face that rises. Either plane still parts the piece from the body,
// so nothing can fall through. This needs no map of neighbours, and so holds alike for a compound's children, a
// breakable's pieces, meshes that share no vertices, and separate bodies.
#pragma once

#include <span>
#include <vector>

#include "sim/collision/shape_pair.h"

namespace crumple::sim {

/// Every pair has the same B, in the same place, and their A's are one surface. A patch may lose all of its points.
/// `order` is room to work in.
void hide_seams(std::span<const ShapePair> pairs, std::span<ContactPatch> patches, std::vector<ContactPatch*>& order);

}  // namespace crumple::sim
