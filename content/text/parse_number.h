#pragma once

#include <charconv>
#include <memory>
#include <string_view>

#include <fmt/core.h>

#include "content/text/text.h"
#include "crumple/error.h"

namespace crumple::content {

/// Throws InputError, which says that `kind` was expected, unless the whole word is a number in the range.
template <class T>
T parse_within(std::string_view word, T least, T most, std::string_view kind) {
    T value{};
    const char* end = std::to_address(word.end());
    const auto [stop, error] = std::from_chars(std::to_address(word.begin()), end, value);
    if (error != std::errc{} || stop != end || !(value >= least && value <= most)) {
        throw InputError(fmt::format("expected {} from {} to {}, not {}", kind, least, most, in_quotes(word)));
    }
    return value;
}

}  // namespace crumple::content
