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

/// The file that the statement names from this argument on, with or without what may be a comment.
std::filesystem::path locate_from(const ModelBuilder& builder, const ObjLines& lines, std::size_t first,
                                  const std::filesystem::path& folder) {
    const std::filesystem::path whole = locate(builder, folder, lines.name_from(first));
    return builder.can_read(whole) || lines.arguments().empty() ? whole
                                                                : locate(builder, folder, lines.text_from(first));
}

/// Options such as "-s 1 1 1" come first and the name may hold spaces, so the longest tail that names a file is taken.
std::filesystem::path locate_texture(const ModelBuilder& builder, const ObjLines& lines,
                                     const std::filesystem::path& folder) {
    for (std::size_t first = 0; first < std::min(lines.arguments().size(), kMaxOptionWords); ++first) {
        std::filesystem::path file = locate_from(builder, lines, first, folder);
        if (builder.can_read(file)) return file;
    }
    return locate_from(builder, lines, 0, folder);
}

/// Exporters write a decimal comma under some locales. Spaces part the numbers, so it can mean nothing else.
std::optional<double> mtl_number(std::string_view word) {
    std::string text(word);
    std::ranges::replace(text, ',', '.');
    const std::optional<double> value = parse_obj_number<double>(text);
    return value && std::isfinite(*value) ? value : std::nullopt;
}

float fraction(std::string_view word) {
    const std::optional<double> value = mtl_number(word);
    if (!value) throw InputError(fmt::format("{} is not a number, such as 0.8", in_quotes(word)));
    return static_cast<float>(std::clamp(*value, 0.0, 1.0));
}

/// The scale and offset among a texture statement's options. It gives the material their wrap.
Affine3d read_texture_options(const std::vector<std::string_view>& words, ModelMaterial& material) {
    Affine3d transform;
    for (std::size_t at = 0; at + 2 < words.size(); ++at) {
        const std::optional<double> u = mtl_number(words[at + 1]);
        const std::optional<double> v = mtl_number(words[at + 2]);
        if (words[at] == "-clamp" && words[at + 1] == "on") material.wrap_u = material.wrap_v = TextureWrap::kClamp;
        if (words[at] == "-o" && u) transform.origin = {*u, v.value_or(0), 0};
        if (words[at] == "-s" && u) {
            transform.x.x = *u;
            transform.y.y = v.value_or(1);
        }
    }
    return transform;
}

}  // namespace

void ObjMaterials::read_libraries(const ObjLines& statement) {
    const std::filesystem::path whole = locate_from(builder_, statement, 0, builder_.folder());
    const auto is_library = [](std::string_view word) { return lower_case(word).ends_with(".mtl"); };
    if (builder_.can_read(whole) || !std::ranges::all_of(statement.arguments(), is_library)) {
        read_library(whole);
        return;
    }
    for (const std::string_view name : statement.arguments()) read_library(locate(builder_, builder_.folder(), name));
}

ObjMaterials::Entry& ObjMaterials::entry_of(std::string_view name) {
    std::vector<ModelMaterial>& materials = builder_.model().materials;
    const auto [entry, is_new] =
        entries_.try_emplace(std::string(name), Entry{static_cast<std::uint32_t>(materials.size())});
    if (is_new) materials.push_back({.name = replace_stray_bytes(name)});
    return entry->second;
}

std::uint32_t ObjMaterials::use(const ObjLines& statement) {
    const std::string_view name = statement.name_from(0);
    if (!entries_.contains(name)) {
        const auto plain = entries_.find(statement.text_from(0));
        if (plain != entries_.end() && plain->second.is_defined) return plain->second.index;
        if (const auto stem = by_stem_.find(name); stem != by_stem_.end()) return stem->second;
    }
    Entry& entry = entry_of(name);
    if (entry.line == 0) entry.line = statement.line();
    return entry.index;
}

void ObjMaterials::finish() {
    for (const auto& [index, draft] : drafts_) settle(draft, builder_.model().materials[index]);
    // Without a library, names only mark faces for picks. One that could not be read has had its warning.
    if (libraries_.empty() || lacks_library_) return;
    std::vector<std::string_view> defined;
    for (const auto& [name, entry] : entries_) {
        if (entry.is_defined) defined.emplace_back(name);
    }
    for (const auto& [name, entry] : entries_) {
        if (entry.is_defined || !builder_.can_warn()) continue;
        builder_.warn(fmt::format("line {}: material left plain: no MTL file has {}{}", entry.line, in_quotes(name),
                                  defined.empty() ? "" : "; the nearest is " + in_quotes(nearest_word(name, defined))));
    }
}

Affine3d ObjMaterials::uv_transform(std::uint32_t material) const {
    const auto draft = drafts_.find(material);
    return draft == drafts_.end() ? Affine3d{} : draft->second.uv_transform;
}

void ObjMaterials::read_library(const std::filesystem::path& file) {
    if (!libraries_.insert(file).second) return;
    try {
        const std::string bytes = builder_.read_named(file);
        if (bytes.empty()) throw file_error(file, "is empty");
        std::optional<std::uint32_t> current;
        for (ObjLines lines(bytes); lines.next();) {
            if (lines.keyword() == "newmtl") {
                Entry& entry = entry_of(lines.name_from(0));
                entry.is_defined = true;
                current = entry.index;
                if (lines.name_from(0) != lines.text_from(0)) by_stem_.emplace(lines.text_from(0), entry.index);
            } else if (current && !lines.name_from(0).empty()) {
                read_property(lines, file, *current);
            }
        }
        // As in the OBJ file, stray bytes are a fault only where they leave nothing to read.
        if (!current) decode_text(bytes, printable(file.string()));
    } catch (const InputError& error) {
        lacks_library_ = true;
        builder_.warn(fmt::format("materials left plain: {}", error.what()));
    }
}

void ObjMaterials::read_property(const ObjLines& lines, const std::filesystem::path& file, std::uint32_t index) {
    ModelMaterial& material = builder_.model().materials[index];
    Draft& draft = drafts_[index];
    const std::string keyword = lower_case(lines.keyword());
    const std::vector<std::string_view>& words = lines.arguments();
    const auto word = [&](std::size_t at) { return at < words.size() ? words[at] : lines.name_from(at); };
    const auto last_fraction = [&] { return fraction(words.empty() ? word(0) : words.back()); };
    try {
        if (keyword == "kd") {
            // One number is a grey.
            const auto channel = [&](std::size_t at) { return fraction(word(words.size() == 1 ? 0 : at)); };
            material.colour = {channel(0), channel(1), channel(2), 1};
        } else if (keyword == "d") {
            draft.dissolve = last_fraction();
        } else if (keyword == "tr") {
            draft.transparency = last_fraction();
        } else if (keyword == "map_kd") {
            draft.colour_map = locate_texture(builder_, lines, file.parent_path());
            material.image = builder_.add_image_file(draft.colour_map);
            draft.uv_transform = read_texture_options(words, material);
        } else if (keyword == "map_d") {
            draft.alpha_map = locate_texture(builder_, lines, file.parent_path());
        } else if (keyword == "bump" || keyword == "map_bump" || keyword == "norm") {
            builder_.leave_out("bump maps");
        } else if (keyword.starts_with("map_") || keyword == "disp" || keyword == "decal" || keyword == "refl") {
            builder_.leave_out("maps other than map_Kd");
        } else if (keyword == "ke" && std::ranges::any_of(words, [](auto each) { return mtl_number(each) > 0.0; })) {
            builder_.leave_out("emission");
        }
    } catch (const InputError& error) {
        builder_.warn(fmt::format("{} left out: {}:{}: {}", lines.keyword(), printable(file.string()), lines.line(),
                                  error.what()));
    }
}

void ObjMaterials::settle(const Draft& draft, ModelMaterial& material) {
    std::array<float, 4>& colour = material.colour;
    // Maya writes a black Kd where a texture takes the colour's place.
    if (!draft.colour_map.empty() && colour[0] + colour[1] + colour[2] == 0) colour = {1, 1, 1, 1};
    // Tr is 1 - d. But some exporters write "Tr 1" for opaque, and nobody models what cannot be seen.
    const float transparency = draft.transparency.value_or(0);
    colour[3] = draft.dissolve.value_or(transparency < 1 ? 1 - transparency : 1);
    material.transparent = colour[3] < 1;
    if (draft.alpha_map.empty()) return;
    if (draft.alpha_map != draft.colour_map) return builder_.leave_out("a map_d that is not also the map_Kd");
    if (!material.transparent) material.alpha_cutoff = 0.5F;
}

}  // namespace crumple::content
