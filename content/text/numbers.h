#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace crumple::content {

/// The whole of `word` as a number, whatever the locale. It is made for double and std::int64_t.
template <class Number>
std::optional<Number> to_number(std::string_view word);

}  // namespace crumple::content
