#include "client/viewer/render/images.h"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <random>
#include <system_error>
#include <vector>

#include <stb_image_write.h>

#include "crumple/error.h"

namespace crumple::viewer {
namespace {

constexpr int kChannels = 4;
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
