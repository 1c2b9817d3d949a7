#include "sim/joints/joint_making.h"

#include "sim/dynamics/validation.h"
#include "sim/joints/joint_ends.h"
#include "sim/joints/validation.h"
#include "sim/math/assert.h"
#include "sim/math/checks.h"

namespace crumple::sim {
namespace {

// A side as it stands: the bodies to choose from, and the one whose frame its own point is in.
class SideNow {
public:
    SideNow(const WorldCore& core, const JointSide& side) : core_(core), side_(side), bodies_(bodies_for(core, side)) {
        const auto main = std::ranges::find_if(bodies_, [&](BodyId id) { return core.record_of(id).part.empty(); });
        if (!bodies_.empty()) base_ = &core.dynamics().body(main != bodies_.end() ? *main : bodies_.front());
    }

    std::optional<WorldPoint> own_point() const {
        return base_ != nullptr && side_.point ? std::optional(base_->pose().to_world(*side_.point)) : std::nullopt;
    }
    std::optional<WorldPoint> centre() const { return base_ != nullptr ? std::optional(base_->centre) : std::nullopt; }

    // Nothing if the place is out of reach.
    std::optional<JointEnd> end_at(const Pose& place) const {
        if (base_ == nullptr) return JointEnd{.point = to<Length>(place.position), .frame = place.rotation};
        std::vector<BodyId> near = bodies_;
        std::erase_if(near, [&](BodyId id) { return !local_point(core_.dynamics().body(id), place.position); });
        const BodyHit hit = nearest_of(core_.dynamics(), near, place.position);
        if (hit.body == BodyId::kNone) return std::nullopt;
        const Body& body = core_.dynamics().body(hit.body);
        return JointEnd{hit.body, *local_point(body, place.position),
                        normalised(inverse(body.rotation) * place.rotation), hit.part};
    }

private:
    static std::optional<Offset> local_point(const Body& body, const WorldPoint& point) {
        if (!is_within_reach(offset_between(body.origin, point), body.traits.motion)) return std::nullopt;
        const Offset local = body.pose().to_local(point);
        return is_within_reach(local, body.traits.motion) ? std::optional(local) : std::nullopt;
    }

    const WorldCore& core_;
    const JointSide& side_;
    std::vector<BodyId> bodies_;
    const Body* base_ = nullptr;
};

}  // namespace

void check_joint(const JointDef& def) {
    validate(def.rules);
    validate_direction(def.axis);
    if (def.coupling) {
        validate_ratio(def.coupling->ratio, def.rules.kind);
        if (def.coupling->joint.empty() || def.coupling->joint.size() > limits::kNameBytes)
            refuse_input("a gear or a pulley must name a joint");
    }
    if (def.body.entity.empty()) refuse_input("a joint must name a body");
    for (const std::string* name : {&def.body.entity, &def.body.part, &def.to.entity, &def.to.part, &def.rope}) {
        if (name->size() > limits::kNameBytes) refuse_input("a name may have at most 1,024 bytes");
    }
    for (const JointSide* side : {&def.body, &def.to}) {
        if (!is_within_reach(side->point.value_or(Offset{}), Motion::kStatic))
            refuse_input("a joint's end may be at most 4,096 m from its entity");
    }
    require_within(def.length.value_or(Length{}), {}, limits::kJointReach, "a tether may be from 0 to 1,000 m long");
    require_within(def.winch.longest, {}, limits::kJointReach, "a winch may pay out at most 1,000 m");
    require_within(def.winch.shortest, {}, def.winch.longest,
                   "a winch's shortest length must be from 0 to its longest");
    require_within(def.winch.speed, {}, limits::kSpeed, "a winch's speed must be from 0 to 500 m/s");
    if (def.winch.force.value_or(Force{}) < Force{}) refuse_input("a winch's force must not be negative");
}

std::vector<BodyId> bodies_for(const WorldCore& core, const JointSide& side) {
    const std::optional<EntityId> entity = core.entity_named(side.entity);
    std::vector<BodyId> bodies = entity ? core.bodies_of(*entity) : std::vector<BodyId>{};
    std::erase_if(bodies, [&](BodyId id) {
        const BodyRecord& record = core.record_of(id);
        return (record.pieces && record.pieces->pieces.empty()) || (!side.part.empty() && record.part != side.part);
    });
    return bodies;
}

Joint make_joint(const WorldCore& core, const JointDef& def, const Pose& pose) {
    const std::array sides{SideNow(core, def.to), SideNow(core, def.body)};
    const std::optional<WorldPoint> placed = def.is_placed ? std::optional(pose.position) : std::nullopt;
    CRUMPLE_ASSERT(sides[1].centre().has_value());
    const WorldPoint middle = sides[1].own_point().value_or(*sides[1].centre());
    std::array<WorldPoint, 2> points;
    if (is_tether(def.rules.kind)) {
        points = {sides[0].own_point().value_or(placed.value_or(sides[0].centre().value_or(pose.position))), middle};
    } else {
        points[0] = sides[0].own_point().value_or(placed.value_or(middle));
        points[1] = sides[1].own_point().value_or(points[0]);
    }

    Joint joint{.rules = def.rules};
    const Quat frame = normalised(pose.rotation * frame_along(def.axis));
    for (std::size_t end = 0; end < 2; ++end) {
        const std::optional<JointEnd> place = sides[end].end_at({points[end], frame});
        joint.ends[end] = place.value_or(JointEnd{.point = to<Length>(points[end])});
        joint.broken = joint.broken || !place;
    }
    const Length distance = length(offset_between(points[0], points[1]));
    joint.broken = joint.broken || distance > limits::kJointReach;
    joint.rules.length =
        is_tether(def.rules.kind) ? def.length.value_or(std::min(distance, limits::kJointReach)) : Length{};
    return joint;
}

}  // namespace crumple::sim
