// Commands that hit.
#include "sim/fragments/validation.h"
#include "sim/world/breakable_commands.h"
#include "sim/world/breakable_edit.h"

namespace crumple::sim {
namespace {

// An `impact` has a speed and no mass. Its impulse is this times the square of the speed, as a crash's energy would be:
// 110 N s at a walking pace, and 20,000 N s, as from a car, at 20 m/s.
constexpr auto kImpactWeight = Wide<Dimension<1, -1, 1>>::of(50);

Push push_on(const Body& body, GroupIndex group, const Direction& direction) {
    return {group, unrotate(body.basis, direction), body.is_dynamic() ? body.mass.mass : Mass{}};
}

void validate(const Shot& shot) {
    for (const WorldPoint& end : {shot.from, shot.to}) {
        for (int axis = 0; axis < 3; ++axis) {
            require_within(end[axis], -limits::kCoordinate, limits::kCoordinate,
                           "a shot must be within the world's range");
        }
    }
    if (offset_between(shot.from, shot.to) == Offset{}) throw InputError("a shot must have a length");
    require_within(shot.impulse, {}, Impulse::of(1'000'000'000), "a shot's impulse must be from 0 to 1e9");
    require_within(shot.damage, {}, limits::kHealth, "a shot's damage must be from 0 to 30,000");
    require_within(shot.radius, {}, 100_m, "a shot's radius must be from 0 to 100");
    require_within(shot.source, Source{}, last_value(Source{}), "a shot's source is unknown");
}

// The bonds hold what they can of the impulse, and the rest drives the piece that was hit.
void shoot_breakable(BreakableStore& store, const Shot& shot, const BodyHit& hit, const Direction& direction) {
    Dynamics& dynamics = store.core.dynamics();
    const Carrier carrier = *store.carrier(hit.body);
    const Offset point = dynamics.body(hit.body).pose().to_local(hit.point);
    const Tuning scale = store.catalogue.scale_of(shot.source, {});
    const Falloff falloff{point, {}, shot.radius};
    const std::vector<GroupIndex> groups = carrier.record.pieces;

    BreakableEdit edit(store, carrier, cause_of(shot.source, shot.by));
    const Impulse held =
        edit.strike(push_on(dynamics.body(hit.body), hit.part, direction), point, shot.impulse * scale);
    if (shot.radius > Length{}) {
        edit.wear(blast_damage(edit.fabric(), falloff, shot.impulse * scale / (wide(shot.radius) * shot.radius * kPi)));
    }
    for (const GroupIndex group : groups) {
        const Number share = group == hit.part ? 1_number : falloff.at(carrier.blueprint().node(group).bounds);
        edit.damage(group, share * shot.damage, {point});
    }
    const Impulse passed_on = scale > Tuning{} ? std::min(shot.impulse, held / scale) : shot.impulse;
    dynamics.apply_impulse(hit.body, along(direction, passed_on), hit.point);
    edit.commit();
    if (const BodyId piece = store.body_with(carrier.entity, hit.part); piece != BodyId::kNone) {
        dynamics.apply_impulse(piece, along(direction, shot.impulse - passed_on), hit.point);
    }
}

}  // namespace

void carry_out(BreakableStore& store, const Impact& impact) {
    if (!store.instance(impact.target)) return;
    const Dynamics& dynamics = store.core.dynamics();
    std::optional<BodyHit> nearest;
    for (const BodyId body : store.core.bodies_of(impact.target)) {
        if (store.carrier(body)->record.pieces.empty()) continue;
        const BodyHit hit = dynamics.nearest_surface(body, impact.point);
        if (!nearest || hit.distance < nearest->distance) nearest = hit;
    }
    if (!nearest) return;
    const Body& body = dynamics.body(nearest->body);
    const Offset point = body.pose().to_local(nearest->point);
    const Impulse impulse = kImpactWeight * impact.speed * impact.speed * store.catalogue.scale_of(Source::kObject, {});
    BreakableEdit edit(store, *store.carrier(nearest->body), {"command"});
    edit.strike(push_on(body, nearest->part, impact.direction), point, impulse);
    edit.damage(nearest->part, impulse / Impulse::of(1), {point});
    edit.commit();
}

void carry_out(BreakableStore& store, const Explode& explode) {
    const Dynamics& dynamics = store.core.dynamics();
    const ImpulsePerArea impulse = explode.impulse * store.catalogue.scale_of(Source::kExplosion, {});
    for (const BodyId body : dynamics.bodies_near(explode.position, explode.outer_radius)) {
        const std::optional<Carrier> carrier = store.carrier(body);
        if (!carrier || !dynamics.body(body).watched) continue;
        BreakableEdit edit(store, *carrier, cause_of(Source::kExplosion, EntityId::kNone));
        edit.blast({dynamics.body(body).pose().to_local(explode.position), explode.inner_radius, explode.outer_radius},
                   impulse);
        edit.commit();
    }
}

void carry_out(BreakableStore& store, const Shot& shot) {
    validate(shot);
    WorldCore& core = store.core;
    const Polar<Length> path = polar(offset_between(shot.from, shot.to));
    const std::optional<BodyHit> hit =
        core.dynamics().cast_ray(shot.from, path.direction, path.length, {.ignore = core.main_body(shot.by)});
    if (!hit) return core.emit(RaycastEvent{.point = shot.to, .distance = path.length});
    const EntityId entity = core.entity_of(hit->body);
    core.emit(RaycastEvent{entity, hit->body, hit->point, hit->normal, hit->distance, hit->material.surface});
    if (store.carrier(hit->body)) return shoot_breakable(store, shot, *hit, path.direction);

    core.dynamics().apply_impulse(hit->body, along(path.direction, shot.impulse), hit->point);
    // Whatever dents does so as for an impact of the same impulse.
    const Speed speed = std::min(to<Speed>(square_root(shot.impulse / kImpactWeight)), limits::kSpeed);
    for (const std::unique_ptr<System>& system : core.systems())
        system->apply({Impact{entity, hit->point, path.direction, speed}});
}

}  // namespace crumple::sim
