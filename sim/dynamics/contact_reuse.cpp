#include "sim/dynamics/contact_reuse.h"

#include <algorithm>

#include "sim/collision/shape_pair.h"
#include "sim/dynamics/solver_bodies.h"
#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

// In radians, as a vector for rotation_by(). A point p goes to p + turn x p, which is off by |p| |turn|^2 / 2.
using SmallTurn = Vec3<Ratio>;

constexpr Ratio kMostTurn = 0.04_ratio;
// Arms that are out by less than this are not worth turning.
constexpr Ratio kSlightTurn = 0.002_ratio;
// Manifolds have the world's orientation, so they must be looked at again before their bodies have gone far.
constexpr Length kLongestUnseen = 0.005_m;

SmallTurn turn_since(const Body& body, const Quat& then) {
    if (body.rotation == then) return {};
    const Quat turn = body.rotation * inverse(then);
    return SmallTurn{turn.x, turn.y, turn.z} * (turn.w < Ratio{} ? -2 : 2);
}

// How far a turn about its centre moves any point of the body.
Length swing_of(const Body& body, const SmallTurn& turn) {
    const Length on_ball = body.build.turning_radius * length_bound(turn);
    if (body.build.turning_radius < body.build.inner_radius * 4) return on_ball;
    const Offset reach =
        highest(body.shape->bounds().high - body.mass.centre, body.mass.centre - body.shape->bounds().low);
    return std::min(on_ball, swing_within(reach, unrotate(body.basis, turn)));
}

// Movement is measured against the larger body. A ball's turning moves nothing, so it cannot be that.
bool is_frame(const Body& body, const Body& other) {
    return body.is_static() || (!other.is_static() && body.build.turning_radius >= other.build.turning_radius);
}

Length shift_against(const Body& frame, const Body& other, const Offset& between, const Offset& travel,
                     const SmallTurn& turn_of_frame, const SmallTurn& turn_of_other) {
    if (frame.build.turning_radius == Length{}) return length_bound(travel);
    return length_bound(travel + cross(between, turn_of_frame)) + swing_of(other, turn_of_other - turn_of_frame);
}

Length coming_shift(const Body& frame, const Body& other, const Timing& timing) {
    const auto turn_of = [&](const Body& body) {
        return rescaled<Ratio>(body.angular_velocity * timing.tick_seconds, 0);
    };
    return shift_against(frame, other, frame.is_static() ? Offset{} : offset_between(frame.centre, other.centre),
                         timing.travel(other.velocity - frame.velocity), turn_of(frame), turn_of(other));
}

// To second order. A straight step would lengthen a turntable's arms in every tick, and its riders would creep.
Basis basis_of_turn(const SmallTurn& turn) {
    const Direction half = turn / 2;
    return basis_of(Quat{half.x, half.y, half.z, Ratio::one() - dot(half, half) / 2});
}

void turn_manifold(Manifold& manifold, const Basis& of_normal, const Basis& of_a, const Basis& of_b) {
    constexpr Vec3<Ratio> kLimit{kMaxArm, kMaxArm, kMaxArm};
    const auto turn_arm = [&](Vec3<Ratio>& arm, const Basis& turn) {
        arm = highest(lowest(rotate(turn, arm), kLimit), -kLimit);
    };
    // One step of Newton's method for the inverse root keeps rounding from adding up.
    const auto turn_direction = [&](Direction& direction) {
        direction = rotate(of_normal, direction);
        direction = direction * (1.5_ratio - dot(direction, direction) / 2);
    };
    turn_direction(manifold.normal);
    turn_direction(manifold.tangent);
    turn_arm(manifold.middle_a, of_a);
    turn_arm(manifold.middle_b, of_b);
    for (ManifoldPoint& point : std::span(manifold.points).first(manifold.point_count)) {
        turn_arm(point.arm_a, of_a);
        turn_arm(point.arm_b, of_b);
    }
}

Arrangement arrangement_of(const Body& a, const Body& b) {
    return {offset_between(a.centre, b.centre), a.rotation, b.rotation};
}

void set_validity(Pair& pair, const Body& a, const Body& b, Length room) {
    CRUMPLE_ASSERT(room > Length{});
    pair.valid_until = a.odometer + b.odometer + (pair.manifolds.empty() ? room : std::min(room, kLongestUnseen));
}

}  // namespace

Length finest_size(const Body& a, const Body& b) {
    const auto size_of = [](const Body& body) { return body.is_dynamic() ? body.build.inner_radius : kMaxOffset; };
    return std::min(size_of(a), size_of(b));
}

void start_reuse(Pair& pair, const Body& a, const Body& b, Length clearance, const Timing& timing) {
    // Within the contact margin, so that whatever comes to touch in this much movement is already known.
    const Length drift = std::clamp(finest_size(a, b) / 8, 0.0005_m, 0.015_m);
    const bool is_sensor = a.traits.sensor || b.traits.sensor;
    Length room = clearance + (is_sensor ? std::min(drift, kLongestUnseen) : drift);
    if (!pair.manifolds.empty()) {
        // A plane that nothing touches yet may be one that the body is going to pass by.
        Displacement gap = ManifoldPoint::kUnused;
        for (const Manifold& manifold : pair.manifolds) {
            for (const ManifoldPoint& point : manifold.points) gap = std::min(gap, point.separation);
        }
        room = to<Length>(gap) < 0.001_m ? drift : std::min(drift, std::max(to<Length>(gap), kLongestUnseen));
    }
    set_validity(pair, a, b, room);
    // Most pairs do not touch, and their odometers serve unless they move together. That keeps a snapshot small.
    const auto travel_of = [&](const Body& body) { return largest_component(timing.travel(body.velocity)); };
    const bool is_followed = !pair.manifolds.empty() ||
                             (!is_sensor && std::min(travel_of(a), travel_of(b)) > 0.001_m) ||
                             (!is_sensor && clearance == Length{});
    pair.found_in = is_followed ? arrangement_of(a, b) : Arrangement{};
    pair.room = is_followed ? room : Length{};
}

bool are_far_apart(Pair& pair, const Body& a, const Body& b, Length margin, const Timing& timing) {
    if (!pair.manifolds.empty() || pair.overlapping) return false;
    const Offset between = offset_between(a.centre, b.centre);
    const Length radii = a.build.radius + b.build.radius;
    if (length_bound(between) <= radii + margin) return false;
    const Polar<Length> apart = polar(between);
    const Length gap = apart.length - radii;
    if (gap <= margin + std::max(dot(timing.travel(a.velocity - b.velocity), apart.direction), Length{})) return false;
    pair.depth_to_ease = {};
    start_reuse(pair, a, b, gap - margin, timing);
    return true;
}

bool extend_reuse(Pair& pair, const Body& a, const Body& b, const Timing& timing) {
    if (pair.room == Length{} || pair.valid_until == Length{}) return false;
    const bool a_is_frame = is_frame(a, b);
    const Body& frame = a_is_frame ? a : b;
    const Body& other = a_is_frame ? b : a;
    const Arrangement now = arrangement_of(a, b);
    const Offset moved = now.offset - pair.found_in.offset;
    // The products below have room for no more.
    if (largest_component(moved) > 100_m || (!frame.is_static() && largest_component(now.offset) > 1'000_m))
        return false;
    const Length coming = coming_shift(frame, other, timing);
    if (coming >= pair.room) return false;

    SmallTurn turn_a = a.build.turning_radius > Length{} ? turn_since(a, pair.found_in.rotation_a) : SmallTurn{};
    SmallTurn turn_b = b.build.turning_radius > Length{} ? turn_since(b, pair.found_in.rotation_b) : SmallTurn{};
    const SmallTurn& of_frame = a_is_frame ? turn_a : turn_b;
    SmallTurn& of_other = a_is_frame ? turn_b : turn_a;
    const Ratio turn = std::max(largest_component(turn_a), largest_component(turn_b));
    if (turn > kMostTurn) return false;
    const Offset between = frame.is_static() ? Offset{} : pair.found_in.offset;
    const Length room = pair.room - shift_against(frame, other, between, moved, of_frame, of_other);
    if (room <= coming) return false;

    // Until then, trembling to and fro uses up no room.
    if (turn > kSlightTurn) {
        // Where a curved surface touches does not go round with it.
        if (!pair.manifolds.empty() && largest_component(of_frame) > kSlightTurn && frame.build.is_curved) return false;
        if (!pair.manifolds.empty() && other.build.is_curved) of_other = of_frame;
        if (!pair.manifolds.empty()) {
            const Basis basis_a = basis_of_turn(turn_a), basis_b = basis_of_turn(turn_b);
            for (Manifold& manifold : pair.manifolds)
                turn_manifold(manifold, a_is_frame ? basis_a : basis_b, basis_a, basis_b);
        }
        pair.found_in = now;
        pair.room = room;
    }
    set_validity(pair, a, b, room);
    return true;
}

}  // namespace crumple::sim
