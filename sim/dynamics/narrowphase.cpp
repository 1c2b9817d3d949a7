#include "sim/dynamics/narrowphase.h"

#include <algorithm>

#include "sim/dynamics/solver_bodies.h"
#include "sim/math/assert.h"
#include "sim/math/tuning.h"

namespace crumple::sim {
namespace {

// Of the smaller body. A static one or a mesh counts as large.
Length finest_size(const Body& a, const Body& b) {
    const auto size_of = [](const Body& body) { return body.is_dynamic() ? body.build.inner_radius : kMaxOffset; };
    return std::min(size_of(a), size_of(b));
}

// How far two bodies may shift against each other before their contact points are found again.
Length allowed_drift(const Body& a, const Body& b) { return std::clamp(finest_size(a, b) / 16, 0.0005_m, 0.005_m); }

// A bound on how far a point of the body has been moved by turning.
Length turned_since(const Body& body, const Quat& then) {
    const Quat& now = body.rotation;
    const Ratio half_angle = abs(now.x - then.x) + abs(now.y - then.y) + abs(now.z - then.z) + abs(now.w - then.w);
    return body.build.turning_radius * half_angle * 2;
}

// One side of a patch, as the solver wants it.
class Arms {
public:
    explicit Arms(const Body& body) : body_(body), centre_(offset_between(body.origin, body.centre)) {}

    Vec3<Ratio> to(const Offset& point) const { return scaled(point - centre_); }
    Ratio of(Length distance) const { return scaled({distance, {}, {}}).x; }

private:
    Vec3<Ratio> scaled(const Offset& arm) const {
        return body_.is_static() ? Vec3<Ratio>{} : scaled_arm(arm, body_.build.scale);
    }

    const Body& body_;
    Offset centre_;
};

// Friction acts between the points that touch, not those that only might.
void set_middle(Manifold& manifold, const ContactPatch& patch, const Arms& a, const Arms& b) {
    const Length deepest = std::ranges::min(patch.points, {}, &PatchPoint::separation).separation;
    InlineVector<PatchPoint, kMaxContactPoints> touching;
    Offset on_a, on_b;
    for (const PatchPoint& point : patch.points) {
        if (point.separation > std::max(deepest, Length{}) + 0.002_m) continue;
        touching.push_back(point);
        on_a += point.on_a;
        on_b += point.on_b;
    }
    CRUMPLE_ASSERT(!touching.empty());
    const Ratio share = Ratio::of(1, static_cast<std::int64_t>(touching.size()));
    on_a = on_a * share;
    manifold.middle_a = a.to(on_a);
    manifold.middle_b = b.to(on_b * share);
    Length spread;
    for (const PatchPoint& point : touching) spread += length(point.on_a - on_a);
    manifold.spread_a = a.of(spread * share);
    manifold.spread_b = b.of(spread * share);
}

Manifold make_manifold(const ContactPatch& patch, const Body& a, const Body& b) {
    CRUMPLE_ASSERT(!patch.points.empty() && is_nearly_unit(patch.normal));
    const Material& material_a = a.shape->material_of(patch.part_a, a.traits.material);
    const Material& material_b = b.shape->material_of(patch.part_b, b.traits.material);
    Manifold manifold{.normal = patch.normal,
                      .friction = geometric_mean(material_a.friction, material_b.friction),
                      .tangent = perpendicular(patch.normal),
                      .restitution = std::max(material_a.restitution, material_b.restitution),
                      .part_a = patch.part_a,
                      .part_b = patch.part_b};
    const Arms arms_a(a), arms_b(b);
    for (const PatchPoint& point : patch.points) {
        constexpr Length kFurthest = 60_m;
        manifold.points[manifold.point_count++] = {
            arms_a.to(point.on_a), to<Displacement>(std::clamp(point.separation, -kFurthest, kFurthest)),
            arms_b.to(point.on_b)};
    }
    set_middle(manifold, patch, arms_a, arms_b);
    return manifold;
}

// Each old impulse goes to the new point that is nearest on the smaller body. Unlike a match by features, this keeps
// the load when a box slides from one triangle to the next, or a shape is swapped.
void carry_impulses(const Manifold& old, Manifold& manifold, bool a_is_smaller) {
    CRUMPLE_ASSERT(old.point_count >= 1 && manifold.point_count >= 1);
    CRUMPLE_ASSERT(old.part_a == manifold.part_a && old.part_b == manifold.part_b);
    manifold.inverse_mass_a = old.inverse_mass_a;
    manifold.inverse_mass_b = old.inverse_mass_b;
    manifold.share_a = old.share_a;
    manifold.share_b = old.share_b;
    const auto arm_of = [a_is_smaller](const ManifoldPoint& point) {
        return rescaled<Tuning>(a_is_smaller ? point.arm_a : point.arm_b, 0);
    };
    for (const ManifoldPoint& from : std::span(old.points).first(old.point_count)) {
        if (from.impulse == Speed{}) continue;
        const auto gap = [&](const ManifoldPoint& point) { return component_sum(arm_of(point) - arm_of(from)); };
        ManifoldPoint& nearest =
            *std::ranges::min_element(std::span(manifold.points).first(manifold.point_count), {}, gap);
        if (gap(nearest) < 0.3_tuning) nearest.impulse += from.impulse;
    }
    const Velocity friction =
        along(old.tangent, old.tangent_impulse) + along(cross(old.normal, old.tangent), old.bitangent_impulse);
    manifold.tangent_impulse = dot(friction, manifold.tangent);
    manifold.bitangent_impulse = dot(friction, cross(manifold.normal, manifold.tangent));
    if (manifold.point_count > 1) manifold.twist_impulse = old.twist_impulse;
}

// The old manifold between the same parts with the nearest normal.
Manifold* find_predecessor(std::vector<Manifold>& previous, const Manifold& manifold) {
    Manifold* best = nullptr;
    Ratio best_alignment = 0.9_ratio;
    for (Manifold& old : previous) {
        if (old.point_count == 0 || old.part_a != manifold.part_a || old.part_b != manifold.part_b) continue;
        const Ratio alignment = dot(old.normal, manifold.normal);
        if (alignment <= best_alignment) continue;
        best = &old;
        best_alignment = alignment;
    }
    return best;
}

}  // namespace

Narrowphase::Narrowphase(const BodyStore& bodies, const Timing& timing, const Vec3<Acceleration>& gravity)
    : bodies_(bodies),
      timing_(timing),
      margin_(0.017_m + to<Length>(length(gravity) * timing.tick() * timing.tick())) {}

Length Narrowphase::turning_reach(const Body& body) const {
    const AngularSpeed turn = component_sum(body.angular_velocity * timing_.tick_seconds);
    return body.build.turning_radius *
           to<Ratio>(Fixed<Dimensionless, std::int32_t, AngularSpeed::kFractionBits>{turn.raw});
}

void Narrowphase::predict(const Body& body, BodySweep& sweep) const {
    const Offset travel = timing_.travel(body.velocity);
    const Length turning = turning_reach(body);
    sweep.box =
        GridBox::around(body.bounds().swept(travel).inflated(margin_ / 2 + std::min(turning, body.build.radius)));
    sweep.odometer = body.odometer + component_sum(travel) + turning;
    sweep.is_watched = body.watched;
    sweep.is_dynamic = body.is_dynamic();
    sweep.lightness = saturate<std::int8_t>(body.build.inverse_mass.exponent());
}

bool Narrowphase::renew(Pair& pair) const {
    if (pair.manifolds.empty() || pair.valid_until == Length{}) return false;
    const Body& a = bodies_[pair.a];
    const Body& b = bodies_[pair.b];
    const Length room = allowed_drift(a, b) - component_sum(offset_between(a.centre, b.centre) - pair.found_in.offset) -
                        turned_since(a, pair.found_in.rotation_a) - turned_since(b, pair.found_in.rotation_b);
    if (room <= Length{}) return false;
    if (room <= component_sum(timing_.travel(b.velocity - a.velocity)) + turning_reach(a) + turning_reach(b))
        return false;
    pair.valid_until = a.odometer + b.odometer + room;
    return true;
}

void Narrowphase::collide_again(Pair& pair) {
    CRUMPLE_ASSERT(slot_of(pair.a) < slot_of(pair.b));
    const Body& a = bodies_[pair.a];
    const Body& b = bodies_[pair.b];
    const bool is_sensor = a.traits.sensor || b.traits.sensor;
    const Length size = finest_size(a, b);
    const Offset travel = timing_.travel(b.velocity - a.velocity);
    const bool is_fast = largest_component(travel) > size / 4;
    const Length turning = std::min(turning_reach(a), a.build.radius) + std::min(turning_reach(b), b.build.radius);

    patches_.clear();
    Length gap;
    if (!joined_without_contacts(a, b)) {
        const ShapePair shapes{*a.shape,
                               *b.shape,
                               a.basis,
                               b.basis,
                               offset_between(a.origin, b.origin),
                               is_sensor && !is_fast ? Offset{} : travel,
                               is_sensor ? Length{} : margin_ + turning,
                               is_fast || !a.is_dynamic() || !b.is_dynamic(),
                               &pair.hints};
        gap = collide(shapes, patches_);
    }
    pair.valid_until = a.odometer + b.odometer + std::max(gap - margin_, allowed_drift(a, b));
    // 0 would say that nothing is known.
    CRUMPLE_ASSERT(pair.valid_until > Length{});
    // Most pairs do not touch, and need none. That keeps a snapshot small.
    pair.found_in =
        patches_.empty() ? Arrangement{} : Arrangement{offset_between(a.centre, b.centre), a.rotation, b.rotation};
    if (is_sensor) {
        pair.overlap_changed = pair.overlap_changed != (pair.overlapping == patches_.empty());
        pair.overlapping = !patches_.empty();
        return;
    }

    previous_.assign(pair.manifolds.begin(), pair.manifolds.end());
    pair.manifolds.clear();
    const bool a_is_smaller = b.is_static() || (!a.is_static() && a.build.radius < b.build.radius);
    for (const ContactPatch& patch : patches_) {
        Manifold& manifold = pair.manifolds.emplace_back(make_manifold(patch, a, b));
        if (Manifold* old = find_predecessor(previous_, manifold)) {
            carry_impulses(*old, manifold, a_is_smaller);
            old->point_count = 0;
        }
    }
    if (pair.manifolds.empty()) pair.was_hit = false;
}

}  // namespace crumple::sim
