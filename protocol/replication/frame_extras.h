#pragma once

#include <optional>

#include "protocol/transport/wire.h"
#include "sim/prediction/vicinity.h"

namespace crumple::protocol {

/// What a client's clocks go by.
struct Pace {
    /// InputBuffer::lead(). A spectator has none.
    std::optional<std::uint16_t> input_lead;
    /// How long the server's recent ticks took, in hundredths of a millisecond.
    std::uint16_t tick_time = 0;
};

/// What a player predicts with: Vicinity at a frame's tick, with each body named by its slot.
struct OwnerState {
    /// Further actors are left out to stay within this.
    static constexpr std::size_t kMaxBytes = 600;

    struct Actor {
        std::uint32_t slot = 0;
        sim::ActorState state;
        std::vector<std::uint32_t> parts;

        CRUMPLE_FIELDS(Actor, slot, state, parts)
    };

    std::vector<Actor> actors;
    /// Rising.
    std::vector<std::uint32_t> others;
};

OwnerState owner_state_of(const sim::Vicinity& vicinity);

/// What a server's frame holds before its motion.
struct FrameExtras {
    std::optional<Pace> pace;
    std::optional<OwnerState> owner;
    /// For decode_hits, with the tick of the motion that follows. At most 255 bytes, and none if there are no hits.
    Bytes hits;
};

/// The actors' numbers are rounded.
Bytes write_extras(FrameExtras extras);
/// Leaves the reader at the motion. Throws InputError.
FrameExtras read_extras(WireReader& in);

}  // namespace crumple::protocol
