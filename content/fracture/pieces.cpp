#include "content/fracture/pieces.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace crumple::content {
namespace {

// Faces this close, in metres, touch: an author's shapes are rounded to a micrometre, and seldom meet exactly.
constexpr double kTouching = 1e-3;
// A piece with less than this share of the mean volume is a sliver.
constexpr double kSliverShare = 0.04;
// The smallest body that may move is 2 cm long.
constexpr double kShortestPiece = 0.025;

// Pieces that are being joined. One that has joined another stays in its place, empty.
class Assembly {
public:
    void add(Polyhedron part, std::size_t cell) {
        const std::size_t index = pieces_.size();
        const Bounds3d bounds = part.bounds();
        Piece piece{.volume = part.volume()};
        for (std::size_t other = 0; other < index; ++other) {
            if (!are_near(bounds, bounds_[other], kTouching)) continue;
            const double area = shared_area(part, pieces_[other].parts[0], kTouching);
            if (area > kPlaneTolerance) piece.neighbours[other] = pieces_[other].neighbours[index] = area;
        }
        piece.parts.push_back(std::move(part));
        pieces_.push_back(std::move(piece));
        bounds_.push_back(bounds);
        cells_.push_back(cell);
    }

    void join_within_cells() {
        for (std::size_t index = pieces_.size(); index-- > 0;) {
            for (const auto& [other, area] : pieces_[index].neighbours) {
                if (cells_[other] != cells_[index]) continue;
                join(index, other);
                break;
            }
        }
    }

    // Grows the connected set by the nearest piece outside it.
    void tie_loose_parts() {
        std::vector<bool> reached(pieces_.size());
        for (std::size_t next = 0; next < pieces_.size(); ++next) {
            if (reached[next] || pieces_[next].parts.empty()) continue;
            const std::vector<bool> earlier = reached;
            tie_nearest(flood(next, reached), earlier);
        }
    }

    void join_slivers() {
        double total = 0;
        double count = 0;
        for (const Piece& piece : pieces_) {
            total += piece.volume;
            count += piece.parts.empty() ? 0 : 1;
        }
        for (bool joined = true; joined;) {
            joined = false;
            for (std::size_t index = 0; index < pieces_.size(); ++index) {
                const Piece& piece = pieces_[index];
                const bool small = piece.volume < kSliverShare * total / count ||
                                   largest_component(bounds_[index].size()) < kShortestPiece;
                if (!small || piece.neighbours.empty()) continue;
                const auto area = [](const auto& neighbour) { return neighbour.second; };
                join(index, std::ranges::max_element(piece.neighbours, {}, area)->first);
                joined = true;
            }
        }
    }

    // In order of height, so that neighbours are near each other in the list too, which compresses better.
    std::vector<Piece> finish() && {
        std::vector<std::size_t> order;
        for (std::size_t index = 0; index < pieces_.size(); ++index) {
            if (!pieces_[index].parts.empty()) order.push_back(index);
        }
        std::ranges::stable_sort(order, {}, [&](std::size_t index) { return bounds_[index].centre().y; });
        std::vector<std::size_t> place(pieces_.size());
        for (std::size_t i = 0; i < order.size(); ++i) place[order[i]] = i;
        std::vector<Piece> result;
        for (const std::size_t index : order) {
            result.push_back({std::move(pieces_[index].parts), pieces_[index].volume});
            for (const auto& [other, area] : pieces_[index].neighbours) result.back().neighbours[place[other]] = area;
        }
        return result;
    }

private:
    void join(std::size_t from, std::size_t into) {
        Piece source = std::exchange(pieces_[from], {});
        Piece& target = pieces_[into];
        std::ranges::move(source.parts, std::back_inserter(target.parts));
        target.volume += source.volume;
        bounds_[into].add(bounds_[from].min);
        bounds_[into].add(bounds_[from].max);
        for (const auto& [other, area] : source.neighbours) {
            pieces_[other].neighbours.erase(from);
            if (other != into) pieces_[other].neighbours[into] = target.neighbours[other] += area;
        }
    }

    std::vector<std::size_t> flood(std::size_t start, std::vector<bool>& reached) const {
        std::vector<std::size_t> found{start};
        reached[start] = true;
        for (std::size_t at = 0; at < found.size(); ++at) {
            for (const auto& [other, area] : pieces_[found[at]].neighbours) {
                if (!reached[other]) found.push_back(other);
                reached[other] = true;
            }
        }
        return found;
    }

    void tie_nearest(const std::vector<std::size_t>& loose, const std::vector<bool>& earlier) {
        std::tuple<double, std::size_t, std::size_t> nearest{Bounds3d::kFar, 0, 0};
        for (const std::size_t a : loose) {
            for (std::size_t b = 0; b < pieces_.size(); ++b) {
                if (earlier[b]) nearest = std::min(nearest, {length(bounds_[a].centre() - bounds_[b].centre()), a, b});
            }
        }
        const auto [distance, a, b] = nearest;
        if (a == b) return;
        // As strong as half a cross-section of the smaller piece.
        const auto section = [&](std::size_t i) { return pieces_[i].volume / largest_component(bounds_[i].size()); };
        pieces_[a].neighbours[b] = pieces_[b].neighbours[a] = std::min(section(a), section(b)) / 2;
    }

    std::vector<Piece> pieces_;
    std::vector<Bounds3d> bounds_;
    std::vector<std::size_t> cells_;
};

}  // namespace

std::vector<Piece> cut_into_pieces(std::span<const Polyhedron> solids, const FractureOptions& options) {
    std::vector<Bounds3d> solid_bounds;
    Bounds3d whole;
    for (const Polyhedron& solid : solids) {
        solid_bounds.push_back(solid.bounds());
        whole.add(solid_bounds.back().min);
        whole.add(solid_bounds.back().max);
    }
    const Voronoi voronoi = scatter_sites(solids, options);
    Assembly assembly;
    for (std::size_t site = 0; site < voronoi.sites.size(); ++site) {
        const Polyhedron cell = voronoi.cell(site, whole);
        const Bounds3d cell_bounds = cell.bounds();
        for (std::size_t i = 0; i < solids.size(); ++i) {
            if (!are_near(cell_bounds, solid_bounds[i], 0)) continue;
            Polyhedron part = solids[i];
            for (const Polyhedron::Face& face : cell.faces) part.clip(face.plane);
            if (part.volume() > 0) assembly.add(std::move(part), site);
        }
    }
    assembly.join_within_cells();
    assembly.tie_loose_parts();
    assembly.join_slivers();
    return std::move(assembly).finish();
}

}  // namespace crumple::content
