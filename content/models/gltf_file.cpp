#include "content/models/gltf_file.h"

#include <charconv>
#include <utility>

#include <fmt/core.h>
#include <sodium/utils.h>

#include "content/models/load_model.h"
#include "content/models/meshopt_view.h"
#include "content/text/files.h"
#include "content/text/text.h"
#include "crumple/error.h"

namespace crumple::content {
namespace {

constexpr std::size_t kGlbHeaderBytes = 12;
constexpr std::size_t kChunkHeaderBytes = 8;

std::string unescape_uri(std::string_view uri) {
    std::string text;
    while (!uri.empty()) {
        std::uint8_t byte = 0;
        const bool escaped =
            uri.size() >= 3 && uri[0] == '%' && std::from_chars(&uri[1], &uri[1] + 2, byte, 16).ptr == &uri[1] + 2;
        text += escaped ? static_cast<char>(byte) : uri[0];
        uri.remove_prefix(escaped ? 3 : 1);
    }
    return text;
}

}  // namespace

GltfFile::GltfFile(const std::string& bytes, const ModelBuilder& builder) : builder_(builder) {
    if (bytes.starts_with("glTF")) {
        read_glb(bytes);
    } else {
        json_ = parse_json(decode_text(bytes), "the text");
    }
    const GltfValue version = (*this)["asset"]["version"];
    if (!version) version.fail("is missing, so this is not a glTF file");
    if (!version.text().starts_with('2'))
        version.fail(fmt::format("glTF {} is not supported, only 2.0", in_quotes(version.text())));
}

void GltfFile::read_glb(std::string_view bytes) {
    if (bytes.size() < kGlbHeaderBytes) throw InputError("is truncated inside its header");
    const std::uint32_t version = little_endian(bytes.substr(4, 4));
    if (version != 2) throw InputError(fmt::format("GLB version {} is not supported, only 2", version));
    const std::size_t length = little_endian(bytes.substr(8, 4));
    if (length > bytes.size())
        throw InputError(fmt::format("is truncated: it has {} of its {} bytes", bytes.size(), length));

    bytes = bytes.substr(0, std::max(length, kGlbHeaderBytes)).substr(kGlbHeaderBytes);
    while (bytes.size() >= kChunkHeaderBytes) {
        const std::size_t size = little_endian(bytes.substr(0, 4));
        const std::string_view type = bytes.substr(4, 4);
        const std::string_view chunk = bytes.substr(kChunkHeaderBytes, size);
        if (chunk.size() < size)
            throw InputError(fmt::format("is truncated: a chunk has {} of its {} bytes", chunk.size(), size));
        // Some exporters pad the JSON with zeros in place of spaces.
        if (type == "JSON") json_ = parse_json(chunk.substr(0, chunk.find('\0')), "the JSON chunk");
        if (type.starts_with("BIN")) binary_chunk_ = chunk;
        bytes.remove_prefix(kChunkHeaderBytes + size);
    }
}

std::optional<std::string> GltfFile::embedded_bytes(const GltfValue& uri) {
    constexpr std::string_view kMark = ";base64,";
    if (!uri.text().starts_with("data:")) return std::nullopt;
    const std::size_t mark = uri.text().find(kMark);
    if (mark == std::string_view::npos) uri.fail("a data URI must be in base64");
    const std::string_view code = uri.text().substr(mark + kMark.size());
    std::string bytes(code.size() / 4 * 3 + 3, '\0');
    std::size_t size = 0;
    if (sodium_base642bin(reinterpret_cast<unsigned char*>(bytes.data()), bytes.size(), code.data(), code.size(),
                          "= \r\n", &size, nullptr, sodium_base64_VARIANT_ORIGINAL_NO_PADDING) != 0) {
        uri.fail("the base64 data is damaged or truncated");
    }
    bytes.resize(size);
    return bytes;
}

std::filesystem::path GltfFile::file_of(const GltfValue& uri) const {
    if (uri.text().empty()) uri.fail("is missing");
    if (uri.text().find("://") != std::string_view::npos) {
        uri.fail(fmt::format("{} is not a path relative to the model", in_quotes(uri.text())));
    }
    const std::filesystem::path unescaped = resolve_path(builder_.folder(), unescape_uri(uri.text()));
    // Not every exporter escapes the % in a file's name.
    const std::filesystem::path literal = resolve_path(builder_.folder(), uri.text());
    return !builder_.can_read(unescaped) && builder_.can_read(literal) ? literal : unescaped;
}

/// Any bytes pass for a buffer, and a server's data folder often lies under its scene's. So one that is not beside the
/// model must be named as the glTF standard recommends.
std::string GltfFile::read_buffer_file(const GltfValue& uri) const {
    const std::filesystem::path file = file_of(uri);
    std::string bytes = builder_.read_named(file);
    std::error_code ignored;
    const std::filesystem::path real = canonical(file, ignored);
    const std::string extension = lower_case(real.extension().string());
    if (extension != ".bin" && extension != ".glbin" && extension != ".glbuf" &&
        !equivalent(real.parent_path(), builder_.folder() / ".", ignored)) {
        throw file_error(file, "a buffer that is not beside its model must be a .bin, .glbin or .glbuf file");
    }
    return bytes;
}

const std::string& GltfFile::buffer(const GltfValue& reference) {
    const GltfValue buffers = (*this)["buffers"];
    const std::size_t index = reference.index_into(buffers);
    if (const auto known = buffers_.find(index); known != buffers_.end()) return known->second;

    const GltfValue buffer = buffers.item(index);
    const GltfValue uri = buffer["uri"];
    std::optional<std::string> bytes = uri ? embedded_bytes(uri) : std::exchange(binary_chunk_, std::nullopt);
    const std::string name = bytes ? "the data" : printable(file_of(uri).string());
    if (!bytes) bytes = read_buffer_file(uri);
    const std::size_t length = buffer["byteLength"].count_or(0);
    if (bytes->size() < length)
        buffer.fail(fmt::format("{} is truncated: it has {} of its {} bytes", name, bytes->size(), length));
    buffer_bytes_ += bytes->size();
    if (buffer_bytes_ > kMaxModelBytes)
        buffer.fail(fmt::format("takes the buffers past the limit of {} MiB", kMaxModelBytes >> 20));
    return buffers_[index] = std::move(*bytes);
}

std::string_view GltfFile::view(const GltfValue& reference) {
    const GltfValue view = (*this)["bufferViews"].item(reference);
    const GltfValue compression = view["extensions"]["EXT_meshopt_compression"];
    if (!compression) return range_of(view);
    if (const auto known = decoded_views_.find(reference.count()); known != decoded_views_.end()) return known->second;
    const std::string_view encoded = range_of(compression);
    const std::size_t length = view["byteLength"].count();
    buffer_bytes_ += length;
    if (buffer_bytes_ > kMaxModelBytes)
        view.fail(fmt::format("takes the buffers past the limit of {} MiB", kMaxModelBytes >> 20));
    return decoded_views_[reference.count()] = decode_meshopt(encoded, compression, length);
}

std::string_view GltfFile::range_of(const GltfValue& view) {
    const std::string_view bytes = buffer(view["buffer"]);
    const std::size_t offset = view["byteOffset"].count_or(0);
    const std::size_t length = view["byteLength"].count();
    if (offset + length > bytes.size()) {
        view.fail(fmt::format("is out of range: it ends at byte {} of a buffer of {}", offset + length, bytes.size()));
    }
    return bytes.substr(offset, length);
}

}  // namespace crumple::content
