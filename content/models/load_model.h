#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "content/models/model.h"

namespace crumple::content {

/// For the model's file, for each file that it refers to, and for all its textures together.
inline constexpr std::size_t kMaxModelBytes = std::size_t{512} << 20;
/// These count every instance of a mesh.
inline constexpr std::size_t kMaxModelTriangles = 4'000'000;
inline constexpr std::size_t kMaxModelNodes = 500'000;

struct ModelOptions {
    /// Metres for each unit of the file.
    double scale = 1;
    /// The file's axis that becomes +Y.
    Vec3d up{0, 1, 0};
    /// The file's axis that becomes +Z. By default, the one that the shortest turn of `up` onto +Y takes there.
    std::optional<Vec3d> forward;
    /// The name of one of a glTF file's scenes, or empty for its default scene.
    std::string scene;
    bool with_clips = false;
    /// The files that a model names must lie under its own folder, or under one of these.
    std::vector<std::filesystem::path> scene_folders;

    friend auto operator<=>(const ModelOptions&, const ModelOptions&) = default;
};

/// Reads "x", "+y", "-Z" and the like.
std::optional<Vec3d> parse_axis(std::string_view text);

/// Reads a glTF, GLB or OBJ file. The result has at least one triangle, and every number in it is finite.
/// Throws InputError, naming the file and the place in it.
Model load_model(const std::filesystem::path& file, const ModelOptions& options = {});
/// The same, for a file that has been read.
Model parse_model(const std::filesystem::path& file, const std::string& bytes, const ModelOptions& options);

}  // namespace crumple::content
