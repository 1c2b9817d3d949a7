// Shapes that are deep in each other, as after a spawn onto a parked car. Each two pieces have a way out of their own,
// and those can oppose each other for ever, so the shapes are given one way out for all of them.
#pragma once

#include <span>

#include "sim/collision/shape_pair.h"

namespace crumple::sim {

struct Untangling {
    /// Both can be moved, so any direction will do. Otherwise only a piece's own normal leads out of a level.
    bool both_move = false;
    /// Or zero. A way out along it counts as three times as long, or a heap of bodies would part into a tower.
    Direction up;
    /// The way that they have been taking, or zero. It counts as shorter, so that they do not go to and fro.
    Direction so_far;
    /// Of ways that are equally short, the one most like this is taken.
    Direction tie_breaker;
};

/// Gives all patches that overlap the one normal, and the separation `separation`. Takes the points from those that
/// would oppose it. Returns how far B must move along `normal` to be clear.
Length untangle(const ShapePair& pair, const Untangling& how, Length separation, std::span<ContactPatch> patches,
                Direction& normal);

}  // namespace crumple::sim
