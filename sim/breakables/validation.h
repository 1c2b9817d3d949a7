// Types arrive in files and over the network, so nothing in them is trusted. Each function throws InputError.
#pragma once

#include "sim/breakables/breakable_type.h"
#include "sim/math/checks.h"

namespace crumple::sim {

/// Checks all but the shapes, which are checked as Blueprint builds them.
void validate(const BreakableType& type);

void validate(const Resistance& resistance);

}  // namespace crumple::sim
