#include "sim/dents/dent_hinges.h"

#include <utility>

#include "sim/math/assert.h"
#include "sim/math/checks.h"

namespace crumple::sim {

void DentHinges::hang(BodyId owner, BodyId part, const PartHinge& hinge) {
    CRUMPLE_ASSERT(owner != part && !hinges_.contains(part));
    Dynamics& dynamics = world_.dynamics();
    hinges_[part] = {part, owner, hinge};
    dynamics.add_link(owner, part, LinkKind::kJointWithoutContacts);
    const Body& body = dynamics.body(part);
    const AngularVelocity spin = along(rotate(body.basis, hinge.axis), 2_radps);
    const Offset arm = offset_between(body.pose().to_world(hinge.position), body.centre);
    dynamics.set_velocity(part, body.velocity + cross(spin, arm), body.angular_velocity + spin);
    world_.emit(VehicleEvent{PartOpenedEvent{world_.entity_of(part), world_.record_of(part).part, part}});
}

std::vector<BodyId> DentHinges::parts_of(BodyId owner) const {
    std::vector<BodyId> parts;
    for (const auto& [part, hinge] : hinges_) {
        if (hinge.owner == owner) parts.push_back(part);
    }
    return parts;
}

void DentHinges::tear(BodyId part) {
    world_.dynamics().remove_link(hinges_.at(part).owner, part, LinkKind::kJointWithoutContacts);
    hinges_.erase(part);
    world_.emit(VehicleEvent{PartLostEvent{world_.entity_of(part), world_.record_of(part).part, part}});
}

void DentHinges::tear(BodyId owner, std::string_view name) {
    for (const BodyId part : parts_of(owner)) {
        if (world_.record_of(part).part == name) tear(part);
    }
}

std::vector<OpenHinge> DentHinges::finish_step() {
    std::vector<OpenHinge> slammed;
    for (const PartHingeSolver& solver : std::exchange(moving_, {})) {
        if (!hinges_.contains(solver.state().part)) continue;
        if (solver.is_overloaded()) {
            tear(solver.state().part);
        } else if (solver.has_slammed()) {
            slammed.push_back(solver.state());
        }
    }
    return slammed;
}

void DentHinges::follow(const Command& command) {
    Dynamics& dynamics = world_.dynamics();
    if (const auto* teleport = std::get_if<Teleport>(&command.action)) {
        const BodyId owner = world_.main_body(teleport->target);
        for (const BodyId part : parts_of(owner)) {
            const Quat swing = inverse(dynamics.body(owner).rotation) * dynamics.body(part).rotation;
            const Quat rotation = normalised(teleport->pose.rotation * swing);
            const Offset& pin = hinges_.at(part).hinge.position;
            dynamics.set_pose(part, {teleport->pose.to_world(pin) - rotate(rotation, pin), rotation});
        }
    } else if (const auto* set = std::get_if<SetVelocity>(&command.action)) {
        const BodyId owner = world_.main_body(set->target);
        for (const BodyId part : parts_of(owner)) {
            const Offset arm = offset_between(dynamics.body(owner).centre, dynamics.body(part).centre);
            dynamics.set_velocity(part, set->velocity + cross(set->angular_velocity, arm), set->angular_velocity);
        }
    }
}

void DentHinges::forget(BodyId body) {
    std::erase_if(hinges_, [body](const auto& entry) { return entry.first == body || entry.second.owner == body; });
}

std::uint64_t DentHinges::hash() const {
    std::uint64_t sum = 0;
    for (const auto& [part, hinge] : hinges_) sum += hash_of(part, hinge.impulses);
    return sum;
}

std::vector<OpenHinge> DentHinges::save() const {
    std::vector<OpenHinge> saved;
    saved.reserve(hinges_.size());
    for (const auto& [part, hinge] : hinges_) saved.push_back(hinge);
    return saved;
}

void DentHinges::restore(const std::vector<OpenHinge>& saved) {
    const auto& records = world_.structure().bodies();
    for (const OpenHinge& each : saved) {
        require(each.part != each.owner && records.contains(each.part) && records.contains(each.owner),
                "a hinge must join two bodies");
        require_within("a hinge's position", each.hinge.position, "-1024", "1024");
        require_within("the length of a hinge's axis", length(wide(each.hinge.axis)), "1", "1");
        require_within("a hinge's limit", each.hinge.limit, "0", "3");
        hinges_[each.part] = each;
    }
}

void DentHinges::prepare(const SolverView& view) {
    moving_.clear();
    for (const auto& [part, hinge] : hinges_) {
        if (view.index_of(part) != SolverIndex::kImmobile)
            moving_.emplace_back(hinge, *view.find(hinge.owner), *view.find(part), view);
    }
}

void DentHinges::warm_start(SolverView& view) {
    for (const PartHingeSolver& solver : moving_) solver.warm_start(view);
}

void DentHinges::solve(SolverView& view, SolvePass pass) {
    for (PartHingeSolver& solver : moving_) solver.solve(view, pass);
}

void DentHinges::commit() {
    for (const PartHingeSolver& solver : moving_) hinges_.at(solver.state().part) = solver.state();
}

void DentHinges::check_invariants() const {
    for (const auto& [id, hinge] : hinges_) {
        const Body* part = world_.dynamics().find(id);
        const Body* owner = world_.dynamics().find(hinge.owner);
        CRUMPLE_INVARIANT(hinge.part == id && part != nullptr && owner != nullptr,
                          "an open part's hinge has lost a body");
        CRUMPLE_INVARIANT(joined_without_contacts(*part, *owner), "an open part is not linked to its owner");
    }
}

}  // namespace crumple::sim
