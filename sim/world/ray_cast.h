#pragma once

#include <functional>
#include <optional>

#include "sim/characters/character_system.h"

namespace crumple::sim {

class Systems;

/// The ray of a query or a shot. Unlike Dynamics::cast_ray(), it passes through shattered windows, meets wheels, and
/// meets a character's limbs in place of its capsule, wherever that sits, stands or lies. To ignore a character is to
/// ignore its limbs. It also passes the bodies for which `is_passed` holds.
std::optional<RayHit> cast_ray(const WorldCore& core, const Systems& systems, const WorldPoint& from,
                               const Polar<Length>& path, const QueryFilter& filter,
                               const std::function<bool(BodyId)>& is_passed = {});

/// The same at one body, as if it had this pose, and if it is a character this posing at that moment. The hit is on the
/// body where it does stand.
std::optional<RayHit> cast_ray_at(const WorldCore& core, const Systems& systems, BodyId id, const Pose& pose,
                                  const Posing* posing, const Moment& moment, const WorldPoint& from,
                                  const Polar<Length>& path, const QueryFilter& filter);

}  // namespace crumple::sim
