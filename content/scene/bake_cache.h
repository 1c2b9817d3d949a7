#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "content/reading/loaded_scene.h"
#include "protocol/assets/cache_folder.h"

namespace crumple::content {

/// Crumple's folder in the user's cache, where the XDG standard puts it. Empty for a user with no home.
std::filesystem::path user_cache_folder();

/// Scenes as they were baked, on disk. An entry is named by the digest of the build and of the scene's path and text.
/// It lists the digest of every other file that the bake read or looked for, and counts only while all of them hold.
class BakeCache {
public:
    static constexpr std::uint64_t kDefaultLimitBytes = std::uint64_t{2} << 30U;

    /// With no folder, it keeps nothing.
    explicit BakeCache(const std::filesystem::path& folder = {}, std::uint64_t limit_bytes = kDefaultLimitBytes);
    /// In the folder that CRUMPLE_BAKE_CACHE names, in none if that is "off", and else in the user's cache.
    static BakeCache of_user();

    /// Exactly what a bake of this file would give, or nothing.
    std::optional<LoadedScene> find(const std::filesystem::path& file) const;
    /// `recorder` has seen the whole bake. A scene with nothing slow in it is not kept.
    void keep(const std::filesystem::path& file, const SourceRecorder& recorder, const LoadedScene& loaded) const;

private:
    protocol::CacheFolder folder_;
    /// 0 with no folder.
    std::uint64_t limit_bytes_;
};

}  // namespace crumple::content
