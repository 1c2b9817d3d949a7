#include "client/viewer/render/image_decoding.h"

#include <algorithm>
#include <memory>

#include <png.h>
#include <turbojpeg.h>
#include <webp/decode.h>

namespace crumple::viewer {
namespace {

constexpr int kPixelBytes = 4;

/// Returns false if the image's size is past a limit.
bool allocate_pixels(DecodedImage& image, const ImageLimits& limits) {
    if (std::min(image.width, image.height) < 1 || std::max(image.width, image.height) > limits.side) return false;
    const std::size_t bytes = static_cast<std::size_t>(image.width) * image.height * kPixelBytes;
    if (bytes > limits.bytes) return false;
    image.pixels.resize(bytes);
    return true;
}

bool decode_png(std::span<const std::uint8_t> file, const ImageLimits& limits, DecodedImage& image) {
    png_image png{.version = PNG_IMAGE_VERSION};
    const std::unique_ptr<png_image, void (*)(png_imagep)> owner(&png, png_image_free);
    if (png_image_begin_read_from_memory(&png, file.data(), file.size()) == 0) return false;
    png.format = PNG_FORMAT_RGBA;
    // libpng would take 16-bit samples to be linear.
    png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
    image = {static_cast<int>(png.width), static_cast<int>(png.height)};
    return allocate_pixels(image, limits) && png_image_finish_read(&png, nullptr, image.pixels.data(), 0, nullptr) != 0;
}

bool decode_jpeg(std::span<const std::uint8_t> file, const ImageLimits& limits, DecodedImage& image) {
    const std::unique_ptr<void, int (*)(tjhandle)> decoder(tjInitDecompress(), tjDestroy);
    int subsampling = 0;
    int colour_space = 0;
    // A warning is for a flaw, such as stray bytes, that leaves a picture to show.
    const auto went_well = [&](int result) { return result == 0 || tjGetErrorCode(decoder.get()) == TJERR_WARNING; };
    return decoder &&
           went_well(tjDecompressHeader3(decoder.get(), file.data(), file.size(), &image.width, &image.height,
                                         &subsampling, &colour_space)) &&
           allocate_pixels(image, limits) &&
           went_well(tjDecompress2(decoder.get(), file.data(), file.size(), image.pixels.data(), image.width, 0,
                                   image.height, TJPF_RGBA, TJFLAG_LIMITSCANS));
}

bool decode_webp(std::span<const std::uint8_t> file, const ImageLimits& limits, DecodedImage& image) {
    return WebPGetInfo(file.data(), file.size(), &image.width, &image.height) != 0 && allocate_pixels(image, limits) &&
           WebPDecodeRGBAInto(file.data(), file.size(), image.pixels.data(), image.pixels.size(),
                              image.width * kPixelBytes) != nullptr;
}

}  // namespace

std::optional<DecodedImage> decode_image(std::span<const std::uint8_t> file, const ImageLimits& limits) {
    if (file.empty()) return std::nullopt;
    const auto decode = file[0] == 0x89 ? decode_png : file[0] == 0xff ? decode_jpeg : decode_webp;
    DecodedImage image;
    return decode(file, limits, image) ? std::optional(std::move(image)) : std::nullopt;
}

}  // namespace crumple::viewer
