#include "sim/core/blast.h"

#include "sim/collision/separation.h"
#include "sim/core/blast_cover.h"
#include "sim/core/world_core.h"
#include "sim/dynamics/validation.h"
#include "sim/math/assert.h"
#include "sim/math/checks.h"
#include "sim/math/trigonometry.h"

namespace crumple::sim {
namespace {

// The share of an impulse that is kept, so that it bends smoothly towards `most` from half of that on.
Number eased(Impulse impulse, Impulse most) {
    if (impulse * 2 <= most) return 1_number;
    const Number room = most / impulse;
    return room - room * room / 4;
}

void push_body(WorldCore& core, const Body& body, const Explode& blast, const BlastCover& cover) {
    CRUMPLE_ASSERT(body.is_dynamic());
    const EntityDef* entity = core.find_entity(core.entity_of(body.id));
    const bool is_piece = entity != nullptr && entity->kind.holds<BreakableDef>();
    const Offset source = unrotate(body.basis, offset_between(body.origin, blast.position));
    const Area widest = wide(blast.outer_radius) * blast.outer_radius * kPi;
    Area total_area;
    Vec3<Impulse> total;
    Vec3<Wide<Dimension<1, 2, -1>>> weighted_place;
    Impulse weight;
    body.shape->for_each_piece([&](const ConvexView& convex, PartIndex, std::uint32_t index) {
        const Axis nearest = find_separation(convex, {.vertices = {&source, 1}}, {}, blast.outer_radius);
        const Number strength = blast_strength(blast, nearest.distance);
        if (strength == Number{}) return;
        // Something much larger than the blast is pushed where it is nearest, anything else at its middle.
        const bool is_large = largest_component(body.shape->bounds_of_piece(index).size()) > blast.outer_radius * 2;
        const Offset place = is_large ? source - along(nearest.normal, nearest.distance) : convex.centre;
        const Direction away = is_large ? -nearest.normal : direction_of(convex.centre - source);
        const Area area = std::min(exposed_area(convex, away), widest);
        // A piece that has just broken loose is still in its socket, which hides all of it but its face.
        const Number exposure = is_piece ? Number::of(cover.reaches_piece(body, convex) ? 1 : 0)
                                : is_large
                                    ? Number::of(cover.sees(body, place + along(nearest.normal, 0.001_m)) ? 1 : 0)
                                    : cover.exposure(body, convex);
        const Impulse impulse = blast.impulse * area * strength * exposure;
        total_area += area * exposure;
        total += along(away, impulse);
        weighted_place += wide(place) * impulse;
        weight += impulse;
    });
    if (weight == Impulse{}) return;
    // Children shade each other, so together they can catch no more than the box around them.
    const Area outline = box_shadow(body.shape->bounds(), direction_of(total));
    Number share = std::min(outline / total_area, 1_number);
    // Each piece takes the blast as if none shaded it, and no air slows it: a chip would fly for kilometres.
    if (is_piece) share = share * eased(length(total) * share, body.mass.mass * core.settings().breaking.blast_speed);
    const Offset place =
        body.shape->is_convex() && total_area < widest ? body.mass.centre : to<Length>(weighted_place / weight);
    core.dynamics().apply_impulse(body.id, rotate(body.basis, total * share), body.pose().to_world(place));
}

}  // namespace

void validate(const Explode& blast) {
    validate(blast.position);
    if (blast.inner_radius < Length{} || blast.outer_radius < blast.inner_radius ||
        blast.outer_radius > limits::kMaxStaticSize) {
        refuse_input("a blast's inner radius must be from 0 to its outer radius, and that at most 4,096 m");
    }
    if (blast.impulse < ImpulsePerArea{}) refuse_input("a blast's impulse must not be negative");
}

Number blast_strength(const Explode& blast, Length distance) {
    CRUMPLE_ASSERT(blast.inner_radius >= Length{} && blast.inner_radius <= blast.outer_radius);
    if (distance <= blast.inner_radius) return 1_number;
    if (distance >= blast.outer_radius) return {};
    return (blast.outer_radius - distance) / (blast.outer_radius - blast.inner_radius);
}

Area exposed_area(const ConvexView& convex, const Direction& direction) {
    if (!convex.is_hull()) {
        const Length across = length(cross(convex.vertices.back() - convex.vertices.front(), direction));
        return wide(convex.radius) * (wide(convex.radius) * kPi + across * 2);
    }
    Area doubled;
    for (const HullFace& face : convex.faces) {
        if (dot(face.normal, direction) <= Ratio{}) continue;
        const auto corners = convex.corners_of(face);
        const auto arm = [&](std::size_t corner) {
            return wide(convex.vertices[corners[corner].vertex] - convex.vertices[corners[0].vertex]);
        };
        for (std::size_t corner = 2; corner < corners.size(); ++corner)
            doubled += dot(cross(arm(corner - 1), arm(corner)), direction);
    }
    return doubled / 2;
}

void push_bodies(WorldCore& core, const Explode& blast, std::span<const BodyId> bodies) {
    const BlastCover cover(core, blast);
    for (const BodyId id : bodies) {
        const Body& body = core.dynamics().body(id);
        if (body.is_dynamic()) push_body(core, body, blast, cover);
    }
}

}  // namespace crumple::sim
