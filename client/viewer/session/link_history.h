#pragma once

#include <vector>

#include "crumple/client_types.h"

namespace crumple::viewer {

/// A connection's recent figures, for plots. Each list has the oldest first.
class LinkHistory {
public:
    static constexpr std::size_t kSamples = 120;

    void update(const LinkStatistics& statistics, float seconds) {
        constexpr float kPeriod = 0.25F;
        since_sample_ += seconds;
        if (since_sample_ < kPeriod) return;
        if (bytes_received_) {
            add(down_kbps, static_cast<double>(statistics.bytes_received - *bytes_received_) * 0.008 / since_sample_);
        }
        add(round_trip_ms, statistics.round_trip_ms);
        add(server_tick_ms, statistics.server_tick_ms);
        bytes_received_ = statistics.bytes_received;
        since_sample_ = 0;
    }

    std::vector<float> down_kbps = std::vector<float>(kSamples);
    std::vector<float> round_trip_ms = std::vector<float>(kSamples);
    std::vector<float> server_tick_ms = std::vector<float>(kSamples);

private:
    static void add(std::vector<float>& samples, double value) {
        samples.erase(samples.begin());
        samples.push_back(static_cast<float>(value));
    }

    float since_sample_ = 0;
    std::optional<std::uint64_t> bytes_received_;
};

}  // namespace crumple::viewer
