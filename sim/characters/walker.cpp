#include "sim/characters/walker.h"

#include <utility>

#include "sim/math/assert.h"
#include "sim/math/limits.h"

namespace crumple::sim {
namespace {

constexpr Speed kRecoverySpeed = 2_mps;
constexpr Speed kFirmestStance = 3_mps;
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
    if (length(change) <= kFirmestStance || state.footing != Footing::kGrounded) return;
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

void Walker::walk(CharacterState& state, const CharacterBuild& type, const Neighbourhood::Locate& locate) {
    CRUMPLE_ASSERT(state.is_on_foot());
    const Timing& timing = dynamics_.timing();
    steer(state, type);

    // Sliding may turn a move in any direction, and a slope or a step adds height.
    const Length run = component_sum(timing.travel(state.own_velocity)) + timing.travel({kRecoverySpeed}).x;
    const Length climb = type.step_height + run * (type.max_slope > kPi / 4 ? 12 : 2);
    Aabb path{{-run, -climb, -run}, {run, climb, run}};
    gather(state, type, path, locate);
    Mover mover(neighbourhood_, type);
    Foothold place;
    if (!mover.is_clear({})) {
        const Offset way = leave_overlaps(mover);
        gather(state, type, path.inflated(length(way)), locate);
        mover.tolerate_overlaps({});
        place.feet = slide_all(mover, {}, way);
        mover.tolerate_overlaps(place.feet);
    }
    change_posture(state, type, mover, place.feet);

    Offset left = timing.travel(level(state.own_velocity));
    if (state.footing == Footing::kGrounded) {
        place = {place.feet, dynamics_.find(state.ground), place.feet.y + state.floor};
        in_parts(mover, Offset{left}, [&](const Offset& part) {
            place = mover.stride(place, part);
            left -= part;
            return place.ground != nullptr;
        });
    }
    if (place.ground == nullptr) {
        in_parts(mover, left, [&](const Offset& part) {
            place.feet = mover.drift(place.feet, part);
            return true;
        });
        place = fly(state, mover, place.feet);
    }
    const WorldPoint start = std::exchange(state.feet, state.feet + place.feet);
    if (place.ground != nullptr) {
        const Velocity ground_velocity = is_light(*place.ground, type)
                                             ? Velocity{}
                                             : place.ground->velocity_at(state.feet) + place.ground->belt_velocity();
        if (state.footing != Footing::kGrounded) state.own_velocity += state.carried_velocity - ground_velocity;
        state.own_velocity.y = {};
        state.carried_velocity = ground_velocity;
        state.footing = Footing::kGrounded;
        state.ground = place.ground->id;
        state.ground_pose = place.ground->pose();
        state.floor = place.floor - place.feet.y;
    }
    press_on_bodies(state, type, mover, start);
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
    if (wanted != Velocity{}) {
        const Angle most = to<Angle>(kTurningSpeed * tick);
        const Angle error = within_half_turn(arc_tangent(wanted.x / 1_mps, wanted.z / 1_mps) - state.heading);
        state.heading = within_half_turn(state.heading + std::clamp(error, -most, most));
    }
    if (state.footing == Footing::kGrounded && std::exchange(state.intent.jump, false)) {
        state.footing = Footing::kAirborne;
        state.own_velocity.y = to<Speed>(square_root(wide(abs(gravity_)) * type.jump_height * 2));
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
