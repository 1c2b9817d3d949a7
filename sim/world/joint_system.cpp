#include "sim/world/joint_system.h"

#include "sim/fragments/validation.h"
#include "sim/joints/validation.h"
#include "sim/math/hash.h"
#include "sim/world/joint_ends.h"
#include "sim/world/joint_making.h"
#include "sim/world/joint_winches.h"
#include "sim/world/snapshot.h"

namespace crumple::sim {
namespace {

class JointSystem final : public System {
public:
    explicit JointSystem(WorldCore& core) : core_(core), entities_(core), winches_(core, entities_) {}

    void check_spawn(const EntityDef& entity) const override {
        const auto* def = entity.kind.get_if<JointDef>();
        if (def == nullptr) return;
        check_joint(*def);
        if (core_.joints().is_full()) throw InputError("a world may have at most 262,144 joints");
    }

    void spawn(EntityId entity, const EntityDef& /*def*/) override { entities_.add(entity); }
    void forget_body(BodyId body) override { drop_joint_ends(core_, body, {}); }
    void forget_entity(EntityId entity) override {
        winches_.forget(entity);
        entities_.remove(entity);
    }

    void apply(const Command& command) override {
        bring_joined_parts(core_, command);
        const auto* own = std::get_if<JointCommand>(&command.action);
        if (own != nullptr) std::visit([this](const auto& action) { run(action); }, *own);
    }

    void before_step() override {
        entities_.retry_waiting();
        winches_.before_step();
    }
    SubstepConstraint* constraint() override { return &core_.joints().constraint(); }
    void after_step(std::span<const SolvedContact> /*contacts*/) override { winches_.after_step(); }

    std::uint64_t hash() const override { return hash_of(core_.joints().hash(), winches_.hash()); }

    void save(Snapshot& snapshot) const override {
        snapshot.joints = {core_.joints().save(), core_.joints().next_id()};
        for (const auto& [entity, joint] : entities_.joints()) {
            snapshot.joints.entities.push_back({entity, joint, winches_.strained_ticks(entity)});
        }
    }

    void restore(const Snapshot& snapshot) override {
        const JointsState& state = snapshot.joints;
        check_joints(state);
        core_.joints().restore(state.joints, state.next_id);
        entities_.restore(state.entities);
        winches_.restore(state.entities);
    }

private:
    void run(const Wind& wind) { winches_.start(wind); }

    void run(const Cut& cut) {
        require_within(cut.at, {}, Ratio::one(), "a tether is cut at a share of its length, from 0 to 1");
        entities_.cut(cut.target, cut.at);
    }

    void run(const SetMotor& set) {
        const Joint& joint = entities_.whole_joint(set.target);
        JointRules rules = joint.rules;
        rules.motor = set.motor;
        validate(rules);
        core_.joints().set_rules(joint.id, rules, joint.winding);
    }

    void check_joints(const JointsState& state) const {
        constexpr JointId kLastId{std::uint64_t{1} << 60};
        const bool is_in_order =
            std::ranges::adjacent_find(state.joints, std::greater_equal{}, &Joint::id) == state.joints.end();
        if (!is_in_order || state.joints.size() > limits::kJoints || state.next_id > kLastId ||
            (!state.joints.empty() && state.joints.back().id >= state.next_id)) {
            throw InputError("a joint's id is repeated or out of range");
        }
        for (const Joint& joint : state.joints) {
            validate(joint);
            for (const JointEnd& end : joint.ends) {
                if (end.body != BodyId::kNone && !core_.structure().bodies().contains(end.body))
                    throw InputError("a joint holds a body that is not there");
            }
        }
    }

    WorldCore& core_;
    JointEntities entities_;
    JointWinches winches_;
};

}  // namespace

std::unique_ptr<System> make_joint_system(WorldCore& core) { return std::make_unique<JointSystem>(core); }

}  // namespace crumple::sim
