#pragma once

#include <map>
#include <optional>
#include <random>

#include "protocol/transport/datagram.h"

namespace crumple::protocol {

/// What a path does to datagrams in one direction.
struct PathConditions {
    Duration delay{};
    /// Each datagram takes up to this much longer, so those sent closer together than this can swap places.
    Duration jitter{};
    /// Chances from 0 to 1.
    double loss = 0;
    double duplication = 0;
    /// The width of a bottleneck, or 0 for none. What would queue there for longer than `max_queue` is dropped.
    double bytes_per_second = 0;
    Duration max_queue = std::chrono::milliseconds(500);
};

/// One direction of an imperfect network. The same seed and traffic give the same outcome.
class FakePath {
public:
    FakePath(const PathConditions& conditions, std::uint64_t seed) : conditions_(conditions), random_(seed) {}

    void set_conditions(const PathConditions& conditions) { conditions_ = conditions; }

    void send(Datagram datagram, Time now);
    /// The next datagram that has arrived by `now`.
    std::optional<Datagram> receive(Time now);

private:
    double uniform();
    void schedule(Datagram datagram, Time departure);

    PathConditions conditions_;
    std::mt19937_64 random_;
    Time bottleneck_free_;
    std::multimap<Time, Datagram> under_way_;
};

}  // namespace crumple::protocol
