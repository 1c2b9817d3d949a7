#include "content/text/range.h"

#include <charconv>
#include <memory>

#include <fmt/core.h>

#include "content/text/text.h"
#include "crumple/error.h"

namespace crumple::content {
namespace {

template <class Limits>
auto parse_within(std::string_view word, const Limits& range, std::string_view kind) {
    decltype(range.min) value{};
    const char* start = std::to_address(word.begin());
    const char* end = start + word.size();
    const auto [stop, error] = std::from_chars(start, end, value);
    if (error != std::errc{} || stop != end || !range.contains(value)) {
        throw InputError(fmt::format("expected {} {}, not {}", kind, range.describe(), in_quotes(word)));
    }
    return value;
}

}  // namespace

std::string Range::describe() const {
    return fmt::format("from {} to {}{}{}", min, max, unit.empty() ? "" : " ", unit);
}

std::string IntegerRange::describe() const { return fmt::format("from {} to {}", min, max); }

double parse_number(std::string_view word, const Range& range, std::string_view kind) {
    return parse_within(word, range, kind);
}

std::int64_t parse_integer(std::string_view word, const IntegerRange& range, std::string_view kind) {
    return parse_within(word, range, kind);
}

}  // namespace crumple::content
