#pragma once

#include "sim/collision/shape_pair.h"

namespace crumple::sim {

/// Where along its travel one piece meets another, or comes nearest to doing so.
struct Meeting {
    Separation separation;
    Offset moved;
};

/// Two convex pieces, of which B moves in a straight line through A's frame. A is a hull if either is.
struct PiecePair {
    const ConvexView& a;
    const ConvexView& b;
    const Transform& b_in_a;
    Offset travel;
    Length margin;

    Transform after(const Offset& moved) const { return {b_in_a.basis, b_in_a.origin + moved}; }
    /// What the rest of the travel closes along a normal.
    Length closing(const Direction& normal, const Offset& moved = {}) const {
        return std::max(dot(moved - travel, normal), Length{});
    }
    /// The greatest separation along this normal that still gives a contact.
    Length reach(const Direction& normal, const Offset& moved = {}) const { return margin + closing(normal, moved); }

    /// The solver stops B at a plane that has no end. So where the travel would cross the plane of `now`, this looks
    /// along it for where the pieces really touch, or for a plane that the rest of the travel does not cross.
    Meeting meet(const Separation& now) const;
    /// The same, but a path that goes only a few millimetres deep is let past.
    Meeting meet_past_grazes(const Separation& now) const;

    /// Adds the points of a contact at the meeting. The patch is in A's frame, but on_b is measured from B's origin.
    void fill(ContactPatch& patch, const Contact& contact, const Offset& moved, Length distance_now) const;
};

}  // namespace crumple::sim
