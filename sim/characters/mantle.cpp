#include "sim/characters/mantle.h"

#include <algorithm>

#include "sim/characters/mover.h"

namespace crumple::sim {
namespace {

// It clears the top by this, which also covers the rounding of a way that a client is sent.
constexpr Length kLedgeClearance = 0.02_m;
// It looks down at this many places ahead, a sixth of its radius apart, so that it finds the top of a fence too.
constexpr int kLedgeProbes = 9;

bool is_way_clear(const Dynamics& dynamics, const WorldPoint& feet, const Offset& way, const Convex& solid,
                  const QueryFilter& filter) {
    const Offset rise{{}, way.y, {}};
    const Polar<Length> onward = polar(way - rise);
    return !dynamics.sweep({solid, {feet}, kAxisY, way.y, StartingOverlap::kHitIfClosing}, filter) &&
           !dynamics.sweep({solid, {feet + rise}, onward.direction, onward.length}, filter);
}

}  // namespace

std::optional<Ledge> find_ledge(const Dynamics& dynamics, const CharacterState& state, const CharacterBuild& type) {
    const Length lowest_top = state.footing == Footing::kGrounded
                                  ? type.step_height + std::max(state.floor, Length{}) + 0.001_m
                                  : type.step_height / 2;
    if (state.posture == Posture::kProne || type.mantle_height <= lowest_top) return std::nullopt;
    const Direction ahead =
        state.intent.velocity != Velocity{} ? direction_of(state.intent.velocity) : Aim{state.heading}.direction();
    const Length radius = type.figure(state.posture).radius;
    const Length highest_top = type.mantle_height + 0.001_m;
    const QueryFilter filter{dynamics.body(state.body).traits.filter, state.body};
    for (int probe = 1; probe <= kLedgeProbes; ++probe) {
        const Offset out = along(ahead, radius + radius * probe / 6);
        const std::optional<BodyHit> top =
            dynamics.cast_ray(state.feet + out + Offset{{}, highest_top, {}}, -kAxisY, highest_top - 0.01_m, filter);
        if (!top || top->normal.y < type.least_upness) continue;
        const Length height = highest_top - top->distance;
        const Body& body = dynamics.body(top->body);
        if (height <= lowest_top || body.traits.source == Source::kCharacter || is_light(body, type)) break;
        // On a slope, the round end of a capsule touches before its lowest point does.
        const Length lift = to<Length>(radius / top->normal.y) - radius + kLedgeClearance;
        const Offset way = out + Offset{{}, height + lift, {}};
        for (const Posture posture : {state.posture, Posture::kCrouch}) {
            if (is_way_clear(dynamics, state.feet, way, *type.solid(posture)->children().front().convex, filter))
                return Ledge{body.id, way, posture};
        }
    }
    return std::nullopt;
}

}  // namespace crumple::sim
