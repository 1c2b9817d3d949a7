#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace crumple::viewer {

struct DecodedImage {
    int width = 0;
    int height = 0;
    /// Rows from the top, four bytes to a pixel: sRGB and alpha.
    std::vector<std::uint8_t> pixels;
};

/// A file of a few kilobytes can claim gigabytes of pixels, and it may be a stranger's.
struct ImageLimits {
    int side = 8192;
    std::size_t bytes = std::size_t{1} << 30;
};

/// From a PNG, JPEG or WebP file's bytes. Nothing if they are none of those, or are damaged or past a limit.
std::optional<DecodedImage> decode_image(std::span<const std::uint8_t> file, const ImageLimits& limits = {});

}  // namespace crumple::viewer
