// One check of a structure's stress: from its groups to a Framework, and from the solved forces to what fails.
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

/// One of the bodies that are solved together.
struct StressedBody {
    EntityId entity = EntityId::kNone;
    BodyId body = BodyId::kNone;
    Pose pose;
    SupportGraph graph;
};

/// A check of the bodies as they are, under no load. Without gravity there is one, and it is loose.
StressCheck check_of(std::span<const StressedBody> bodies, const std::optional<Vec3<Acceleration>>& gravity);

/// The share of its strength that wear leaves a bond for a lasting load. It is at least an eighth: a piece that is
/// almost shot away still sits in its socket, and must not drop loose there to plug its own hole.
Tuning soundness_under_load(const SupportGraph& graph, EdgeIndex edge);

/// The factor that a list has for an edge.
Tuning factor_of(std::span<const EdgeFactor> factors, EdgeIndex edge);

class StressAnalysis {
public:
    /// The bodies are the check's. Links carry any load, so the groups that they join are one node. A junction with
    /// any other body leads to the ground.
    StressAnalysis(std::span<const StressedBody> bodies, const StressCheck& check);

    /// As StressSolver's.
    std::size_t step() { return solver_->step(); }
    bool is_done() const { return !solver_ || solver_->is_done(); }
    /// Under no budget.
    void finish() {
        while (!is_done()) step();
    }

    /// Once it is done: the bonds of one of the bodies that are loaded to at least this share, with the graph's
    /// strengths, in order of edge.
    std::vector<BondLoad> loads(std::size_t body, const SupportGraph& graph, Number least) const;

private:
    /// For each of the framework's bonds.
    std::vector<EdgeIndex> edges_;
    /// Where each body's bonds begin, and where the last one's end.
    std::vector<std::size_t> starts_{0};
    /// Absent if there is no bond.
    std::optional<StressSolver> solver_;
};

}  // namespace crumple::sim
