#include "sim/joints/joint_entities.h"

#include "sim/joints/joint_making.h"
#include "sim/joints/validation.h"
#include "sim/math/assert.h"
#include "sim/math/checks.h"

namespace crumple::sim {
namespace {

JointRecord record_following(JointRecord record, const Joint& joint) {
    for (std::size_t end = 0; end < 2; ++end) {
        const JointEndRecord old = record.ends[end];
        const JointEnd& now = joint.ends[end];
        record.ends[end] = {now.body, now.point, now.body == BodyId::kNone && (old.loose || old.body != BodyId::kNone)};
    }
    return record;
}

std::vector<std::string> awaited_by(const JointDef& def) {
    std::vector<std::string> names{def.body.entity, def.to.entity};
    if (def.coupling) names.push_back(def.coupling->joint);
    return names;
}

}  // namespace

JointEntities::JointEntities(WorldCore& core, JointSet& set) : core_(core), set_(set) {
    set.watch([this](const Joint& joint) { note_change(joint); });
}

void JointEntities::make_those_waiting_for(const std::string& name) {
    std::vector<EntityId> ready;
    for (auto at = waiting_.lower_bound({name, EntityId{}}); at != waiting_.end() && at->first == name;) {
        ready.push_back(at->second);
        at = waiting_.erase(at);
    }
    for (const EntityId joint : ready) {
        if (!joints_.contains(joint)) make_or_wait(joint);
    }
}

void JointEntities::remove(EntityId entity) {
    const auto* def = core_.find_entity(entity)->kind.get_if<JointDef>();
    if (def == nullptr) return;
    for (const std::string& name : awaited_by(*def)) waiting_.erase({name, entity});
    const auto found = joints_.find(entity);
    if (found == joints_.end()) return;
    set_.remove(found->second);
    entities_.erase(found->second);
    joints_.erase(found);
}

void JointEntities::retry_waiting() {
    std::set<EntityId> waiting;
    for (const auto& [name, entity] : std::exchange(waiting_, {})) waiting.insert(entity);
    for (const EntityId entity : waiting) {
        if (!joints_.contains(entity)) make_or_wait(entity);
    }
}

const Joint* JointEntities::partner_for(const CouplingDef& coupling) const {
    const auto found = joints_.find(core_.entity_named(coupling.joint).value_or(EntityId::kNone));
    return found == joints_.end() ? nullptr : &set_[found->second];
}

// A joint that is made may be what others wait for. A train of gears can be long, so this does not recurse.
void JointEntities::make_or_wait(EntityId entity) {
    std::vector<EntityId> ready{entity};
    for (std::size_t next = 0; next < ready.size(); ++next) {
        if (joints_.contains(ready[next]) || !try_to_make(ready[next])) continue;
        const std::string& name = core_.find_entity(ready[next])->name;
        for (auto at = waiting_.lower_bound({name, EntityId{}}); at != waiting_.end() && at->first == name; ++at)
            ready.push_back(at->second);
    }
}

bool JointEntities::try_to_make(EntityId entity) {
    const JointDef& def = def_of(entity);
    const Joint* partner = def.coupling ? partner_for(*def.coupling) : nullptr;
    // Under all of its names, so that a restored world finds it on the same spawn.
    const bool must_wait = set_.is_full() || bodies_for(core_, def.body).empty() ||
                           (!def.to.entity.empty() && bodies_for(core_, def.to).empty()) ||
                           (def.coupling && partner == nullptr);
    for (const std::string& name : awaited_by(def)) {
        must_wait ? void(waiting_.emplace(name, entity)) : void(waiting_.erase({name, entity}));
    }
    if (must_wait) return false;

    Joint joint = make_joint(core_, def, core_.find_entity(entity)->placement.pose);
    if (partner != nullptr && !joint.broken) {
        const bool is_taken = is_tether(def.rules.kind) && (partner->broken || !set_.coupled_with(partner->id).empty());
        joint.broken = is_taken || !can_be_coupled(def.rules.kind, partner->rules.kind);
        if (!joint.broken) joint.coupling = {partner->id, def.coupling->ratio};
    }
    entities_[joints_[entity] = set_.add(joint)] = entity;
    JointRecord record =
        record_following({.entity = entity, .length = {joint.rules.length, joint.rules.length}}, joint);
    if (joint.broken) {
        record.cut = 0.5_ratio;
        report_break(entity, joint, "reach");
    }
    core_.update_record(record);
    return true;
}

void JointEntities::note_change(const Joint& joint) {
    const auto found = entities_.find(joint.id);
    if (found == entities_.end()) return;
    JointRecord record = record_following(record_of(found->second), joint);
    if (joint.broken && !record.cut) {
        const bool is_lost = record.ends[0].loose || record.ends[1].loose;
        record.cut = !is_lost ? 0.5_ratio : record.ends[0].loose ? Ratio{} : Ratio::one();
        report_break(record.entity, joint, is_lost ? "lost" : "load");
    }
    if (record != record_of(record.entity)) core_.update_record(record);
}

void JointEntities::report_break(EntityId entity, const Joint& joint, const char* cause) {
    core_.emit(JointEvent{JointBreakEvent{entity, set_.pose_of(joint, 1).position, cause}});
}

const Joint& JointEntities::whole_joint(EntityId entity) const {
    const EntityDef* def = core_.find_entity(entity);
    if (def == nullptr || !def->kind.holds<JointDef>()) refuse_input("the target is not a joint");
    const auto found = joints_.find(entity);
    if (found == joints_.end()) refuse_input("the joint still waits for a body");
    const Joint& joint = set_[found->second];
    if (joint.broken) refuse_input("the joint is broken");
    return joint;
}

void JointEntities::cut(EntityId entity, Ratio at) {
    CRUMPLE_ASSERT(at >= Ratio{} && at <= Ratio::one());
    const Joint& joint = whole_joint(entity);
    JointRecord record = record_of(entity);
    record.cut = at;
    core_.update_record(record);
    report_break(entity, joint, "command");
    set_.break_joint(joint.id);
}

void JointEntities::restore(std::span<const JointEntityState> states) {
    CRUMPLE_ASSERT(joints_.empty() && waiting_.empty());
    const std::map<EntityId, JointRecord>& records = core_.structure().joints();
    for (const JointEntityState& state : states) {
        const EntityDef* entity = core_.find_entity(state.entity);
        const JointDef* def = entity != nullptr ? entity->kind.get_if<JointDef>() : nullptr;
        const Joint* joint = set_.find(state.joint);
        const auto record = records.find(state.entity);
        const bool is_possible =
            def != nullptr && joint != nullptr && record != records.end() && joint->owner == JointOwner::kEntity &&
            joint->rules.kind == def->rules.kind && joint->broken == record->second.cut.has_value() &&
            record_following(record->second, *joint) == record->second &&
            joints_.emplace(state.entity, state.joint).second && entities_.emplace(state.joint, state.entity).second;
        if (!is_possible) refuse_input("a joint does not match its entity");
    }
    if (joints_.size() != records.size()) refuse_input("a joint's record has no joint");
    for (const auto& [entity, record] : core_.structure().entities()) {
        const auto* def = record.def.kind.get_if<JointDef>();
        if (def == nullptr || joints_.contains(entity)) continue;
        for (const std::string& name : awaited_by(*def)) waiting_.emplace(name, entity);
    }
}

void JointEntities::check_invariants() const {
    CRUMPLE_INVARIANT(joints_.size() == entities_.size() && joints_.size() == core_.structure().joints().size(),
                      "joints and their records differ in number");
    for (const auto& [entity, record] : core_.structure().joints()) {
        const auto made = joints_.find(entity);
        const Joint* joint = made != joints_.end() ? set_.find(made->second) : nullptr;
        CRUMPLE_INVARIANT(joint != nullptr && joint->owner == JointOwner::kEntity, "a joint's record has no joint");
        CRUMPLE_INVARIANT(joint->broken == record.cut.has_value() && record_following(record, *joint) == record,
                          "a joint's record has not followed it");
    }
    for (const auto& [name, entity] : waiting_) {
        CRUMPLE_INVARIANT(core_.find_entity(entity) != nullptr && !joints_.contains(entity),
                          "a joint waits though it has been made or removed");
    }
}

}  // namespace crumple::sim
