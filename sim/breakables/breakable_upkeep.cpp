#include "sim/breakables/breakable_upkeep.h"

#include <algorithm>
#include <functional>

#include "sim/breakables/animation.h"
#include "sim/math/assert.h"
#include "sim/math/sorting.h"

namespace crumple::sim {
namespace {

void retire(BreakableStore& store, EntityId entity) {
    CRUMPLE_ASSERT(store.pool.find(entity) != nullptr);
    store.pool.erase(entity);
    for (const BodyId body : store.core.bodies_of(entity)) {
        const BodyRecord& record = store.core.record_of(body);
        if (record.motion == Motion::kDynamic && !record.part.empty() && !store.joints.holds(body)) {
            store.remove_body(body);
        } else if (record.motion == Motion::kDynamic) {
            store.core.dynamics().set_shape(body, store.shape_of(body));
        }
        store.forget_limits(body);
    }
    store.core.emit(RetireEvent{entity});
}

}  // namespace

void drive(BreakableStore& store, BodyId id) {
    WorldCore& core = store.core;
    const Carrier carrier = *store.carrier(id);
    const BodyId main = core.main_body(carrier.entity);
    const Group& group = carrier.blueprint().group(carrier.record.pieces.front());
    if (main == BodyId::kNone || !group.animation) return;
    const int rate = core.settings().tick_rate;
    const Tick played = store.catalogue.animation_tick(carrier.entity, carrier.record.pieces.front(), core.tick());
    const Pose target = animated_pose(*group.animation, core.dynamics().body(main).pose(), played, rate);
    const Body& body = core.dynamics().body(id);
    const Quat turn = target.rotation * inverse(body.rotation);
    const Polar<Ratio> half_turn = polar(Direction{turn.x, turn.y, turn.z} * (turn.w < Ratio{} ? -1 : 1));
    const Number angle = wide(arc_tangent(half_turn.length, abs(turn.w))) * 2;
    const Duration tick = core.dynamics().timing().tick();
    core.dynamics().set_velocity(id, to<Speed>(wide(target.position - body.centre) / tick),
                                 along(half_turn.direction, to<AngularSpeed>(angle / tick)));
}

void hand_over_debris(BreakableStore& store) {
    for (const BodyId id : std::exchange(store.debris, {})) {
        const std::optional<Carrier> carrier = store.carrier(id);
        if (!carrier || store.core.dynamics().body(id).is_tied()) continue;
        const Body& body = store.core.dynamics().body(id);
        store.core.emit(DebrisEvent{carrier->entity,
                                    carrier->record.pieces,
                                    {body.pose(), body.velocity, body.angular_velocity},
                                    body.mass.mass});
        store.remove_body(id);
    }
}

void update_detail(BreakableStore& store) {
    const Tick period = store.core.settings().tick_rate / 2;
    CRUMPLE_ASSERT(period > 0);
    const Tick phase = store.core.tick() % period;
    for (const EntityId entity : store.pool.entities()) {
        if (static_cast<Tick>(entity) % period != phase) continue;
        const Detail wanted = store.detail_wanted(entity);
        if (wanted == store.pool.find(entity)->detail) continue;
        store.pool.change(entity).detail = wanted;
        for (const BodyId body : store.core.bodies_of(entity)) {
            if (store.core.dynamics().body(body).is_dynamic())
                store.core.dynamics().set_shape(body, store.shape_of(body));
        }
    }
}

void make_room(BreakableStore& store, StressMonitor& stress) {
    const std::size_t excess = store.pool.excess();
    if (excess == 0) return;
    const WorldCore& core = store.core;
    // Those at rest go before any that move. Among them, a second since the last change counts as a metre further away.
    std::vector<std::tuple<bool, Length, EntityId>> candidates;
    for (const auto& [entity, wreck] : store.pool.wrecks()) {
        if (store.instance(entity)->flags.owned || std::ranges::count(store.catalogue.setup().players, entity) > 0)
            continue;
        if (store.queue.has(entity)) continue;
        // One that awaits a verdict is not at rest. To retire it would heal its cracks, as often as they were found.
        const bool moves = wreck.load_due != 0 || std::ranges::any_of(core.bodies_of(entity), [&](BodyId id) {
                               const Body& body = core.dynamics().body(id);
                               return (body.is_dynamic() && !body.asleep) || stress.awaits_verdict(id);
                           });
        const Length age = to<Length>(Wide<Metres>::of(core.tick() - wreck.disturbed, core.settings().tick_rate));
        candidates.emplace_back(moves, -(age + store.distance_to_players(entity).value_or(Length{})), entity);
    }
    sort_by(candidates, std::identity{});
    candidates.resize(std::min(candidates.size(), excess));
    for (const auto& [moves, interest, entity] : candidates) {
        if (store.pool.find(entity)->load_due != 0) stress.ask_for_check(entity);
        retire(store, entity);
    }
}

}  // namespace crumple::sim
