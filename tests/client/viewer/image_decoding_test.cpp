#include "client/viewer/render/image_decoding.h"

#include <random>

#include <gtest/gtest.h>
#include <png.h>
#include <turbojpeg.h>
#include <webp/encode.h>

namespace crumple::viewer {
namespace {

using ImageFile = std::vector<std::uint8_t>;

/// One orange picture as PNG, as progressive JPEG and as WebP.
std::vector<ImageFile> orange_files(int width, int height) {
    std::vector<std::uint8_t> pixels;
    for (int i = 0; i < width * height; ++i) pixels.insert(pixels.end(), {200, 100, 20, 255});
    std::vector<ImageFile> files(2, ImageFile(tjBufSize(width, height, TJSAMP_444)));

    png_image png{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(width),
                  .height = static_cast<png_uint_32>(height),
                  .format = PNG_FORMAT_RGBA};
    std::size_t size = files[0].size();
    png_image_write_to_memory(&png, files[0].data(), &size, 0, pixels.data(), 0, nullptr);
    files[0].resize(size);

    tjhandle encoder = tjInitCompress();
    std::uint8_t* out = files[1].data();
    tjCompress2(encoder, pixels.data(), width, 0, height, TJPF_RGBA, &out, &size, TJSAMP_444, 95,
                TJFLAG_NOREALLOC | TJFLAG_PROGRESSIVE);
    tjDestroy(encoder);
    files[1].resize(size);

    size = WebPEncodeLosslessRGBA(pixels.data(), width, height, 4 * width, &out);
    files.emplace_back(out, out + size);
    WebPFree(out);
    return files;
}

TEST(ImageDecoding, ReadsEachFormatUpToItsLimitsAndNoFurther) {
    for (const ImageFile& file : orange_files(40, 24)) {
        const std::optional<DecodedImage> image = decode_image(file, {.side = 40, .bytes = 40 * 24 * 4});
        ASSERT_TRUE(image);
        EXPECT_EQ(std::pair(image->width, image->height), std::pair(40, 24));
        const std::array<int, 4> orange = {200, 100, 20, 255};
        for (std::size_t i = 0; i < image->pixels.size(); ++i) ASSERT_NEAR(image->pixels[i], orange[i % 4], 2);
        EXPECT_FALSE(decode_image(file, {.side = 39}));
        EXPECT_FALSE(decode_image(file, {.bytes = 40 * 24 * 4 - 1}));
    }
    for (const ImageFile& file : orange_files(8193, 1)) EXPECT_FALSE(decode_image(file));
    EXPECT_FALSE(decode_image(ImageFile{'G', 'I', 'F', '8', '9', 'a'}));
}

TEST(ImageDecoding, ADamagedFileGivesNothingOrAWholePictureWithinTheLimits) {
    std::mt19937 random(15);
    for (const ImageFile& file : orange_files(40, 24)) {
        for (int round = 0; round < 1000; ++round) {
            ImageFile damaged = file;
            damaged[random() % damaged.size()] = static_cast<std::uint8_t>(random());
            if (round % 4 == 0) damaged.resize(random() % damaged.size());
            if (const std::optional<DecodedImage> image = decode_image(damaged, {.side = 64})) {
                ASSERT_LE(std::max(image->width, image->height), 64);
                ASSERT_EQ(std::ssize(image->pixels), 4 * image->width * image->height);
            }
        }
    }
}

}  // namespace
}  // namespace crumple::viewer
