#pragma once

#include "protocol/replication/motion_sample.h"
#include "sim/world/world.h"

namespace crumple::protocol {

/// The exact motion of every body, read from a world once for all of its clients.
class MotionBoard {
public:
    struct Entry {
        /// Its body is kNone while the slot is free.
        MotionSample exact;
        /// Roughly how far a turn of one radian moves its surface, in metres.
        double reach = 0;
        bool is_static = false;
        /// A character on foot, whose limbs players aim at.
        bool is_walker = false;
        /// A loose part of a breakable.
        bool is_rubble = false;
        /// For how many ticks in a row it has kept its speed.
        int steady_ticks = 0;
        std::vector<sim::Angle> wheel_rolls;
    };

    explicit MotionBoard(const sim::World& world);

    /// Call it after every step.
    void observe(const sim::World& world);

    const MotionRules& rules() const { return rules_; }
    sim::Tick tick() const { return tick_; }
    bool is_frame_tick() const { return tick_ % rules_.frame_interval() == 0; }
    /// By slot.
    const std::vector<Entry>& entries() const { return entries_; }
    /// By slot: how far any of each body's surface has ever moved, in metres, or more.
    const std::vector<double>& odometers() const { return odometers_; }
    /// The slots that have changed since the last frame tick before this one, each once.
    const std::vector<std::uint32_t>& changed_slots() const { return changed_slots_; }
    /// Those among them that have a new record.
    const std::vector<std::uint32_t>& renewed_slots() const { return renewed_slots_; }

private:
    Entry& entry_of(sim::BodyId body);
    void describe(const sim::BodyRecord& record);
    void read_motion(const sim::World& world, sim::BodyId body);

    MotionRules rules_;
    sim::Tick tick_;
    std::vector<Entry> entries_;
    std::vector<double> odometers_;
    std::vector<std::uint32_t> changed_slots_;
    std::vector<std::uint32_t> renewed_slots_;
};

}  // namespace crumple::protocol
