// Controls that a game's rules hold. The server and a client's prediction both apply them, so they agree.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "protocol/replication/player_input.h"

namespace crumple::protocol {

/// A bit for each field of PlayerInput, in order.
using ControlSet = std::uint32_t;

/// The fields behind one of crumple::Input's. None for any other name.
ControlSet controls_named(std::string_view name);
ControlSet differing_controls(const PlayerInput& first, const PlayerInput& second);

struct ControlLock {
    ControlSet controls = 0;
    /// What those count as.
    PlayerInput held;
    /// The first tick whose step is free of it.
    sim::Tick until = 0;

    CRUMPLE_FIELDS(ControlLock, controls, held, until)
};

/// As a message, it is in place of the last.
struct ControlLocks {
    /// Of two on one control, the later counts.
    std::vector<ControlLock> locks;

    /// For the step that leads on from the tick.
    PlayerInput applied_to(PlayerInput input, sim::Tick tick) const;

    CRUMPLE_FIELDS(ControlLocks, locks)
};

}  // namespace crumple::protocol
