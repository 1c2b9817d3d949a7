#pragma once

#include <vector>

#include "protocol/replication/hits.h"

namespace crumple::client {

/// Remembers the hits that prediction has reported, so that none is reported again: by a later forecast of the same
/// ticks, or by the server.
class HitLedger {
public:
    /// `since` names the forecast. Returns whether it is new.
    bool add_foreseen(const protocol::Hit& hit, sim::Tick since, int tick_rate);
    /// Takes what was foreseen out of a server's hit, which may stand for several. Returns whether any of it is left.
    bool subtract_from(protocol::Hit& hit, int tick_rate);

private:
    struct Entry {
        protocol::Hit hit;
        sim::Tick since = 0;
        bool is_confirmed = false;
    };

    std::vector<Entry> entries_;
};

}  // namespace crumple::client
