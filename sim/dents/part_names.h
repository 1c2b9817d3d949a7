// The names of parts and wheels, and how a command that gives a wrong one is refused.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace crumple::sim {

/// Such as "wheel_1_left".
std::string name_of_wheel(std::size_t wheel);
std::vector<std::string> names_of_wheels(std::size_t count);

/// In quotes, without control characters, and no longer than a part's name can be.
std::string quoted_part(std::string_view name);

/// Throws InputError with the cause, and then as many of the names that would do as fit in about 600 bytes.
[[noreturn]] void refuse_part(const std::string& cause, std::span<const std::string> choices);

}  // namespace crumple::sim
