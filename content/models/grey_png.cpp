#include "content/models/grey_png.h"

#include <csetjmp>
#include <string>

#include <fmt/core.h>
#include <png.h>

#include "content/text/text.h"
#include "crumple/error.h"

namespace crumple::content {
namespace {

class PngReader {
public:
    explicit PngReader(std::string_view bytes) : unread_(bytes) { png_set_read_fn(png_, this, supply); }
    PngReader(const PngReader&) = delete;
    PngReader& operator=(const PngReader&) = delete;
    ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }

    /// libpng leaves `calls` by longjmp, so they must hold nothing that has a destructor.
    template <class Calls>
    void run(const Calls& calls) {
        // NOLINTNEXTLINE(cert-err52-cpp, modernize-avoid-setjmp-longjmp): libpng reports errors in no other way
        if (setjmp(png_jmpbuf(png_)) != 0) throw InputError("is not a whole PNG image: " + printable(error_));
        calls(png_, info_);
    }

private:
    static void supply(png_structp png, png_bytep out, std::size_t size) {
        std::string_view& unread = static_cast<PngReader*>(png_get_io_ptr(png))->unread_;
        if (size > unread.size()) png_error(png, "it is truncated");
        unread.remove_prefix(unread.copy(reinterpret_cast<char*>(out), size));
    }

    static void fail(png_structp png, png_const_charp message) {
        static_cast<PngReader*>(png_get_error_ptr(png))->error_ = message;
        png_longjmp(png, 1);
    }

    std::string_view unread_;
    std::string error_;
    png_structp png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, fail, [](png_structp, png_const_charp) {});
    png_infop info_ = png_create_info_struct(png_);
};

}  // namespace

GreyImage decode_grey_png(std::string_view bytes, std::uint32_t max_side) {
    PngReader reader(bytes);
    GreyImage image;
    int colour_type = 0;
    reader.run([&](png_structp png, png_infop info) {
        // Text and colour profiles are skipped, not decompressed.
        png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
        png_read_info(png, info);
        png_get_IHDR(png, info, &image.width, &image.height, nullptr, &colour_type, nullptr, nullptr, nullptr);
    });
    if ((colour_type & PNG_COLOR_MASK_COLOR) != 0) throw InputError("is in colour; save it as a greyscale PNG");
    if (image.width > max_side || image.height > max_side) {
        throw InputError(
            fmt::format("is {} by {} pixels, and the limit is {} a side", image.width, image.height, max_side));
    }
    image.samples.resize(std::size_t{image.width} * image.height);
    auto* const first = reinterpret_cast<png_bytep>(image.samples.data());
    reader.run([&](png_structp png, png_infop info) {
        png_set_expand_16(png);
        png_set_strip_alpha(png);
        const int passes = png_set_interlace_handling(png);
        png_read_update_info(png, info);
        for (int pass = 0; pass < passes; ++pass) {
            for (std::size_t row = 0; row < image.height; ++row)
                png_read_row(png, first + 2 * row * image.width, nullptr);
        }
    });
    // PNG is big-endian.
    for (std::size_t i = 0; i < image.samples.size(); ++i) {
        image.samples[i] = static_cast<std::uint16_t>(first[2 * i] << 8U | first[2 * i + 1]);
    }
    return image;
}

}  // namespace crumple::content
