#include "sim/breakables/breakable_hinges.h"

#include <algorithm>

#include "sim/breakables/breakable_edit.h"
#include "sim/breakables/reinforcement.h"
#include "sim/joints/joint_ends.h"
#include "sim/math/assert.h"
#include "sim/math/checks.h"

namespace crumple::sim {
namespace {

// A group is shut while the sine of half of its angle is under this: about 1 degree.
constexpr Ratio kShutHalfSine = 0.009_ratio;

JointRules hinge_rules(const BreakableStore& store, const Instance& instance, GroupIndex index) {
    const Blueprint& blueprint = instance.blueprint();
    const Group& group = blueprint.group(index);
    CRUMPLE_ASSERT(group.hinge.has_value());
    const std::vector<GroupIndex> groups = blueprint.subtree(index);
    const Length radius = length(blueprint.bounds_of(groups).size()) / 2;
    const Torque friction = group.hinge->friction.value_or(blueprint.moments_of(groups).mass * radius * 0.1_mps2);
    JointRules rules{.kind = JointKind::kHinge,
                     .limits = JointRange{group.hinge->low, group.hinge->high},
                     .friction = friction / Torque::of(1),
                     .collides = group.hinge->collides};
    if (instance.can_break()) {
        constexpr Force kStrongest = Force::of(1'000'000'000'000);
        const Impulse strength = group.strength * store.catalogue.setup().tuning.strength;
        rules.break_force = std::min(strength / store.core.dynamics().timing().tick(), kStrongest);
        rules.break_torque = *rules.break_force * radius;
    }
    return rules;
}

// Those with an end on the body. The list outlasts changes.
std::vector<JointId> hinges_on(const JointSet& joints, BodyId body) {
    std::vector<JointId> hinges;
    for (const JointId id : joints.on_body(body)) {
        if (joints[id].owner == JointOwner::kBreakable && !is_bar(joints[id])) hinges.push_back(id);
    }
    return hinges;
}

void tear(BreakableStore& store, JointId hinge, const Cause& cause) {
    WorldCore& core = store.core;
    const JointEnd end = store.joints[hinge].ends[1];
    store.joints.remove(hinge);
    CRUMPLE_ASSERT(store.carrier(end.body).has_value());
    const Carrier carrier = *store.carrier(end.body);
    core.emit(BreakEvent{carrier.entity, core.dynamics().body(end.body).centre, end.body, end.part, cause});
    store.emit_effect(carrier, {&end.part, 1}, &GroupEffects::on_break, core.dynamics().body(end.body).centre);
    BreakableEdit edit(store, carrier, cause);
    for (const GroupIndex group : std::vector(carrier.record.pieces)) {
        const Node& node = carrier.blueprint().node(group);
        if (carrier.blueprint().group(group).flags.damaged_when_broken) edit.mark_damaged(group, {node.moments.centre});
    }
    edit.commit();
}

Ratio half_sine_of(const Quat& turn) { return turn.w < Ratio{} ? -turn.x : turn.x; }

// It must have been open as the tick began, or it would latch again as soon as its latch broke.
bool has_swung_shut(const JointSet& joints, const Joint& hinge, const JointLoad& load) {
    const Ratio before = half_sine_of(load.turn_before);
    const Ratio now = half_sine_of(inverse(joints.pose_of(hinge, 0).rotation) * joints.pose_of(hinge, 1).rotation);
    // The sign also changes at half a turn.
    return abs(before) > kShutHalfSine && (before > Ratio{} ? now : -now) <= kShutHalfSine &&
           abs(now - before) < Ratio::one();
}

void latch(BreakableStore& store, JointId hinge) {
    WorldCore& core = store.core;
    Dynamics& dynamics = core.dynamics();
    const GroupIndex group = store.joints[hinge].ends[1].part;
    BodyId host = store.joints[hinge].ends[0].body;
    BodyId guest = store.joints[hinge].ends[1].body;
    if (core.record_of(guest).part.empty()) std::swap(host, guest);
    CRUMPLE_ASSERT(host != guest && core.entity_of(host) == core.entity_of(guest));
    const Carrier carrier = *store.carrier(host);
    const PiecesRecord taken = store.carrier(guest)->record;
    const Aabb bounds =
        carrier.blueprint().bounds_of(carrier.record.pieces).merged(carrier.blueprint().bounds_of(taken.pieces));
    const bool is_too_long =
        dynamics.body(host).is_dynamic() && largest_component(bounds.size()) > limits::kMaxMovingSize;
    if (!carrier.blueprint().group(group).hinge->relatches || !store.can_disturb(carrier.entity) || is_too_long ||
        !dynamics.body(guest).is_dynamic()) {
        return;
    }

    const WorldPoint centre = dynamics.body(guest).centre;
    const Vec3<Impulse> momentum =
        wide(dynamics.body(guest).velocity - dynamics.body(host).velocity_at(centre)) * dynamics.body(guest).mass.mass;
    store.joints.remove(hinge);
    BreakableEdit edit(store, carrier, {"joint"});
    edit.latch(group, taken);
    edit.commit();
    carry_joint_ends(store.joints, guest, host, taken.pieces);
    store.remove_body(guest);
    dynamics.apply_impulse(host, momentum, centre);
    core.emit(LatchEvent{carrier.entity, group});
}

}  // namespace

void hang(BreakableStore& store, const Instance& instance, GroupIndex group, const Cause& cause) {
    const Group& def = instance.blueprint().group(group);
    const BodyId mount = store.body_with(instance.entity, def.parent);
    const BodyId body = store.body_with(instance.entity, group);
    if (body == BodyId::kNone || body == mount) return;
    if (mount == BodyId::kNone || store.joints.is_full()) {
        return store.core.emit(
            BreakEvent{instance.entity, store.core.dynamics().body(body).centre, body, group, cause});
    }
    CRUMPLE_ASSERT(def.hinge.has_value());
    const Quat frame = frame_along(def.hinge->axis);
    store.joints.add(
        {.owner = JointOwner::kBreakable,
         .ends = {JointEnd{mount, def.hinge->pivot, frame, def.parent}, JointEnd{body, def.hinge->pivot, frame, group}},
         .rules = hinge_rules(store, instance, group)});
    store.core.emit(UnlatchEvent{instance.entity, group, body, cause});
}

void tear_off(BreakableStore& store, EntityId entity, GroupIndex group, const Cause& cause) {
    for (const JointId hinge : hinges_on(store.joints, store.body_with(entity, group))) {
        if (store.joints[hinge].ends[1].part == group) return tear(store, hinge, cause);
    }
}

void drop_own_joints(JointSet& joints, BodyId body, std::span<const GroupIndex> groups_left) {
    CRUMPLE_ASSERT(std::is_sorted(groups_left.begin(), groups_left.end()));
    const auto is_lost = [&](const JointEnd& end) {
        return end.body == body && !std::ranges::binary_search(groups_left, end.part);
    };
    const std::span<const JointId> ids = joints.on_body(body);
    for (const JointId id : std::vector(ids.begin(), ids.end())) {
        if (joints[id].owner == JointOwner::kBreakable && std::ranges::any_of(joints[id].ends, is_lost))
            joints.remove(id);
    }
}

void follow_hinges(BreakableStore& store) {
    const JointSet& joints = store.joints;
    for (const JointLoad& load : joints.loads()) {
        const Joint* hinge = load.owner == JointOwner::kBreakable ? joints.find(load.joint) : nullptr;
        if (hinge == nullptr || is_bar(*hinge)) continue;
        if (hinge->broken) {
            tear(store, hinge->id, {"joint"});
        } else if (has_swung_shut(joints, *hinge, load)) {
            latch(store, hinge->id);
        }
    }
}

void retune_hinges(BreakableStore& store, EntityId entity) {
    const std::optional<Instance> instance = store.instance(entity);
    if (!instance || instance->blueprint().hinged().empty()) return;
    for (const BodyId body : store.core.bodies_of(entity)) {
        for (const JointId hinge : hinges_on(store.joints, body)) {
            const JointEnd& end = store.joints[hinge].ends[1];
            if (end.body == body) store.joints.set_rules(hinge, hinge_rules(store, *instance, end.part));
        }
    }
}

void check_hinges(const BreakableStore& store, std::span<const Joint> joints) {
    for (const Joint& joint : joints) {
        if (joint.owner != JointOwner::kBreakable || is_bar(joint)) continue;
        const auto& [on_mount, on_group] = joint.ends;
        const std::optional<Carrier> mount = store.carrier(on_mount.body);
        const std::optional<Carrier> swinger = store.carrier(on_group.body);
        const bool is_hinge = mount && swinger && mount->entity == swinger->entity && mount->body != swinger->body &&
                              !joint.broken && mount->carries(on_mount.part) && swinger->carries(on_group.part) &&
                              swinger->blueprint().group(on_group.part).hinge &&
                              swinger->blueprint().group(on_group.part).parent == on_mount.part;
        if (!is_hinge) refuse_input("the snapshot has a breakable with an impossible hinge");
    }
}

}  // namespace crumple::sim
