#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/dynamics/contact_batch.h"
#include "sim/dynamics/round_contacts.h"
#include "sim/math/assert.h"

namespace crumple::sim {

/// A run of batches that share no dynamic body, so that their order does not matter.
struct Colour {
    std::uint32_t first_batch = 0;
    std::uint32_t batch_count = 0;
};

/// Gives each constraint the lowest colour that none of its bodies has yet.
class Palette {
public:
    void make_room(std::size_t bodies) {
        if (usage_.size() < bodies) usage_.resize(bodies);
    }
    /// For the solver indices of its dynamic bodies.
    std::uint32_t take(std::span<const std::uint32_t> bodies);
    /// Each body that has taken a colour must be cleared before the palette is used afresh.
    void clear(std::uint32_t body) { usage_[body] = {}; }

private:
    struct Usage {
        static constexpr std::uint32_t kBits = 64;

        std::uint64_t taken = 0;
        /// A body with more constraints than `taken` has bits uses further colours in turn.
        std::uint32_t next_overflow = kBits;
    };

    std::vector<Usage> usage_;
};

inline std::uint32_t Palette::take(std::span<const std::uint32_t> bodies) {
    std::uint64_t taken = 0;
    for (const std::uint32_t body : bodies) taken |= usage_[body].taken;
    auto colour = static_cast<std::uint32_t>(std::countr_one(taken));
    if (colour < Usage::kBits) {
        for (const std::uint32_t body : bodies) usage_[body].taken |= std::uint64_t{1} << colour;
        return colour;
    }
    for (const std::uint32_t body : bodies) colour = std::max(colour, usage_[body].next_overflow);
    for (const std::uint32_t body : bodies) usage_[body].next_overflow = colour + 1;
    return colour;
}

/// Deals contacts into colours. The result depends on their order alone, not on lanes or threads.
class Colouring {
public:
    static constexpr std::uint32_t kEmptyLane = 0xffffffff;

    /// `members` are places in `contacts`. Contacts with immobile bodies come last, so they have the last word in each
    /// pass.
    void assign(std::span<const ContactEntry> contacts, std::span<const std::uint32_t> members,
                const SolverBodies& bodies);

    const std::vector<Colour>& colours() const { return colours_; }
    std::size_t batch_count() const { return contact_at_.size() / kBatchLanes; }
    /// The index of the contact in each place, or kEmptyLane.
    std::span<const std::uint32_t> lanes_of(std::size_t batch) const {
        CRUMPLE_ASSERT(batch < batch_count());
        return std::span(contact_at_).subspan(batch * kBatchLanes, kBatchLanes);
    }

private:
    struct Coloured {
        std::uint32_t contact;
        std::uint32_t colour;
    };

    void assign_group(std::span<const ContactEntry> contacts, std::span<const std::uint32_t> members,
                      const SolverBodies& bodies, bool against_immobile);

    std::vector<Colour> colours_;
    std::vector<std::uint32_t> contact_at_;
    Palette palette_;
    std::vector<Coloured> coloured_;
    std::vector<std::uint32_t> next_place_;
};

}  // namespace crumple::sim
