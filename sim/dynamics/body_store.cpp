#include "sim/dynamics/body_store.h"

#include <algorithm>

#include "sim/math/checks.h"
#include "sim/math/limits.h"

namespace crumple::sim {
namespace {

void sort_unique(std::vector<std::uint32_t>& slots) {
    if (!std::ranges::is_sorted(slots)) std::ranges::sort(slots);
    slots.erase(std::unique(slots.begin(), slots.end()), slots.end());
}

}  // namespace

void BodyStore::reserve(std::size_t bodies) {
    bodies_.reserve(bodies);
    sweeps_.reserve(bodies);
}

Body& BodyStore::allocate() {
    // The oldest free slot goes first, so that an id takes as long as possible to come round again.
    auto id = static_cast<BodyId>(bodies_.size());
    if (free_ids_.empty()) {
        bodies_.emplace_back();
        sweeps_.emplace_back();
    } else {
        id = free_ids_.front();
        free_ids_.pop_front();
    }
    Body& body = (*this)[id];
    body.id = id;
    body.asleep = true;
    return body;
}

void BodyStore::release(Body& body) {
    set_asleep(body, true);
    hash_ -= body.hash;
    free_ids_.push_back(BodyId{static_cast<std::uint32_t>(body.id) + (1U << kBodySlotBits)});
    sweeps_[slot_of(body.id)] = {};
    body = {};
}

void BodyStore::restore(std::span<const BodyState> bodies, std::span<const BodyId> free_ids) {
    const std::size_t size = bodies.size() + free_ids.size();
    if (size > limits::kBodies) refuse_input("there are more than 1,000,000 bodies");
    std::vector<bool> is_used(size);
    const auto claim = [&](BodyId id) {
        if (slot_of(id) >= size || is_used[slot_of(id)]) refuse_input("a body's id is repeated or out of range");
        is_used[slot_of(id)] = true;
    };
    bodies_.resize(size);
    sweeps_.resize(size);
    for (const BodyId id : free_ids) claim(id);
    free_ids_.assign(free_ids.begin(), free_ids.end());
    for (const BodyState& state : bodies) {
        claim(state.id);
        Body& body = (*this)[state.id];
        static_cast<BodyBasics&>(body) = state;
        body.asleep = true;
        set_asleep(body, state.asleep);
    }
}

const Body* BodyStore::find(BodyId id) const {
    return id != BodyId::kNone && slot_of(id) < bodies_.size() && (*this)[id].id == id ? &(*this)[id] : nullptr;
}

void BodyStore::set_asleep(Body& body, bool asleep) {
    if (body.asleep == asleep) return;
    body.asleep = asleep;
    BodySweep& sweep = sweeps_[slot_of(body.id)];
    sweep.is_awake = !asleep;
    sweep.solver_index = 0;
    if (!asleep) awake_.push_back(slot_of(body.id));
    awake_is_tidy_ = false;
}

const std::vector<std::uint32_t>& BodyStore::awake_slots() {
    if (!awake_is_tidy_) {
        std::erase_if(awake_, [this](std::uint32_t slot) { return !sweeps_[slot].is_awake; });
        sort_unique(awake_);
        awake_is_tidy_ = true;
    }
    return awake_;
}

void BodyStore::touch(Body& body) {
    hash_ -= body.hash;
    body.update_hash();
    hash_ += body.hash;
    touched_.push_back(slot_of(body.id));
}

void BodyStore::list_moved(std::vector<BodyId>& moved) {
    sort_unique(touched_);
    moved.clear();
    auto touched = touched_.begin();
    const auto add = [&](std::uint32_t slot) {
        if (bodies_[slot].id != BodyId::kNone) moved.push_back(bodies_[slot].id);
    };
    for (const std::uint32_t slot : awake_slots()) {
        for (; touched != touched_.end() && *touched <= slot; ++touched) {
            if (*touched != slot) add(*touched);
        }
        add(slot);
    }
    std::for_each(touched, touched_.end(), add);
}

}  // namespace crumple::sim
