#pragma once

#include <span>
#include <vector>

#include "sim/dynamics/body_manager.h"
#include "sim/dynamics/round_contacts.h"
#include "sim/dynamics/solver_bodies.h"

namespace crumple::sim {

/// A run of solver indices.
struct BodyRange {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
};

/// Bodies, and all of their contacts by their places in the round.
struct Cell {
    std::span<const BodyRange> bodies;
    std::span<const std::uint32_t> contacts;
};

/// Cuts a large round into cells of whole islands, each small enough to stay in the cache through all of its substeps.
/// Cells share no dynamic body, so each can go to a thread of its own. The cut depends on the contacts alone.
class Cells {
public:
    /// Lists the awake bodies, with those of each cell next to each other, and gives each its solver index.
    void list_bodies(BodyManager& manager, std::span<const TouchingPair> pairs, SolverBodies& bodies);
    /// Once the constraints have claimed their bodies.
    void deal_contacts(std::span<const ContactEntry> contacts, const SolverBodies& bodies);

    std::span<const Cell> independent() const { return independent_; }
    /// What must be solved in step: kinematic bodies and constraints, the cells that they touch, and large islands.
    const Cell& common() const { return common_; }

private:
    struct Member {
        std::uint32_t parent = 0;
        /// In a root: its island's bodies and manifolds.
        std::uint32_t weight = 1;
        std::uint32_t cell = 0;
    };

    struct Plan {
        BodyRange bodies;
        bool is_common = false;
        /// A count at first, and then the place of its next contact.
        std::uint32_t contacts = 0;
    };

    std::uint32_t root_of(std::uint32_t member);
    void find_islands(BodyManager& manager, std::span<const TouchingPair> pairs);
    void plan_cells();

    /// The slots of the awake dynamic bodies, and a member for each.
    std::vector<std::uint32_t> slots_;
    std::vector<Member> members_;
    /// The first is always common.
    std::vector<Plan> plans_;
    /// By solver index.
    std::vector<std::uint32_t> cell_of_;
    std::vector<std::uint32_t> contacts_;
    std::vector<BodyRange> common_bodies_;
    std::vector<Cell> independent_;
    Cell common_;
};

}  // namespace crumple::sim
