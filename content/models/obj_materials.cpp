#include "content/models/obj_materials.h"

#include <fmt/core.h>

#include "content/text/files.h"
#include "content/text/text.h"
#include "crumple/error.h"

namespace crumple::content {
namespace {

/// More words than the options of a texture statement can have.
constexpr std::size_t kMaxOptionWords = 40;

/// Exporters often write a path of the artist's machine, and ship the file beside the model.
std::filesystem::path locate(const ModelBuilder& builder, const std::filesystem::path& folder,
                             std::string_view reference) {
    const std::filesystem::path named = resolve_path(folder, reference);
    const std::filesystem::path beside = folder / named.filename();
    return !builder.can_read(named) && builder.can_read(beside) ? beside : named;
}

/// Options such as "-s 1 1 1" come first and the name may hold spaces, so the longest tail that names a file is taken.
std::filesystem::path locate_texture(const ModelBuilder& builder, const ObjLines& lines,
                                     const std::filesystem::path& folder) {
    for (std::size_t first = 0; first < std::min(lines.arguments().size(), kMaxOptionWords); ++first) {
        std::filesystem::path file = locate(builder, folder, lines.text_from(first));
        if (builder.can_read(file)) return file;
    }
    return locate(builder, folder, lines.text_from(0));
}

float fraction(std::string_view word) {
    const double value = parse_obj_number<double>(word).value_or(1);
    return std::isfinite(value) ? static_cast<float>(std::clamp(value, 0.0, 1.0)) : 1.0F;
}

}  // namespace

void ObjMaterials::read_libraries(const ObjLines& statement) {
    const std::filesystem::path whole = locate(builder_, builder_.folder(), statement.text_from(0));
    const auto is_library = [](std::string_view word) { return lower_case(word).ends_with(".mtl"); };
    if (builder_.can_read(whole) || !std::ranges::all_of(statement.arguments(), is_library)) {
        read_library(whole);
        return;
    }
    for (const std::string_view name : statement.arguments()) read_library(locate(builder_, builder_.folder(), name));
}

std::uint32_t ObjMaterials::index_of(std::string_view name) {
    std::vector<ModelMaterial>& materials = builder_.model().materials;
    const auto [entry, is_new] = indices_.try_emplace(std::string(name), static_cast<std::uint32_t>(materials.size()));
    if (is_new) materials.push_back({.name = replace_stray_bytes(name)});
    return entry->second;
}

void ObjMaterials::read_library(const std::filesystem::path& file) {
    if (!libraries_.insert(file).second) return;
    try {
        const std::string bytes = builder_.read_named(file);
        if (bytes.empty()) throw file_error(file, "is empty");
        std::optional<std::uint32_t> current;
        for (ObjLines lines(bytes); lines.next();) {
            if (lines.keyword() == "newmtl") {
                current = index_of(lines.text_from(0));
            } else if (current && !lines.arguments().empty()) {
                read_property(lines, file.parent_path(), builder_.model().materials[*current]);
            }
        }
        // As in the OBJ file, stray bytes are a fault only where they leave nothing to read.
        if (!current) decode_text(bytes, printable(file.string()));
    } catch (const InputError& error) {
        builder_.warn(fmt::format("materials left plain: {}", error.what()));
    }
}

void ObjMaterials::read_property(const ObjLines& lines, const std::filesystem::path& folder, ModelMaterial& material) {
    const std::string keyword = lower_case(lines.keyword());
    const std::vector<std::string_view>& words = lines.arguments();
    if (keyword == "kd") {
        for (std::size_t i = 0; i < 3; ++i) material.colour[i] = fraction(words[words.size() >= 3 ? i : 0]);
    } else if (keyword == "d") {
        material.colour[3] = fraction(words.back());
        material.transparent = material.colour[3] < 1;
    } else if (keyword == "map_kd") {
        material.image = builder_.add_image_file(locate_texture(builder_, lines, folder));
    }
}

}  // namespace crumple::content
