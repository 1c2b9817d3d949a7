#include "sim/dynamics/body.h"

#include <bit>

#include "sim/math/assert.h"
#include "sim/math/hash.h"
#include "sim/math/limits.h"

namespace crumple::sim {
namespace {

Length furthest_reach(const Shape& shape, const Offset& centre) {
    const Aabb& box = shape.bounds();
    const Length corner = length(highest(box.high - centre, centre - box.low));
    if (!shape.is_convex()) return corner;
    Length reach;
    for (const Offset& vertex : shape.core().vertices) reach = std::max(reach, length(vertex - centre));
    return reach + shape.core().radius;
}

template <class T>
bool limit_length(Vec3<T>& vector, T limit) {
    CRUMPLE_ASSERT(limit > T{});
    if (largest_component(vector) <= limit / 2) return false;
    const auto whole = polar(wide(vector));
    if (whole.length <= wide(limit + T{4})) return false;
    vector = along(whole.direction, limit);
    return true;
}

}  // namespace

Aabb Body::bounds() const {
    const Aabb box = shape->bounds().transformed({basis, to<Length>(origin)});
    const Offset middle = to<Length>(centre);
    const Aabb ball = Aabb{middle, middle}.inflated(build.radius + Length{4});
    return {highest(box.low, ball.low), lowest(box.high, ball.high)};
}

Vec3<Frequency> Body::spin_from(const Vec3<AngularImpulse>& impulse) const {
    const Basis axes = principal_axes();
    const auto per_area = (build.inverse_mass / Area::of(1)).times_power_of_two(-2 * build.scale);
    const auto local = unrotate(axes, impulse) * per_area;
    return rotate(axes, Vec3<Frequency>{local.x * build.inverse_inertia.x, local.y * build.inverse_inertia.y,
                                        local.z * build.inverse_inertia.z});
}

void Body::update_build() {
    CRUMPLE_ASSERT(shape != nullptr);
    CRUMPLE_ASSERT(!is_dynamic() || (!shape->is_mesh() && mass.mass > Mass{}));
    build = {};
    build.radius = furthest_reach(*shape, mass.centre);
    build.inner_radius = shape->is_mesh() ? Length{} : shape->core().inner_radius;
    build.is_curved = std::ranges::any_of(shape->children(), [](const ShapeChild& child) {
        return !child.convex->view().is_hull() || child.convex->view().is_cylinder();
    });
    const bool is_ball = !shape->is_mesh() && build.radius <= build.inner_radius + Length{4};
    build.turning_radius = is_ball ? Length{} : build.radius;
    build.scale = 64 - std::countl_zero(magnitude(build.radius.raw)) - Length::kFractionBits;
    CRUMPLE_ASSERT(build.radius > Length{} && build.radius.raw < std::int64_t{1}
                                                                     << (Length::kFractionBits + build.scale));
    if (is_dynamic()) {
        build.inverse_mass = 1_number / mass.mass;
        const Inertia unit = mass.mass * Area::scaled(1, 2 * build.scale);
        for (int axis = 0; axis < 3; ++axis) {
            const Inertia inertia = std::max(mass.inertia[axis], unit / kMaxInverseInertia);
            const Number imbalance = (mass.inertia[(axis + 1) % 3] - mass.inertia[(axis + 2) % 3]) / inertia;
            build.inverse_inertia[axis] = to<InverseInertia>(unit / inertia);
            CRUMPLE_ASSERT(build.inverse_inertia[axis] >= InverseInertia{} &&
                           build.inverse_inertia[axis] <= kMaxInverseInertia + InverseInertia::one() / 1'000);
            // What is left of a cube's or a ball's is rounding error. A lock takes up the torque of precession.
            if (abs(imbalance) > 0.00001_number && traits.locked_rotation.empty())
                build.imbalance[axis] = to<Ratio>(std::clamp(imbalance, -1_number, 1_number));
        }
    }
    fixed_hash = find_fixed_hash();
}

std::uint64_t Body::find_fixed_hash() const { return hash_of(id, traits, mass, watched, shape->hash()); }

void Body::update_frame() {
    basis = basis_of(rotation);
    origin = centre - rotate(basis, mass.centre);
}

std::uint64_t Body::find_hash() const {
    const auto both = [](auto high, auto low) {
        return static_cast<std::uint64_t>(high.raw) << 32 | static_cast<std::uint32_t>(low.raw);
    };
    // Two chains, which the processor runs side by side: this is paid for every awake body in every tick.
    const std::uint64_t wandered = wander == Wander{} ? 0 : hash_of(wander);
    return wandered + hash_of(fixed_hash, centre, both(rotation.x, rotation.y), both(rotation.z, rotation.w)) +
           hash_of(id, both(velocity.x, angular_velocity.x), both(velocity.y, angular_velocity.y),
                   both(velocity.z, angular_velocity.z), 2 * still_ticks + (asleep ? 1 : 0));
}

bool Body::limit_speeds() {
    // The solver holds spin as a speed at the body's scale, and that has the limit of any other speed.
    const AngularSpeed spin_limit =
        build.scale < 0 ? limits::kAngularSpeed : AngularSpeed{limits::kSpeed.raw >> build.scale};
    const bool too_fast = limit_length(velocity, limits::kSpeed);
    return limit_length(angular_velocity, spin_limit) || too_fast;
}

bool is_jointed(const Body& body) {
    return body.world_ties > 0 ||
           std::ranges::any_of(body.links, [](const Link& link) { return link.kind != LinkKind::kSupport; });
}

bool joined_without_contacts(const Body& a, const Body& b) {
    const bool a_has_fewer = a.links.size() < b.links.size();
    const auto& links = a_has_fewer ? a.links : b.links;
    return std::ranges::find(links, Link{a_has_fewer ? b.id : a.id, LinkKind::kJointWithoutContacts}) != links.end();
}

}  // namespace crumple::sim
