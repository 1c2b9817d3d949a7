#include "content/text/numbers.h"

#include <charconv>
#include <memory>

#include <fast_float/fast_float.h>

namespace crumple::content {

template <class Number>
std::optional<Number> to_number(std::string_view word) {
    // libc++ 19, which WebAssembly is built with, has std::from_chars only for integers.
    const auto read = [](const char* start, const char* end, Number& value) {
        if constexpr (std::is_floating_point_v<Number>) {
            return fast_float::from_chars(start, end, value);
        } else {
            return std::from_chars(start, end, value);
        }
    };
    Number value{};
    const char* start = std::to_address(word.begin());
    const auto [stop, error] = read(start, start + word.size(), value);
    return error == std::errc{} && stop == start + word.size() ? std::optional(value) : std::nullopt;
}

template std::optional<double> to_number(std::string_view word);
template std::optional<std::int64_t> to_number(std::string_view word);

}  // namespace crumple::content
