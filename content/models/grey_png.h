#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace crumple::content {

struct GreyImage {
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    /// Row by row from the top. White is 65,535 whatever the file's depth.
    std::vector<std::uint16_t> samples;
};

/// The samples as they are stored, with no regard to gamma or alpha. Throws InputError for a file that is damaged, in
/// colour, or over `max_side` pixels wide or high.
GreyImage decode_grey_png(std::string_view bytes, std::uint32_t max_side);

}  // namespace crumple::content
