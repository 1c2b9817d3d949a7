#include "content/models/gltf_materials.h"

#include <numbers>

#include <fmt/core.h>

#include "content/text/text.h"
#include "crumple/error.h"

namespace crumple::content {
namespace {

/// Cosine and sine from their series, since the C library's differ between platforms in the last bit.
std::array<double, 2> cosine_and_sine(double radians) {
    constexpr int kTerms = 30;
    const double angle = std::remainder(radians, 2 * std::numbers::pi);
    std::array<double, 2> sums{};
    double term = 1;
    for (int n = 0; n < kTerms; ++n) {
        sums[n % 2] += n % 4 < 2 ? term : -term;
        term *= angle / (n + 1);
    }
    return sums;
}

Affine3d read_uv_transform(const GltfValue& json) {
    const auto [offset_u, offset_v] = json["offset"].numbers_or<2>({0, 0});
    const auto [scale_u, scale_v] = json["scale"].numbers_or<2>({1, 1});
    const auto [cosine, sine] = cosine_and_sine(json["rotation"].number_or(0));
    return {.x = Vec3d{cosine, -sine, 0} * scale_u,
            .y = Vec3d{sine, cosine, 0} * scale_v,
            .origin = {offset_u, offset_v, 0}};
}

TextureWrap read_wrap(const GltfValue& json) {
    switch (json.count_or(10497)) {
        case 10497:
            return TextureWrap::kRepeat;
        case 33071:
            return TextureWrap::kClamp;
        case 33648:
            return TextureWrap::kMirror;
        default:
            json.fail(fmt::format("{} is not one of glTF's wrap modes", json.count()));
    }
}

void read_alpha_mode(const GltfValue& json, ModelMaterial& material) {
    const GltfValue mode = json["alphaMode"];
    if (mode.text() == "MASK") {
        material.alpha_cutoff = static_cast<float>(std::clamp(json["alphaCutoff"].number_or(0.5), 0.0, 1.0));
    } else if (mode.text() == "BLEND") {
        material.transparent = true;
    } else if (mode && mode.text() != "OPAQUE") {
        mode.fail(fmt::format("{} is not OPAQUE, MASK or BLEND", in_quotes(mode.text())));
    }
    // Clear glass has an alpha of 1, and lets light through by this share. Some must be left to show that it is there.
    constexpr double kMostTransmission = 0.7;
    const double transmission = json["extensions"]["KHR_materials_transmission"]["transmissionFactor"].number_or(0);
    if (transmission > 0) {
        material.transparent = true;
        material.colour[3] =
            std::min(material.colour[3], static_cast<float>(1 - std::min(transmission, kMostTransmission)));
    }
}

void note_unread_maps(const GltfValue& json, ModelBuilder& builder) {
    if (json["normalTexture"]) builder.leave_out("normal maps");
    if (json["occlusionTexture"]) builder.leave_out("occlusion maps");
    if (json["pbrMetallicRoughness"]["metallicRoughnessTexture"]) builder.leave_out("metal and roughness maps");
    if (json["emissiveFactor"].numbers_or<3>({}) != std::array<double, 3>{}) builder.leave_out("emission");
}

}  // namespace

GltfLook GltfMaterials::look_of(const GltfValue& reference) {
    if (!reference) return {.material = builder_.default_material()};
    const GltfValue json = file_["materials"].item(reference);
    const auto [entry, is_new] = looks_.try_emplace(reference.count());
    GltfLook& look = entry->second;
    if (!is_new) return look;

    ModelMaterial material{.name = std::string(json["name"].text()), .double_sided = json["doubleSided"].is_true()};
    try {
        read_colour(json, material, look);
    } catch (const InputError& error) {
        builder_.warn(fmt::format("material left plain: {}", error.what()));
    }
    try {
        read_alpha_mode(json, material);
        note_unread_maps(json, builder_);
    } catch (const InputError& error) {
        builder_.warn(fmt::format("left out: {}", error.what()));
    }
    look.is_textured = material.image.has_value();
    look.material = static_cast<std::uint32_t>(builder_.model().materials.size());
    builder_.model().materials.push_back(std::move(material));
    return look;
}

void GltfMaterials::read_colour(const GltfValue& json, ModelMaterial& material, GltfLook& look) {
    const GltfValue glossy = json["extensions"]["KHR_materials_pbrSpecularGlossiness"];
    const GltfValue metallic = json["pbrMetallicRoughness"];
    const auto colour = (glossy ? glossy["diffuseFactor"] : metallic["baseColorFactor"]).numbers_or<4>({1, 1, 1, 1});
    for (std::size_t i = 0; i < colour.size(); ++i)
        material.colour[i] = static_cast<float>(std::clamp(colour[i], 0.0, 1.0));

    const GltfValue texture = glossy ? glossy["diffuseTexture"] : metallic["baseColorTexture"];
    if (!texture) return;
    const GltfValue transform = texture["extensions"]["KHR_texture_transform"];
    look.uv_set = transform["texCoord"].count_or(texture["texCoord"].count_or(0));
    look.uv_transform = read_uv_transform(transform);
    const GltfValue chosen = file_["textures"].item(texture["index"]);
    material.image = image_of(chosen);
    if (!chosen["sampler"]) return;
    try {
        const GltfValue sampler = file_["samplers"].item(chosen["sampler"]);
        material.wrap_u = read_wrap(sampler["wrapS"]);
        material.wrap_v = read_wrap(sampler["wrapT"]);
    } catch (const InputError& error) {
        builder_.warn(fmt::format("texture left to repeat: {}", error.what()));
    }
}

std::optional<std::uint32_t> GltfMaterials::image_of(const GltfValue& texture) {
    GltfValue source = texture["source"];
    for (const std::string_view extension : {"EXT_texture_webp", "KHR_texture_basisu"}) {
        if (!source) source = texture["extensions"][extension]["source"];
    }
    if (!source) texture.fail("has no image in a supported format");
    const GltfValue image = file_["images"].item(source);
    const auto [entry, is_new] = images_.try_emplace(source.count());
    if (!is_new) return entry->second;

    if (const GltfValue view = image["bufferView"]) {
        entry->second = builder_.add_image(std::string(file_.view(view)), image.path());
    } else if (std::optional<std::string> bytes = GltfFile::embedded_bytes(image["uri"])) {
        entry->second = builder_.add_image(std::move(*bytes), image.path());
    } else {
        entry->second = builder_.add_image_file(file_.file_of(image["uri"]));
    }
    return entry->second;
}

}  // namespace crumple::content
