#include "sim/dents/part_names.h"

#include <algorithm>

#include "sim/math/checks.h"

namespace crumple::sim {

std::string name_of_wheel(std::size_t wheel) {
    return "wheel_" + std::to_string(wheel / 2 + 1) + (wheel % 2 == 0 ? "_left" : "_right");
}

std::vector<std::string> names_of_wheels(std::size_t count) {
    std::vector<std::string> names(count);
    for (std::size_t wheel = 0; wheel < count; ++wheel) names[wheel] = name_of_wheel(wheel);
    return names;
}

std::string quoted_part(std::string_view name) {
    constexpr std::size_t kLongest = 64;
    std::size_t size = std::min(name.size(), kLongest);
    // Not in the middle of a character of UTF-8.
    while (size > 0 && size < name.size() && (name[size] & 0xc0) == 0x80) --size;
    std::string shown(name.substr(0, size));
    std::ranges::replace_if(shown, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, '?');
    return "'" + shown + (size < name.size() ? "...'" : "'");
}

void refuse_part(const std::string& cause, std::span<const std::string> choices) {
    constexpr std::size_t kLongestList = 600;
    std::string list;
    std::size_t count = 0;
    for (; count < choices.size() && list.size() + choices[count].size() <= kLongestList; ++count)
        list += (count == 0 ? "" : ", ") + choices[count];
    if (count < choices.size()) list += " and " + std::to_string(choices.size() - count) + " more";
    refuse_input(cause + (choices.empty() ? "; there is none to choose" : "; choose from " + list));
}

}  // namespace crumple::sim
