#include <algorithm>
#include <map>

#include "crumple/error.h"
#include "sim/dynamics/dynamics_parts.h"
#include "sim/dynamics/validation.h"

namespace crumple::sim {
namespace {

constexpr Aabb kEverywhere = Aabb{}.inflated(to<Length>(limits::kCoordinate) * 2);

void require_in_snapshot(bool condition, const char* what) {
    if (!condition) throw InputError(std::string("a body has an impossible ") + what);
}

// These bounds are wider than those on scenes: they only have to keep the arithmetic safe.
void validate_body(const Body& body) {
    constexpr Coordinate kFurthest = limits::kCoordinate * 2;
    require_in_snapshot(body.shape != nullptr && !(body.is_dynamic() && body.shape->is_mesh()), "shape");
    require_in_snapshot(highest(body.centre, {-kFurthest, -kFurthest, -kFurthest}) ==
                            lowest(body.centre, {kFurthest, kFurthest, kFurthest}),
                        "position");
    require_in_snapshot(is_unit(body.rotation), "rotation");
    require_in_snapshot(body.odometer >= Length{} && body.odometer.raw < std::int64_t{1} << 60, "odometer");
    require_in_snapshot(body.still_ticks >= 0 && body.still_ticks <= limits::kMaxTickRate, "sleep timer");
    const bool is_at_rest = body.velocity == Velocity{} && body.angular_velocity == AngularVelocity{};
    require_in_snapshot(body.asleep ? is_at_rest : !body.is_static(), "velocity");
    require_in_snapshot(largest_component(body.velocity) <= limits::kSpeed * 2, "velocity");
    validate(body.traits);
    const MassProperties& mass = body.mass;
    if (!body.is_dynamic()) {
        require_in_snapshot(mass == MassProperties{}, "mass");
        return;
    }
    require_in_snapshot(mass.mass > Mass{} && mass.mass <= limits::kMaxMass * 1'000 && is_unit(mass.axes), "mass");
    require_in_snapshot(body.shape->bounds().inflated(limits::kMaxMovingSize).contains({mass.centre, mass.centre}),
                        "centre of mass");
}

void validate_links(const BodyStore& bodies) {
    std::map<std::tuple<BodyId, BodyId, LinkKind>, int> balance;
    for (const Body& body : bodies.slots()) {
        for (const Link& link : body.links) {
            require_in_snapshot(bodies.find(link.other) != nullptr && link.other != body.id, "link");
            balance[{std::min(body.id, link.other), std::max(body.id, link.other), link.kind}] +=
                body.id < link.other ? 1 : -1;
        }
    }
    for (const auto& [link, surplus] : balance) require_in_snapshot(surplus == 0, "link");
}

void validate_manifold(const Manifold& manifold) {
    validate_direction(manifold.normal);
    validate_direction(manifold.tangent);
    validate(Material{manifold.friction, manifold.restitution});
    require_in_snapshot(manifold.point_count >= 1 && manifold.point_count <= kMaxContactPoints, "contact");
}

}  // namespace

DynamicsState Dynamics::save() const {
    const Stage& stage = parts_->stage;
    DynamicsState state{.free_ids = {stage.bodies.free_ids().begin(), stage.bodies.free_ids().end()},
                        .pairs = stage.broadphase.save()};
    state.bodies.reserve(stage.bodies.count());
    for (const Body& body : stage.bodies.slots()) {
        if (body.id != BodyId::kNone) state.bodies.push_back({body, body.proxy_box.widened()});
    }
    return state;
}

void Dynamics::restore(const DynamicsState& state, const ShapeSource& shape_of) {
    Stage& stage = parts_->stage;
    stage.bodies.restore(state.bodies, state.free_ids);
    for (const BodyState& saved : state.bodies) {
        Body& body = stage.bodies[saved.id];
        body.shape = shape_of(body.id);
        validate_body(body);
        const Aabb& box = saved.proxy_box;
        require_in_snapshot(lowest(box.low, box.high) == box.low && kEverywhere.contains(box), "box");
        body.proxy_box = GridBox::around(box);
        body.update_build();
        body.update_frame();
        stage.narrowphases.front().predict(body, stage.bodies.sweep_of(slot_of(body.id)));
        stage.bodies.touch(body);
    }
    validate_links(stage.bodies);
    for (const Pair& pair : state.pairs) {
        require_in_snapshot(kEverywhere.contains({pair.found_in.offset, pair.found_in.offset}), "contact");
        std::ranges::for_each(pair.manifolds, validate_manifold);
    }
    stage.broadphase.restore(state.pairs);
}

}  // namespace crumple::sim
