#include "sim/dents/dent_strikes.h"

#include <algorithm>

#include "sim/collision/collide.h"
#include "sim/dents/blocks.h"
#include "sim/dents/intrusion.h"
#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

/// Less is not worth moving the lattice for.
constexpr Length kLeastPress = 0.0005_m;
/// A load counts as pressing once it has lasted a second over this. Stopping a slow bump takes less.
constexpr int kPressesPerSecond = 10;
constexpr Speed kPressingSpeed = 2_mps;
/// A light knock that is shallower than this is pressed at a point, which saves finding its patch.
constexpr Length kLeastFitted = 0.01_m;
/// A wall is slanted if the cosine between its normal and each of the body's axes is less: 3.6 degrees.
constexpr Ratio kSquareOn = 0.998_ratio;

bool is_pressed(const Dentable& dents, const Timing& timing) {
    return dents.state.pressed_ticks > timing.tick_rate / kPressesPerSecond;
}

bool collision_follows(const Dentable& dents) {
    return dents.profile().switches.collision && can_follow_dents(*dents.type()->shape, dents.profile());
}

// One body's end of a contact, in the frame of its undented shape.
struct Place {
    Offset rest;
    Direction inward;
};

Place place_of(const Dentable& dents, const Pose& pose, const ContactInfo& contact, int side) {
    const Basis basis = basis_of(pose.rotation);
    return {
        dents.rest_of(unrotate(basis, offset_between(pose.position, side == 0 ? contact.point_a : contact.point_b))),
        unrotate(basis, side == 0 ? -contact.normal : contact.normal)};
}

// How much this body adds to the overlap that collision can bear, and still push out by the way that it came in.
Length safe_overlap(const Body& body, const Dentable* dents) {
    if (body.shape->is_mesh()) return {};
    if (dents == nullptr) return body.shape->is_convex() ? body.shape->core().inner_radius * 0.6_ratio : Length{};
    const Length of_core = dents->type()->shape->core().inner_radius * 0.6_ratio;
    if (body.shape == dents->type()->shape) return of_core;
    const Offset& cell = dents->state.lattice.grid.cell_size;
    return std::min(of_core, std::min({cell.x, cell.y, cell.z}) / 5);
}

// The speed that a unit of impulse along the normal gives a point of the body.
InverseMass response_at(const Body& body, const WorldPoint& point, const Direction& normal) {
    if (!body.is_dynamic()) return {};
    const auto lever = cross(wide(offset_between(body.centre, point)), normal);
    return body.build.inverse_mass + dot(body.spin_from(lever * Impulse::of(1)), lever) / Impulse::of(1);
}

// A flat face that a body has crashed into, in that body's frame.
struct Wall {
    Direction normal;
    std::vector<Intrusion> intrusions;
};

class StrikeResolver {
public:
    StrikeResolver(Dynamics& dynamics, const Strike& strike, const std::array<StruckSide, 2>& sides)
        : dynamics_(dynamics),
          strike_(strike),
          sides_(sides),
          hardest_(*std::ranges::max_element(strike.contacts, {}, &SolvedContact::impulse)) {
        for (const SolvedContact& contact : strike.contacts) load_ += contact.impulse / dynamics.timing().tick();
    }

    void run() {
        std::array<DentResistance, 2> resistances;
        for (int side = 0; side < 2; ++side) {
            if (sides_[side].dents == nullptr) continue;
            const Place place = place_of(*sides_[side].dents, strike_.poses[side], hardest_, side);
            resistances[side] = sides_[side].dents->resistance(place.rest, place.inward);
        }
        for (int side = 0; side < 2; ++side) {
            const DentResistance& own = resistances[side];
            const DentResistance& other = resistances[1 - side];
            if (own.room == Length{}) continue;
            // The weaker of two takes the more.
            const auto other_square = other.force * other.force;
            const Number share =
                other.room == Length{} ? 1_number : other_square / (other_square + own.force * own.force);
            dent_side(side, own, share);
        }
        if (std::ranges::any_of(strike_.bodies, [this](BodyId id) { return dynamics_.find(id) == nullptr; })) return;
        note_sinking();
        for (int side = 0; side < 2; ++side) spring_back(side);
    }

private:
    // The work that the contacts did against a closing speed above the threshold.
    Energy work_above(Speed threshold) const {
        Energy work;
        for (const SolvedContact& contact : strike_.contacts) {
            if (contact.closing_speed <= threshold) continue;
            const Speed after = closing_now(contact);
            const Number slow = threshold / contact.closing_speed;
            work += contact.impulse * (contact.closing_speed + std::min(after, contact.closing_speed)) / 2 *
                    (1_number - slow * slow);
        }
        return work;
    }

    Speed closing_now(const SolvedContact& contact) const {
        return dot(velocity_now(0, contact.point_a) - velocity_now(1, contact.point_b), contact.normal);
    }

    Velocity velocity_now(int side, const WorldPoint& at_start) const {
        const Body* body = dynamics_.find(strike_.bodies[side]);
        if (body == nullptr || body->is_static()) return {};
        return body->velocity_at(body->pose().to_world(strike_.poses[side].to_local(at_start)));
    }

    // How far a point of one body has moved in the step.
    Offset travel_of(int side, const WorldPoint& at_start) const {
        const Body& body = dynamics_.body(strike_.bodies[side]);
        if (body.is_static()) return {};
        return offset_between(at_start, body.pose().to_world(strike_.poses[side].to_local(at_start)));
    }

    // How much nearer the two have come along a normal.
    Length advance_at(const WorldPoint& on_a, const WorldPoint& on_b, const Direction& normal) const {
        return dot(travel_of(0, on_a) - travel_of(1, on_b), normal);
    }

    // Where the two have met in the step, which gives a dent its width. It is found from where they began, since they
    // may by now be too deep in each other to tell which way they came.
    const ContactPatch* patch_like(const SolvedContact& contact) {
        if (!patches_) {
            patches_.emplace();
            const Body* a = dynamics_.find(strike_.bodies[0]);
            const Body* b = dynamics_.find(strike_.bodies[1]);
            if (a != nullptr && b != nullptr) {
                const auto& [from_a, from_b] = strike_.poses;
                patches_ = collide({*a->shape, *b->shape, basis_of(from_a.rotation), basis_of(from_b.rotation),
                                    offset_between(from_a.position, from_b.position),
                                    travel_of(1, hardest_.point_b) - travel_of(0, hardest_.point_a), 0.03_m});
            }
        }
        const auto alignment = [&](const ContactPatch& patch) { return dot(patch.normal, contact.normal); };
        const auto best = std::ranges::max_element(*patches_, {}, alignment);
        return best != patches_->end() && alignment(*best) > 0.95_ratio ? &*best : nullptr;
    }

    void dent_side(int side, const DentResistance& resistance, Number share) {
        CRUMPLE_ASSERT(sides_[side].dents != nullptr && sides_[side].tally != nullptr);
        CRUMPLE_ASSERT(share >= Number{} && share <= 1.001_number);
        Dentable& dents = *sides_[side].dents;
        DentTally& tally = *sides_[side].tally;
        // A yielding contact pushes with exactly the metal's force, which must still count as too much.
        const bool overloaded = load_ >= resistance.force * 0.9_ratio;
        tally.overloaded |= overloaded;
        Length depth = resistance.depth_absorbing(work_above(dents.profile().threshold) * share);
        const bool crashing = depth >= kLeastPress;
        const bool pressed = overloaded && is_pressed(dents, dynamics_.timing());
        if (!crashing && !pressed) return;
        if (pressed) depth = std::max(depth, pressed_depth(resistance, load_, dynamics_.timing()));
        // One that began late in the tick has not borne its full load yet.
        const bool is_in_crash = crashing && (overloaded || closing_now(hardest_) > dents.profile().threshold);
        tally.crashed |= is_in_crash;

        const Lattice before = dents.pressed();
        Wall wall = is_in_crash ? wall_at(side) : Wall{};
        const bool is_slanted = !wall.intrusions.empty() && largest_component(wall.normal) < kSquareOn;
        for (const SolvedContact& contact : strike_.contacts) {
            const Number weight = contact.impulse / hardest_.impulse;
            if (weight < 0.1_number) continue;
            const Place place = place_of(dents, strike_.poses[side], contact, side);
            Press push{{place.rest, place.rest}, place.inward, to<Length>(depth * square_root(weight))};
            // A neighbouring contact's dent may have done this one's work already.
            push.depth -= std::max(
                dot(dents.pressed().offset_at(place.rest) - before.offset_at(place.rest), place.inward), Length{});
            if (const ContactPatch* patch = overloaded || depth >= kLeastFitted ? patch_like(contact) : nullptr)
                fit(push, *patch, side, share, before, is_slanted);
            if (is_slanted) {
                // As flatten() does, and for its reason.
                push.direction = nearest_axis(place.inward);
                push.depth = to<Length>(push.depth / largest_component(place.inward));
            }
            push.depth = std::min(push.depth, dents.resistance(push.area.centre(), push.direction).room);
            tally.press(dents, push, sides_[side].by);
            Blow& blow = dents.state.blow;
            if (is_in_crash && dents.profile().rebound > Tuning{} && contact.closing_speed > blow.speed)
                blow = {strike_.bodies[1 - side], contact.closing_speed, push.area.centre()};
        }
        flatten_side(side, wall, before);
    }

    // Empty unless the other body does not dent.
    Wall wall_at(int side) const {
        const Dentable& dents = *sides_[side].dents;
        const Body* body = dynamics_.find(strike_.bodies[side]);
        const Body* other = dynamics_.find(strike_.bodies[1 - side]);
        if (body == nullptr || other == nullptr || sides_[1 - side].dents != nullptr || !collision_follows(dents))
            return {};
        const WorldPoint at_start = side == 0 ? hardest_.point_b : hardest_.point_a;
        const Offset face = body->pose().to_local(at_start + travel_of(1 - side, at_start));
        const Direction normal = unrotate(body->basis, side == 0 ? -hardest_.normal : hardest_.normal);
        return {normal, find_intrusions(dents, *body, *other, face, normal)};
    }

    // A press has one form, so it can leave corners far inside a wall. The next step would end the crash on those with
    // a jolt, or push them out and wedge the body between the wall and the ground.
    void flatten_side(int side, Wall& wall, const Lattice& before) const {
        Dentable& dents = *sides_[side].dents;
        const auto done_at = [&](const Offset& rest) {
            return dot(dents.pressed().offset_at(rest) - before.offset_at(rest), wall.normal);
        };
        for (auto& [rest, depth] : wall.intrusions) depth -= done_at(rest);
        std::erase_if(wall.intrusions, [&](const Intrusion& each) { return each.depth <= dents.profile().tolerance; });
        if (wall.intrusions.empty()) return;
        dents.flatten(wall.intrusions, wall.normal);
        const Offset& deepest = std::ranges::max_element(wall.intrusions, {}, &Intrusion::depth)->rest;
        sides_[side].tally->note(done_at(deepest), deepest, sides_[side].by);
    }

    // Widens the press to the deeper half of the patch, and deepens it to this side's share of the overlap.
    void fit(Press& push, const ContactPatch& patch, int side, Number share, const Lattice& before,
             bool is_slanted) const {
        const Dentable& dents = *sides_[side].dents;
        const Basis basis = basis_of(strike_.poses[side].rotation);
        const auto overlap_at = [&](const PatchPoint& point) {
            return advance_at(strike_.poses[0].position + point.on_a, strike_.poses[1].position + point.on_b,
                              patch.normal) -
                   point.separation;
        };
        const PatchPoint& deepest = *std::ranges::max_element(patch.points, {}, overlap_at);
        const Length overlap = overlap_at(deepest);
        std::optional<Aabb> area;
        Length least = overlap;
        for (const PatchPoint& point : patch.points) {
            if (overlap_at(point) < std::min(overlap / 2, overlap - 0.02_m)) continue;
            least = std::min(least, overlap_at(point));
            const Offset rest = dents.rest_of(unrotate(basis, side == 0 ? point.on_a : point.on_b));
            area = area.value_or(Aabb{rest, rest}).including(rest);
        }
        CRUMPLE_ASSERT(area.has_value());
        push.area = *area;
        if (!dents.profile().switches.collision) return;
        const Offset middle = area->centre();
        Length needed = to<Length>(overlap * share) - dents.lag(middle, push.direction);
        if (dents.state.built.is_rough) {
            // Rough blocks stand off from the lattice, so an overlap from before this step may not be a true one.
            const Length done = dot(dents.pressed().offset_at(middle) - before.offset_at(middle), push.direction);
            needed = std::min(needed, to<Length>((overlap + std::min(deepest.separation, Length{})) * share) - done);
        }
        // At a slanted wall, a press as deep as the deepest point would take the rest off it, and one corner would then
        // bear the next step's force and spin the body. Flattening does what is left.
        push.depth = is_slanted ? needed - (overlap - least) : std::max(push.depth, needed);
    }

    void note_sinking() const {
        // What does not dent adds nothing, since it may have been met by a corner, whose side is then the way out.
        Length safe;
        for (int side = 0; side < 2; ++side) {
            if (sides_[side].dents != nullptr)
                safe += safe_overlap(dynamics_.body(strike_.bodies[side]), sides_[side].dents);
        }
        const auto is_deep = [&](const SolvedContact& contact) {
            return advance_at(contact.point_a, contact.point_b, contact.normal) - contact.separation > safe;
        };
        if (std::ranges::none_of(strike_.contacts, is_deep)) return;
        for (const StruckSide& side : sides_) {
            if (side.dents != nullptr && collision_follows(*side.dents)) side.tally->has_sunk = true;
        }
    }

    // Metal is elastic up to the threshold speed. So a crash is over once it is that slow, and gives back no more.
    void spring_back(int side) {
        Dentable* dents = sides_[side].dents;
        if (dents == nullptr || dents->state.blow.by != strike_.bodies[1 - side]) return;
        Blow& blow = dents->state.blow;
        const Body& a = dynamics_.body(strike_.bodies[0]);
        const Body& b = dynamics_.body(strike_.bodies[1]);
        const WorldPoint point = (side == 0 ? a : b).pose().to_world(dents->state.lattice.deformed(blow.rest));
        const Direction& normal = hardest_.normal;
        const auto speed_of = [&](const Body& body) {
            return body.is_static() ? Speed{} : dot(body.velocity_at(point), normal);
        };
        const Speed closing = speed_of(a) - speed_of(b);
        const Speed parting = std::min(blow.speed * dents->profile().rebound, dents->profile().threshold);
        if (closing > dents->profile().threshold) return;
        blow = {};
        if (-closing >= parting) return;
        const Impulse impulse = (closing + parting) / (response_at(a, point, normal) + response_at(b, point, normal));
        dynamics_.apply_impulse(a.id, along(normal, -impulse), point);
        dynamics_.apply_impulse(b.id, along(normal, impulse), point);
    }

    Dynamics& dynamics_;
    const Strike& strike_;
    const std::array<StruckSide, 2>& sides_;
    const SolvedContact& hardest_;
    Force load_;
    std::optional<std::vector<ContactPatch>> patches_;
};

}  // namespace

bool DentTally::press(Dentable& dents, const Press& push, EntityId source) {
    if (push.depth < kLeastPress) return false;
    note(dents.press(push), push.area.centre(), source);
    return true;
}

void DentTally::note(Length moved, const Offset& place, EntityId source) {
    // Even where the middle is stuck, nodes around it may have moved.
    moved = std::max(moved, Length{1});
    if (moved <= depth) return;
    depth = moved;
    rest = place;
    by = source;
}

void allow_crush(const Dynamics& dynamics, const ContactInfo& contact, const std::array<const Dentable*, 2>& sides,
                 ContactRules& rules) {
    const std::array<const Body*, 2> bodies{&dynamics.body(contact.a), &dynamics.body(contact.b)};
    const Length advance =
        std::max(to<Length>(contact.closing_speed * dynamics.timing().tick()) - std::max(contact.separation, Length{}),
                 Length{});
    const int dentables = sides[0] != nullptr && sides[1] != nullptr ? 2 : 1;
    Length depth;
    Force force = Force::largest();
    bool keeps_up = false;
    for (int side = 0; side < 2; ++side) {
        const Dentable* dents = sides[side];
        if (dents == nullptr || !dents->profile().switches.collision) continue;
        const bool crashes = contact.closing_speed > dents->profile().threshold;
        const bool yields = crashes || is_pressed(*dents, dynamics.timing());
        if (!yields && dents->state.lattice.offsets == dents->state.built.lattice.offsets) continue;
        const Place place = place_of(*dents, bodies[side]->pose(), contact, side);
        const DentResistance resistance = dents->resistance(place.rest, place.inward);
        const Length give = dents->lag(place.rest, place.inward) + (yields ? resistance.room : Length{});
        if (give < kLeastPress) continue;
        depth += give;
        // The force rises as the dent deepens, so over a tick its mean is that of half way.
        Length growth;
        if (crashes) {
            const Energy energy = wide(contact.closing_speed) * contact.closing_speed / 2 /
                                  (bodies[0]->build.inverse_mass + bodies[1]->build.inverse_mass);
            growth = std::min(advance / dentables, resistance.depth_absorbing(energy / dentables));
            keeps_up = keeps_up || collision_follows(*dents);
        }
        force = std::min(force, resistance.force + resistance.stiffness * growth / 2);
    }
    if (depth == Length{}) return;
    // A contact keeps its normal through a tick, so within one it may go deeper than is safe, and a rough build takes
    // the overlap away before the next. Where that has failed, the crush ends.
    const Length safe = safe_overlap(*bodies[0], sides[0]) + safe_overlap(*bodies[1], sides[1]);
    const Length overlap = std::max(-contact.separation, Length{});
    rules.crush_depth = std::min(depth, keeps_up && overlap <= safe * 2 ? std::max(safe, overlap + advance) : safe);
    rules.crush_force = force;
}

void take_strike(Dynamics& dynamics, const Strike& strike, const std::array<StruckSide, 2>& sides) {
    CRUMPLE_ASSERT(!strike.contacts.empty() && strike.bodies[0] != strike.bodies[1]);
    StrikeResolver(dynamics, strike, sides).run();
}

// A track that rides over a roof lets go for a tick now and then, which must not start the count again.
std::int32_t count_press(std::int32_t ticks, bool is_overloaded, const Timing& timing) {
    return std::clamp(ticks + (is_overloaded ? 1 : -1), 0, 2 * timing.tick_rate / kPressesPerSecond);
}

Length pressed_depth(const DentResistance& resistance, Force load, const Timing& timing) {
    return std::min(resistance.depth_bearing(load), to<Length>(kPressingSpeed * timing.tick()));
}

}  // namespace crumple::sim
