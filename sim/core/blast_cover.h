#pragma once

#include <vector>

#include "sim/collision/box_tree.h"
#include "sim/core/command.h"
#include "sim/dynamics/body.h"

namespace crumple::sim {

class WorldCore;

/// What stands in the way of one blast: whatever is static or kinematic, and any body too heavy for it to throw.
/// Characters and a breakable's loose pieces shelter nothing. It copies what it needs, so later changes do not alter
/// it.
class BlastCover {
public:
    BlastCover(const WorldCore& core, const Explode& blast);

    /// The share of one of a body's convex pieces that the blast can see, from 0 to 1. No body shelters itself.
    Number exposure(const Body& body, const ConvexView& convex) const;
    /// Whether it sees a point in the body's frame.
    bool sees(const Body& body, const Offset& point) const;
    /// Whether it sees the nearest point or the middle of a breakable's piece. Here the rest of the body does shelter
    /// it.
    bool reaches_piece(const Body& body, const ConvexView& convex) const;

private:
    struct Shelter {
        BodyId body;
        SharedShape shape;
        Basis basis;
        WorldPoint origin;
        bool is_breakable = false;

        Offset local(const WorldPoint& point) const;
    };

    void leave_meshes();
    void leave_solids();
    /// The sum of the outward normals of the solids that the point is in or on, if there are any.
    std::optional<Offset> solids_at(const WorldPoint& point) const;
    static bool blocks(const Shelter& shelter, const WorldPoint& from, const Polar<Length>& path);
    /// A breakable that is met within `grace` of the point does not count.
    bool is_in_sight(const WorldPoint& point, BodyId ignored, Length grace) const;

    WorldPoint position_;
    Length reach_;
    /// Where lines of sight start: the blast's position, moved clear of any surface that it lies on or just inside.
    WorldPoint eye_;
    /// It is deep inside a solid, and sees nothing.
    bool is_buried_ = false;
    std::vector<Shelter> shelters_;
    /// Of the shelters' boxes, measured from `position_`.
    BoxTree tree_;
};

/// The size of the shadow that a box casts along a direction.
Area box_shadow(const Aabb& box, const Direction& direction);

}  // namespace crumple::sim
