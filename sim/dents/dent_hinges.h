#pragma once

#include <map>
#include <vector>

#include "sim/core/world_core.h"
#include "sim/dents/part_hinge.h"

namespace crumple::sim {

/// Holds each open part to the body that it belongs to, until it is torn off.
class DentHinges final : public SubstepConstraint {
public:
    explicit DentHinges(WorldCore& world) : world_(world) {}

    bool empty() const { return hinges_.empty(); }
    /// The part is still where it was when shut. It springs ajar.
    void hang(BodyId owner, BodyId part, const PartHinge& hinge);
    /// Does nothing unless a part so named hangs from the owner.
    void tear(BodyId owner, std::string_view name);
    /// Tears off the parts that the step overloaded, and returns those that it slammed shut.
    std::vector<OpenHinge> finish_step();
    /// Takes open parts along, just before a command moves their owner or sets its velocity.
    void follow(const Command& command);
    void forget(BodyId body);

    std::uint64_t hash() const;
    void check_invariants() const;
    std::vector<OpenHinge> save() const;
    void restore(const std::vector<OpenHinge>& saved);

    void prepare(const SolverView& view) override;
    void warm_start(SolverView& view) override;
    void solve(SolverView& view, SolvePass pass) override;
    void commit() override;

private:
    std::vector<BodyId> parts_of(BodyId owner) const;
    void tear(BodyId part);

    WorldCore& world_;
    /// By part.
    std::map<BodyId, OpenHinge> hinges_;
    std::vector<PartHingeSolver> moving_;
};

}  // namespace crumple::sim
