#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/dynamics/body_manager.h"
#include "sim/dynamics/colouring.h"

namespace crumple::sim {

/// Puts each group of touching or linked bodies to sleep once all of them have been still for half a second.
/// Rubble need not wait for the rest of its group.
/// Groups are found afresh from the tick's contacts, so a snapshot need not hold them.
class Islands {
public:
    explicit Islands(BodyManager& manager) : manager_(manager) {}

    void put_to_sleep(const SolverBodies& bodies, std::span<const ContactEntry> contacts);

private:
    /// The flags are those of the whole group in its root.
    struct Member {
        std::uint32_t parent = 0;
        bool is_restless = false;
        bool is_drifting = false;
        bool is_held = false;
        /// By a contact with what cannot move, and by a joint to that.
        bool is_grounded = false;
        bool is_hung = false;
        /// In a root: the group's mass, and the change of its momentum in the tick.
        Mass mass;
        Vec3<Impulse> impulse;
    };

    std::uint32_t root_of(std::uint32_t index);
    void join_ties(const SolverBodies& bodies, std::uint32_t index);
    void weigh_hanging_groups(const SolverBodies& bodies);
    bool is_at_the_top_of_a_swing(const Member& island) const;
    void join(const SolverBodies& bodies, std::uint32_t a, std::uint32_t b);
    void find_settled_rubble(const SolverBodies& bodies, std::span<const ContactEntry> contacts);

    BodyManager& manager_;
    std::vector<Member> members_;
    /// By solver index.
    std::vector<std::uint8_t> holds_rubble_;
    std::vector<std::uint8_t> may_sleep_alone_;
};

}  // namespace crumple::sim
