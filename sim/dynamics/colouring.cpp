#include "sim/dynamics/colouring.h"

#include <algorithm>
#include <array>

#include "sim/math/assert.h"

namespace crumple::sim {

void Colouring::assign(std::span<const ContactEntry> contacts, std::span<const std::uint32_t> members,
                       const SolverBodies& bodies) {
    colours_.clear();
    contact_at_.clear();
    palette_.make_room(bodies.size());
    assign_group(contacts, members, bodies, false);
    assign_group(contacts, members, bodies, true);
}

void Colouring::assign_group(std::span<const ContactEntry> contacts, std::span<const std::uint32_t> members,
                             const SolverBodies& bodies, bool against_immobile) {
    coloured_.clear();
    next_place_.clear();
    for (const std::uint32_t index : members) {
        const ContactEntry& contact = contacts[index];
        const auto [low, high] = std::minmax(contact.a, contact.b);
        CRUMPLE_ASSERT(low < high && high >= bodies.first_dynamic && high < bodies.size());
        if ((low < bodies.first_dynamic) != against_immobile) continue;
        const std::uint32_t colour = palette_.take(std::array{against_immobile ? high : low, high});
        if (colour >= next_place_.size()) next_place_.resize(colour + 1);
        ++next_place_[colour];
        coloured_.push_back({index, colour});
    }

    // Each colour's count becomes the place of its first contact.
    for (std::uint32_t& place : next_place_) {
        const auto batches = static_cast<std::uint32_t>((place + kBatchLanes - 1) / kBatchLanes);
        colours_.push_back({static_cast<std::uint32_t>(batch_count()), batches});
        CRUMPLE_ASSERT(contact_at_.size() % kBatchLanes == 0);
        place = static_cast<std::uint32_t>(contact_at_.size());
        contact_at_.resize(contact_at_.size() + batches * kBatchLanes, kEmptyLane);
    }
    for (const auto [index, colour] : coloured_) {
        CRUMPLE_ASSERT(contact_at_[next_place_[colour]] == kEmptyLane);
        contact_at_[next_place_[colour]++] = index;
        palette_.clear(contacts[index].a);
        palette_.clear(contacts[index].b);
    }
}

}  // namespace crumple::sim
