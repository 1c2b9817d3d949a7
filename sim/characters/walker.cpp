#include "sim/characters/walker.h"

#include <utility>

#include "sim/characters/mantle.h"
#include "sim/math/assert.h"
#include "sim/math/limits.h"

namespace crumple::sim {
namespace {

constexpr Speed kRecoverySpeed = 2_mps;
constexpr Speed kFirmestStance = 3_mps;
constexpr Speed kMantlingSpeed = 3_mps;
constexpr AngularSpeed kTurningSpeed = 12_radps;
// Bounds the work of a tick. With the default radius at 60 Hz, it allows 590 m/s.
constexpr int kMostMoves = 64;

template <class T>
Vec3<T> level(const Vec3<T>& vector) {
    return {vector.x, {}, vector.z};
}

template <class T>
Vec3<T> at_most(const Vec3<T>& vector, T most) {
    if (component_sum(vector) <= most) return vector;
    const Polar<T> whole = polar(vector);
    return whole.length <= most ? vector : along(whole.direction, most);
}

Angle within_half_turn(Angle angle) { return angle > kPi ? angle - kPi * 2 : angle < -kPi ? angle + kPi * 2 : angle; }

// Calls move(part) with equal parts of the whole, each short enough for the mover, until it returns false.
template <class Move>
void in_parts(const Mover& mover, const Offset& whole, const Move& move) {
    const Offset reachable = at_most(whole, mover.longest_move() * kMostMoves);
    const int parts = 1 + static_cast<int>(length(reachable).raw / mover.longest_move().raw);
    CRUMPLE_ASSERT(parts >= 1 && parts <= kMostMoves + 2);
    Offset left = reachable;
    for (int index = parts; index > 0; --index) {
        const Offset part = left / index;
        left -= part;
        if (!move(part)) return;
    }
}

Offset slide_all(Mover& mover, Offset feet, const Offset& move) {
    in_parts(mover, move, [&](const Offset& part) {
        feet = mover.slide(feet, part);
        return true;
    });
    return feet;
}

}  // namespace

void knock(CharacterState& state, const Velocity& change) {
    state.own_velocity = at_most(state.own_velocity + change, limits::kSpeed);
    if (length(change) <= kFirmestStance) return;
    state.ledge.reset();
    if (state.footing != Footing::kGrounded) return;
    state.footing = Footing::kAirborne;
    state.own_velocity.y = std::max(state.own_velocity.y, kFirmestStance / 2);
}

void Walker::gather(const CharacterState& state, const CharacterBuild& type, const Aabb& path,
                    const Neighbourhood::Locate& locate) {
    const Figure largest = type.figure(std::min(state.posture, state.intent.posture));
    const Offset reach{largest.radius, {}, largest.radius};
    const Aabb region{path.low - reach, path.high + reach + Offset{{}, largest.height, {}}};
    neighbourhood_.gather(dynamics_, dynamics_.body(state.body), state.feet, region.inflated(0.01_m), locate);
    neighbourhood_.set_figure(type.space(state.posture));
}

void Walker::carry(CharacterState& state, const CharacterBuild& type) {
    CRUMPLE_ASSERT(state.is_on_foot());
    const Timing& timing = dynamics_.timing();
    const Body* ground = dynamics_.find(state.ground);
    Offset move = timing.travel(state.carried_velocity);
    // On ground that it has no record of, it keeps the speed that it had, as in the air.
    if (state.footing == Footing::kGrounded && ground != nullptr) {
        state.carried_velocity = {};
        if ((ground->pose() == state.ground_pose && !ground->is_conveyor()) || is_light(*ground, type)) return;
        if (largest_component(offset_between(state.ground_pose.position, state.feet)) > kMaxOffset / 2) return;
        move = offset_between(state.feet, ground->pose().to_world(state.ground_pose.to_local(state.feet)));
        // Ground that was teleported leaves its riders behind.
        if (largest_component(move) > timing.travel({limits::kSpeed}).x) return;
        move += timing.travel(ground->belt_velocity());
        state.carried_velocity = ground->velocity_at(state.feet + move) + ground->belt_velocity();
        const Direction turned = rotate(ground->rotation * inverse(state.ground_pose.rotation), kAxisZ);
        state.heading = within_half_turn(state.heading + arc_tangent(turned.x, turned.z));
    }
    if (move == Offset{}) return;
    gather(state, type, Aabb{}.swept(move).inflated(length(move) / 2), [&](const Body& body) {
        const bool rides_along = body.id == state.ground || body.traits.source == Source::kCharacter;
        return rides_along ? std::nullopt : std::optional(body.origin);
    });
    Mover mover(neighbourhood_, type);
    mover.tolerate_overlaps({});
    state.feet = state.feet + slide_all(mover, {}, move);
}

WalkReport Walker::walk(CharacterState& state, const CharacterBuild& type, const Neighbourhood::Locate& locate,
                        std::span<Tether> tethers) {
    CRUMPLE_ASSERT(state.is_on_foot());
    if (state.intent.mantle && !state.ledge) begin_mantle(state, type);
    if (state.ledge) {
        mantle(state, type, locate);
        return {};
    }
    const Timing& timing = dynamics_.timing();
    const Footing before = state.footing;
    steer(state, type);
    if (state.footing != before) push_off(state, type, {{}, state.own_velocity.y, {}});
    const Offset move = within_tethers(state, tethers, timing.travel(level(state.own_velocity)));

    // Sliding may turn a move in any direction, and a slope or a step adds height.
    Length run = component_sum(move) + timing.travel({abs(state.own_velocity.y) + kRecoverySpeed}).x;
    if (!tethers.empty()) run += timing.travel({Intent::kFastest}).x;
    const Length climb = type.step_height + run * (type.max_slope > kPi / 4 ? 12 : 2);
    const Aabb path{{-run, -climb, -run}, {run, climb, run}};
    gather(state, type, path, locate);
    Mover mover(neighbourhood_, type);
    WalkReport report;
    const bool may_glide = state.footing == Footing::kGrounded && state.posture == state.intent.posture;
    std::optional<Foothold> reached = may_glide ? mover.glide(move) : std::nullopt;
    if (!reached) {
        const Offset feet = mover.is_clear({}) ? Offset{} : recover(state, type, mover, path, locate, report);
        change_posture(state, type, mover, feet);
        reached = advance(state, tethers, mover, feet, move);
    }
    const Foothold& place = *reached;
    const WorldPoint start = std::exchange(state.feet, state.feet + place.feet);
    report.landing = take_footing(state, type, place, before);
    press_on_bodies(state, type, mover, start);
    return report;
}

Offset Walker::recover(const CharacterState& state, const CharacterBuild& type, Mover& mover, const Aabb& path,
                       const Neighbourhood::Locate& locate, WalkReport& report) {
    const Offset way = leave_overlaps(mover);
    gather(state, type, path.inflated(length(way)), locate);
    mover.tolerate_overlaps({});
    const Offset feet = slide_all(mover, {}, way);
    mover.tolerate_overlaps(feet);
    if (length(feet) * 2 < length(way)) find_crusher(feet, report);
    return feet;
}

Foothold Walker::advance(CharacterState& state, std::span<Tether> tethers, Mover& mover, const Offset& feet,
                         Offset move) const {
    Foothold place{feet};
    if (state.footing == Footing::kGrounded) {
        place = {feet, dynamics_.find(state.ground), feet.y + state.floor};
        in_parts(mover, Offset{move}, [&](const Offset& part) {
            place = mover.stride(place, part);
            move -= part;
            return place.ground != nullptr;
        });
    }
    if (place.ground != nullptr) return place;
    in_parts(mover, move, [&](const Offset& part) {
        place.feet = mover.drift(place.feet, part);
        return true;
    });
    place = fly(state, mover, place.feet);
    const Offset swung = swing(state, tethers, mover, place.feet);
    return place.ground != nullptr && swung.y <= place.feet.y + Neighbourhood::kTouchingGap ? place : Foothold{swung};
}

std::optional<Landing> Walker::take_footing(CharacterState& state, const CharacterBuild& type, const Foothold& place,
                                            Footing before) {
    const Duration tick = dynamics_.timing().tick();
    const Velocity stride = to<Speed>(wide(level(place.feet)) / tick);
    Velocity arrival = std::exchange(state.stride, stride) + state.carried_velocity;
    if (place.ground == nullptr) return std::nullopt;

    const Velocity ground_velocity = is_light(*place.ground, type)
                                         ? Velocity{}
                                         : place.ground->velocity_at(state.feet) + place.ground->belt_velocity();
    std::optional<Landing> landing;
    arrival.y = ground_velocity.y;
    if (state.footing != Footing::kGrounded) {
        // Down a slope it has kept the speed of a free fall, but was not really going so fast.
        arrival.y =
            before == Footing::kSliding ? std::max(state.own_velocity.y, state.velocity.y) : state.own_velocity.y;
        // One that was put here came from no ground, and takes up the speed of this one.
        const Speed skid =
            state.ground == BodyId::kNone ? Speed{} : length(level(state.carried_velocity - ground_velocity));
        landing = {place.ground->id, arrival, ground_velocity.y - arrival.y, skid};
        state.own_velocity += state.carried_velocity - ground_velocity;
        // Its move in this tick was against the ground that it came from.
        state.stride += level(state.carried_velocity - ground_velocity);
    }
    state.own_velocity.y = {};
    state.carried_velocity = ground_velocity;
    state.footing = Footing::kGrounded;
    state.ground = place.ground->id;
    state.ground_pose = place.ground->pose();
    state.floor = place.floor - place.feet.y;
    push_off(state, type, state.stride + ground_velocity - arrival);
    return landing;
}

// The character goes wherever its ground does. So if it gains dv against a ground of mass M, their momentum stays the
// same when both change by -m dv / (M + m). What rests on something with grip passes the push on to that.
void Walker::push_off(const CharacterState& state, const CharacterBuild& type, const Velocity& gain) {
    constexpr int kMostLayers = 4;
    const Body* ground = dynamics_.find(state.ground);
    for (int layer = 0; layer < kMostLayers && ground != nullptr && ground->is_dynamic() && gain != Velocity{};
         ++layer) {
        if (const BodyId support = dynamics_.support_of(ground->id, 0.1_tuning); support != BodyId::kNone) {
            ground = dynamics_.find(support);
            continue;
        }
        const Mass mass = ground->mass.mass;
        // A plank of a bridge is held by the rest, whose mass is not known here.
        if (is_light(*ground, type) || (is_jointed(*ground) && mass < type.mass * 4)) return;
        const WorldPoint level_with_centre{state.feet.x, ground->centre.y, state.feet.z};
        return dynamics_.apply_impulse(ground->id, wide(-gain) * (mass * type.mass / (mass + type.mass)),
                                       level_with_centre);
    }
}

void Walker::find_crusher(const Offset& feet, WalkReport& report) {
    for (Obstacle& obstacle : neighbourhood_.obstacles()) {
        const Body& body = *obstacle.body;
        if (body.traits.motion != Motion::kKinematic || body.traits.source == Source::kCharacter ||
            obstacle.allowed_depth < neighbourhood_.radius() / 4)
            continue;
        const Axis gap = neighbourhood_.gap(obstacle, feet);
        const Offset local = obstacle.to_body.apply(neighbourhood_.touching_point(feet, gap));
        const Speed speed = dot(body.velocity_at(body.pose().to_world(local)), gap.normal);
        if (speed > report.crushing_speed) report = {.crusher = body.id, .crushing_speed = speed};
    }
}

void Walker::begin_mantle(CharacterState& state, const CharacterBuild& type) const {
    const std::optional<Ledge> ledge = find_ledge(dynamics_, state, type);
    if (!ledge) return;
    const Velocity ledge_velocity = dynamics_.body(ledge->body).velocity_at(state.feet + ledge->way);
    // Hands can no more stop a long fall than legs can.
    if (length(state.own_velocity + state.carried_velocity - ledge_velocity) > type.knockdown_speed * 2) return;
    state.launch({});
    state.ledge = ledge->way;
    state.posture = ledge->posture;
    state.ground = ledge->body;
    state.carried_velocity = ledge_velocity;
    state.intent.jump = false;
}

void Walker::mantle(CharacterState& state, const CharacterBuild& type, const Neighbourhood::Locate& locate) {
    Offset& left = *state.ledge;
    const Length most = dynamics_.timing().travel({kMantlingSpeed}).x;
    const Offset part = left.y > Length{} ? Offset{{}, std::min(left.y, most), {}} : at_most(left, most);
    gather(state, type, Aabb{}.inflated(most * 2), locate);
    Mover mover(neighbourhood_, type);
    mover.tolerate_overlaps({});
    const Offset moved = slide_all(mover, {}, part);
    state.feet = state.feet + moved;
    state.own_velocity = {};
    state.intent.jump = false;
    left -= part;
    turn(state);
    if (largest_component(left) < Mover::kTolerance || length(moved) * 2 < length(part)) state.ledge.reset();
}

Offset Walker::within_tethers(CharacterState& state, std::span<Tether> tethers, Offset move) const {
    const Timing& timing = dynamics_.timing();
    for (Tether& tether : tethers) {
        if (state.footing != Footing::kGrounded) break;
        const Offset span = tether.span(state.feet) + move;
        if (-span.y > tether.reach && tether.share > 0.5_ratio) {
            state.footing = Footing::kAirborne;
            break;
        }
        const Length room = to<Length>(square_root(wide(tether.reach) * tether.reach - wide(span.y) * span.y));
        const Polar<Length> out = polar(level(span));
        if (out.length <= room && !tether.is_rigid) continue;
        const Length most = timing.travel({Intent::kFastest}).x;
        const Length excess = std::clamp(out.length - room, -most, most);
        move -= along(out.direction, excess);
        tether.checked = to<Speed>(wide(abs(excess)) / timing.tick());
    }
    return move;
}

Offset Walker::swing(CharacterState& state, std::span<Tether> tethers, Mover& mover, Offset feet) const {
    const Length most = dynamics_.timing().travel({Intent::kFastest}).x;
    for (Tether& tether : tethers) {
        const Polar<Length> span = polar(tether.span(state.feet) + feet);
        if (span.length <= tether.reach && !tether.is_rigid) continue;
        const Length excess = std::clamp((span.length - tether.reach) * tether.share, -most, most);
        feet = slide_all(mover, feet, along(span.direction, -excess));
        const Speed parting = dot(state.own_velocity + state.carried_velocity - tether.anchor_velocity, span.direction);
        if (parting <= Speed{} && !tether.is_rigid) continue;
        tether.checked = parting * tether.share;
        state.own_velocity -= along(span.direction, tether.checked);
    }
    return feet;
}

// It yields to a moving body as fast as that comes on, and leaves any other overlap at a walk.
Offset Walker::leave_overlaps(Mover& mover) {
    Speed fastest;
    for (Obstacle& obstacle : neighbourhood_.obstacles()) {
        const Body& body = *obstacle.body;
        if (body.traits.source == Source::kCharacter || neighbourhood_.gap(obstacle, {}).distance >= -Mover::kTolerance)
            continue;
        fastest = std::max(fastest,
                           length(body.velocity) + to<Speed>(wide(length(body.angular_velocity)) * body.build.radius));
    }
    return at_most(mover.way_out({}), dynamics_.timing().travel({kRecoverySpeed + fastest}).x);
}

void Walker::change_posture(CharacterState& state, const CharacterBuild& type, Mover& mover, const Offset& feet) {
    if (state.intent.posture == state.posture) return;
    // Where it grows wider, the walls beside it will push it the little way that it needs.
    const Length widening = type.figure(state.intent.posture).radius - neighbourhood_.radius();
    neighbourhood_.set_figure(type.space(state.intent.posture));
    if (state.intent.posture > state.posture || mover.is_clear(feet, widening + Mover::kTolerance))
        state.posture = state.intent.posture;
    neighbourhood_.set_figure(type.space(state.posture));
    mover.tolerate_overlaps(feet);
}

void Walker::turn(CharacterState& state) const {
    const Velocity& wanted = state.intent.velocity;
    if (state.intent.aim) {
        state.heading = state.intent.aim->yaw;
    } else if (wanted != Velocity{}) {
        const Angle most = to<Angle>(kTurningSpeed * dynamics_.timing().tick());
        const Angle error = within_half_turn(arc_tangent(wanted.x / 1_mps, wanted.z / 1_mps) - state.heading);
        state.heading = within_half_turn(state.heading + std::clamp(error, -most, most));
    }
}

void Walker::steer(CharacterState& state, const CharacterBuild& type) const {
    const Duration tick = dynamics_.timing().tick();
    const Velocity& wanted = state.intent.velocity;
    const Velocity present = level(state.own_velocity);
    if (wanted != present) {
        const Acceleration on_foot = length(wanted) > length(present) ? type.acceleration : type.braking;
        // With the stick let go, a jump or a throw keeps its speed.
        const Acceleration in_air = wanted == Velocity{} ? Acceleration{} : type.air_control;
        const Speed most = to<Speed>((state.footing == Footing::kGrounded ? on_foot : in_air) * tick);
        state.own_velocity += at_most(wanted - present, most);
    }
    turn(state);
    if (state.footing == Footing::kGrounded && std::exchange(state.intent.jump, false)) {
        state.footing = Footing::kAirborne;
        state.own_velocity.y = to<Speed>(square_root(wide(abs(gravity_)) * type.jump_height * 2));
    }
    // Only weight keeps feet on the ground.
    if (state.footing == Footing::kGrounded && gravity_ > Acceleration{}) {
        state.footing = Footing::kAirborne;
        state.own_velocity.y = {};
    }
}

// On a steep slope the fall keeps all of its speed, which gives just the motion of sliding without friction.
Foothold Walker::fly(CharacterState& state, Mover& mover, Offset feet) const {
    const Timing& timing = dynamics_.timing();
    // The ground's own rise or fall becomes part of the flight.
    if (state.footing == Footing::kGrounded) state.own_velocity.y = {};
    const Speed before = state.own_velocity.y + std::exchange(state.carried_velocity.y, {});
    const Speed after = std::clamp(before + to<Speed>(gravity_ * timing.tick()), -limits::kSpeed, limits::kSpeed);
    const Offset move = timing.travel({{}, (before + after) / 2 - (before - state.own_velocity.y), {}});
    state.own_velocity.y = after;
    state.footing = Footing::kAirborne;
    Foothold result;
    in_parts(mover, move, [&](const Offset& part) {
        if (part.y <= Length{}) {
            if (const std::optional<Foothold> landing = mover.land(feet, -part.y)) {
                result = *landing;
                return false;
            }
        }
        const Offset moved = mover.slide(feet, part) - feet;
        feet += moved;
        if (moved == part) return true;
        if (part.y > Length{}) {
            state.own_velocity.y = std::clamp(to<Speed>(after * (moved.y / part.y)), Speed{}, std::max(after, Speed{}));
        } else if (length(moved) * 50 > -part.y) {
            state.footing = Footing::kSliding;
        } else {
            // Wedged between steep faces it stands, so that it can jump or step out.
            result = {feet, mover.touched_below(feet), feet.y};
            state.own_velocity.y = {};
            return false;
        }
        return true;
    });
    return result.ground != nullptr ? result : Foothold{feet};
}

void Walker::press_on_bodies(const CharacterState& state, const CharacterBuild& type, const Mover& mover,
                             const WorldPoint& start) {
    const Duration tick = dynamics_.timing().tick();
    const Velocity wanted = state.own_velocity + state.carried_velocity;
    Impulse strength = type.push_strength * tick;
    for (const Bump& bump : mover.bumps()) {
        const Body& body = *bump.body;
        const WorldPoint point = start + bump.point;
        const Speed closing = dot(wanted - body.velocity_at(point), bump.direction);
        if (closing <= Speed{} || strength <= Impulse{} || body.id == state.ground) continue;
        const auto lever = cross(wide(offset_between(body.centre, point)), bump.direction);
        const InverseMass yield =
            body.build.inverse_mass + dot(body.spin_from(lever * (1_kg * 1_mps)), lever) / (1_kg * 1_mps);
        const Impulse push = std::min(closing / yield, strength);
        strength -= push;
        dynamics_.apply_impulse(body.id, along(bump.direction, push), point);
        dynamics_.keep_awake(body.id);
    }

    const Body* ground = state.footing == Footing::kGrounded ? dynamics_.find(state.ground) : nullptr;
    if (ground == nullptr || !ground->is_dynamic() || is_light(*ground, type)) return;
    // Ground that fell asleep under this load has settled under it.
    if (ground->asleep && state.feet == start) return;
    dynamics_.apply_impulse(ground->id, along(kAxisY, std::min(type.mass, ground->mass.mass) * gravity_ * tick),
                            state.feet);
}

}  // namespace crumple::sim
