// The one check of a number against its limits, whether it comes from a file, a flag or a request.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace crumple::content {

/// The values that a setting accepts, both ends included.
struct Range {
    double min = 0;
    double max = 0;
    /// For messages.
    std::string_view unit;

    /// False for a NaN.
    constexpr bool contains(double value) const { return value >= min && value <= max; }
    /// Such as "from 0 to 50 m".
    std::string describe() const;
};

/// The same for whole numbers, not all of which a double can hold.
struct IntegerRange {
    std::int64_t min = 0;
    std::int64_t max = 0;

    constexpr bool contains(std::int64_t value) const { return value >= min && value <= max; }
    std::string describe() const;
};

// Both throw InputError, which says that `kind` was expected, unless the whole word is a number in the range.
double parse_number(std::string_view word, const Range& range, std::string_view kind = "a number");
std::int64_t parse_integer(std::string_view word, const IntegerRange& range, std::string_view kind = "a whole number");

}  // namespace crumple::content
