#include "protocol/assets/type_file.h"

#include <algorithm>

#include <fmt/core.h>

#include "protocol/codec/flat.h"
#include "protocol/transport/wire.h"
#include "sim/breakables/validation.h"

namespace crumple::protocol {
namespace {

/// The high bit and the line ending show a transfer that took the file for text.
constexpr std::array<std::uint8_t, 8> kTypeSignature = {0x89, 'C', 'R', 'T', 'Y', 'P', '\r', '\n'};
constexpr std::size_t kTellingBytes = 6;
constexpr std::uint32_t kTypeFormat = 1;

Bytes checked_content(const Blob& blob) {
    try {
        return content_of(blob);
    } catch (const InputError&) {
        throw InputError("is damaged: its content does not fit its checksum");
    }
}

}  // namespace

Bytes write_type_file(const TypeFile& file) {
    const Blob blob = make_blob(encode(file));
    Bytes bytes(kTypeSignature.begin(), kTypeSignature.end());
    put(bytes, kTypeFormat);
    put(bytes, static_cast<std::uint32_t>(blob.compressed.size()));
    put(bytes, blob.digest.bytes);
    put(bytes, blob.compressed);
    return bytes;
}

bool is_type_file(ByteView bytes) {
    return bytes.size() >= kTellingBytes &&
           std::equal(bytes.begin(), bytes.begin() + kTellingBytes, kTypeSignature.begin());
}

TypeFile read_type_file(ByteView bytes) {
    if (!is_type_file(bytes)) throw InputError("is not a baked breakable type");
    WireReader reader(bytes);
    const ByteView signature = reader.take(kTypeSignature.size());
    const auto format = reader.get<std::uint32_t>();
    const auto size = reader.get<std::uint32_t>();
    Blob blob;
    reader.fill(blob.digest.bytes);
    if (!reader.ok()) throw InputError("is cut short");
    if (!std::ranges::equal(signature, kTypeSignature)) {
        throw InputError("is damaged: its line endings were changed, as if it were text");
    }
    if (format != kTypeFormat) {
        throw InputError(fmt::format("has format {}, and this release reads format {}", format, kTypeFormat));
    }
    if (reader.rest().size() != size) {
        throw InputError(reader.rest().size() < size ? "is cut short" : "is damaged: it goes on past its end");
    }
    blob.compressed.assign(reader.rest().begin(), reader.rest().end());

    auto file = decode<TypeFile>(checked_content(blob));
    sim::validate(file.type);
    validate(file.look);
    for (const sim::Substance& substance : file.type.substances) {
        if (static_cast<std::size_t>(substance.material.surface) >= file.surfaces.size()) {
            throw InputError("a preset's surface has no name");
        }
    }
    for (const LookMesh& mesh : file.look.meshes) {
        if (mesh.part.index >= file.type.groups.size()) throw InputError("a mesh is of a group that is not there");
    }
    return file;
}

}  // namespace crumple::protocol

CRUMPLE_DEFINE_TYPE(crumple::protocol::TypeFile);
