#pragma once

#include <vector>

#include "protocol/replication/hits.h"

namespace crumple::client {

/// Hits from the server, which wait for their tick to be shown.
class HitQueue {
public:
    /// Those that are `sure` came on the reliable channel, and are still worth hearing when they are late.
    void add(std::vector<protocol::Hit> hits, bool sure);
    /// Those up to this tick.
    std::vector<protocol::Hit> take(double tick, int tick_rate);

private:
    struct Waiting {
        protocol::Hit hit;
        bool sure = false;
    };

    std::vector<Waiting> waiting_;
};

}  // namespace crumple::client
