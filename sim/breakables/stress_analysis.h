// One check of a body's stress: from its groups to a Framework, and from the solved forces to what fails.
#pragma once

#include "sim/breakables/breakable_state.h"
#include "sim/breakables/stress_solver.h"
#include "sim/breakables/support_graph.h"

namespace crumple::sim {

/// The greatest stresses in a section, by beam theory.
struct BondStress {
    /// The mean along the normal. A pull is positive.
    Pressure normal;
    /// What bending adds at one edge, and takes away at the other.
    Pressure bending;
    /// With that of twisting.
    Pressure shear;
};

BondStress stress_in(const Section& section, const Wrench& wrench);

enum class FailureMode : std::uint8_t { kTension, kCompression, kShear };

struct BondLoad {
    EdgeIndex edge = 0;
    /// Its stress over its strength when new, in the mode that is nearest to failing.
    Number load;
    FailureMode mode = FailureMode::kTension;
};

/// A check of the body as it is, under no load. Without gravity it is loose.
StressCheck check_of(const SupportGraph& graph, const std::optional<Vec3<Acceleration>>& gravity);

/// The share of its strength that wear leaves a bond for a lasting load. It is at least an eighth: a piece that is
/// almost shot away still sits in its socket, and must not drop loose there to plug its own hole.
Tuning soundness_under_load(const SupportGraph& graph, EdgeIndex edge);

/// The factor that a list has for an edge.
Tuning factor_of(std::span<const EdgeFactor> factors, EdgeIndex edge);

class StressAnalysis {
public:
    /// The check's groups and edges are the blueprint's. Links carry any load, so the groups that they join are one
    /// node.
    StressAnalysis(const Blueprint& blueprint, const StressCheck& check);

    /// As StressSolver's.
    std::size_t step() { return solver_->step(); }
    bool is_done() const { return !solver_ || solver_->is_done(); }

    /// Once it is done: the bonds that are loaded to at least this share, with the graph's strengths, in order of edge.
    std::vector<BondLoad> loads(const SupportGraph& graph, Number least) const;

private:
    /// For each of the framework's bonds.
    std::vector<EdgeIndex> edges_;
    /// Absent if there is no bond.
    std::optional<StressSolver> solver_;
};

}  // namespace crumple::sim
