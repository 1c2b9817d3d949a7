#include "content/fracture/fracture.h"

#include <fmt/core.h>

#include "content/fracture/levels.h"
#include "content/fracture/mesh_parts.h"
#include "content/fracture/packing.h"
#include "content/fracture/solids.h"
#include "content/geometry/numbers.h"
#include "content/geometry/thicken.h"
#include "crumple/error.h"
#include "sim/collision/mass.h"

namespace crumple::content {
namespace {

// So that a chunk comes off whole under what would part it from its neighbours.
constexpr sim::Tuning kChunkCohesion = sim::Tuning::of(3);

// Makes up for what faceting takes from round shapes.
sim::Tuning fill_of(const sim::Shape& shape) {
    double faceted = 0;
    for (const sim::ShapeChild& child : shape.children()) faceted += polyhedron_of(*child.convex).volume();
    const bool round =
        std::ranges::any_of(shape.children(), [](const auto& child) { return !child.convex->view().is_hull(); });
    return round ? from_double<sim::Tuning>(to_double(sim::volume_of(shape)) / faceted) : sim::Tuning::one();
}

// Gives a type its groups, one for each chunk_node, and its bonds.
template <class ChildOf>
void add_groups(sim::BreakableType& type, std::span<const Piece> pieces, std::span<const ChunkNode> chunk_nodes,
                const ChildOf& child_of) {
    std::vector<std::size_t> group_of(pieces.size());
    for (const ChunkNode& chunk_node : chunk_nodes) {
        const std::size_t index = type.groups.size();
        sim::Group& group = type.groups.emplace_back();
        group.parent = static_cast<sim::GroupIndex>(chunk_node.parent);
        if (!chunk_node.piece && index != 0) group.cohesion = kChunkCohesion;
        if (!chunk_node.piece) continue;
        group_of[*chunk_node.piece] = index;
        group.health = type.substances[0].health;
        group.children.push_back(child_of(pieces[*chunk_node.piece]));
        if (group.children[0].shape.hulls.empty())
            throw InputError("a piece is thinner than 1 mm; thicken the shape, or ask for fewer pieces");
        for (const auto& [other, area] : pieces[*chunk_node.piece].neighbours) {
            if (group_of[other] != 0) type.bonds.push_back(pack_bond(group_of[other], index, area, type.bounds));
        }
    }
}

void require_breakable_size(const ModelMesh& mesh) {
    if (mesh.triangles.size() > kMaxFracturedTriangles) {
        throw InputError(fmt::format("has {} triangles, and at most {} can be fractured; simplify the mesh",
                                     mesh.triangles.size(), kMaxFracturedTriangles));
    }
    const Bounds3d bounds = mesh.bounds();
    const double size = largest_component(bounds.size());
    const double reach = std::max(largest_component(bounds.min), largest_component(bounds.max));
    const double most = ranges::as_typed(sim::limits::kBreakableReach);
    if (size < kShortestPiece || size > 2 * most) {
        throw InputError(fmt::format("is {:.4g} m long, and a breakable must be from {} to {} m; give it a scale", size,
                                     kShortestPiece, 2 * most));
    }
    if (reach > most) {
        throw InputError(fmt::format(
            "reaches {:.4g} m from its origin, and a breakable may reach {} m; give it a scale, or recentre it", reach,
            most));
    }
}

Filling fill_whole(MeshSolid& solid) {
    Filling whole = solid.filling();
    whole.bounds = solid.bounds();
    return whole;
}

// A hull is simpler than its part, so `fill` gives the piece the mass of the mesh.
sim::GroupChild child_of_mesh(const Piece& piece, const Cutting& cutting, const sim::Aabb& bounds) {
    sim::GroupChild child;
    for (const std::size_t part : piece.parts) {
        if (auto hull = pack_thick_hull(cutting.parts[part].hull, bounds))
            child.shape.hulls.push_back(std::move(*hull));
    }
    if (child.shape.hulls.empty()) return child;
    const double volume = to_double(sim::volume_of(sim::Shape(sim::compound_of(child.shape, bounds))));
    child.fill = from_double<sim::Tuning>(std::clamp(piece.volume / volume, 0.001, 100.0));
    return child;
}

}  // namespace

sim::BreakableType fracture(const sim::ShapeDef& shape, const FractureOptions& options,
                            const sim::Substance& substance) {
    const sim::Shape built(shape);
    const sim::Tuning fill = fill_of(built);
    const Cutting cutting = cut_solids(solids_of(built), options);
    const std::vector<Piece> pieces = gather_pieces(cutting, options.pieces);
    sim::BreakableType type{.bounds = built.bounds(), .substances = {substance}};
    add_groups(type, pieces, nest_pieces(pieces, options.levels), [&](const Piece& piece) {
        sim::GroupChild child{.fill = fill};
        for (const std::size_t part : piece.parts) {
            if (auto hull = pack_hull(cutting.parts[part].hull, type.bounds)) child.shape.hulls.push_back(*hull);
        }
        return child;
    });
    return type;
}

FracturedMesh fracture(const ModelMesh& mesh, const FractureOptions& options, const sim::Substance& substance) {
    require_breakable_size(mesh);
    MeshSolid solid(mesh, options.shell);
    Filling whole = fill_whole(solid);
    // Two sides that are closed around next to nothing are a sheet too.
    if (!options.shell && whole.volume() < solid.area() * kSheetThickness / 40) {
        solid = MeshSolid(mesh, kSheetThickness / 2);
        whole = fill_whole(solid);
    }
    if (whole.volume() <= 0 || solid.skin().triangles.empty()) throw InputError("has no triangles with an area");
    const Cutting cutting = cut_mesh(solid, whole, options);
    const std::vector<Piece> pieces = gather_pieces(cutting, options.pieces);
    const std::vector<ChunkNode> chunk_nodes = nest_pieces(pieces, options.levels);

    Bounds3d bounds = solid.bounds();
    bounds.add(bounds_of(thickened({bounds.centre()}, kSheetThickness)));
    FracturedMesh result{{{from_double<sim::Length>(bounds.min), from_double<sim::Length>(bounds.max)}, {substance}}};
    add_groups(result.type, pieces, chunk_nodes,
               [&](const Piece& piece) { return child_of_mesh(piece, cutting, result.type.bounds); });
    std::vector<PieceMesh> meshes = meshes_of(solid.skin(), cutting, pieces);
    for (const ChunkNode& chunk_node : chunk_nodes)
        result.meshes.push_back(chunk_node.piece ? std::move(meshes[*chunk_node.piece]) : PieceMesh{});
    return result;
}

}  // namespace crumple::content
