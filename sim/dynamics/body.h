#pragma once

#include <cstdint>
#include <vector>

#include "sim/collision/mass.h"
#include "sim/dynamics/body_def.h"
#include "sim/dynamics/grid_box.h"

namespace crumple::sim {

enum class LinkKind : std::uint8_t {
    /// One stands on the other without a contact, as a car does on its wheels.
    kSupport,
    kJoint,
    /// A joint whose two bodies pass through each other.
    kJointWithoutContacts,
};
constexpr LinkKind last_value(LinkKind) { return LinkKind::kJointWithoutContacts; }

/// A tie between two bodies, other than a contact. They sleep and wake together. Both bodies list it.
struct Link {
    BodyId other = BodyId::kNone;
    LinkKind kind = LinkKind::kSupport;

    CRUMPLE_FIELDS(Link, other, kind)
};

/// The sum of a body's movements over some ticks. Its turn is measured at its scale.
struct Wander {
    Vec3<Displacement> linear;
    Vec3<Displacement> angular;

    CRUMPLE_FIELDS(Wander, linear, angular)
};

/// What a living body and its snapshot have in the same form.
struct BodyBasics {
    BodyId id = BodyId::kNone;
    /// True of a kinematic body at rest, and of every static one.
    bool asleep = false;
    /// Its contacts go through the ContactHook.
    bool watched = false;
    std::int32_t still_ticks = 0;
    /// Of rubble in a heap, from the place where it lies. See stillness.h.
    Wander wander;
    /// How many joints hold it to the world itself.
    std::uint32_t world_ties = 0;
    /// Of mass. A body that is not dynamic has its origin here.
    WorldPoint centre;
    Quat rotation;
    Velocity velocity;
    AngularVelocity angular_velocity;
    /// A bound on how far any point of it has ever moved. Contacts are kept until it has grown by enough.
    Length odometer;
    BodyTraits traits;
    MassProperties mass;
    std::vector<Link> links;
};

/// All of a body that a snapshot holds. Its owner supplies the shape.
struct BodyState : BodyBasics {
    Aabb proxy_box;
    GridShift proxy_shift{};

    CRUMPLE_FIELDS(BodyState, id, centre, rotation, velocity, angular_velocity, odometer, asleep, watched, still_ticks,
                   traits, mass, proxy_box, links, world_ties, proxy_shift, wander)
};

/// Times the body's mass, with lengths in units of its scale: near 10 for a cube of any size. See contact_batch.h.
using InverseInertia = Fixed<Dimensionless, std::int32_t, 17>;
/// A needle turns about its length as if it were 1/60 as thick as it is long. That keeps the solver's sums in range.
inline constexpr InverseInertia kMaxInverseInertia = InverseInertia::of(8'000);

/// What follows from a body's shape and mass alone.
struct BodyBuild {
    /// From the centre to the furthest point.
    Length radius;
    /// What turning can add to the reach of a point: the radius, or 0 for a ball.
    Length turning_radius;
    Length inner_radius;
    /// Some of it is a sphere, a capsule or a cylinder.
    bool is_curved = false;
    /// The solver measures this body's arms in units of 2^scale metres, which is at least its radius.
    int scale = 0;
    InverseMass inverse_mass;
    /// About each principal axis.
    Vec3<InverseInertia> inverse_inertia;
    /// The coefficients of Euler's equations, such as (Iy - Iz) / Ix.
    Vec3<Ratio> imbalance;
};

struct Neighbour {
    std::uint32_t slot;
    std::uint32_t pair;
};

struct Body : BodyBasics {
    SharedShape shape;
    BodyBuild build;
    /// These follow the centre and rotation.
    WorldPoint origin;
    Basis basis;
    std::int32_t proxy = -1;
    /// Its box in the broadphase, with room to move.
    GridBox proxy_box;
    /// For a fast body, the tick's travel that its box was swept by. Otherwise zero.
    GridShift proxy_shift{};
    bool is_in_fast_tree = false;

    /// The pairs that it is in, in order of the other body's slot. A static body keeps no list.
    std::vector<Neighbour> neighbours;
    /// Of what seldom changes, and of the whole.
    std::uint64_t fixed_hash = 0;
    std::uint64_t hash = 0;

    bool is_dynamic() const { return traits.motion == Motion::kDynamic; }
    bool is_static() const { return traits.motion == Motion::kStatic; }
    bool is_tied() const { return !links.empty() || world_ties > 0; }
    bool is_conveyor() const { return traits.surface_velocity != Velocity{}; }
    /// Of a conveyor's belt, in the world and beyond the body's own.
    Velocity belt_velocity() const { return rotate(basis, traits.surface_velocity); }
    Pose pose() const { return {origin, rotation}; }
    Velocity velocity_at(const WorldPoint& point) const {
        return velocity + cross(angular_velocity, offset_between(centre, point));
    }
    /// Of its inertia, in the world.
    Basis principal_axes() const { return basis_of(rotation * mass.axes); }
    /// Around its shape, in the world.
    Aabb bounds() const;
    /// The change of spin that this angular impulse gives. None unless it is dynamic.
    Vec3<Frequency> spin_from(const Vec3<AngularImpulse>& impulse) const;

    /// Call after a change of shape, mass or traits, and before either of the others.
    void update_build();
    /// Call after a change of centre or rotation.
    void update_frame();
    void update_hash() { hash = find_hash(); }
    /// What `fixed_hash` and `hash` should be.
    std::uint64_t find_fixed_hash() const;
    std::uint64_t find_hash() const;
    /// Holds both speeds to their limits, and says whether it had to.
    bool limit_speeds();
};

/// To another body or to the world.
bool is_jointed(const Body& body);
bool joined_without_contacts(const Body& a, const Body& b);

}  // namespace crumple::sim
