#include "sim/breakables/buried_parts.h"

#include <algorithm>

#include "sim/collision/shape_query.h"

namespace crumple::sim {
namespace {

constexpr int kBurialChecksPerSecond = 10;
// That of a fall of 3 m. Nothing slower is looked at.
constexpr Speed kBuriedSpeed = 8_mps;
constexpr Length kDeepestBurial = 64_m;
constexpr Length kLongestDrop = 4'000_m;

bool is_buried(const Dynamics& dynamics, const Body& part, const Direction& down) {
    if (dot(part.velocity, down) < kBuriedSpeed ||
        dynamics.cast_ray(part.centre, down, kLongestDrop, {.ignore = part.id}))
        return false;
    return std::ranges::any_of(dynamics.bodies_near(part.centre, kDeepestBurial), [&](BodyId id) {
        const Body& ground = dynamics.body(id);
        if (!can_support(ground) || !ground.shape->is_mesh()) return false;
        const Direction way = unrotate(ground.basis, down);
        const Segment ray{ground.pose().to_local(part.centre) - along(way, kDeepestBurial), way, kDeepestBurial};
        return cast_ray(*ground.shape, ray).has_value();
    });
}

}  // namespace

void remove_buried_parts(BreakableStore& store) {
    WorldCore& core = store.core;
    const int period = std::max(1, core.settings().tick_rate / kBurialChecksPerSecond);
    if (store.pool.wrecks().empty() || core.tick() % period != 0 || core.gravity() == Vec3<Acceleration>{}) return;
    const Direction down = direction_of(core.gravity());
    std::vector<BodyId> moved;
    core.dynamics().list_moved_bodies(moved);
    for (const BodyId id : moved) {
        const Body* body = core.dynamics().find(id);
        if (body == nullptr || !body->is_dynamic()) continue;
        const BodyRecord& record = core.record_of(id);
        if (!record.pieces || record.part.empty() || store.joints.holds(id) || !is_buried(core.dynamics(), *body, down))
            continue;
        core.emit(OutOfBoundsEvent{record.entity, id, body->centre});
        core.remove_body(id);
    }
}

}  // namespace crumple::sim
