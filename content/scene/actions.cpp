#include "content/scene/actions.h"

#include <fmt/core.h>

#include "content/reading/common_keys.h"
#include "content/reading/shapes.h"
#include "content/text/text.h"

namespace crumple::content {
namespace {

constexpr Range kBlastRadius{0, 1000, "m"};
constexpr Range kBlastImpulse{0, 1e9, "N s/m^2"};

sim::WorldPoint read_point(const Field& point) { return point.vector<sim::Coordinate>(ranges::kCoordinate); }

sim::Pose read_pose(const Field& position, const Field& action) {
    return {read_point(position), action["rotation"].rotation()};
}

sim::EntityId optional_entity(const Field& name, const Targets& targets) {
    return name ? targets.entity(name).id : sim::EntityId::kNone;
}

template <class Query>
sim::Command with_query_keys(Query query, const Field& action, const Targets& targets) {
    read_layers(action["collides_with"], query.mask);
    action["id"].read(query.id, 0, UINT32_MAX);
    query.ignore = optional_entity(action["ignore"], targets);
    return {std::move(query)};
}

bool is_static_body(const sim::EntityKind& kind) {
    const auto* body = kind.get_if<sim::BodyDef>();
    return body != nullptr && body->traits.motion == sim::Motion::kStatic;
}

/// Any entity that has a body.
sim::EntityId solid_target(const Field& action, const Targets& targets) {
    return targets.of_kind<sim::BodyDef, sim::BreakableDef, sim::VehicleDef, sim::CharacterDef>(action["target"]);
}

}  // namespace

sim::Command read_spawn(const Field& action, const Targets& targets) {
    const Field name = action["name"];
    if (targets.has(name.name())) name.fail(fmt::format("{} is already in use", in_quotes(name.text())));
    const auto [model, like] = targets.entity(action["like"]);
    const sim::Placement placement = read_placement(action);
    if (is_static_body(like.kind) && placement != sim::Placement{placement.pose})
        action.fail("a static body cannot have a velocity");
    const auto colour = action["colour"] ? std::optional(read_colour(action["colour"])) : std::nullopt;
    return {sim::Spawn{{name.text(), placement, like.kind, like.effects, like.tags}, model, colour}};
}

sim::Command read_remove(const Field& action, const Targets& targets) {
    return {sim::Remove{targets.entity(action["target"]).id}};
}

sim::Command read_teleport(const Field& action, const Targets& targets) {
    return {sim::Teleport{solid_target(action, targets), read_pose(action["position"], action)}};
}

sim::Command read_set_velocity(const Field& action, const Targets& targets) {
    const Field target = action["target"];
    if (is_static_body(targets.entity(target).def.kind)) {
        target.fail(fmt::format("{} is static; only a dynamic or kinematic body can move", in_quotes(target.text())));
    }
    const sim::Placement placement = read_placement(action);
    return {sim::SetVelocity{solid_target(action, targets), placement.velocity, placement.angular_velocity}};
}

sim::Command read_impact(const Field& action, const Targets& targets) {
    return {sim::Impact{solid_target(action, targets), read_point(action["point"]), action["direction"].direction(),
                        action["speed"].quantity<sim::Speed>(ranges::kSpeed), optional_entity(action["by"], targets)}};
}

sim::Command read_explode(const Field& action, const Targets& targets) {
    sim::Explode explode{
        .position = read_point(action["position"]),
        .outer_radius = action["outer_radius"].quantity<sim::Length>({ranges::kSize.min, kBlastRadius.max, "m"}),
        .impulse = action["impulse"].quantity<sim::ImpulsePerArea>(kBlastImpulse),
        .by = optional_entity(action["by"], targets)};
    action["inner_radius"].read(explode.inner_radius, kBlastRadius);
    if (explode.inner_radius > explode.outer_radius) action["inner_radius"].fail("must not be more than outer_radius");
    return {explode};
}

sim::Command read_repair(const Field& action, const Targets& targets) {
    return {sim::Repair{solid_target(action, targets)}};
}

sim::Command read_set_body(const Field& action, const Targets& targets) {
    sim::BodyChanges changes;
    if (action["mass"]) changes.mass = action["mass"].quantity<sim::Mass>(ranges::kMass);
    if (action["friction"]) changes.friction = action["friction"].quantity<sim::Tuning>(ranges::kFriction);
    if (action["restitution"]) changes.restitution = action["restitution"].quantity<sim::Tuning>(ranges::kFraction);
    const sim::Filter filter = read_filter(action);
    if (action["layers"]) changes.layers = filter.layers;
    if (action["collides_with"]) changes.collides_with = filter.mask;
    if (action["group"]) changes.group = filter.group;
    return {sim::ChangeBody{targets.of_kind<sim::BodyDef, sim::VehicleDef>(action["target"]), changes}};
}

sim::Command read_tune_vehicle(const Field& action, const Targets& targets) {
    sim::VehicleTuning tuning;
    sim::for_each_field(tuning, [&](std::string_view key, sim::Tuning& share) {
        action[key].read(share, {0, to_double(sim::VehicleTuning::kMost), ""});
    });
    return {sim::ChangeBody{targets.of_kind<sim::VehicleDef>(action["target"]), {.tuning = tuning}}};
}

sim::Command read_set_gravity(const Field& action, const Targets& /*targets*/) {
    return {sim::SetGravity{
        action["gravity"].vector<sim::Acceleration>(ranges::either_way(sim::limits::kGravity, "m/s^2"))}};
}

sim::Command read_raycast(const Field& action, const Targets& targets) {
    return with_query_keys(sim::Raycast{read_point(action["from"]), read_point(action["to"])}, action, targets);
}

sim::Command read_sweep(const Field& action, const Targets& targets) {
    return with_query_keys(
        sim::Sweep{read_convex(action["shape"]), read_pose(action["from"], action), read_point(action["to"])}, action,
        targets);
}

sim::Command read_overlap(const Field& action, const Targets& targets) {
    return with_query_keys(sim::Overlap{read_convex(action["shape"]), read_pose(action["position"], action)}, action,
                           targets);
}

sim::Command read_set_data(const Field& action, const Targets& /*targets*/) {
    const bool is_coded = action.one_of({"value", "value_base64"}) == 1;
    const Field value = action[is_coded ? "value_base64" : "value"];
    std::string bytes = is_coded ? value.base64() : value.text();
    if (bytes.size() > sim::SetData::kMaxValueBytes) {
        value.fail(fmt::format("is longer than the limit of {} bytes", sim::SetData::kMaxValueBytes));
    }
    return {sim::SetData{action["key"].name(), std::move(bytes)}};
}

}  // namespace crumple::content
