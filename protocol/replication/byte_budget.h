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
          burst_(1.5 * bytes_per_second, 0.44 * bytes_per_second) {}

    void earn(double seconds) {
        savings_.add(savings_.rate * seconds);
        burst_.add(burst_.rate * seconds);
    }

    void spend(double bytes) {
        savings_.add(-bytes);
        burst_.add(-bytes);
    }

    /// For one packet. It tapers off as the savings go, and is negative after an overdraft.
    double available() const { return std::min(burst_.level, savings_.level / 5); }

    /// From 0, with plenty to spare, to 1.
    double pressure() const { return std::min(2 * spent_share(), 1.0); }
    /// From 0, where the pressure reaches 1, to 1 when nothing is left.
    double overload() const { return std::clamp(2 * spent_share() - 1, 0.0, 1.0); }

private:
    struct Bucket {
        Bucket(double refill_rate, double bytes) : rate(refill_rate), depth(bytes), level(bytes) {}

        void add(double bytes) { level = std::clamp(level + bytes, -rate, depth); }
        double spent_share() const { return 1 - level / depth; }

        double rate;
        double depth;
        double level;
    };

    double spent_share() const { return std::max(savings_.spent_share(), burst_.spent_share()); }

    Bucket savings_;
    /// It is deep enough for the structure of a blast, which comes all at once, and the first samples of its pieces.
    Bucket burst_;
};

}  // namespace crumple::protocol
