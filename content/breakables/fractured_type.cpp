#include "content/breakables/fractured_type.h"

#include "content/fracture/fracture.h"
#include "content/scene/shapes.h"

namespace crumple::content {
namespace {

FractureOptions read_options(const Field& table) {
    table.allow_keys({"pieces", "pattern", "seed", "focus"});
    FractureOptions options;
    table["pieces"].read(options.pieces, 1, FractureOptions::kMaxPieces);
    table["pattern"].read(options.pattern, {"uniform", "clustered", "radial", "splinter"});
    table["seed"].read(options.seed, 0, INT64_MAX);
    if (const Field focus = table["focus"]) options.focus = focus.vec3(ranges::kOffset);
    return options;
}

}  // namespace

sim::BreakableType read_fractured_type(const Field& table, const sim::Substance& substance, SceneBuilder& builder) {
    const FractureOptions options = read_options(table["fracture"]);
    const sim::ShapeDef shape = read_solid(table["shape"], builder);
    return table["shape"].blame([&] { return fracture(shape, options, substance); });
}

}  // namespace crumple::content
