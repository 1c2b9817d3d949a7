#include "content/models/load_model.h"

#include <fmt/core.h>

#include "content/models/gltf_reader.h"
#include "content/models/model_builder.h"
#include "content/models/obj_reader.h"
#include "content/models/polygons.h"
#include "content/text/files.h"
#include "content/text/text.h"
#include "crumple/error.h"

namespace crumple::content {
namespace {

Vec3d default_forward(Vec3d up) { return up.z != 0 ? Vec3d{0, -up.z, 0} : Vec3d{0, 0, 1}; }

/// From the file's axes and units to the world's.
Affine3d placement(const ModelOptions& options) {
    if (!(options.scale > 0) || !std::isfinite(options.scale)) throw InputError("the scale must be a positive number");
    const Vec3d forward = options.forward.value_or(default_forward(options.up));
    if (dot(forward, options.up) != 0) throw InputError("the up and forward axes must be at right angles");
    const Vec3d left = cross(options.up, forward);
    const auto column = [&](int axis) { return Vec3d{left[axis], options.up[axis], forward[axis]} * options.scale; };
    return {column(0), column(1), column(2), {}};
}

Model read_by_format(const std::filesystem::path& file, const std::string& bytes, const ModelOptions& options) {
    ModelBuilder builder(file, options.scene_folders);
    const std::string extension = lower_case(file.extension().string());
    if (bytes.empty()) throw InputError("is empty");
    if (bytes.starts_with("version https://git-lfs")) {
        throw InputError("is a Git LFS pointer, not the model; `git lfs pull` downloads it");
    }
    if (bytes.starts_with("glTF") || extension == ".gltf" || extension == ".glb") {
        read_gltf(bytes, options, builder);
    } else if (extension == ".obj") {
        if (!options.scene.empty()) throw InputError("an OBJ file has no scenes to choose from");
        read_obj(bytes, builder);
    } else {
        throw InputError("is not a .gltf, .glb or .obj file; export it as one of those");
    }
    return std::move(builder).finish();
}

void check_finite(const ModelNode& node) {
    const auto is_placed = [](const ModelVertex& vertex) { return is_finite(vertex.position); };
    const Affine3d& frame = node.frame;
    if (!is_finite(frame.x + frame.y + frame.z + frame.origin) || !std::ranges::all_of(node.mesh.vertices, is_placed)) {
        throw InputError(fmt::format("node {} has a position that is NaN or infinite", in_quotes(node.name)));
    }
}

}  // namespace

std::optional<Vec3d> parse_axis(std::string_view text) {
    const double sign = text.starts_with('-') ? -1 : 1;
    if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
    const std::string letter = lower_case(text);
    if (letter == "x") return Vec3d{sign, 0, 0};
    if (letter == "y") return Vec3d{0, sign, 0};
    if (letter == "z") return Vec3d{0, 0, sign};
    return std::nullopt;
}

Model load_model(const std::filesystem::path& file, const ModelOptions& options) {
    return parse_model(file, read_file(file, kMaxModelBytes), options);
}

Model parse_model(const std::filesystem::path& file, const std::string& bytes, const ModelOptions& options) {
    try {
        const Affine3d to_world = placement(options);
        Model model = read_by_format(file, bytes, options);
        if (model.triangle_count() == 0) throw InputError("has no triangles");
        model.transform(to_world);
        for (ModelNode& node : model.nodes) {
            check_finite(node);
            fill_missing_normals(node.mesh);
        }
        return model;
    } catch (const InputError& error) {
        throw file_error(file, error.what());
    }
}

}  // namespace crumple::content
