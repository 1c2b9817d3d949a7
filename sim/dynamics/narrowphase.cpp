#include "sim/dynamics/narrowphase.h"

#include <algorithm>
#include <utility>

#include "sim/collision/overlap.h"
#include "sim/dynamics/contact_reuse.h"
#include "sim/dynamics/solver_bodies.h"
#include "sim/dynamics/surfaces.h"
#include "sim/math/assert.h"
#include "sim/math/hash.h"
#include "sim/math/tuning.h"

namespace crumple::sim {
namespace {

// Bodies at one point part as if each stood a little off it, in a direction of its own. No ring of them can then hold
// itself together by each making way for the next.
Direction scatter_of(const Body& body) {
    const std::uint64_t bits = hash_of(body.id);
    const auto component = [bits](int shift) { return Ratio{static_cast<std::int16_t>(bits >> shift) * (1 << 13)}; };
    return {component(0), component(16), component(32)};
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
    if (patch.points.size() == 1) {
        manifold.middle_a = manifold.points[0].arm_a;
        manifold.middle_b = manifold.points[0].arm_b;
        return;
    }
    const Length touching = std::max(patch.separation(), Length{}) + 0.002_m;
    Offset on_a, on_b;
    std::size_t count = 0;
    for (const PatchPoint& point : patch.points) {
        if (point.separation > touching) continue;
        ++count;
        on_a += point.on_a;
        on_b += point.on_b;
    }
    CRUMPLE_ASSERT(count > 0);
    constexpr std::array<Ratio, kMaxContactPoints> kShares{Ratio::of(1), Ratio::of(1, 2), Ratio::of(1, 3),
                                                           Ratio::of(1, 4)};
    const Ratio share = kShares[count - 1];
    on_a = on_a * share;
    manifold.middle_a = a.to(on_a);
    manifold.middle_b = b.to(on_b * share);
    if (count == 1) return;
    Length spread;
    for (const PatchPoint& point : patch.points) {
        if (point.separation <= touching) spread += length(point.on_a - on_a);
    }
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
    manifold.rolling_impulse = old.rolling_impulse;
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

// Something thin that has sunk into a seam is pushed back and forth by the buried faces on each side, and never out.
bool is_wedged(std::span<const ContactPatch> patches, Length depth) {
    constexpr Length kTight = 0.01_m;
    if (depth <= kTight || patches.size() < 2) return false;
    const ContactPatch& deepest = *std::ranges::min_element(patches, {}, &ContactPatch::separation);
    return std::ranges::any_of(patches, [&](const ContactPatch& other) {
        return other.separation() < -kTight && dot(other.normal, deepest.normal) < -0.9_ratio;
    });
}

// From a to b. There is none if they touch from both sides, or one has just been put where it is.
Direction last_side_of(const Pair& pair) {
    if (pair.depth_to_ease == Pair::kMayBeEntangled || pair.manifolds.empty()) return {};
    if (pair.manifolds.size() == 1) return pair.manifolds.front().normal;
    Offset sum;
    for (const Manifold& manifold : pair.manifolds) sum += along(manifold.normal, 1_m);
    const Direction side = direction_of(sum);
    const auto is_opposed = [&](const Manifold& manifold) { return dot(manifold.normal, side) < -0.2_ratio; };
    return std::ranges::any_of(pair.manifolds, is_opposed) ? Direction{} : side;
}

}  // namespace

Narrowphase::Narrowphase(const BodyStore& bodies, const Timing& timing, const Vec3<Acceleration>& gravity)
    : bodies_(bodies), timing_(timing) {
    set_gravity(gravity);
}

void Narrowphase::set_gravity(const Vec3<Acceleration>& gravity) {
    margin_ = 0.017_m + to<Length>(length(gravity) * timing_.tick() * timing_.tick());
    up_ = -direction_of(gravity);
}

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
    sweep.has_special_surface = has_special_surface(body);
    sweep.lightness = saturate<std::int8_t>(body.build.inverse_mass.exponent());
}

bool Narrowphase::needs_shapes(Pair& pair) const {
    const Body& a = bodies_[pair.a];
    const Body& b = bodies_[pair.b];
    return !extend_reuse(pair, a, b, timing_) && !are_far_apart(pair, a, b, margin_, timing_);
}

Spin Narrowphase::spin_of(const Body& body) const {
    AngularVelocity spin = body.build.turning_radius > Length{} ? body.angular_velocity : AngularVelocity{};
    if (body.build.is_curved && body.shape->is_convex()) {
        // Turning about its own axis changes nothing of a cylinder or a capsule.
        const ConvexView& core = body.shape->core().is_cylinder() ? *body.shape->core().capsule : body.shape->core();
        const Direction axis = core.edges.size() == 1 ? rotate(body.basis, core.axes_of(0).direction) : Direction{};
        if (largest_component(core.centre - body.mass.centre) < 0.0001_m) spin -= along(axis, dot(spin, axis));
    }
    return {offset_between(body.origin, body.centre), rescaled<Angle>(spin * timing_.tick_seconds, 0),
            body.build.turning_radius};
}

ShapePair Narrowphase::shapes_of(const Body& other, const Body& mover, Pair& pair) const {
    const Offset travel = timing_.travel(mover.velocity - other.velocity);
    const bool is_fast = largest_component(travel) > finest_size(other, mover) / 4;
    const Offset offset = offset_between(other.origin, mover.origin);
    if (other.traits.sensor || mover.traits.sensor) {
        return {*other.shape, *mover.shape, other.basis, mover.basis, offset, is_fast ? travel : Offset{},
                {},           is_fast,      &pair.hints};
    }
    const Direction last_side = other.shape->is_mesh() || mover.shape->is_mesh() ? last_side_of(pair) : Direction{};
    return {*other.shape, *mover.shape,   other.basis,    mover.basis,
            offset,       travel,         margin_,        is_fast || !other.is_dynamic() || !mover.is_dynamic(),
            &pair.hints,  spin_of(other), spin_of(mover), mover.id == pair.b ? last_side : -last_side};
}

void Narrowphase::collide_again(const Body& mover, std::span<Pair* const> pairs) {
    const auto other_in = [&](const Pair& pair) -> const Body& {
        return bodies_[pair.a == mover.id ? pair.b : pair.a];
    };
    shapes_.clear();
    Displacement known_separation;
    for (Pair* pair : pairs) {
        CRUMPLE_ASSERT(slot_of(pair->a) < slot_of(pair->b) && (pair->a == mover.id || pair->b == mover.id));
        pair->is_due = !joined_without_contacts(other_in(*pair), mover);
        if (!pair->is_due) {
            pair->depth_to_ease = {};
            take_patches(*pair, {}, {});
            // Taking the link away has them looked at again.
            pair->valid_until += kMaxOffset;
            continue;
        }
        shapes_.push_back(shapes_of(other_in(*pair), mover, *pair));
        for (const Manifold& manifold : pair->manifolds) {
            for (const ManifoldPoint& point : manifold.points)
                known_separation = std::min(known_separation, point.separation);
        }
    }
    collider_.collide(shapes_);

    std::size_t index = 0;
    for (Pair* pair : pairs) {
        if (!std::exchange(pair->is_due, false)) continue;
        const std::span<ContactPatch> found = collider_.patches_of(index);
        const std::optional<Direction> way_out =
            ease(*pair, mover, shapes_[index], found, -to<Length>(known_separation));
        const std::span<ContactPatch> patches = merge_patches(found);
        if (way_out) {
            const auto alignment = [&](const ContactPatch& patch) { return dot(patch.normal, *way_out); };
            std::swap(patches.front(), *std::ranges::max_element(patches, {}, alignment));
        }
        if (pair->a == mover.id) std::ranges::for_each(patches, &ContactPatch::exchange_sides);
        take_patches(*pair, patches, collider_.gap_of(index++));
    }
}

// Two bodies are entangled when they are found much deeper in each other than the solver has let them go.
std::optional<Direction> Narrowphase::ease(Pair& pair, const Body& mover, const ShapePair& shapes,
                                           std::span<ContactPatch> patches, Length known_depth) const {
    const Length last_depth = std::exchange(pair.depth_to_ease, {});
    Length depth;
    for (const ContactPatch& patch : patches) depth = std::max(depth, -patch.separation());
    constexpr Length kSlight = 0.002_m;
    const bool is_stuck = is_wedged(patches, depth);
    if (depth <= known_depth + kSlight && !is_stuck) return std::nullopt;
    const Body& a = bodies_[pair.a];
    const Body& b = bodies_[pair.b];
    // What has only been thrown harder than was foreseen is the solver's to push back.
    const bool is_deep = is_stuck || depth > known_depth + 0.25_m;
    if (a.traits.sensor || b.traits.sensor || (last_depth == Length{} && !is_deep)) return std::nullopt;

    // A drift would pull a joint open, so the solver itself is left a little to push out in each tick.
    const Length pushed = is_jointed(a) || is_jointed(b) ? std::min(depth, 0.02_m) : Length{};
    const bool both_move = a.is_dynamic() && b.is_dynamic();
    Direction so_far;
    if (last_depth > Pair::kMayBeEntangled && !pair.manifolds.empty() &&
        !(a.shape->is_convex() && b.shape->is_convex()))
        so_far = mover.id == pair.b ? pair.manifolds.front().normal : -pair.manifolds.front().normal;
    const Untangling how{both_move, both_move ? up_ : Direction{}, so_far,
                         scatter_of(mover) - scatter_of(mover.id == a.id ? b : a)};
    Direction way_out;
    pair.depth_to_ease = untangle(shapes, how, -pushed, patches, way_out);
    return way_out;
}

void Narrowphase::take_patches(Pair& pair, std::span<const ContactPatch> patches, Length gap) {
    const Body& a = bodies_[pair.a];
    const Body& b = bodies_[pair.b];
    if (a.traits.sensor || b.traits.sensor) {
        pair.overlap_changed = pair.overlap_changed != (pair.overlapping == patches.empty());
        pair.overlapping = !patches.empty();
        patches = {};
    }

    previous_.assign(pair.manifolds.begin(), pair.manifolds.end());
    pair.manifolds.clear();
    const bool a_is_smaller = b.is_static() || (!a.is_static() && a.build.radius < b.build.radius);
    for (const ContactPatch& patch : patches) {
        Manifold& manifold = pair.manifolds.emplace_back(make_manifold(patch, a, b));
        if (Manifold* old = find_predecessor(previous_, manifold)) {
            carry_impulses(*old, manifold, a_is_smaller);
            old->point_count = 0;
        }
    }
    if (pair.manifolds.empty()) pair.was_hit = false;
    start_reuse(pair, a, b, std::max(gap - margin_, Length{}), timing_);
    if (pair.depth_to_ease == Length{}) return;
    // While they drift apart, the way out stays the same. Where the solver parts them, it needs more to push out.
    pair.room = {};
    pair.valid_until =
        a.odometer + b.odometer +
        (is_jointed(a) || is_jointed(b) ? Length{1} : std::clamp(pair.depth_to_ease / 2, 0.001_m, 0.25_m));
}

}  // namespace crumple::sim
