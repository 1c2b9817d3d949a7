#include "content/scene/bake_cache.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "content/models/load_model.h"
#include "content/reading/document.h"
#include "content/scene/build_digest.h"
#include "content/text/files.h"
#include "protocol/codec/flat.h"

namespace crumple::content {
namespace {

/// A file as the bake found it.
struct BakeInput {
    /// As it was asked for, and where that led. A link that leads elsewhere may lead out of the folders allowed.
    std::string path;
    std::string real_path;
    /// Empty if there was no such file.
    std::string digest;

    CRUMPLE_FIELDS(BakeInput, path, real_path, digest)
};

struct BakedModel {
    std::string file;
    std::uint64_t triangles = 0;
    /// The bits of doubles.
    std::array<std::uint64_t, 3> size{};
    std::vector<std::string> nodes;
    std::vector<std::string> materials;

    CRUMPLE_FIELDS(BakedModel, file, triangles, size, nodes, materials)
};

/// An entry's file is this, followed by its digest.
struct BakeEntry {
    protocol::Digest name;
    std::vector<BakeInput> inputs;
    sim::Scene scene;
    std::vector<BakedModel> models;
    std::vector<std::string> warnings;
    std::vector<std::string> notes;
    protocol::LookSet looks;
    RulesChoice rules;
    std::vector<SourceFile> sources;
    std::vector<Prefab> prefabs;

    CRUMPLE_FIELDS(BakeEntry, name, inputs, scene, models, warnings, notes, looks, rules, sources, prefabs)
};

protocol::Digest digest_of_text(std::string_view text) {
    return protocol::digest_of({reinterpret_cast<const std::uint8_t*>(text.data()), text.size()});
}

std::string real_path_of(const std::filesystem::path& file) {
    std::error_code ignored;
    return weakly_canonical(absolute(file, ignored), ignored).string();
}

/// Warnings spell the path as it was given.
protocol::Digest entry_name(const std::filesystem::path& file, std::string_view text_digest) {
    return digest_of_text(
        fmt::format("{} {} {}{}{}", build_digest(), text_digest, file.string(), '\0', real_path_of(file)));
}

/// Throws InputError if the file cannot be read.
bool still_holds(const BakeInput& input) {
    if (real_path_of(input.path) != input.real_path) return false;
    if (input.digest.empty()) return !file_exists(input.path);
    return to_hex(digest_of_text(read_file(input.path, kMaxModelBytes))) == input.digest;
}

bool is_slow_to_bake(const LoadedScene& loaded) {
    const auto is_fractured = [](const sim::Asset& asset) { return asset.content.holds<sim::BreakableType>(); };
    return loaded.sources.size() > 1 || !loaded.models.empty() ||
           std::ranges::any_of(loaded.scene.assets, is_fractured);
}

BakeEntry entry_of(const LoadedScene& loaded) {
    // These two stop compiling when a field is added, which an entry must then hold too.
    const auto& [scene, models, warnings, notes, looks, rules, sources, prefabs] = loaded;
    BakeEntry entry{{}, {}, scene, {}, warnings, notes, looks, rules, sources, prefabs};
    for (const auto& [file, triangles, size, nodes, materials] : models) {
        entry.models.push_back({file,
                                triangles,
                                std::bit_cast<std::array<std::uint64_t, 3>>(size),
                                {nodes.begin(), nodes.end()},
                                {materials.begin(), materials.end()}});
    }
    return entry;
}

LoadedScene scene_in(BakeEntry entry) {
    LoadedScene loaded{std::move(entry.scene),    {},
                       std::move(entry.warnings), std::move(entry.notes),
                       std::move(entry.looks),    std::move(entry.rules),
                       std::move(entry.sources),  std::move(entry.prefabs)};
    for (const BakedModel& model : entry.models) {
        loaded.models.push_back({model.file,
                                 static_cast<std::size_t>(model.triangles),
                                 std::bit_cast<Vec3d>(model.size),
                                 {model.nodes.begin(), model.nodes.end()},
                                 {model.materials.begin(), model.materials.end()}});
    }
    return loaded;
}

std::optional<BakeEntry> read_entry(const protocol::CacheFolder& folder, const protocol::Digest& name) {
    constexpr std::size_t kCheckBytes = sizeof(protocol::Digest::bytes);
    const std::optional<protocol::Bytes> bytes = folder.read(name, protocol::kMaxBufferBytes + kCheckBytes);
    if (!bytes || bytes->size() < kCheckBytes) return std::nullopt;
    const protocol::ByteView content = protocol::ByteView(*bytes).first(bytes->size() - kCheckBytes);
    if (!std::ranges::equal(protocol::digest_of(content).bytes, protocol::ByteView(*bytes).last(kCheckBytes)))
        return std::nullopt;
    return protocol::decode<BakeEntry>(content);
}

}  // namespace

std::filesystem::path user_cache_folder() {
    for (const auto& [variable, below] : {std::pair{"XDG_CACHE_HOME", "/crumple"}, {"HOME", "/.cache/crumple"}}) {
        if (const char* folder = std::getenv(variable); folder != nullptr && *folder == '/')
            return folder + std::string(below);
    }
    return {};
}

BakeCache::BakeCache(const std::filesystem::path& folder, std::uint64_t limit_bytes)
    : folder_(folder, limit_bytes), limit_bytes_(folder.empty() ? 0 : limit_bytes) {}

BakeCache BakeCache::of_user() {
    if (const char* chosen = std::getenv("CRUMPLE_BAKE_CACHE"); chosen != nullptr && *chosen != 0)
        return BakeCache(std::string_view(chosen) == "off" ? "" : chosen);
    const std::filesystem::path folder = user_cache_folder();
    return BakeCache(folder.empty() ? folder : folder / "baked");
}

std::optional<LoadedScene> BakeCache::find(const std::filesystem::path& file) const {
    if (limit_bytes_ == 0) return std::nullopt;
    try {
        const protocol::Digest name = entry_name(file, to_hex(digest_of_text(read_file(file, kMaxDocumentBytes))));
        std::optional<BakeEntry> entry = read_entry(folder_, name);
        if (!entry || entry->name != name || !std::ranges::all_of(entry->inputs, still_holds)) return std::nullopt;
        return scene_in(std::move(*entry));
    } catch (const InputError&) {
        // The bake says what is wrong, if it is wrong with the scene.
        return std::nullopt;
    }
}

void BakeCache::keep(const std::filesystem::path& file, const SourceRecorder& recorder,
                     const LoadedScene& loaded) const {
    const auto own = recorder.digests().find(file);
    if (limit_bytes_ == 0 || own == recorder.digests().end() || recorder.has_refusals() || !is_slow_to_bake(loaded))
        return;
    const protocol::Digest name = entry_name(file, own->second);
    protocol::Bytes bytes;
    try {
        BakeEntry entry = entry_of(loaded);
        entry.name = name;
        for (const auto& [path, digest] : recorder.digests())
            entry.inputs.push_back({path.string(), real_path_of(path), digest});
        bytes = protocol::encode(entry);
    } catch (const InputError&) {
        // It is too large for one buffer.
        return;
    }
    const protocol::Digest check = protocol::digest_of(bytes);
    bytes.insert(bytes.end(), check.bytes.begin(), check.bytes.end());
    if (bytes.size() > limit_bytes_) return;
    folder_.write(name, bytes);
    folder_.trim();
}

}  // namespace crumple::content
