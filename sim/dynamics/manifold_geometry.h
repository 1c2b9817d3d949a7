// A manifold's scaled arms, turned back into places in the world.
#pragma once

#include "sim/dynamics/body.h"
#include "sim/dynamics/contact_hook.h"
#include "sim/dynamics/pair.h"

namespace crumple::sim {

ContactInfo describe_contact(const Manifold& manifold, const Body& a, const Body& b);

}  // namespace crumple::sim
