#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "server/platform/journal.h"
#include "sim/core/ids.h"

namespace crumple::server {

/// What a script has to say to whoever runs it. One that goes wrong in every tick cannot flood them.
class Reports {
public:
    static constexpr std::size_t kMaxPerSecond = 200;
    static constexpr std::size_t kMaxBytes = 2'000;
    /// A warning or an error is not repeated sooner.
    static constexpr int kSecondsBetweenRepeats = 10;

    struct Line {
        Severity severity = Severity::kInfo;
        /// It is printable.
        std::string text;
    };

    /// Returns whether it was kept.
    bool add(Severity severity, std::string_view text, std::int64_t second);
    std::vector<Line> take() { return std::exchange(lines_, {}); }
    /// With those that were left out.
    std::uint64_t errors() const { return errors_; }

private:
    std::vector<Line> lines_;
    /// When each was last kept.
    std::map<std::string, std::int64_t> recent_;
    std::int64_t second_ = 0;
    std::size_t in_second_ = 0;
    std::uint64_t errors_ = 0;
};

}  // namespace crumple::server
