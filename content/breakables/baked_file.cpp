#include "content/breakables/baked_file.h"

#include <fmt/core.h>

#include "content/breakables/fractured_type.h"
#include "content/breakables/presets.h"
#include "content/built_in/built_in.h"
#include "content/reading/shapes.h"
#include "content/text/files.h"
#include "content/text/text.h"

namespace crumple::content {
namespace {

// A text that messages place where this key is, for readers that take a Field.
Document with_text(const Field& place, const std::string& text) {
    Document document = place.copy();
    document.root.data = text;
    return document;
}

}  // namespace

BakedFile bake_model(const Document& request) {
    SceneBuilder builder(request);
    const Field& table = builder.root();
    const sim::Substance substance = read_substance(table["material"], builder);
    Model model = read_mesh_model(table, builder);
    if (table["recentre"]) {
        const Bounds3d bounds = model.bounds();
        model.transform({.origin = -Vec3d{bounds.centre().x, bounds.min.y, bounds.centre().z}});
    }
    BakedType baked = fracture_model(model, table, table, substance, builder);
    return {{std::move(baked.type), builder.settings().surfaces, std::move(baked.look)}, builder.take().warnings};
}

std::optional<BakedType> read_baked_type(const Field& type, const Field& material, SceneBuilder& builder) {
    if (built_in_text("breakables", type.text()) || !file_exists(type.file())) return std::nullopt;
    const std::string text = type.blame([&] { return read_file(type.file(), protocol::kMaxBlobBytes); });
    const protocol::ByteView bytes(reinterpret_cast<const std::uint8_t*>(text.data()), text.size());
    protocol::TypeFile file;
    try {
        if (!protocol::is_type_file(bytes)) {
            const std::string extension = lower_case(type.file().extension().string());
            if (text.starts_with("glTF") || extension == ".gltf" || extension == ".obj") {
                throw InputError("is a model; give it as shape = { mesh = ... }, or bake it with `crumple fracture`");
            }
            if (extension != ".crtype") return std::nullopt;
        }
        file = protocol::read_type_file(bytes);
    } catch (const InputError& error) {
        type.fail(fmt::format("{}: {}", printable(type.text()), error.what()));
    }
    const std::size_t root = file.type.groups[0].substance;
    for (std::size_t index = 0; index < file.type.substances.size(); ++index) {
        sim::Substance& substance = file.type.substances[index];
        const sim::Tuning baked_health = substance.health;
        if (index == root && material) {
            substance = read_substance(material, builder);
        } else if (builder.root()["preset"][substance.name]) {
            const Document name = with_text(type, substance.name);
            substance = read_substance(Field(name), builder);
        } else {
            const Document name = with_text(type, file.surfaces[static_cast<std::size_t>(substance.material.surface)]);
            substance.material.surface = builder.surface(Field(name));
        }
        for (sim::Group& group : file.type.groups) {
            if (group.substance == index && !group.children.empty() && group.health == baked_health)
                group.health = substance.health;
        }
    }
    return BakedType{std::move(file.type), std::move(file.look)};
}

}  // namespace crumple::content
