#pragma once

#include <span>
#include <vector>

#include "sim/dynamics/cell_solver.h"

namespace crumple::sim {

/// Works out one tick's velocities and movements in arrays of its own, so that a round can be dropped.
class Solver {
public:
    Solver(BodyManager& manager, Simd simd);

    void solve(std::span<const TouchingPair> pairs, ContactHook& hook, std::span<SubstepConstraint* const> constraints);
    /// The watched contacts that pushed.
    std::span<const SolvedContact> solved_contacts();
    /// Keeps the round's impulses and separations in the manifolds, and lists its hits.
    void keep_contacts(std::vector<Hit>& hits);

    SolverBodies& bodies() { return round_.bodies; }
    std::span<const ContactEntry> contacts() const { return round_.contacts.entries; }

private:
    void list_contacts(std::span<const TouchingPair> pairs, ContactHook& hook);
    void note_surface(ContactEntry& contact);
    /// Returns false if the hook has it skipped.
    bool watch(ContactEntry& contact, ContactHook& hook);
    Impulse impulse_of(std::size_t contact) const;
    Hit describe_hit(std::size_t first, std::size_t end) const;

    BodyManager& manager_;
    Round round_;
    Cells cells_;
    CellSolver common_{round_, &manager_.workers};
    /// One for each thread.
    std::vector<CellSolver> independent_;
    std::vector<SolvedContact> solved_;
    /// For each contact, whether it pushed while closing fast enough for a hit.
    std::vector<std::uint8_t> is_hit_;
};

}  // namespace crumple::sim
