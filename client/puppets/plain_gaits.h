#pragma once

#include "client/puppets/skeleton.h"

namespace crumple::client::drawing {

/// A gait for a skeleton that has no clip of it: its ragdoll's stance, with the humanoid's limbs swinging by name.
Clip plain_gait(const Skeleton& skeleton, protocol::RigGait gait);

}  // namespace crumple::client::drawing
