#include "content/fracture/fracture.h"

#include "content/fracture/packing.h"
#include "content/fracture/pieces.h"
#include "content/fracture/solids.h"
#include "content/scene/numbers.h"
#include "crumple/error.h"
#include "sim/collision/mass.h"

namespace crumple::content {
namespace {

// Makes up for what faceting takes from round shapes.
sim::Tuning fill_of(const sim::Shape& shape) {
    double faceted = 0;
    for (const sim::ShapeChild& child : shape.children()) faceted += polyhedron_of(*child.convex).volume();
    const bool round =
        std::ranges::any_of(shape.children(), [](const auto& child) { return !child.convex->view().is_hull(); });
    return round ? from_double<sim::Tuning>(to_double(sim::volume_of(shape)) / faceted) : sim::Tuning::one();
}

}  // namespace

sim::BreakableType fracture(const sim::ShapeDef& shape, const FractureOptions& options,
                            const sim::Substance& substance) {
    const sim::Shape built(shape);
    const sim::Tuning fill = fill_of(built);
    const std::vector<Piece> pieces = cut_into_pieces(solids_of(built), options);
    if (pieces.size() >= sim::limits::kGroups) throw InputError("it falls into more than 8,191 pieces; ask for fewer");
    sim::BreakableType type{.bounds = built.bounds(), .substances = {substance}, .groups = {sim::Group{}}};
    for (const Piece& piece : pieces) {
        const std::size_t index = type.groups.size();
        const sim::GroupChild child{.shape = pack_solid(piece.parts, type.bounds), .fill = fill};
        if (child.shape.hulls.empty())
            throw InputError("a piece is thinner than 1 mm; thicken the shape, or ask for fewer pieces");
        type.groups.push_back({.children = {child}});
        for (const auto& [other, area] : piece.neighbours) {
            if (other + 1 < index) type.bonds.push_back(pack_bond(other + 1, index, area, type.bounds));
        }
    }
    return type;
}

}  // namespace crumple::content
