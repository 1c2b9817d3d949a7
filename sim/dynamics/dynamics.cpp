#include "sim/dynamics/dynamics.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "sim/collision/beam.h"
#include "sim/dynamics/contact_finder.h"
#include "sim/dynamics/integration.h"
#include "sim/dynamics/islands.h"
#include "sim/dynamics/overlap_easer.h"
#include "sim/dynamics/solver.h"
#include "sim/dynamics/stillness.h"
#include "sim/dynamics/tunnel_guard.h"
#include "sim/dynamics/validation.h"
#include "sim/math/assert.h"
#include "sim/math/checks.h"

namespace crumple::sim {
namespace {

void set_mass(Body& body, const MassProperties& mass) {
    body.mass = body.is_dynamic() ? mass : MassProperties{};
    body.update_build();
}

void place_origin(Body& body, const Pose& pose) {
    CRUMPLE_ASSERT(is_nearly_unit(pose.rotation));
    body.rotation = pose.rotation;
    body.centre = pose.to_world(body.mass.centre);
    body.update_frame();
}

// A step looks only at the pairs of what is awake, and a kinematic body at rest never is. So its sensors look now.
void sense_at_rest(BodyManager& manager, const Body& body) {
    for (const Neighbour& neighbour : manager.broadphase.neighbours_of(body)) {
        const Body& other = manager.bodies.at(neighbour.slot);
        if (!other.asleep || other.is_dynamic() || !(body.traits.senses() || other.traits.senses())) continue;
        Pair* pair = &manager.broadphase.pair(neighbour.pair);
        manager.narrowphases.front().collide_again(body, {&pair, 1});
        if (std::exchange(pair->overlap_changed, false)) manager.broadphase.report_overlap(*pair);
    }
}

// Ends every change: the body and what it disturbs wake, and the broadphase follows.
void settle_change(BodyManager& manager, Body& body) {
    CRUMPLE_ASSERT(body.shape != nullptr && body.id != BodyId::kNone);
    if (body.is_static()) {
        body.velocity = {};
        body.angular_velocity = {};
    }
    manager.saturations += body.limit_speeds() ? 1 : 0;
    if (body.is_dynamic()) {
        manager.wake(body);
    } else {
        manager.bodies.set_asleep(body, body.velocity == Velocity{} && body.angular_velocity == AngularVelocity{});
        for (const Link& link : body.links) manager.wake(manager.bodies[link.other]);
    }
    manager.refresh(body);
    if (body.asleep) sense_at_rest(manager, body);
}

// For a body that has been put somewhere, rather than moved there.
void settle_arrival(BodyManager& manager, Body& body) {
    settle_change(manager, body);
    if (body.asleep) manager.wake_neighbours(body);
    for (const Neighbour& neighbour : manager.broadphase.neighbours_of(body))
        manager.broadphase.pair(neighbour.pair).suspect_entangled();
}

void erase_one(std::vector<Link>& links, const Link& link) {
    const auto found = std::ranges::find(links, link);
    if (found != links.end()) links.erase(found);
}

void relink(BodyManager& manager, Body& a, Body& b, LinkKind kind) {
    CRUMPLE_ASSERT(&a != &b);
    // Noting what a sleeping car stands on is no reason to wake it.
    if (kind != LinkKind::kSupport || !a.asleep || !b.asleep) {
        manager.wake(a);
        manager.wake(b);
    }
    Pair* pair = kind == LinkKind::kJointWithoutContacts ? manager.broadphase.find_pair(a, b) : nullptr;
    if (pair != nullptr) pair->invalidate();
}

void tie_to_world(BodyManager& manager, Body& body, bool is_added) {
    CRUMPLE_ASSERT(is_added || body.world_ties > 0);
    is_added ? ++body.world_ties : --body.world_ties;
    manager.wake(body);
}

bool passes(const Body& body, const QueryFilter& filter) {
    return !body.traits.sensor && body.id != filter.ignore && filter.filter.meets(body.traits.filter);
}

// A tank that is easing out of a car must not stand on it.
bool are_entangled(const BodyManager& manager, BodyId id, const Body& other) {
    return std::ranges::any_of(other.neighbours, [&](const Neighbour& neighbour) {
        return id != BodyId::kNone && neighbour.slot == slot_of(id) &&
               manager.broadphase.pair(neighbour.pair).depth_to_ease > Pair::kMayBeEntangled;
    });
}

BodyHit in_world(const Body& body, const ShapeHit& hit) {
    return {body.id,
            hit.part,
            hit.distance,
            body.origin + rotate(body.basis, hit.point),
            rotate(body.basis, hit.normal),
            body.shape->material_of(hit.part, body.traits.material)};
}

// Rotating a vector is safe only up to kMaxOffset. Wide numbers take over for the rare longer one.
Offset to_local(const Body& body, const WorldPoint& point) {
    const Offset offset = offset_between(body.origin, point);
    return component_sum(offset) <= kMaxOffset ? unrotate(body.basis, offset)
                                               : to<Length>(unrotate(body.basis, wide(offset)));
}

Transform placed_in(const Body& body, const Pose& pose) {
    return {inverse(body.basis) * basis_of(pose.rotation), to_local(body, pose.position)};
}

// `bounds` is the moving thing's box around `start`, in the world's orientation. cast(body, from, length) gets only the
// part of the path that is near the body, so a path may cross the whole world.
template <class Cast>
std::optional<BodyHit> first_hit(const BodyManager& manager, const WorldPoint& start, const Aabb& bounds,
                                 const Direction& direction, Length length, const QueryFilter& filter, Cast cast) {
    CRUMPLE_ASSERT(length >= Length{});
    Beam beam{to<Length>(start) + bounds.centre(), direction, length, bounds.size() / 2};
    const Length reach = component_sum(highest(-bounds.low, bounds.high));
    std::optional<BodyHit> first;
    const auto try_body = [&](std::uint32_t slot) {
        const Body& body = manager.bodies.at(slot);
        if (!passes(body, filter)) return;
        // Always the whole path, so that a hit does not depend on which bodies came before.
        const Beam local{to_local(body, start), unrotate(body.basis, direction), length, {reach, reach, reach}};
        if (!local.touches(body.shape->bounds())) return;
        const Length skipped = local.distance_to(body.shape->bounds());
        const Length crossing = std::min(component_sum(body.shape->bounds().size()) + reach * 4 + 1_m, kMaxOffset);
        const Offset from = local.from() + along(local.direction(), skipped);
        std::optional<ShapeHit> hit =
            cast(body, Segment{from, local.direction(), std::min(length - skipped, crossing)});
        if (!hit) return;
        hit->distance += skipped;
        CRUMPLE_ASSERT(hit->distance >= Length{});
        if (first && std::pair{hit->distance, slot} > std::pair{first->distance, slot_of(first->body)}) return;
        first = in_world(body, *hit);
        beam.set_length(hit->distance);
    };
    const GridBox on_grid = GridBox::around(beam.bounds());
    manager.broadphase.search([&](const GridBox& box) { return box.overlaps(on_grid) && beam.touches(box.widened()); },
                              try_body);
    return first;
}

template <class Accept>
void list_bodies_in(const BodyManager& manager, const Aabb& region, const QueryFilter& filter,
                    std::vector<BodyId>& found, Accept accept) {
    found.clear();
    const GridBox on_grid = GridBox::around(region);
    manager.broadphase.search([&](const GridBox& box) { return box.overlaps(on_grid); },
                              [&](std::uint32_t slot) {
                                  const Body& body = manager.bodies.at(slot);
                                  if (passes(body, filter) && body.bounds().overlaps(region) && accept(body))
                                      found.push_back(body.id);
                              });
    std::ranges::sort(found, {}, slot_of);
}

constexpr Aabb kEverywhere = Aabb{}.inflated(to<Length>(limits::kCoordinate) * 2);

// These bounds are wider than those on scenes: they only have to keep the arithmetic safe.
void validate_body(const Body& body) {
    constexpr Coordinate kFurthest = limits::kCoordinate * 2;
    require(body.shape != nullptr && !(body.is_dynamic() && body.shape->is_mesh()), "a body has an impossible shape");
    require(highest(body.centre, {-kFurthest, -kFurthest, -kFurthest}) ==
                lowest(body.centre, {kFurthest, kFurthest, kFurthest}),
            "a body has an impossible position");
    require(is_unit(body.rotation), "a body has an impossible rotation");
    require(body.odometer >= Length{} && body.odometer.raw < std::int64_t{1} << 60,
            "a body has an impossible odometer");
    require(body.still_ticks >= 0 && body.still_ticks <= limits::kMaxTickRate, "a body has an impossible sleep timer");
    const Vec3<Displacement> reach{kRattleReach, kRattleReach, kRattleReach};
    for (const Vec3<Displacement>& wander : {body.wander.linear, body.wander.angular})
        require(highest(wander, -reach) == lowest(wander, reach), "a body has an impossible sleep timer");
    const bool is_at_rest = body.velocity == Velocity{} && body.angular_velocity == AngularVelocity{};
    require(!body.asleep || is_at_rest, "a body has an impossible velocity");
    require(largest_component(body.velocity) <= limits::kSpeed * 2, "a body has an impossible velocity");
    validate(body.traits);
    const MassProperties& mass = body.mass;
    if (!body.is_dynamic()) {
        require(mass == MassProperties{}, "a body has an impossible mass");
        return;
    }
    require(mass.mass >= limits::kMinMass / 1'000 && mass.mass <= limits::kMaxMass * 1'000 && is_unit(mass.axes),
            "a body has an impossible mass");
    require(body.shape->bounds().inflated(limits::kMaxMovingSize).contains({mass.centre, mass.centre}),
            "a body has an impossible centre of mass");
}

void validate_manifold(const Manifold& manifold) {
    validate_direction(manifold.normal);
    validate_direction(manifold.tangent);
    validate(Material{manifold.friction, manifold.restitution});
    require(manifold.point_count >= 1 && manifold.point_count <= kMaxContactPoints && has_solvable_ranges(manifold),
            "a body has an impossible contact");
}

}  // namespace

/// The phases of a step, in order. Only the body manager has state that outlives one.
struct Dynamics::Parts {
    Parts(const DynamicsSettings& settings, const Execution& execution)
        : manager(settings, execution), solver(manager, execution.simd) {}

    BodyManager manager;
    ContactFinder contact_finder{manager};
    Solver solver;
    OverlapEaser overlap_easer{manager};
    TunnelGuard tunnel_guard{manager};
    Integrator integrator{manager};
    Islands islands{manager};
    StepReport report;
};

Dynamics::Dynamics(const DynamicsSettings& settings, const Execution& execution)
    : parts_(std::make_unique<Parts>(settings, execution)) {
    CRUMPLE_ASSERT(largest_component(settings.gravity) <= limits::kGravity);
}

Dynamics::~Dynamics() = default;

void Dynamics::set_observer(StageObserver& observer) {
    parts_->manager.observer = &observer;
    parts_->manager.workers.set_observer(observer);
}

StageObserver& Dynamics::observer() const { return *parts_->manager.observer; }
WorkerPool& Dynamics::workers() const { return parts_->manager.workers; }
const Timing& Dynamics::timing() const { return parts_->manager.timing; }
std::size_t Dynamics::body_count() const { return parts_->manager.bodies.count(); }
bool Dynamics::is_overcrowded() const { return parts_->manager.broadphase.is_full(); }
std::uint64_t Dynamics::hash() const { return parts_->manager.bodies.hash(); }
const Body* Dynamics::find(BodyId id) const { return parts_->manager.bodies.find(id); }
const Body& Dynamics::body(BodyId id) const { return parts_->manager.bodies[id]; }
std::uint64_t Dynamics::saturations() const { return parts_->manager.saturations; }
void Dynamics::list_moved_bodies(std::vector<BodyId>& moved) { parts_->manager.bodies.list_moved(moved); }
void Dynamics::forget_moved_bodies() { parts_->manager.bodies.forget_moved(); }
std::size_t Dynamics::awake_count() const { return parts_->manager.bodies.awake_slots().size(); }
void Dynamics::list_moving_kinematic_bodies(std::vector<BodyId>& moving) {
    BodyStore& bodies = parts_->manager.bodies;
    moving.clear();
    for (const std::uint32_t slot : bodies.awake_slots()) {
        if (!bodies.sweep_of(slot).is_dynamic) moving.push_back(bodies.at(slot).id);
    }
}

std::vector<SensorChange> Dynamics::take_sensor_changes() {
    return std::exchange(parts_->manager.broadphase.sensor_changes(), {});
}

const StepReport& Dynamics::step(ContactHook& hook, std::span<SubstepConstraint* const> constraints) {
    Parts& parts = *parts_;
    parts.contact_finder.begin_step();
    for (int round = 0;; ++round) {
        CRUMPLE_ASSERT(round <= ContactHook::kMostRounds);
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
    parts.overlap_easer.ease(parts.contact_finder.entangled(), bodies);
    parts.tunnel_guard.shorten_movements(bodies);
    parts.integrator.move_bodies(bodies);
    observer().begin(TickStage::kSleep);
    parts.islands.put_to_sleep(bodies, contacts);
    parts.report.contacts = contacts.size();
    return parts.report;
}

void Dynamics::reserve(std::size_t bodies) { parts_->manager.bodies.reserve(bodies); }

BodyId Dynamics::add_body(const BodySpec& spec) {
    BodyManager& manager = parts_->manager;
    Body& body = manager.bodies.allocate();
    body.shape = spec.shape;
    body.traits = spec.traits;
    body.watched = spec.watched;
    body.velocity = spec.placement.velocity;
    body.angular_velocity = spec.placement.angular_velocity;
    set_mass(body, spec.mass);
    place_origin(body, spec.placement.pose);
    settle_arrival(manager, body);
    return body.id;
}

void Dynamics::remove_body(BodyId id) {
    BodyManager& manager = parts_->manager;
    Body& body = manager.bodies[id];
    manager.wake_neighbours(body);
    for (const Link& link : body.links) erase_one(manager.bodies[link.other].links, {id, link.kind});
    CRUMPLE_ASSERT(find(id) == &body);
    manager.broadphase.remove(body);
    manager.bodies.release(body);
}

void Dynamics::set_shape(BodyId id, SharedShape shape) {
    CRUMPLE_ASSERT(shape != nullptr);
    BodyManager& manager = parts_->manager;
    Body& body = manager.bodies[id];
    if (body.is_static()) manager.wake_neighbours(body);
    body.shape = std::move(shape);
    body.update_build();
    manager.refresh(body);
    manager.wake_neighbours(body);
}

void Dynamics::reshape(BodyId id, SharedShape shape, const BodyTraits& traits, const MassProperties& mass) {
    CRUMPLE_ASSERT(shape != nullptr);
    BodyManager& manager = parts_->manager;
    Body& body = manager.bodies[id];
    manager.wake_neighbours(body);
    if (traits != body.traits) manager.broadphase.remove(body);
    const Pose pose = body.pose();
    const WorldPoint old_centre = body.centre;
    body.shape = std::move(shape);
    body.traits = traits;
    set_mass(body, mass);
    place_origin(body, pose);
    body.velocity += cross(body.angular_velocity, offset_between(old_centre, body.centre));
    settle_change(manager, body);
    if (body.asleep) manager.wake_neighbours(body);
}

void Dynamics::set_ghost(BodyId id, bool ghost) {
    BodyManager& manager = parts_->manager;
    Body& body = manager.bodies[id];
    if (body.is_static() || body.traits.senses()) return;
    manager.wake_neighbours(body);
    manager.broadphase.part_from_solids(body);
    body.traits.sensor = body.traits.ghost = ghost;
    body.update_build();
    settle_change(manager, body);
    manager.broadphase.place(body);
}

void Dynamics::note_moved(BodyId id) { parts_->manager.bodies.touch(parts_->manager.bodies[id]); }

void Dynamics::set_watched(BodyId id, bool watched) {
    BodyManager& manager = parts_->manager;
    Body& body = manager.bodies[id];
    body.watched = manager.bodies.sweep_of(slot_of(id)).is_watched = watched;
    body.update_build();
    manager.bodies.touch(body);
}

void Dynamics::set_pose(BodyId id, const Pose& pose) {
    BodyManager& manager = parts_->manager;
    Body& body = manager.bodies[id];
    manager.wake_neighbours(body);
    place_origin(body, pose);
    settle_arrival(manager, body);
}

void Dynamics::set_velocity(BodyId id, const Velocity& velocity, const AngularVelocity& angular_velocity) {
    BodyManager& manager = parts_->manager;
    Body& body = manager.bodies[id];
    if (body.is_static()) return;
    body.velocity = velocity;
    body.angular_velocity = angular_velocity;
    for (const Neighbour& neighbour : body.neighbours) manager.broadphase.pair(neighbour.pair).collided_in_step = 0;
    settle_change(manager, body);
}

void Dynamics::apply_impulse(BodyId id, const Vec3<Impulse>& impulse, const WorldPoint& point) {
    const Body& body = parts_->manager.bodies[id];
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

void Dynamics::set_gravity(const Vec3<Acceleration>& gravity) {
    BodyManager& manager = parts_->manager;
    manager.settings.gravity = gravity;
    for (Narrowphase& narrowphase : manager.narrowphases) narrowphase.set_gravity(gravity);
    for (const Body& body : manager.bodies.slots()) {
        if (find(body.id) == &body && body.is_dynamic()) keep_awake(body.id);
    }
}

void Dynamics::keep_awake(BodyId id) {
    BodyManager& manager = parts_->manager;
    Body& body = manager.bodies[id];
    manager.wake(body);
    if (std::exchange(body.still_ticks, 0) != 0) manager.bodies.touch(body);
}

void Dynamics::add_link(BodyId first, BodyId second, LinkKind kind) {
    CRUMPLE_ASSERT(find(first) != nullptr && first != second);
    CRUMPLE_ASSERT(second == BodyId::kNone || find(second) != nullptr);
    BodyManager& manager = parts_->manager;
    if (second == BodyId::kNone) return tie_to_world(manager, manager.bodies[first], true);
    manager.bodies[first].links.push_back({second, kind});
    manager.bodies[second].links.push_back({first, kind});
    relink(manager, manager.bodies[first], manager.bodies[second], kind);
}

void Dynamics::remove_link(BodyId first, BodyId second, LinkKind kind) {
    CRUMPLE_ASSERT(second != BodyId::kNone || kind != LinkKind::kSupport);
    if (find(first) == nullptr) return;
    BodyManager& manager = parts_->manager;
    if (second == BodyId::kNone) return tie_to_world(manager, manager.bodies[first], false);
    if (find(second) == nullptr) return;
    erase_one(manager.bodies[first].links, {second, kind});
    erase_one(manager.bodies[second].links, {first, kind});
    relink(manager, manager.bodies[first], manager.bodies[second], kind);
}

std::optional<BodyHit> Dynamics::cast_ray(const WorldPoint& from, const Direction& direction, Length length,
                                          const QueryFilter& filter) const {
    return first_hit(parts_->manager, from, {}, direction, length, filter,
                     [](const Body& body, const Segment& ray) { return sim::cast_ray(*body.shape, ray); });
}

std::optional<BodyHit> Dynamics::sweep(const WorldSweep& path, const QueryFilter& filter) const {
    const Basis basis = basis_of(path.start.rotation);
    return first_hit(parts_->manager, path.start.position, path.convex.bounds().transformed({basis}), path.direction,
                     path.length, filter, [&](const Body& body, const Segment& near) {
                         if (are_entangled(parts_->manager, filter.ignore, body)) return std::optional<ShapeHit>();
                         const Transform start{inverse(body.basis) * basis, near.from};
                         return sim::sweep(*body.shape,
                                           {path.convex, start, near.direction, near.length, path.starting_overlap});
                     });
}

std::vector<BodyId> Dynamics::bodies_near(const WorldPoint& centre, Length radius, const QueryFilter& filter) const {
    std::vector<BodyId> found;
    list_bodies_near(centre, radius, filter, found);
    return found;
}

void Dynamics::list_bodies_near(const WorldPoint& centre, Length radius, const QueryFilter& filter,
                                std::vector<BodyId>& found) const {
    CRUMPLE_ASSERT(radius >= Length{});
    const Offset middle = to<Length>(centre);
    list_bodies_in(parts_->manager, Aabb{middle, middle}.inflated(radius), filter, found,
                   [](const Body&) { return true; });
}

std::vector<BodyId> Dynamics::overlapping(const Convex& convex, const Pose& pose, const QueryFilter& filter) const {
    const Aabb region = convex.bounds().transformed({basis_of(pose.rotation), to<Length>(pose.position)});
    std::vector<BodyId> found;
    list_bodies_in(parts_->manager, region, filter, found,
                   [&](const Body& body) { return overlaps(*body.shape, convex, placed_in(body, pose)); });
    return found;
}

BodyId Dynamics::support_of(BodyId id, Tuning friction) const {
    const BodyManager& manager = parts_->manager;
    for (const Neighbour& neighbour : body(id).neighbours) {
        const Pair& pair = manager.broadphase.pair(neighbour.pair);
        const auto bears = [&](const Manifold& manifold) {
            const Ratio upness = pair.b == id ? manifold.normal.y : -manifold.normal.y;
            return upness > 0.5_ratio && manifold.friction >= friction &&
                   std::ranges::any_of(manifold.points,
                                       [](const ManifoldPoint& point) { return point.impulse > Speed{}; });
        };
        if (std::ranges::any_of(pair.manifolds, bears)) return pair.a == id ? pair.b : pair.a;
    }
    return BodyId::kNone;
}

BodyHit Dynamics::nearest_surface(BodyId id, const WorldPoint& point) const {
    const Body& target = body(id);
    // From further away, the nearest place is the same for all purposes.
    const Offset local = to_local(target, point);
    const Aabb& bounds = target.shape->bounds();
    const Offset on_bounds = highest(bounds.low, lowest(bounds.high, local));
    const Polar<Length> outside = polar(local - on_bounds);
    const Length skipped = std::max(outside.length - 500_m, Length{});
    ShapeHit hit = sim::nearest_surface(*target.shape, local - along(outside.direction, skipped));
    hit.distance += skipped;
    return in_world(target, hit);
}

void Dynamics::check_invariants() const {
    parts_->manager.bodies.check_invariants();
    parts_->manager.broadphase.check_invariants();
}

DynamicsState Dynamics::save() const {
    const BodyManager& manager = parts_->manager;
    DynamicsState state{.free_ids = {manager.bodies.free_ids().begin(), manager.bodies.free_ids().end()},
                        .pairs = manager.broadphase.save()};
    state.bodies.reserve(manager.bodies.count());
    for (const Body& body : manager.bodies.slots()) {
        if (body.id != BodyId::kNone) state.bodies.push_back({body, body.proxy_box.widened(), body.proxy_shift});
    }
    return state;
}

void Dynamics::restore(const DynamicsState& state, const ShapeSource& shape_of) {
    BodyManager& manager = parts_->manager;
    manager.bodies.restore(state.bodies, state.free_ids);
    for (const BodyState& saved : state.bodies) {
        Body& body = manager.bodies[saved.id];
        body.shape = shape_of(body.id);
        validate_body(body);
        const Aabb& box = saved.proxy_box;
        require(lowest(box.low, box.high) == box.low && kEverywhere.contains(box), "a body has an impossible box");
        body.proxy_box = GridBox::around(box);
        body.proxy_shift = saved.proxy_shift;
        for (int axis = 0; axis < 3; ++axis) {
            const std::int64_t room = std::int64_t{body.proxy_box.high[axis]} - body.proxy_box.low[axis];
            require(std::abs(std::int64_t{body.proxy_shift[axis]}) <= (body.is_static() ? 0 : room),
                    "a body has an impossible box");
        }
        body.update_build();
        body.update_frame();
        manager.narrowphases.front().predict(body, manager.bodies.sweep_of(slot_of(body.id)));
        manager.bodies.touch(body);
    }

    for (const Pair& pair : state.pairs) {
        require(kEverywhere.contains({pair.found_in.offset, pair.found_in.offset}), "a body has an impossible contact");
        require_within(pair.depth_to_ease, {}, kMaxOffset * 4, "a body has an impossible contact");
        require_within(pair.room, {}, kMaxOffset * 4, "a body has an impossible contact");
        require(pair.room == Length{} || (is_unit(pair.found_in.rotation_a) && is_unit(pair.found_in.rotation_b) &&
                                          largest_component(pair.found_in.offset) <= limits::kMaxStaticSize * 2),
                "a body has an impossible contact");
        std::ranges::for_each(pair.manifolds, validate_manifold);
    }
    manager.broadphase.restore(state.pairs);
}

}  // namespace crumple::sim
