#include "content/text/range.h"

#include <fmt/core.h>

#include "content/text/numbers.h"
#include "content/text/text.h"
#include "crumple/error.h"

namespace crumple::content {
namespace {

template <class Limits>
auto parse_within(std::string_view word, const Limits& range, std::string_view kind) {
    const auto value = to_number<decltype(range.min)>(word);
    if (!value || !range.contains(*value)) {
        throw InputError(fmt::format("expected {} {}, not {}", kind, range.describe(), in_quotes(word)));
    }
    return *value;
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
