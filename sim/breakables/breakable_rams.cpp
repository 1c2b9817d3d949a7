#include "sim/breakables/breakable_rams.h"

#include "sim/breakables/breakable_edit.h"
#include "sim/collision/collide.h"

namespace crumple::sim {
namespace {

// A body that only slides along a wall, or rests against it, breaks nothing.
constexpr Length kLeastRamDepth = 0.005_m;
// A fast body is tried at several places on its way, so that it does not pass a thin wall.
constexpr std::int64_t kMostRamPlaces = 16;

// A bound on how far any point of the body moves in the tick.
Length reach_in_a_tick(const Body& body, Duration tick) {
    return to<Length>((wide(length(body.velocity)) + wide(length(body.angular_velocity)) * body.build.radius) * tick);
}

void ram_into(BreakableStore& store, const Body& ram, const Carrier& carrier) {
    const Body& struck = store.core.dynamics().body(carrier.body);
    const Duration tick = store.core.dynamics().timing().tick();
    const Length stride = std::max(ram.build.inner_radius, kLeastRamDepth);
    const auto places = static_cast<int>(std::min(reach_in_a_tick(ram, tick).raw / stride.raw + 1, kMostRamPlaces));
    BreakableEdit edit(store, carrier, cause_of(ram.traits.source, store.core.entity_of(ram.id)));
    for (int place = 1; place <= places; ++place) {
        const Duration time = tick * place / places;
        const Basis basis = basis_of(normalised(rotation_by(to<Angle>(ram.angular_velocity * time)) * ram.rotation));
        const Offset offset = offset_between(ram.origin, struck.origin) - to<Length>(ram.velocity * time);
        for (const ContactPatch& patch : collide({*ram.shape, *struck.shape, basis, struck.basis, offset})) {
            const auto* deepest = std::ranges::min_element(patch.points, {}, &PatchPoint::separation);
            if (patch.points.empty() || deepest->separation > -kLeastRamDepth) continue;
            const Hold hold = weakest_hold(edit.graph(), {patch.part_b, unrotate(struck.basis, patch.normal)});
            edit.give_way(hold.edges, patch.part_b, unrotate(struck.basis, deepest->on_b), {});
        }
    }
    edit.commit();
}

}  // namespace

void KinematicRams::break_ahead(BreakableStore& store) {
    if (!store.catalogue.has_types()) return;
    Dynamics& dynamics = store.core.dynamics();
    dynamics.list_moving_kinematic_bodies(moved_);
    for (const BodyId id : moved_) {
        const Body* ram = dynamics.find(id);
        if (ram == nullptr || ram->is_dynamic() || ram->traits.sensor) continue;
        // A character is kinematic, but it stops at what it meets.
        if (ram->traits.source == Source::kCharacter) continue;
        const Length reach = ram->build.radius + reach_in_a_tick(*ram, dynamics.timing().tick());
        dynamics.list_bodies_near(ram->centre, reach, {ram->traits.filter, id}, near_);
        for (const BodyId near : near_) {
            const Body* struck = dynamics.find(near);
            if (struck == nullptr || !struck->is_static() || !struck->watched) continue;
            const std::optional<Carrier> carrier = store.carrier(near);
            if (!carrier || !carrier->can_break() || carrier->entity == store.core.entity_of(id)) continue;
            // Looked up again, since breaking adds bodies.
            ram_into(store, dynamics.body(id), *carrier);
        }
    }
}

}  // namespace crumple::sim
