#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "sim/dynamics/body.h"
#include "sim/math/assert.h"

namespace crumple::sim {

/// What the search for contacts reads of a body, kept apart because it is read for every pair in every tick.
struct BodySweep {
    /// All that the body may reach in the coming tick.
    GridBox box;
    /// Its odometer at the end of the tick, if nothing stops it.
    Length odometer;
    std::uint32_t solver_index = 0;
    bool is_awake = false;
    bool is_watched = false;
    bool is_dynamic = false;
    /// What has_special_surface() says of it.
    bool has_special_surface = false;
    /// The exponent of its inverse mass.
    std::int8_t lightness = 0;

    /// The solver can move it.
    bool is_free() const { return is_dynamic && is_awake; }
};

/// Bodies by slot, the list of those awake, and the sum of their hashes.
class BodyStore {
public:
    void reserve(std::size_t bodies);
    /// Returns a body with only its id set. References to other bodies do not survive this.
    Body& allocate();
    void release(Body& body);
    /// Sets up an empty store with these slots. Throws InputError unless the ids use each slot once.
    void restore(std::span<const BodyState> bodies, std::span<const BodyId> free_ids);

    std::size_t count() const { return bodies_.size() - free_ids_.size(); }
    std::span<Body> slots() { return bodies_; }
    std::span<const Body> slots() const { return bodies_; }
    Body& at(std::uint32_t slot) {
        CRUMPLE_ASSERT(slot < bodies_.size());
        return bodies_[slot];
    }
    const Body& at(std::uint32_t slot) const {
        CRUMPLE_ASSERT(slot < bodies_.size());
        return bodies_[slot];
    }
    Body& operator[](BodyId id) {
        CRUMPLE_ASSERT(find(id) != nullptr);
        return bodies_[slot_of(id)];
    }
    const Body& operator[](BodyId id) const {
        CRUMPLE_ASSERT(find(id) != nullptr);
        return bodies_[slot_of(id)];
    }
    const Body* find(BodyId id) const;
    BodySweep& sweep_of(std::uint32_t slot) {
        CRUMPLE_ASSERT(slot < sweeps_.size());
        return sweeps_[slot];
    }
    const BodySweep& sweep_of(std::uint32_t slot) const {
        CRUMPLE_ASSERT(slot < sweeps_.size());
        return sweeps_[slot];
    }
    /// The ids that the next bodies get, first first.
    const std::deque<BodyId>& free_ids() const { return free_ids_; }

    void set_asleep(Body& body, bool asleep);
    /// In order.
    const std::vector<std::uint32_t>& awake_slots();

    /// Notes that a body's state has changed, outside the solver.
    void touch(Body& body);
    /// For those that update many hashes at once.
    void add_to_hash(std::uint64_t difference) { hash_ += difference; }
    std::uint64_t hash() const { return hash_; }

    /// The bodies that are awake or were touched since forget_moved(), in order of slot.
    void list_moved(std::vector<BodyId>& moved);
    void forget_moved() { touched_.clear(); }

    void check_invariants() const;

private:
    std::vector<Body> bodies_;
    std::vector<BodySweep> sweeps_;
    std::deque<BodyId> free_ids_;
    std::vector<std::uint32_t> awake_;
    bool awake_is_tidy_ = true;
    std::vector<std::uint32_t> touched_;
    std::uint64_t hash_ = 0;
};

}  // namespace crumple::sim
