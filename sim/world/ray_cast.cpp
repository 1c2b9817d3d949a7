#include "sim/world/ray_cast.h"

#include "sim/world/systems.h"

namespace crumple::sim {
namespace {

// How many pieces that do not count a ray can pass.
constexpr int kMostPassed = 512;

// Empty unless the body is part of a ragdoll.
std::string_view limb_name(const WorldCore& core, BodyId body) {
    const BodyRecord& record = core.record_of(body);
    return core.find_entity(record.entity)->kind.holds<CharacterDef>() ? record.part : std::string_view{};
}

bool is_limb_of(const WorldCore& core, BodyId body, BodyId capsule) {
    const BodyRecord* record = core.find_record(capsule);
    return record != nullptr && record->character && record->entity == core.entity_of(body);
}

}  // namespace

std::optional<RayHit> cast_ray(const WorldCore& core, const Systems& systems, const WorldPoint& from,
                               const Polar<Length>& path, const QueryFilter& filter,
                               const std::function<bool(BodyId)>& is_passed) {
    const std::optional<RayHit> person = systems.characters.cast_ray(from, path, filter, is_passed);
    const Length length = person ? person->distance : path.length;
    Length done;
    for (int passed = 0; passed < kMostPassed && done <= length; ++passed) {
        std::optional<BodyHit> hit =
            systems.vehicles.cast_ray(from + along(path.direction, done), {length - done, path.direction}, filter);
        if (!hit) break;
        hit->distance += done;
        if (!systems.characters.has_limbs(hit->body) && !is_limb_of(core, hit->body, filter.ignore) &&
            !(is_passed && is_passed(hit->body)))
            return RayHit{*hit, limb_name(core, hit->body)};
        // A ray does not meet a piece that it starts inside.
        done = hit->distance + 0.001_m;
    }
    return person;
}

std::optional<RayHit> cast_ray_at(const WorldCore& core, const Systems& systems, BodyId id, const Pose& pose,
                                  const Posing* posing, const Moment& moment, const WorldPoint& from,
                                  const Polar<Length>& path, const QueryFilter& filter) {
    if (posing != nullptr && systems.characters.has_limbs(id))
        return systems.characters.cast_ray_at(id, pose, *posing, moment, from, path, filter);
    const Body& body = core.dynamics().body(id);
    if (body.traits.sensor || id == filter.ignore || !filter.filter.meets(body.traits.filter) ||
        is_limb_of(core, id, filter.ignore))
        return std::nullopt;
    const std::optional<BodyHit> hit = systems.vehicles.cast_ray_at(body, pose, from, path);
    return hit ? std::optional(RayHit{*hit, limb_name(core, id)}) : std::nullopt;
}

}  // namespace crumple::sim
