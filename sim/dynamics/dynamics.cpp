// The step, and the changes that can be made to bodies. Queries and snapshots have files of their own.
#include "sim/dynamics/dynamics.h"

#include <algorithm>
#include <utility>

#include "sim/dynamics/dynamics_parts.h"

namespace crumple::sim {
namespace {

void set_mass(Body& body, const MassProperties& mass) {
    body.mass = body.is_dynamic() ? mass : MassProperties{};
    body.update_build();
}

void place_origin(Body& body, const Pose& pose) {
    body.rotation = pose.rotation;
    body.centre = pose.to_world(body.mass.centre);
    body.update_frame();
}

// Ends every change: the body and what it disturbs wake, and the broadphase follows.
void settle_change(Stage& stage, Body& body) {
    if (body.is_static()) {
        body.velocity = {};
        body.angular_velocity = {};
    }
    stage.saturations += body.limit_speeds() ? 1 : 0;
    if (body.is_dynamic()) {
        stage.wake(body);
    } else {
        stage.bodies.set_asleep(body, body.velocity == Velocity{} && body.angular_velocity == AngularVelocity{});
        for (const Link& link : body.links) stage.wake(stage.bodies[link.other]);
    }
    stage.refresh(body);
}

void erase_one(std::vector<Link>& links, const Link& link) {
    const auto found = std::ranges::find(links, link);
    if (found != links.end()) links.erase(found);
}

void relink(Stage& stage, Body& a, Body& b, LinkKind kind) {
    // Noting what a sleeping car stands on is no reason to wake it.
    if (kind != LinkKind::kSupport || !a.asleep || !b.asleep) {
        stage.wake(a);
        stage.wake(b);
    }
    Pair* pair = kind == LinkKind::kJointWithoutContacts ? stage.broadphase.find_pair(a, b) : nullptr;
    if (pair != nullptr) pair->invalidate();
}

void tie_to_world(Stage& stage, Body& body, bool is_added) {
    if (is_added) {
        ++body.world_ties;
    } else if (body.world_ties > 0) {
        --body.world_ties;
    }
    stage.wake(body);
}

}  // namespace

Dynamics::Dynamics(const DynamicsSettings& settings, const Execution& execution)
    : parts_(std::make_unique<Parts>(settings, execution)) {}

Dynamics::~Dynamics() = default;

void Dynamics::set_observer(StageObserver& observer) {
    parts_->stage.observer = &observer;
    parts_->stage.workers.set_observer(observer);
}

StageObserver& Dynamics::observer() const { return *parts_->stage.observer; }
const Timing& Dynamics::timing() const { return parts_->stage.timing; }
std::size_t Dynamics::body_count() const { return parts_->stage.bodies.count(); }
bool Dynamics::is_overcrowded() const { return parts_->stage.broadphase.is_full(); }
std::uint64_t Dynamics::hash() const { return parts_->stage.bodies.hash(); }
const Body* Dynamics::find(BodyId id) const { return parts_->stage.bodies.find(id); }
const Body& Dynamics::body(BodyId id) const { return parts_->stage.bodies[id]; }
std::uint64_t Dynamics::saturations() const { return parts_->stage.saturations; }
void Dynamics::list_moved_bodies(std::vector<BodyId>& moved) { parts_->stage.bodies.list_moved(moved); }
void Dynamics::forget_moved_bodies() { parts_->stage.bodies.forget_moved(); }
std::size_t Dynamics::awake_count() const { return parts_->stage.bodies.awake_slots().size(); }
void Dynamics::list_moving_kinematic_bodies(std::vector<BodyId>& moving) {
    BodyStore& bodies = parts_->stage.bodies;
    moving.clear();
    for (const std::uint32_t slot : bodies.awake_slots()) {
        if (!bodies.sweep_of(slot).is_dynamic) moving.push_back(bodies.at(slot).id);
    }
}

std::vector<SensorChange> Dynamics::take_sensor_changes() {
    return std::exchange(parts_->stage.broadphase.sensor_changes(), {});
}

const StepReport& Dynamics::step(ContactHook& hook, std::span<SubstepConstraint* const> constraints) {
    Parts& parts = *parts_;
    parts.contact_finder.begin_step();
    for (int round = 0;; ++round) {
        observer().begin(TickStage::kContacts);
        parts.solver.solve(parts.contact_finder.find(), hook, constraints);
        observer().begin(TickStage::kBreaks);
        const std::span<const SolvedContact> solved = parts.solver.solved_contacts();
        if (round == ContactHook::kMostRounds || !hook.after_solve(solved, round)) break;
    }
    observer().begin(TickStage::kIntegrate);
    for (SubstepConstraint* constraint : constraints) constraint->commit();

    SolverBodies& bodies = parts.solver.bodies();
    const std::span<const ContactEntry> contacts = parts.solver.contacts();
    parts.solver.keep_contacts(parts.report.hits);
    parts.integrator.correct_free_flight(bodies, contacts);
    parts.tunnel_guard.shorten_movements(bodies);
    parts.integrator.move_bodies(bodies);
    observer().begin(TickStage::kSleep);
    parts.islands.put_to_sleep(bodies, contacts);
    parts.report.contacts = contacts.size();
    return parts.report;
}

void Dynamics::reserve(std::size_t bodies) { parts_->stage.bodies.reserve(bodies); }

BodyId Dynamics::add_body(const BodySpec& spec) {
    Stage& stage = parts_->stage;
    Body& body = stage.bodies.allocate();
    body.shape = spec.shape;
    body.traits = spec.traits;
    body.watched = spec.watched;
    body.velocity = spec.placement.velocity;
    body.angular_velocity = spec.placement.angular_velocity;
    set_mass(body, spec.mass);
    place_origin(body, spec.placement.pose);
    settle_change(stage, body);
    if (body.asleep) stage.wake_neighbours(body);
    return body.id;
}

void Dynamics::remove_body(BodyId id) {
    Stage& stage = parts_->stage;
    Body& body = stage.bodies[id];
    stage.wake_neighbours(body);
    for (const Link& link : body.links) erase_one(stage.bodies[link.other].links, {id, link.kind});
    stage.broadphase.remove(body);
    stage.bodies.release(body);
}

void Dynamics::set_shape(BodyId id, SharedShape shape) {
    Stage& stage = parts_->stage;
    Body& body = stage.bodies[id];
    if (body.is_static()) stage.wake_neighbours(body);
    body.shape = std::move(shape);
    body.update_build();
    stage.refresh(body);
    stage.wake_neighbours(body);
}

void Dynamics::reshape(BodyId id, SharedShape shape, const BodyTraits& traits, const MassProperties& mass) {
    Stage& stage = parts_->stage;
    Body& body = stage.bodies[id];
    stage.wake_neighbours(body);
    if (traits != body.traits) stage.broadphase.remove(body);
    const Pose pose = body.pose();
    const WorldPoint old_centre = body.centre;
    body.shape = std::move(shape);
    body.traits = traits;
    set_mass(body, mass);
    place_origin(body, pose);
    body.velocity += cross(body.angular_velocity, offset_between(old_centre, body.centre));
    settle_change(stage, body);
    if (body.asleep) stage.wake_neighbours(body);
}

void Dynamics::set_watched(BodyId id, bool watched) {
    Stage& stage = parts_->stage;
    Body& body = stage.bodies[id];
    body.watched = stage.bodies.sweep_of(slot_of(id)).is_watched = watched;
    body.update_build();
    stage.bodies.touch(body);
}

void Dynamics::set_pose(BodyId id, const Pose& pose) {
    Stage& stage = parts_->stage;
    Body& body = stage.bodies[id];
    stage.wake_neighbours(body);
    place_origin(body, pose);
    settle_change(stage, body);
    if (body.asleep) stage.wake_neighbours(body);
}

void Dynamics::set_velocity(BodyId id, const Velocity& velocity, const AngularVelocity& angular_velocity) {
    Stage& stage = parts_->stage;
    Body& body = stage.bodies[id];
    if (body.is_static()) return;
    body.velocity = velocity;
    body.angular_velocity = angular_velocity;
    for (const Neighbour& neighbour : body.neighbours) stage.broadphase.pair(neighbour.pair).collided_in_step = 0;
    settle_change(stage, body);
}

void Dynamics::apply_impulse(BodyId id, const Vec3<Impulse>& impulse, const WorldPoint& point) {
    const Body& body = parts_->stage.bodies[id];
    if (!body.is_dynamic()) return;
    // A blow past the limits keeps its direction.
    const auto bounded = [](const auto& vector, auto limit) {
        const auto whole = polar(vector);
        return along(whole.direction, to<decltype(limit)>(std::min(whole.length, wide(limit))));
    };
    const auto spin = body.spin_from(cross(wide(offset_between(body.centre, point)), impulse));
    set_velocity(id, body.velocity + bounded(impulse * body.build.inverse_mass, limits::kSpeed * 3),
                 body.angular_velocity + bounded(spin, limits::kAngularSpeed * 2));
}

void Dynamics::keep_awake(BodyId id) {
    Stage& stage = parts_->stage;
    Body& body = stage.bodies[id];
    stage.wake(body);
    if (std::exchange(body.still_ticks, 0) != 0) stage.bodies.touch(body);
}

void Dynamics::add_link(BodyId first, BodyId second, LinkKind kind) {
    Stage& stage = parts_->stage;
    if (second == BodyId::kNone) return tie_to_world(stage, stage.bodies[first], true);
    stage.bodies[first].links.push_back({second, kind});
    stage.bodies[second].links.push_back({first, kind});
    relink(stage, stage.bodies[first], stage.bodies[second], kind);
}

void Dynamics::remove_link(BodyId first, BodyId second, LinkKind kind) {
    if (find(first) == nullptr) return;
    Stage& stage = parts_->stage;
    if (second == BodyId::kNone) return tie_to_world(stage, stage.bodies[first], false);
    if (find(second) == nullptr) return;
    erase_one(stage.bodies[first].links, {second, kind});
    erase_one(stage.bodies[second].links, {first, kind});
    relink(stage, stage.bodies[first], stage.bodies[second], kind);
}

}  // namespace crumple::sim
