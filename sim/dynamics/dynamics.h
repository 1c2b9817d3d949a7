#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "sim/collision/shape_query.h"
#include "sim/dynamics/body.h"
#include "sim/dynamics/constraint.h"
#include "sim/dynamics/contact_hook.h"
#include "sim/dynamics/dynamics_settings.h"
#include "sim/dynamics/dynamics_state.h"
#include "sim/dynamics/execution.h"
#include "sim/dynamics/step_report.h"
#include "sim/dynamics/tick_stage.h"

namespace crumple::sim {

struct BodySpec {
    SharedShape shape;
    BodyTraits traits;
    Placement placement;
    /// Only for a dynamic body.
    MassProperties mass;
    /// Its contacts go through the ContactHook.
    bool watched = false;
};

/// Which bodies a query meets. It never meets a sensor.
struct QueryFilter {
    Filter filter{.layers = 0xffffffff};
    BodyId ignore = BodyId::kNone;
};

struct BodyHit {
    BodyId body = BodyId::kNone;
    PartIndex part = 0;
    Length distance;
    WorldPoint point;
    /// Out of the body.
    Direction normal;
    Material material;
};

struct WorldSweep {
    const Convex& convex;
    Pose start;
    Direction direction;
    Length length;
    StartingOverlap starting_overlap = StartingOverlap::kHit;
};

/// Rigid bodies and their contacts. It knows nothing of what they stand for.
///
/// Arguments are trusted: ids name living bodies, and what comes from a file has been through validation.h.
/// Any change wakes what it affects. A reference to a Body lasts until the next add_body().
class Dynamics {
public:
    using ShapeSource = std::function<SharedShape(BodyId)>;

    Dynamics(const DynamicsSettings& settings, const Execution& execution);
    ~Dynamics();

    /// Only on a Dynamics that is still empty. Throws InputError for a state that save() cannot have given.
    void restore(const DynamicsState& state, const ShapeSource& shape_of);
    DynamicsState save() const;
    /// Between steps. Throws InvariantError.
    void check_invariants() const;

    /// It must outlive this.
    void set_observer(StageObserver& observer);
    StageObserver& observer() const;
    /// For other work of the same tick, on the thread that steps.
    WorkerPool& workers() const;

    /// It wakes every body.
    void set_gravity(const Vec3<Acceleration>& gravity);

    const Timing& timing() const;
    std::size_t body_count() const;
    std::size_t awake_count() const;
    /// So many bodies are near each other that further ones would get no contacts.
    bool is_overcrowded() const;
    std::uint64_t hash() const;
    const Body* find(BodyId id) const;
    const Body& body(BodyId id) const;

    /// Makes room for this many bodies in all, where growing as they come could take twice the memory.
    void reserve(std::size_t bodies);
    /// There must be fewer than limits::kBodies.
    BodyId add_body(const BodySpec& spec);
    void remove_body(BodyId id);
    /// Keeps mass, velocity and the contacts' impulses. The body stays asleep unless something dynamic touches it.
    void set_shape(BodyId id, SharedShape shape);
    /// The frame stays where it is, and each of its points keeps its velocity. Only a dynamic body uses `mass`.
    void reshape(BodyId id, SharedShape shape, const BodyTraits& traits, const MassProperties& mass);
    /// For a body that is neither static nor a real sensor. It stays in the sensors that it is in.
    void set_ghost(BodyId id, bool ghost);
    /// Lists it among the moved bodies, and wakes nothing.
    void note_moved(BodyId id);
    void set_watched(BodyId id, bool watched);
    void set_pose(BodyId id, const Pose& pose);
    /// Does nothing to a static body.
    void set_velocity(BodyId id, const Velocity& velocity, const AngularVelocity& angular_velocity);
    /// Does nothing unless the body is dynamic.
    void apply_impulse(BodyId id, const Vec3<Impulse>& impulse, const WorldPoint& point);
    /// Wakes the body, and starts its time to sleep again. No other change to a body that is awake does the latter.
    void keep_awake(BodyId id);
    /// A link can be made several times, and goes when either body does. Removing one that is not there does nothing.
    /// With BodyId::kNone as `second`, it ties the first to the world.
    void add_link(BodyId first, BodyId second, LinkKind kind);
    void remove_link(BodyId first, BodyId second, LinkKind kind);

    /// Of equal hits, the body with the lowest slot wins.
    std::optional<BodyHit> cast_ray(const WorldPoint& from, const Direction& direction, Length length,
                                    const QueryFilter& filter = {}) const;
    std::optional<BodyHit> sweep(const WorldSweep& path, const QueryFilter& filter = {}) const;
    /// Both in order of slot. The first goes by the bodies' boxes alone.
    std::vector<BodyId> bodies_near(const WorldPoint& centre, Length radius, const QueryFilter& filter = {}) const;
    std::vector<BodyId> overlapping(const Convex& convex, const Pose& pose, const QueryFilter& filter = {}) const;
    /// bodies_near() into a list that the caller keeps, for one who asks in every tick.
    void list_bodies_near(const WorldPoint& centre, Length radius, const QueryFilter& filter,
                          std::vector<BodyId>& found) const;
    /// A body that this dynamic one rests on with at least this friction, or BodyId::kNone.
    BodyId support_of(BodyId id, Tuning friction) const;
    /// The distance is negative from inside.
    BodyHit nearest_surface(BodyId id, const WorldPoint& point) const;

    /// The report lasts until the next step.
    const StepReport& step(ContactHook& hook, std::span<SubstepConstraint* const> constraints);
    /// The bodies that are awake, or have changed since forget_moved_bodies(), in order of slot.
    void list_moved_bodies(std::vector<BodyId>& moved);
    void forget_moved_bodies();
    /// In order of slot.
    void list_moving_kinematic_bodies(std::vector<BodyId>& moving);
    /// Those noted since the last call. A body in one may be gone.
    std::vector<SensorChange> take_sensor_changes();
    std::uint64_t saturations() const;

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace crumple::sim
