#pragma once

#include <array>
#include <ctime>
#include <string>

namespace crumple::server {

/// `format` is strftime's.
inline std::string utc_text(std::time_t time, const char* format) {
    std::tm parts{};
    gmtime_r(&time, &parts);
    std::array<char, 64> text{};
    return {text.data(), std::strftime(text.data(), text.size(), format, &parts)};
}

/// For the name of a file, which then sorts by time.
inline std::string time_stamp() { return utc_text(std::time(nullptr), "%Y%m%d-%H%M%S"); }

}  // namespace crumple::server
