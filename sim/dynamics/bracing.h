// An iterative solver cannot hold a heavy body on a light one: each pass hands on only the light body's share of the
// load. So a light body that is pinched between a heavy one and something immovable is solved as if it were as heavy.
// Its weight stays its own, so the forces on its supports are true. Bodies that are free to move are never braced, so
// their collisions keep their momentum.
#pragma once

#include <span>

#include "sim/dynamics/body_manager.h"
#include "sim/dynamics/solver_bodies.h"

namespace crumple::sim {

void brace_light_bodies(const BodyManager& manager, std::span<const TouchingPair> pairs, SolverBodies& bodies);

}  // namespace crumple::sim
