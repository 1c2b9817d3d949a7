#pragma once

#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "sim/core/world_core.h"
#include "sim/dents/dent_state.h"
#include "sim/joints/joint_set.h"

namespace crumple::sim {

/// An open part that has reached its shut position.
struct Slam {
    BodyId owner = BodyId::kNone;
    BodyId part = BodyId::kNone;
    /// As the tick began.
    AngularSpeed speed;
};

/// The joints that hold open parts to the bodies that they belong to, until they are torn off.
class DentHinges {
public:
    DentHinges(WorldCore& world, JointSet& joints) : world_(world), joints_(joints) {}

    /// The part is still where it was when shut. It springs ajar, or comes off if the world can hold no more joints.
    void hang(BodyId owner, BodyId part, const PartHinge& hinge);
    bool hangs(BodyId part) const { return hinges_.contains(part); }
    /// Does nothing unless a part so named hangs from the owner.
    void tear(BodyId owner, std::string_view name);
    void before_step();
    /// Tears off the parts that the step overloaded, and returns those that it swung shut.
    std::vector<Slam> finish_step();
    void forget(BodyId body);

    void check_invariants() const;
    /// From all of a snapshot's joints.
    void restore(std::span<const Joint> joints);
    /// Once the bodies are restored: makes a joint of each.
    void adopt(std::span<const OpenHinge> hinges);

private:
    struct Hinge {
        JointId joint{};
        /// As this tick began.
        AngularSpeed closing;
    };

    void join(BodyId owner, BodyId part, const PartHinge& hinge);
    void tear(BodyId part);
    void report_lost(BodyId part);
    bool is_part_of(BodyId part, BodyId owner) const;

    WorldCore& world_;
    JointSet& joints_;
    /// By part.
    std::map<BodyId, Hinge> hinges_;
};

}  // namespace crumple::sim
