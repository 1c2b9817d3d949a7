#include "content/models/model_builder.h"

#include <algorithm>

#include <fmt/core.h>

#include "content/models/load_model.h"
#include "content/text/files.h"
#include "content/text/text.h"
#include "crumple/error.h"

namespace crumple::content {
namespace {

constexpr std::size_t kMaxWarnings = 20;

/// Going by the bytes keeps a model from passing any other file of the server to clients as its texture.
std::string_view media_type(std::string_view bytes) {
    if (bytes.starts_with("\x89PNG")) return "image/png";
    if (bytes.starts_with("\xFF\xD8\xFF")) return "image/jpeg";
    if (bytes.starts_with("RIFF") && bytes.size() >= 12 && bytes.substr(8, 4) == "WEBP") return "image/webp";
    if (bytes.starts_with("\xABKTX 20")) return "image/ktx2";
    return {};
}

}  // namespace

ModelBuilder::ModelBuilder(std::filesystem::path file, std::vector<std::filesystem::path> scene_folders)
    : file_(std::move(file)), readable_folders_(std::move(scene_folders)) {
    readable_folders_.push_back(folder_of(file_));
}

bool ModelBuilder::can_read(const std::filesystem::path& file) const {
    return file_exists(file) && is_inside(file, readable_folders_);
}

std::string ModelBuilder::read_named(const std::filesystem::path& file) const {
    if (!is_inside(file, readable_folders_)) {
        throw file_error(file, "is outside the model's folder and its scene's; move it into one of them");
    }
    return read_file(file, kMaxModelBytes);
}

bool ModelBuilder::can_warn() const { return model_.warnings.size() <= kMaxWarnings; }

void ModelBuilder::warn(std::string_view cause) {
    const std::string warning = fmt::format("{}: {}", printable(file_.string()), cause);
    std::vector<std::string>& warnings = model_.warnings;
    if (!can_warn() || std::ranges::count(warnings, warning) != 0) return;
    warnings.push_back(warnings.size() < kMaxWarnings
                           ? warning
                           : fmt::format("{}: has more faults than these {}", printable(file_.string()), kMaxWarnings));
}

Model ModelBuilder::finish() && {
    if (!left_out_.empty()) {
        const std::vector<std::string> kinds(left_out_.begin(), left_out_.end());
        model_.warnings.push_back(fmt::format("{}: left out, since Crumple does not draw them: {}",
                                              printable(file_.string()), joined(kinds, ", ")));
    }
    return std::move(model_);
}

void ModelBuilder::check_room_for(std::size_t more) const {
    if (more > kMaxModelTriangles - triangles_) {
        throw InputError(fmt::format("has more than the limit of {} triangles", kMaxModelTriangles));
    }
}

void ModelBuilder::count_triangles(std::size_t more) {
    check_room_for(more);
    triangles_ += more;
}

std::uint32_t ModelBuilder::add_node(ModelNode node) {
    if (model_.nodes.size() == kMaxModelNodes)
        throw InputError(fmt::format("has more than the limit of {} nodes", kMaxModelNodes));
    model_.nodes.push_back(std::move(node));
    return static_cast<std::uint32_t>(model_.nodes.size() - 1);
}

std::uint32_t ModelBuilder::default_material() {
    if (!default_material_) {
        default_material_ = static_cast<std::uint32_t>(model_.materials.size());
        model_.materials.emplace_back();
    }
    return *default_material_;
}

std::optional<std::uint32_t> ModelBuilder::add_image(std::string bytes, std::string_view name) {
    const std::string_view type = media_type(bytes);
    if (type.empty()) {
        warn(fmt::format("texture left out: {} is not a PNG, JPEG, WebP or KTX2 image", name));
        return std::nullopt;
    }
    if (bytes.size() > kMaxModelBytes - image_bytes_) {
        warn(fmt::format("texture left out: {} takes the textures past {} MiB", name, kMaxModelBytes >> 20));
        return std::nullopt;
    }
    image_bytes_ += bytes.size();
    model_.images.push_back({std::string(type), std::move(bytes)});
    return static_cast<std::uint32_t>(model_.images.size() - 1);
}

std::optional<std::uint32_t> ModelBuilder::add_image_file(const std::filesystem::path& file) {
    const auto [entry, is_new] = image_files_.try_emplace(file);
    if (!is_new) return entry->second;
    try {
        entry->second = add_image(read_named(file), printable(file.string()));
    } catch (const InputError& error) {
        warn(fmt::format("texture left out: {}", error.what()));
    }
    return entry->second;
}

}  // namespace crumple::content
