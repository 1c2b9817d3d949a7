#include "content/breakables/fractured_type.h"

#include <fmt/core.h>

#include "content/fracture/fracture.h"
#include "content/reading/shapes.h"
#include "content/text/text.h"
#include "sim/breakables/blueprint.h"

namespace crumple::content {
namespace {

const Keys& mesh_fracture_keys() {
    static const Keys keys = interior_keys() + Keys{"shell"};
    return keys;
}

FractureOptions read_options(const Field& table) {
    FractureOptions options;
    table["pieces"].read(options.pieces, 1, FractureOptions::kMaxPieces);
    table["pattern"].read(options.pattern, {"uniform", "clustered", "radial", "splinter", "brick"});
    table["seed"].read(options.seed, 0, INT64_MAX);
    table["levels"].read(options.levels, 1, FractureOptions::kMaxLevels);
    if (const Field focus = table["focus"]) options.focus = focus.vec3(ranges::kOffset);
    if (const Field shell = table["shell"]) options.shell = shell.number({0.002, 10, "m"});
    return options;
}

}  // namespace

const Keys& fracture_keys() {
    static const Keys keys = Keys{"pieces", "pattern", "seed", "levels", "focus"} + mesh_fracture_keys();
    return keys;
}

BakedType fracture_model(const Model& model, const Field& shape, const Field& fracture, const sim::Substance& substance,
                         SceneBuilder& builder, const Affine3d& frame) {
    FractureOptions options = read_options(fracture);
    if (const Field hulls = shape["hulls"]) options.extra_hulls = read_hull_count(hulls) - 1;
    check_model_size(model.bounds(), shape);
    FracturedMesh cut;
    try {
        cut = content::fracture(model.merged(), options, substance);
        const sim::Blueprint trial(cut.type);
    } catch (const InputError& error) {
        shape["mesh"].fail(fmt::format("{}: {}", printable(shape["mesh"].text()), error.what()));
    }
    for (PieceMesh& piece : cut.meshes) {
        for (ModelMesh* mesh : {&piece.skin, &piece.patches, &piece.interior})
            mesh->append(std::exchange(*mesh, {}), frame);
    }
    const std::string& surface = builder.settings().surfaces[static_cast<std::size_t>(substance.material.surface)];
    return {std::move(cut.type), look_of_pieces(model, cut.meshes, fracture, surface)};
}

BakedType read_fractured_type(const Field& table, const sim::Substance& substance, SceneBuilder& builder,
                              const Affine3d& frame) {
    const Field shape = table["shape"];
    const Field cuts = table["fracture"];
    cuts.allow_keys(fracture_keys());
    if (is_mesh(shape)) return fracture_model(read_mesh_model(shape, builder), shape, cuts, substance, builder, frame);
    for (const std::string_view key : mesh_fracture_keys()) {
        if (cuts[key]) cuts[key].fail("is only for a mesh");
    }
    const FractureOptions options = read_options(cuts);
    const sim::ShapeDef solid = read_solid(shape, builder);
    return {shape.blame([&] { return fracture(solid, options, substance); })};
}

}  // namespace crumple::content
