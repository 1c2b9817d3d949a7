#include "server/match/reports.h"

#include "content/text/text.h"

namespace crumple::server {

bool Reports::add(Severity severity, std::string_view text, std::int64_t second) {
    errors_ += severity == Severity::kError ? 1 : 0;
    if (std::exchange(second_, second) != second) {
        in_second_ = 0;
        std::erase_if(recent_, [second](const auto& entry) { return second - entry.second >= kSecondsBetweenRepeats; });
    }
    // An error has room of its own, so that printing cannot hide it.
    if (in_second_ >= kMaxPerSecond * (severity == Severity::kError ? 2 : 1)) return false;
    std::string line = content::printable(text.substr(0, kMaxBytes));
    if (severity != Severity::kInfo && !recent_.emplace(line, second).second) return false;
    ++in_second_;
    lines_.push_back({severity, std::move(line)});
    return true;
}

}  // namespace crumple::server
