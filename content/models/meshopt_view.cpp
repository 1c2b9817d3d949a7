#include "content/models/meshopt_view.h"

#ifdef CRUMPLE_WITHOUT_MESHOPT

std::string crumple::content::decode_meshopt(std::string_view /*encoded*/, const GltfValue& extension,
                                             std::size_t /*length*/) {
    extension.fail("this program was built without meshoptimizer");
}

#else

#include <cstdint>

#include <fmt/core.h>
#include <meshoptimizer.h>

#include "content/text/text.h"

// The library only asserts the extension's rules for strides and counts, so each is checked here first.

namespace crumple::content {
namespace {

/// Attributes shrink most: to a byte for each 64, when all are equal.
constexpr std::size_t kMostMeshoptGrowth = 64;
constexpr std::size_t kMaxMeshoptStride = 256;

void undo_filter(const GltfValue& filter, std::string& bytes, std::size_t count, std::size_t stride) {
    if (filter.text() == "OCTAHEDRAL") {
        if (stride != 4 && stride != 8) filter.fail("needs a byteStride of 4 or 8");
        meshopt_decodeFilterOct(bytes.data(), count, stride);
    } else if (filter.text() == "QUATERNION") {
        if (stride != 8) filter.fail("needs a byteStride of 8");
        meshopt_decodeFilterQuat(bytes.data(), count, stride);
    } else if (filter.text() == "EXPONENTIAL") {
        meshopt_decodeFilterExp(bytes.data(), count, stride);
    } else {
        filter.fail(fmt::format("{} is not NONE, OCTAHEDRAL, QUATERNION or EXPONENTIAL", in_quotes(filter.text())));
    }
}

}  // namespace

std::string decode_meshopt(std::string_view encoded, const GltfValue& extension, std::size_t length) {
    const std::size_t count = extension["count"].count();
    const std::size_t stride = extension["byteStride"].count();
    const GltfValue mode = extension["mode"];
    const GltfValue filter = extension["filter"];
    const bool is_filtered = filter && filter.text() != "NONE";
    auto* decode = meshopt_decodeVertexBuffer;
    if (mode.text() == "ATTRIBUTES") {
        if (stride == 0 || stride % 4 != 0 || stride > kMaxMeshoptStride)
            extension["byteStride"].fail("must be a multiple of 4, up to 256");
    } else if (mode.text() == "TRIANGLES" || mode.text() == "INDICES") {
        if (stride != 2 && stride != 4) extension["byteStride"].fail("must be 2 or 4 for indices");
        if (is_filtered) filter.fail("is only for attributes");
        decode = meshopt_decodeIndexSequence;
        if (mode.text() == "TRIANGLES") {
            if (count % 3 != 0) extension["count"].fail("must be a multiple of 3 for triangles");
            decode = meshopt_decodeIndexBuffer;
        }
    } else {
        mode.fail(fmt::format("{} is not ATTRIBUTES, TRIANGLES or INDICES", in_quotes(mode.text())));
    }
    if (std::uint64_t{count} * stride != length)
        extension.fail(fmt::format("{} elements of {} bytes do not make the view's {} bytes", count, stride, length));
    if (length / kMostMeshoptGrowth > encoded.size()) extension.fail("the compressed data is too short for its count");

    std::string bytes(length, '\0');
    if (decode(bytes.data(), count, stride, reinterpret_cast<const unsigned char*>(encoded.data()), encoded.size()) !=
        0)
        extension.fail("the compressed data is damaged or truncated");
    if (is_filtered) undo_filter(filter, bytes, count, stride);
    return bytes;
}

}  // namespace crumple::content

#endif
