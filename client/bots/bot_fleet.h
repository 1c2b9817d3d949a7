#pragma once

#include <functional>
#include <map>

#include "crumple/client.h"
#include "protocol/bytes.h"

namespace crumple::client {

struct FleetReport {
    /// Those that joined, whether or not they stayed.
    int connected = 0;
    /// Across the clients that joined, each averaged over the whole run, with IP and UDP headers.
    double mean_down_kbps = 0;
    double max_down_kbps = 0;
    double mean_up_kbps = 0;
    double max_join_ms = 0;
    std::uint64_t max_join_bytes = 0;
    std::uint64_t structure_mismatches = 0;
    std::uint64_t seat_changes = 0;
    std::uint64_t resumes = 0;
    /// How many bots each reason stopped.
    std::map<std::string, int> failures;
};

/// Runs one bot for each token on this thread, over real sockets. It ends after `seconds`, when no bot is left, or when
/// `keep_going`, which is given the seconds so far, returns false.
FleetReport run_bots(std::span<const protocol::Bytes> tokens, const ClientOptions& options, double seconds,
                     const std::function<bool(double)>& keep_going);

}  // namespace crumple::client
