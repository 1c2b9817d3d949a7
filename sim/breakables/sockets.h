// A piece fits the socket that it came from exactly, so it collides a little smaller until it has left.
#pragma once

#include "sim/breakables/breakable_store.h"

namespace crumple::sim {

/// Gives the loose parts that have left their sockets their full size. It costs nothing for those that sleep.
void follow_sockets(BreakableStore& store);

}  // namespace crumple::sim
