#pragma once

#include <algorithm>

namespace crumple::protocol {

/// Keeps a stream within a mean rate over any 15 s, and within twice that over any second. Quiet moments are saved up,
/// because a pile-up wants all that it can get for a few seconds.
class ByteBudget {
public:
    /// It starts with its savings full.
    explicit ByteBudget(double bytes_per_second)
        : savings_(0.76 * bytes_per_second, 0.24 * 15 * bytes_per_second),
          burst_(1.8 * bytes_per_second, 0.12 * bytes_per_second) {}

    void earn(double seconds) {
        savings_.add(savings_.rate * seconds);
        burst_.add(burst_.rate * seconds);
    }

    void spend(double bytes) {
        savings_.add(-bytes);
        burst_.add(-bytes);
    }

    /// For one packet. It tapers off as the savings go, and is negative after an overdraft.
    double available() const { return std::min(burst_.level, savings_.level / 8); }

    /// From 0, with plenty to spare, to 1.
    double pressure() const { return std::min(std::max(2 * savings_.spent_share(), 2 * burst_.spent_share()), 1.0); }

private:
    struct Bucket {
        Bucket(double refill_rate, double bytes) : rate(refill_rate), depth(bytes), level(bytes) {}

        void add(double bytes) { level = std::clamp(level + bytes, -rate, depth); }
        double spent_share() const { return 1 - level / depth; }

        double rate;
        double depth;
        double level;
    };

    Bucket savings_;
    Bucket burst_;
};

}  // namespace crumple::protocol
