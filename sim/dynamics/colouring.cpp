#include "sim/dynamics/colouring.h"

#include <bit>

namespace crumple::sim {

void Colouring::assign(std::span<ContactEntry> contacts, const SolverBodies& bodies) {
    colours_.clear();
    contact_at_.clear();
    assign_group(contacts, bodies, false);
    assign_group(contacts, bodies, true);
}

void Colouring::assign_group(std::span<ContactEntry> contacts, const SolverBodies& bodies, bool against_immobile) {
    constexpr std::uint32_t kBits = 64;
    usage_.assign(bodies.size(), {.next_overflow = kBits});
    members_.clear();
    next_place_.clear();
    for (std::uint32_t index = 0; index < contacts.size(); ++index) {
        ContactEntry& contact = contacts[index];
        const auto [low, high] = std::minmax(contact.a, contact.b);
        if ((low < bodies.first_dynamic) != against_immobile) continue;
        Usage& first = usage_[against_immobile ? high : low];
        Usage& second = usage_[high];
        auto colour = static_cast<std::uint32_t>(std::countr_one(first.taken | second.taken));
        if (colour < kBits) {
            first.taken |= std::uint64_t{1} << colour;
            second.taken |= std::uint64_t{1} << colour;
        } else {
            colour = std::max(first.next_overflow, second.next_overflow);
            first.next_overflow = second.next_overflow = colour + 1;
        }
        if (colour >= next_place_.size()) next_place_.resize(colour + 1);
        ++next_place_[colour];
        contact.place = colour;
        members_.push_back(index);
    }

    // Each colour's count becomes the place of its first contact.
    for (std::uint32_t& place : next_place_) {
        const auto batches = static_cast<std::uint32_t>((place + kBatchLanes - 1) / kBatchLanes);
        colours_.push_back({static_cast<std::uint32_t>(batch_count()), batches});
        place = static_cast<std::uint32_t>(contact_at_.size());
        contact_at_.resize(contact_at_.size() + batches * kBatchLanes, kEmptyLane);
    }
    for (const std::uint32_t index : members_) {
        contacts[index].place = next_place_[contacts[index].place]++;
        contact_at_[contacts[index].place] = index;
    }
}

}  // namespace crumple::sim
