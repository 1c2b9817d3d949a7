// The bytes of images and height maps.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <png.h>

namespace crumple::content {

template <class Sample>
std::string png_file(const std::vector<Sample>& samples, png_uint_32 width, png_uint_32 format) {
    png_image png{.version = PNG_IMAGE_VERSION, .width = width, .format = format};
    png.height = static_cast<png_uint_32>(samples.size()) / width / PNG_IMAGE_PIXEL_CHANNELS(format);
    std::string bytes(1 << 20, '\0');
    std::size_t size = bytes.size();
    png_image_write_to_memory(&png, bytes.data(), &size, 0, samples.data(), 0, nullptr);
    return bytes.substr(0, size);
}

/// An 8-bit grey image.
inline std::string label_file(int width, int height, const std::function<int(int x, int z)>& label_at) {
    std::vector<std::uint8_t> labels;
    for (int z = 0; z < height; ++z) {
        for (int x = 0; x < width; ++x) labels.push_back(static_cast<std::uint8_t>(label_at(x, z)));
    }
    return png_file(labels, static_cast<png_uint_32>(width), PNG_FORMAT_GRAY);
}

/// `share_at` gives a sample's share of the full height.
inline std::string r16_file(int side, const std::function<double(int x, int z)>& share_at) {
    std::string bytes;
    for (int z = 0; z < side; ++z) {
        for (int x = 0; x < side; ++x) {
            const long sample = std::lround(65'535 * share_at(x, z));
            bytes += {static_cast<char>(sample & 255), static_cast<char>(sample >> 8)};
        }
    }
    return bytes;
}

inline double hill_share(int x, int z) {
    return 0.5 + 0.3 * std::sin(x * 0.05) * std::cos(z * 0.04) + 0.1 * std::sin((x + z) * 0.13);
}

}  // namespace crumple::content
