#include "client/viewer/render/images.h"

#include <algorithm>
#include <cerrno>
#include <climits>
#include <fstream>
#include <memory>
#include <random>
#include <system_error>
#include <vector>

#include <stb_image.h>
#include <stb_image_write.h>
#include <webp/decode.h>

#include "crumple/error.h"

namespace crumple::viewer {
namespace {

constexpr int kChannels = 4;
/// A file of a few kilobytes can claim gigabytes of pixels.
constexpr int kMaxTextureSide = 8192;
constexpr int kJpegQuality = 88;

float eased(float share) { return share * share * (3 - 2 * share); }

}  // namespace

Texture make_texture(int width, int height, const std::uint8_t* pixels, GLenum format) {
    Texture texture;
    bind(TextureUnit::kColour, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, static_cast<GLint>(format), width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    glGenerateMipmap(GL_TEXTURE_2D);
    set_sampling(GL_LINEAR_MIPMAP_LINEAR, GL_REPEAT);
    return texture;
}

std::optional<Texture> decode_texture(std::span<const std::uint8_t> file) {
    int width = 0;
    int height = 0;
    const int size = static_cast<int>(std::min<std::size_t>(file.size(), INT_MAX));
    // stb reads other formats too, with less care, and the bytes may be a stranger's.
    const bool is_png_or_jpeg =
        size > 1 && ((file[0] == 0x89 && file[1] == 'P') || (file[0] == 0xff && file[1] == 0xd8));
    const int has_size = is_png_or_jpeg ? stbi_info_from_memory(file.data(), size, &width, &height, nullptr)
                                        : WebPGetInfo(file.data(), file.size(), &width, &height);
    GLint largest = 0;
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &largest);
    if (has_size == 0 || std::max(width, height) > std::min(largest, kMaxTextureSide)) return std::nullopt;
    using Pixels = std::unique_ptr<std::uint8_t, void (*)(void*)>;
    const Pixels pixels =
        is_png_or_jpeg
            ? Pixels(stbi_load_from_memory(file.data(), size, &width, &height, nullptr, kChannels), stbi_image_free)
            : Pixels(WebPDecodeRGBA(file.data(), file.size(), &width, &height), WebPFree);
    if (!pixels) return std::nullopt;
    return make_texture(width, height, pixels.get());
}

Texture make_noise_texture() {
    constexpr int kKnots = 32;
    constexpr int kStep = 8;
    constexpr int kSide = kKnots * kStep;
    std::mt19937 random(1);
    std::vector<float> knots(kKnots * kKnots * kChannels);
    for (float& knot : knots) knot = static_cast<float>(random() % 256);
    std::vector<std::uint8_t> pixels;
    for (int y = 0; y < kSide; ++y) {
        for (int x = 0; x < kSide; ++x) {
            for (int channel = 0; channel < kChannels; ++channel) {
                const auto along = [&](int row) {
                    const auto knot = [&](int column) {
                        return knots[(row % kKnots * kKnots + column % kKnots) * kChannels + channel];
                    };
                    return std::lerp(knot(x / kStep), knot(x / kStep + 1),
                                     eased(static_cast<float>(x % kStep) / kStep));
                };
                pixels.push_back(static_cast<std::uint8_t>(
                    std::lerp(along(y / kStep), along(y / kStep + 1), eased(static_cast<float>(y % kStep) / kStep))));
            }
        }
    }
    return make_texture(kSide, kSide, pixels.data(), GL_RGBA8);
}

void save_picture(const std::string& file, int width, int height) {
    constexpr int kColours = 3;
    std::vector<std::uint8_t> pixels(static_cast<std::size_t>(width) * height * kColours);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glReadPixels(0, 0, width, height, GL_RGB, GL_UNSIGNED_BYTE, pixels.data());

    std::ofstream stream(file, std::ios::binary);
    const auto write = [](void* to, void* bytes, int count) {
        static_cast<std::ofstream*>(to)->write(static_cast<const char*>(bytes), count);
    };
    stbi_flip_vertically_on_write(1);
    if (file.ends_with(".jpg") || file.ends_with(".jpeg")) {
        stbi_write_jpg_to_func(write, &stream, width, height, kColours, pixels.data(), kJpegQuality);
    } else {
        stbi_write_png_to_func(write, &stream, width, height, kColours, pixels.data(), width * kColours);
    }
    if (!stream.flush()) throw InputError(file + ": cannot be written: " + std::generic_category().message(errno));
}

}  // namespace crumple::viewer
