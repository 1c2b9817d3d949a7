#include "sim/joints/joint_system.h"

#include "sim/joints/joint_ends.h"
#include "sim/joints/joint_making.h"
#include "sim/joints/validation.h"
#include "sim/math/checks.h"
#include "sim/math/hash.h"

namespace crumple::sim {

JointSystem::JointSystem(WorldCore& core)
    : core_(core), set_(core.dynamics()), entities_(core, set_), winches_(core, set_, entities_) {}

JointSet& JointSystem::set() { return set_; }

void JointSystem::check_spawn(const EntityDef& entity) const {
    check_joint(entity.kind.get<JointDef>());
    if (set_.is_full()) refuse_input("a world may have at most 262,144 joints");
}

void JointSystem::spawn(EntityId entity, const EntityDef& /*def*/) { entities_.make_or_wait(entity); }

void JointSystem::entity_added(EntityId /*entity*/, const EntityDef& def) {
    if (!def.kind.holds<JointDef>()) entities_.make_those_waiting_for(def.name);
}

void JointSystem::forget_body(BodyId body) { drop_joint_ends(set_, body, {}); }

void JointSystem::forget_entity(EntityId entity) {
    winches_.forget(entity);
    entities_.remove(entity);
}

void JointSystem::apply(const Command& command) {
    bring_joined_parts(core_, set_, command);
    const auto* own = std::get_if<JointCommand>(&command.action);
    if (own != nullptr) std::visit([this](const auto& action) { run(action); }, *own);
}

void JointSystem::before_step() {
    entities_.retry_waiting();
    winches_.before_step();
}

SubstepConstraint* JointSystem::constraint() { return &set_.constraint(); }

void JointSystem::after_step(std::span<const SolvedContact> /*contacts*/) { winches_.after_step(); }

std::uint64_t JointSystem::hash() const { return hash_of(set_.hash(), winches_.hash()); }

void JointSystem::check_invariants() const {
    set_.check_invariants();
    entities_.check_invariants();
}

JointsState JointSystem::save() const {
    JointsState state{set_.save(), set_.next_id()};
    for (const auto& [entity, joint] : entities_.joints()) {
        state.entities.push_back({entity, joint, winches_.strained_ticks(entity)});
    }
    return state;
}

void JointSystem::restore(const JointsState& state) {
    check_joints(state);
    set_.restore(state.joints, state.next_id);
    for (const Joint& joint : state.joints) {
        const std::vector<JointId> others = set_.coupled_with(joint.id);
        const auto fits = [&](JointId other) { return can_be_coupled(joint.rules.kind, set_[other].rules.kind); };
        if (!std::ranges::all_of(others, fits) || (is_tether(joint.rules.kind) && others.size() > 1))
            refuse_input("a joint has an impossible coupling");
    }
    entities_.restore(state.entities);
    winches_.restore(state.entities);
}

void JointSystem::run(const Wind& wind) { winches_.start(wind); }

void JointSystem::run(const Cut& cut) {
    require_within(cut.at, {}, Ratio::one(), "a tether is cut at a share of its length, from 0 to 1");
    entities_.cut(cut.target, cut.at);
}

void JointSystem::run(const SetMotor& set) {
    const Joint& joint = entities_.whole_joint(set.target);
    JointRules rules = joint.rules;
    rules.motor = set.motor;
    validate(rules);
    set_.set_rules(joint.id, rules, joint.winding);
}

void JointSystem::check_joints(const JointsState& state) const {
    constexpr JointId kLastId{std::uint64_t{1} << 60};
    const bool is_in_order =
        std::ranges::adjacent_find(state.joints, std::greater_equal{}, &Joint::id) == state.joints.end();
    if (!is_in_order || state.joints.size() > limits::kJoints || state.next_id > kLastId ||
        (!state.joints.empty() && state.joints.back().id >= state.next_id)) {
        refuse_input("a joint's id is repeated or out of range");
    }
    for (const Joint& joint : state.joints) {
        validate(joint);
        for (const JointEnd& end : joint.ends) {
            if (end.body != BodyId::kNone && !core_.structure().bodies().contains(end.body))
                refuse_input("a joint holds a body that is not there");
        }
    }
}

}  // namespace crumple::sim

CRUMPLE_DEFINE_TYPE(crumple::sim::JointsState);
