// The force in every bond of a structure: rigid nodes, joined by elastic bonds of six freedoms.
//
// A bond of area A between centres h apart resists a shift with E A / h, and a turn with E I / h, where I is its second
// moment about that axis. K u = f is solved by conjugate gradients, with a
// preconditioner that adds two levels: each node alone, and rigid clusters of nodes (coarse_solver.h).
// It knows nothing of groups, bodies or materials.
#pragma once

#include <optional>
#include <vector>

#include "sim/breakables/coarse_solver.h"
#include "sim/breakables/section.h"

namespace crumple::sim {

struct Wrench {
    Vec3<Force> force;
    Vec3<Torque> moment;
};

struct Framework {
    static constexpr std::uint32_t kGround = 0xffffffff;

    struct Node {
        Offset point;
        /// At that point.
        Wrench load;
    };
    struct Bond {
        /// They differ, and either may be the ground.
        std::uint32_t a = 0;
        std::uint32_t b = 0;
        /// Its normal is from a to b.
        Section section;
        /// Of the matter that it stands for, along its normal.
        Length length;
        /// Its modulus of elasticity. Only the ratios between bonds matter.
        Number modulus = 1_number;
    };

    std::vector<Node> nodes;
    std::vector<Bond> bonds;
};

/// Solves in short steps, so that a caller can spread them over ticks. Nodes that do not reach the ground load nothing.
class StressSolver {
public:
    /// There is a bond.
    explicit StressSolver(Framework framework);

    /// Returns its work, in multiplications.
    std::size_t step();
    bool is_done() const { return stage_ == Stage::kSolved || stage_ == Stage::kFailed; }
    /// False for a structure whose stiffnesses lie too far apart for 64 bits.
    bool is_solved() const { return stage_ == Stage::kSolved; }

    const Framework& framework() const { return framework_; }
    /// What a bond puts on its node `a`, at its centre, once the structure is solved.
    Wrench wrench_in(std::size_t bond) const;

private:
    enum class Stage : std::uint8_t { kSprings, kNodes, kAssembly, kFactor, kLoads, kIterations, kSolved, kFailed };

    /// The inverse of a node's stiffness while its neighbours are held.
    struct Compliance {
        stress::Word linear;
        stress::Symmetric angular;
    };

    std::size_t make_springs();
    std::size_t make_nodes();
    std::size_t apply_loads();
    std::size_t iterate();
    std::size_t precondition();
    void set_residuals();
    stress::Triple in_units(const Offset& offset) const;

    Framework framework_;
    Stage stage_ = Stage::kSprings;
    /// Arms are in units of 2^length_scale_ metres, and forces in units of 2^force_scale_ newtons.
    int length_scale_ = 0;
    int force_scale_ = 0;
    std::vector<stress::BondSpring> springs_;
    std::optional<stress::CoarseSolver> coarse_;

    /// For each node, and last for the ground. A node is solved for at the end of its shift from its point.
    std::vector<stress::Triple> shifts_;
    std::vector<Compliance> compliances_;
    std::vector<stress::SixVector> motions_;
    std::vector<stress::SixVector> residuals_;
    std::vector<stress::SixVector> directions_;
    /// The preconditioned residuals, or the stiffness times the directions.
    std::vector<stress::SixVector> scratch_;

    /// The residuals times the preconditioned ones: about twice the energy of the error.
    Number error_;
    /// Twice the energy of the motions so far, which each iteration raises toward that of the solution.
    Number energy_;
    int iterations_ = 0;
};

}  // namespace crumple::sim
