#include "sim/dents/blocks.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "sim/collision/hull_builder.h"
#include "sim/dents/cut_out.h"
#include "sim/dents/facets.h"
#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

constexpr std::size_t kRoughCuts = 4;
/// Times the profile's.
constexpr int kRoughTolerance = 8;

struct SplitPlane {
    int axis = 0;
    int plane = 0;
};

// A range of cells of one child.
struct Block {
    std::size_t source = 0;
    GridIndex low{};
    GridIndex high{};
    // Its run of the source's facets.
    std::size_t first = 0;
    std::size_t count = 0;
    // Bend times area, for the worst face that bends more than the tolerance; 0 if it needs no cut.
    std::int64_t urgency = 0;
    SplitPlane cut;
};

struct FaceSum {
    std::int64_t area = 0;
    std::array<std::int64_t, 3> facing{};

    void add(std::int64_t more_area, const std::array<std::int64_t, 3>& more_facing) {
        area += more_area;
        for (int axis = 0; axis < 3; ++axis) facing[axis] += more_facing[axis];
    }
};

// The plane that parts facets that face most differently, as a regression tree would choose it.
std::optional<SplitPlane> cut_at_crease(std::span<const Facet> facets, const Block& block, const FaceSum& whole) {
    std::optional<SplitPlane> best;
    std::int64_t best_gain = 0;
    for (int axis = 0; axis < 3; ++axis) {
        if (block.high[axis] - block.low[axis] < 2) continue;
        CRUMPLE_ASSERT(block.low[axis] >= 0 && block.high[axis] <= DentProfile::kMaxCells);
        std::array<FaceSum, DentProfile::kMaxCells> slabs{};
        for (const Facet& facet : facets) slabs[facet.cell[axis]].add(facet.area, facet.facing);
        FaceSum below;
        for (int plane = block.low[axis] + 1; plane < block.high[axis]; ++plane) {
            below.add(slabs[plane - 1].area, slabs[plane - 1].facing);
            if (below.area == 0 || below.area == whole.area) continue;
            CRUMPLE_ASSERT(below.area < whole.area && shift_fits(below.area, 24));
            const std::int64_t share = (below.area << 24) / whole.area;
            std::int64_t difference = 0;
            for (int i = 0; i < 3; ++i) {
                const std::int64_t excess = below.facing[i] - (whole.facing[i] * share >> 24);
                CRUMPLE_ASSERT(product_fits(excess * 3, excess));
                difference += excess * excess;
            }
            const std::int64_t gain = 1 + difference / below.area + difference / (whole.area - below.area);
            if (gain <= best_gain) continue;
            best_gain = gain;
            best = SplitPlane{axis, plane};
        }
    }
    return best;
}

// Halves the longest run of cells that the facets are in.
std::optional<SplitPlane> cut_in_half(std::span<const Facet> facets) {
    CRUMPLE_ASSERT(!facets.empty());
    std::optional<SplitPlane> best;
    int longest = 0;
    for (int axis = 0; axis < 3; ++axis) {
        const auto [low, high] =
            std::ranges::minmax_element(facets, {}, [axis](const Facet& f) { return f.cell[axis]; });
        if (high->cell[axis] - low->cell[axis] <= longest) continue;
        longest = high->cell[axis] - low->cell[axis];
        best = SplitPlane{axis, (low->cell[axis] + high->cell[axis] + 1) / 2};
    }
    return best;
}

class BlockBuilder {
public:
    BlockBuilder(const Lattice& lattice, Length tolerance) : lattice_(lattice), tolerance_(tolerance) {}

    void add(const ConvexView& hull, PartIndex part) {
        sources_.push_back({{hull.faces.begin(), hull.faces.end()}, part, slice(hull, lattice_)});
        seen_.resize(std::max(seen_.size(), sources_.back().surface.vertices.size()));
        blocks_.push_back(with_best_cut(
            {sources_.size() - 1, {}, lattice_.grid.last_node(), 0, sources_.back().surface.facets.size()}));
    }

    // Appends the blocks to those that the shape has already, beside its children.
    void finish(std::size_t children, std::size_t most_pieces, PackedHulls& packed) {
        while (!blocks_.empty() && children + packed.size() + blocks_.size() < most_pieces) {
            const auto worst = std::ranges::max_element(blocks_, {}, &Block::urgency);
            if (worst->urgency == 0) break;
            split(*worst);
        }
        for (const Block& block : blocks_) {
            if (const std::optional<Polytope> hull = hull_of(block))
                packed.add(hull->view(), sources_[block.source].part);
        }
    }

private:
    struct Source {
        std::vector<HullFace> faces;
        PartIndex part = 0;
        FacetedHull surface;
    };

    std::span<Facet> facets_of(const Block& block) {
        return std::span(sources_[block.source].surface.facets).subspan(block.first, block.count);
    }

    void gather_vertices(const Block& block) {
        const FacetedHull& surface = sources_[block.source].surface;
        vertices_.clear();
        ++visit_;
        for (const Facet& facet : facets_of(block)) {
            for (const std::uint32_t corner : surface.corners_of(facet)) {
                if (std::exchange(seen_[corner], visit_) != visit_) vertices_.push_back(surface.vertices[corner]);
            }
        }
    }

    // How far a hull around the gathered vertices could stand off from these facets of one face.
    Length bend_of(const FacetedHull& surface, std::span<const Facet> face, const FaceSum& sum) const {
        const Direction normal = polar_of_raw(sum.facing[0], sum.facing[1], sum.facing[2]).direction;
        Length bottom = kMaxOffset;
        Length own_top = -kMaxOffset;
        for (const Facet& facet : face) {
            for (const std::uint32_t corner : surface.corners_of(facet)) {
                const Length height = dot(surface.vertices[corner].moved, normal);
                bottom = std::min(bottom, height);
                own_top = std::max(own_top, height);
            }
        }
        Length top = own_top;
        for (const FacetVertex& vertex : vertices_) top = std::max(top, dot(vertex.moved, normal));
        // No cut would take the twist out of a single facet.
        return top - (face.size() == 1 ? own_top : bottom);
    }

    Block with_best_cut(Block block) {
        block.urgency = 0;
        const std::span<const Facet> facets = facets_of(block);
        const std::optional<SplitPlane> fallback = facets.empty() ? std::nullopt : cut_in_half(facets);
        if (!fallback) return block;
        gather_vertices(block);
        for (std::size_t start = 0, end = 0; start < facets.size(); start = end) {
            FaceSum sum;
            for (; end < facets.size() && facets[end].face == facets[start].face; ++end) {
                sum.add(facets[end].area, facets[end].facing);
            }
            const std::span<const Facet> face = facets.subspan(start, end - start);
            const Length bend = bend_of(sources_[block.source].surface, face, sum);
            if (bend <= tolerance_ - slack() || bend.raw * sum.area <= block.urgency) continue;
            block.urgency = bend.raw * sum.area;
            block.cut = cut_at_crease(face, block, sum).value_or(*fallback);
        }
        return block;
    }

    void split(Block& block) {
        const SplitPlane cut = block.cut;
        CRUMPLE_ASSERT(cut.plane > block.low[cut.axis] && cut.plane < block.high[cut.axis]);
        Block above = block;
        above.count = std::ranges::stable_partition(facets_of(block), [&](const Facet& facet) {
                          return facet.cell[cut.axis] < cut.plane;
                      }).size();
        block.count -= above.count;
        above.first += block.count;
        above.low[cut.axis] = block.high[cut.axis] = cut.plane;
        block = with_best_cut(block);
        blocks_.push_back(with_best_cut(above));
    }

    // A hull may leave out points this near it, which keeps it simple. Blocks overlap by as much, so no crack opens.
    Length slack() const { return tolerance_ / 5; }

    std::optional<Polytope> hull_of(const Block& block) {
        const LatticeGrid& grid = lattice_.grid;
        gather_vertices(block);
        const Source& source = sources_[block.source];
        for (int corner = 0; corner < 8; ++corner) {
            GridIndex node;
            for (int axis = 0; axis < 3; ++axis) node[axis] = corner >> axis & 1 ? block.high[axis] : block.low[axis];
            const Offset rest = grid.position(node);
            if (std::ranges::all_of(source.faces,
                                    [&](const HullFace& face) { return face.height_of(rest) < -kOnPlane; })) {
                vertices_.push_back({rest, rest + lattice_.offsets[grid.number(node)]});
            }
        }
        const Aabb box{grid.position(block.low), grid.position(block.high)};
        points_.clear();
        for (const auto& [rest, moved] : vertices_) {
            Offset& point = points_.emplace_back(moved);
            for (int axis = 0; axis < 3; ++axis) {
                if (block.low[axis] > 0 && rest[axis] <= box.low[axis] + kOnPlane) point[axis] -= slack();
                if (block.high[axis] < grid.cells[axis] && rest[axis] >= box.high[axis] - kOnPlane)
                    point[axis] += slack();
            }
        }
        return build_hull(points_, slack());
    }

    const Lattice& lattice_;
    Length tolerance_;
    std::vector<Source> sources_;
    std::vector<Block> blocks_;
    std::vector<FacetVertex> vertices_;
    std::vector<Offset> points_;
    std::vector<std::uint32_t> seen_;
    std::uint32_t visit_ = 0;
};

// Points spread over a sphere or capsule: those of a cube's sides, 4 by 4, pushed out to the radius.
std::vector<Offset> points_on_round(const ConvexView& round) {
    CRUMPLE_ASSERT(!round.is_hull() && round.radius > Length{});
    std::vector<Offset> points;
    const Direction axis = round.edges.empty() ? kAxisY : round.axes_of(0).direction;
    const Basis basis{perpendicular(axis), axis, cross(perpendicular(axis), axis)};
    for_each_index({-2, -2, -2}, {2, 2, 2}, [&](const GridIndex& at) {
        if (std::ranges::none_of(at, [](int step) { return step == 2 || step == -2; })) return;
        const Offset out = along(rotate(basis, polar_of_raw(at[0], at[1], at[2]).direction), round.radius);
        if (at[1] <= 0) points.push_back(round.vertices.front() + out);
        if (at[1] >= 0) points.push_back(round.vertices.back() + out);
    });
    return points;
}

}  // namespace

bool can_follow_dents(const Shape& shape, const DentProfile& profile) {
    if (shape.is_mesh()) return false;
    // No rigid child is ever cut into blocks.
    return shape.piece_count() > shape.children().size() ||
           std::ranges::any_of(shape.children(),
                               [&](const ShapeChild& child) { return !profile.is_rigid(child.part); });
}

SharedConvex dented_hull(const SharedConvex& rest, const Lattice& lattice) {
    std::vector<Offset> points;
    if (rest->view().is_hull()) {
        for (const FacetVertex& vertex : slice(rest->view(), lattice).vertices) points.push_back(vertex.moved);
    } else {
        points = points_on_round(rest->view());
        for (Offset& point : points) point = lattice.deformed(point);
    }
    const SharedConvex hull = try_make_hull(points, largest_component(rest->bounds().size()) / 80);
    return hull ? hull : rest;
}

SharedShape dented_shape(const SharedShape& rest, const Lattice& lattice, const DentProfile& profile,
                         BlockDetail detail) {
    if (!lattice.is_dented() || !can_follow_dents(*rest, profile)) return rest;
    std::vector<ShapeChild> children;
    PackedHulls blocks;
    const bool is_rough = detail == BlockDetail::kRough;
    const Length tolerance = profile.tolerance * (is_rough ? kRoughTolerance : 1);
    const std::size_t most_pieces = is_rough ? rest->piece_count() + kRoughCuts : profile.max_blocks;
    BlockBuilder builder(lattice, tolerance);
    rest->for_each_piece([&](const ConvexView& piece, PartIndex part, std::uint32_t index) {
        const bool has_moved =
            !profile.is_rigid(part) && lattice.depth_in(rest->bounds_of_piece(index)) > tolerance / 2;
        if (has_moved && piece.is_hull()) {
            builder.add(piece, part);
        } else if (index >= rest->children().size()) {
            blocks.add(piece, part);
        } else {
            const SharedConvex& child = rest->children()[index].convex;
            children.push_back({has_moved ? dented_hull(child, lattice) : child, part});
        }
    });
    builder.finish(children.size(), std::min<std::size_t>(most_pieces, profile.max_blocks), blocks);
    return with_pieces(rest, std::move(children), std::move(blocks));
}

}  // namespace crumple::sim
