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
    const sim::EntityDef like = targets.entity(action["like"]).def;
    const sim::Placement placement = read_placement(action);
    if (is_static_body(like.kind) && placement != sim::Placement{placement.pose})
        action.fail("a static body cannot have a velocity");
    return {sim::Spawn{{name.text(), placement, like.kind, like.effects}}};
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
                        action["speed"].quantity<sim::Speed>(ranges::kSpeed)}};
}

sim::Command read_explode(const Field& action, const Targets& /*targets*/) {
    sim::Explode explode{
        .position = read_point(action["position"]),
        .outer_radius = action["outer_radius"].quantity<sim::Length>({ranges::kSize.min, kBlastRadius.max, "m"}),
        .impulse = action["impulse"].quantity<sim::ImpulsePerArea>(kBlastImpulse)};
    action["inner_radius"].read(explode.inner_radius, kBlastRadius);
    if (explode.inner_radius > explode.outer_radius) action["inner_radius"].fail("must not be more than outer_radius");
    return {explode};
}

sim::Command read_repair(const Field& action, const Targets& targets) {
    return {sim::Repair{solid_target(action, targets)}};
}

sim::Command read_raycast(const Field& action, const Targets& /*targets*/) {
    sim::Raycast raycast{read_point(action["from"]), read_point(action["to"])};
    read_layers(action["collides_with"], raycast.mask);
    return {raycast};
}

sim::Command read_sweep(const Field& action, const Targets& /*targets*/) {
    sim::Sweep sweep{read_convex(action["shape"]), read_pose(action["from"], action), read_point(action["to"])};
    read_layers(action["collides_with"], sweep.mask);
    return {sweep};
}

sim::Command read_overlap(const Field& action, const Targets& /*targets*/) {
    sim::Overlap overlap{read_convex(action["shape"]), read_pose(action["position"], action)};
    read_layers(action["collides_with"], overlap.mask);
    return {overlap};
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
