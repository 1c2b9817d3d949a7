#include "sim/dynamics/body_store.h"

#include <algorithm>

#include "sim/math/assert.h"
#include "sim/math/checks.h"
#include "sim/math/hash.h"
#include "sim/math/limits.h"

namespace crumple::sim {
namespace {

void sort_unique(std::vector<std::uint32_t>& slots) {
    if (!std::ranges::is_sorted(slots)) std::ranges::sort(slots);
    slots.erase(std::unique(slots.begin(), slots.end()), slots.end());
}

void check_body(const Body& body, const BodySweep& sweep) {
    CRUMPLE_INVARIANT(body.shape != nullptr, "a body has no shape");
    CRUMPLE_INVARIANT(is_unit(body.rotation), "a body's rotation is not a unit quaternion");
    const Basis basis = basis_of(body.rotation);
    CRUMPLE_INVARIANT(body.basis.x == basis.x && body.basis.y == basis.y && body.basis.z == basis.z &&
                          body.origin == body.centre - rotate(basis, body.mass.centre),
                      "a body's frame has not followed it");
    CRUMPLE_INVARIANT(
        component_sum(body.velocity) <= limits::kSpeed || length(body.velocity) <= limits::kSpeed + 0.01_mps,
        "a body is past the speed limit");
    CRUMPLE_INVARIANT(body.asleep || !body.is_static(), "a static body is awake");
    CRUMPLE_INVARIANT(!body.asleep || (body.velocity == Velocity{} && body.angular_velocity == AngularVelocity{}),
                      "a sleeping body moves");
    CRUMPLE_INVARIANT(body.is_dynamic() == (body.build.inverse_mass > InverseMass{}),
                      "a body's mass does not suit its motion");
    CRUMPLE_INVARIANT(
        sweep.is_awake != body.asleep && sweep.is_dynamic == body.is_dynamic() && sweep.is_watched == body.watched,
        "a body's sweep has not followed it");
    CRUMPLE_INVARIANT(body.fixed_hash == body.find_fixed_hash() && body.hash == body.find_hash(),
                      "a body's hash is out of date");
}

}  // namespace

void BodyStore::reserve(std::size_t bodies) {
    bodies_.reserve(bodies);
    sweeps_.reserve(bodies);
}

Body& BodyStore::allocate() {
    CRUMPLE_ASSERT(count() < limits::kBodies);
    // The oldest free slot goes first, so that an id takes as long as possible to come round again.
    auto id = static_cast<BodyId>(bodies_.size());
    if (free_ids_.empty()) {
        bodies_.emplace_back();
        sweeps_.emplace_back();
    } else {
        id = free_ids_.front();
        free_ids_.pop_front();
    }
    Body& body = at(slot_of(id));
    CRUMPLE_ASSERT(body.id == BodyId::kNone && body.proxy < 0);
    body.id = id;
    body.asleep = true;
    return body;
}

void BodyStore::release(Body& body) {
    CRUMPLE_ASSERT(find(body.id) == &body);
    CRUMPLE_ASSERT(body.proxy < 0 && body.neighbours.empty());
    set_asleep(body, true);
    hash_ -= body.hash;
    free_ids_.push_back(BodyId{static_cast<std::uint32_t>(body.id) + (1U << kBodySlotBits)});
    sweeps_[slot_of(body.id)] = {};
    body = {};
}

void BodyStore::restore(std::span<const BodyState> bodies, std::span<const BodyId> free_ids) {
    CRUMPLE_ASSERT(bodies_.empty() && hash_ == 0);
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
        require(state.asleep || state.traits.motion != Motion::kStatic, "a static body is awake");
        Body& body = at(slot_of(state.id));
        static_cast<BodyBasics&>(body) = state;
        body.asleep = true;
        set_asleep(body, state.asleep);
    }
}

const Body* BodyStore::find(BodyId id) const {
    return id != BodyId::kNone && slot_of(id) < bodies_.size() && at(slot_of(id)).id == id ? &at(slot_of(id)) : nullptr;
}

void BodyStore::set_asleep(Body& body, bool asleep) {
    if (body.asleep == asleep) return;
    CRUMPLE_ASSERT(asleep || !body.is_static());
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
    CRUMPLE_ASSERT(find(body.id) == &body);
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

void BodyStore::check_invariants() const {
    std::size_t living = 0;
    std::size_t awake = 0;
    std::uint64_t hashes = 0;
    // Each link is added from one end and taken away from the other. Looking for its twin would take quadratic time.
    std::uint64_t unmatched_links = 0;
    for (std::uint32_t slot = 0; slot < bodies_.size(); ++slot) {
        const Body& body = bodies_[slot];
        if (body.id == BodyId::kNone) continue;
        CRUMPLE_INVARIANT(slot_of(body.id) == slot, "a body is in another's slot");
        check_body(body, sweeps_[slot]);
        ++living;
        awake += body.asleep ? 0 : 1;
        hashes += body.hash;
        for (const Link& link : body.links) {
            CRUMPLE_INVARIANT(find(link.other) != nullptr && link.other != body.id, "a link leads to no other body");
            unmatched_links += hash_of(body.id, link.other, link.kind) - hash_of(link.other, body.id, link.kind);
        }
    }
    CRUMPLE_INVARIANT(unmatched_links == 0, "a link is listed by only one of its bodies");
    CRUMPLE_INVARIANT(hashes == hash_, "the sum of the bodies' hashes is out of date");
    CRUMPLE_INVARIANT(living == count(), "a slot is neither free nor in use");
    for (const BodyId id : free_ids_)
        CRUMPLE_INVARIANT(at(slot_of(id)).id == BodyId::kNone, "a free slot holds a body");

    std::size_t listed = 0;
    for (const std::uint32_t slot : awake_) listed += sweeps_[slot].is_awake ? 1 : 0;
    CRUMPLE_INVARIANT(awake_is_tidy_ ? listed == awake && awake_.size() == awake : listed >= awake,
                      "the list of awake bodies is wrong");
}

}  // namespace crumple::sim
