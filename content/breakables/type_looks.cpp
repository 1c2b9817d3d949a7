#include "content/breakables/type_looks.h"

#include <algorithm>
#include <map>

#include "content/looks/look_builder.h"
#include "content/models/model_builder.h"
#include "content/reading/common_keys.h"
#include "content/text/files.h"

namespace crumple::content {
namespace {

using Srgb = std::array<std::uint8_t, 3>;

// What is inside, unless the table says.
Srgb natural_colour(const std::string& surface) {
    static const std::map<std::string, Srgb> colours{
        {"brick", {178, 104, 74}}, {"wood", {214, 178, 126}}, {"glass", {168, 208, 200}}};
    const auto found = colours.find(surface);
    return found != colours.end() ? found->second : Srgb{168, 166, 160};
}

// The power 2.4 is a square times a fifth root, which Newton's method finds alike on every platform.
float linear_of(std::uint8_t channel) {
    const double encoded = channel / 255.0;
    if (encoded <= 0.04045) return static_cast<float>(encoded / 12.92);
    const double square = (encoded + 0.055) / 1.055 * ((encoded + 0.055) / 1.055);
    double root = 1;
    for (int step = 0; step < 16; ++step) root = (4 * root + square / (root * root * root * root)) / 5;
    return static_cast<float>(square * root);
}

// A texture is added to the palette's images.
ModelMaterial read_interior(const Field& table, const std::string& surface, Model& palette) {
    ModelMaterial material{.name = surface};
    if (const Field name = table["interior_material"]) {
        Keys names;
        for (const ModelMaterial& own : palette.materials) names.emplace_back(own.name);
        material = palette.materials[name.choice(names)];
    }
    if (const Field texture = table["interior_texture"]) {
        // A scene names this file itself, so it may be a link to anywhere.
        std::error_code ignored;
        ModelBuilder loader(texture.file(), {folder_of(weakly_canonical(texture.file(), ignored))});
        if (!loader.add_image_file(texture.file())) texture.fail(loader.model().warnings.at(0));
        material.image = static_cast<std::uint32_t>(palette.images.size());
        palette.images.push_back(std::move(loader.model().images[0]));
    }
    const Field colour = table["interior_colour"];
    if (colour || !(table["interior_material"] || table["interior_texture"])) {
        std::ranges::transform(colour ? read_colour(colour) : natural_colour(surface), material.colour.begin(),
                               linear_of);
    }
    return material;
}

void append_tiled(ModelMesh& mesh, ModelMesh flat, std::uint32_t material, double tile) {
    for (ModelTriangle& triangle : flat.triangles) triangle.material = material;
    for (ModelVertex& vertex : flat.vertices) {
        for (float& coordinate : vertex.uv) coordinate = static_cast<float>(coordinate / tile);
    }
    mesh.append(flat);
}

template <class T>
std::uint32_t place_among(std::vector<T>& items, const T& item) {
    const auto index = static_cast<std::size_t>(std::ranges::find(items, item) - items.begin());
    if (index == items.size()) items.push_back(item);
    return static_cast<std::uint32_t>(index);
}

}  // namespace

const Keys& interior_keys() {
    static const Keys keys{"interior_colour", "interior_material", "interior_texture", "interior_tile"};
    return keys;
}

protocol::Look look_of_pieces(const Model& model, std::span<const PieceMesh> meshes, const Field& fracture,
                              const std::string& surface) {
    Model palette{.materials = model.materials, .images = model.images};
    const ModelMaterial inside = read_interior(fracture, surface, palette);
    double tile = 1;
    fracture["interior_tile"].read(tile, {0.01, 1000, "m"});
    LookBuilder builder(palette);
    const std::uint32_t interior = builder.add_material(inside, true);
    for (std::uint32_t group = 0; group < meshes.size(); ++group) {
        ModelMesh mesh = meshes[group].skin;
        // The model has no patches, so they too are hidden until it breaks.
        append_tiled(mesh, meshes[group].patches, interior, tile);
        append_tiled(mesh, meshes[group].interior, interior, tile);
        builder.add({protocol::LookPart::Kind::kGroup, group}, {}, mesh);
    }
    return builder.take();
}

void append_look(protocol::Look& look, protocol::Look more, std::size_t shift) {
    for (protocol::LookMaterial& material : more.materials) {
        if (material.image) material.image = place_among(look.images, more.images[*material.image]);
    }
    for (protocol::LookMesh& mesh : more.meshes) {
        mesh.part.index += static_cast<std::uint32_t>(shift);
        mesh.material = place_among(look.materials, more.materials[mesh.material]);
        look.meshes.push_back(std::move(mesh));
    }
}

}  // namespace crumple::content
