#include "content/fracture/voronoi.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "content/fracture/site_tree.h"
#include "sim/math/random.h"
#include "sim/math/trigonometry.h"

namespace crumple::content {
namespace {

constexpr std::array<Vec3d, 3> kAxes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

double as_double(sim::Ratio ratio) { return static_cast<double>(ratio.raw) / sim::Ratio::one().raw; }

// Draws points evenly from a solid.
class Sampler {
public:
    Sampler(const Filling& solid, std::uint64_t seed) : solid_(solid), random_{sim::scramble(seed)} {}

    double volume() const { return solid_.volume(); }
    const Bounds3d& bounds() const { return solid_.bounds; }
    double fraction() { return as_double(random_.fraction()); }

    Vec3d point() {
        const auto found = std::ranges::lower_bound(solid_.running_volume, fraction() * volume());
        const Filling::Tetrahedron& corners = solid_.tetrahedra[found - solid_.running_volume.begin()];
        std::array<double, 3> cuts{fraction(), fraction(), fraction()};
        std::ranges::sort(cuts);
        return corners[0] * cuts[0] + corners[1] * (cuts[1] - cuts[0]) + corners[2] * (cuts[2] - cuts[1]) +
               corners[3] * (1 - cuts[2]);
    }

private:
    const Filling& solid_;
    sim::Random random_;
};

// Whether there is room for only one layer of cells, and for several across.
bool is_slab(const Sampler& sampler, int pieces) {
    const Vec3d size = sampler.bounds().size();
    const std::array<int, 3> axes = axes_by_size(size);
    const double thickness = size[axes[0]];
    const double cell_width = std::sqrt(sampler.volume() / (pieces * thickness));
    return thickness < 1.6 * cell_width && size[axes[1]] > 1.5 * thickness;
}

// Each site is the best of a few candidates: the farthest from the others, measured against the spacing wanted there.
template <class Spacing>
void add_spaced_sites(Voronoi& voronoi, Sampler& sampler, int count, const Spacing& spacing_at) {
    constexpr int kCandidates = 10;
    SiteTree tree(sampler.bounds(), voronoi.weights);
    while (std::ssize(voronoi.sites) < count) {
        Vec3d best;
        double best_room = -1;
        for (int attempt = 0; attempt < kCandidates; ++attempt) {
            const Vec3d candidate = sampler.point();
            const double room = std::sqrt(tree.nearest_square(candidate)) / spacing_at(candidate);
            if (room > best_room) {
                best = candidate;
                best_room = room;
            }
        }
        voronoi.sites.push_back(best);
        tree.add(best);
    }
}

void add_clusters(Voronoi& voronoi, Sampler& sampler, const FractureOptions& options) {
    constexpr int kPiecesInCluster = 30;
    std::vector<Vec3d> centres{options.focus.value_or(sampler.point())};
    while (std::ssize(centres) < std::min(options.pieces / kPiecesInCluster, 8)) centres.push_back(sampler.point());
    const double finest = 0.04 * length(sampler.bounds().size());
    add_spaced_sites(voronoi, sampler, options.pieces, [&](Vec3d point) {
        double nearest = Bounds3d::kFar;
        for (const Vec3d centre : centres) nearest = std::min(nearest, voronoi.distance(point, centre));
        return finest + nearest;
    });
}

// Sites stand on spokes, in rings that widen outwards. Drawing each from the solid keeps its cell from being empty.
void add_rings(Voronoi& voronoi, Sampler& sampler, const FractureOptions& options) {
    const std::array<int, 3> axes = axes_by_size(sampler.bounds().size());
    const Vec3d focus = options.focus.value_or(sampler.bounds().centre());
    const int spoke_count = std::clamp(static_cast<int>(2 * std::sqrt(options.pieces)), 3, 64);
    std::vector<Vec3d> spokes;
    for (int spoke = 0; spoke < spoke_count; ++spoke) {
        const auto hundredths = 100 * spoke + static_cast<int>(50 * sampler.fraction());
        const sim::SineCosine turn = sim::sine_cosine(sim::kPi * hundredths / (50 * spoke_count));
        spokes.push_back(kAxes[axes[1]] * as_double(turn.cosine) + kAxes[axes[2]] * as_double(turn.sine));
    }
    const double finest = 0.05 * length(sampler.bounds().size());
    add_spaced_sites(voronoi, sampler, options.pieces,
                     [&](Vec3d point) { return finest + voronoi.distance(point, focus); });
    for (Vec3d& site : voronoi.sites) {
        const Vec3d depth = kAxes[axes[0]] * (site - focus)[axes[0]];
        const Vec3d arm = site - focus - depth;
        const Vec3d spoke = *std::ranges::max_element(spokes, {}, [&](Vec3d other) { return dot(other, arm); });
        site = focus + depth + spoke * dot(spoke, arm);
    }
}

// Other sites cut it in order of distance, until the rest are too far to reach it. They are listed a shell at a time.
Polyhedron cell_of(const Voronoi& voronoi, const SiteTree& tree, std::size_t site, const Bounds3d& bounds,
                   double first_shell) {
    const Vec3d own = voronoi.sites[site];
    Polyhedron result = Polyhedron::box(bounds);
    double reach = Bounds3d::kFar;
    std::size_t listed = 0;
    std::vector<std::pair<double, std::size_t>> others;
    double inner = -1;
    double outer = std::max(first_shell, kPlaneTolerance);
    while (listed < voronoi.sites.size() && inner < 2 * reach) {
        others.clear();
        tree.list_between(own, inner, outer, others);
        listed += others.size();
        std::ranges::sort(others);
        for (const auto& [gap, other] : others) {
            if (gap > 2 * reach) return result;
            // Of two sites at one place, the first has the cell.
            if (gap < kPlaneTolerance && other < site) return {};
            if (gap < kPlaneTolerance) continue;
            const Vec3d normal = normalised(voronoi.weighted(voronoi.weighted(voronoi.sites[other] - own)));
            result.clip({normal, dot(normal, (own + voronoi.sites[other]) / 2)});
            double square = 0;
            for (const Polyhedron::Face& face : result.faces) {
                for (const Vec3d corner : face.corners) {
                    const Vec3d arm = voronoi.weighted(own - corner);
                    square = std::max(square, dot(arm, arm));
                }
            }
            reach = std::sqrt(square);
        }
        inner = std::exchange(outer, std::min(2 * outer, 2 * reach));
    }
    return result;
}

}  // namespace

Filling Filling::of(std::span<const Polyhedron> solids) {
    Filling filling;
    for (const Polyhedron& solid : solids) {
        filling.bounds.add(solid.bounds());
        const Vec3d apex = solid.faces[0].corners[0];
        for (const Polyhedron::Face& face : solid.faces) {
            const Polygon& ring = face.corners;
            for (std::size_t i = 2; i < ring.size(); ++i) {
                filling.add({apex, ring[0], ring[i - 1], ring[i]},
                            std::abs(dot(ring[0] - apex, cross(ring[i - 1] - apex, ring[i] - apex))) / 6);
            }
        }
    }
    return filling;
}

std::vector<Polyhedron> Voronoi::cells(const Bounds3d& bounds) const {
    SiteTree tree(bounds, weights);
    for (const Vec3d site : sites) tree.add(site);
    // About how far apart they are, whether they lie in a row, a sheet or a block. It changes no result.
    const Vec3d size = weighted(bounds.size());
    const std::array<int, 3> axes = axes_by_size(size);
    const double in_a_row = size[axes[2]] / static_cast<double>(sites.size());
    const double spacing =
        std::max({in_a_row, std::sqrt(in_a_row * size[axes[1]]), std::cbrt(in_a_row * size[axes[1]] * size[axes[0]])});
    std::vector<Polyhedron> found;
    found.reserve(sites.size());
    for (std::size_t site = 0; site < sites.size(); ++site)
        found.push_back(cell_of(*this, tree, site, bounds, 2 * spacing));
    return found;
}

Voronoi scatter_sites(const Filling& solid, const FractureOptions& options) {
    constexpr double kSplinterLength = 6;
    Sampler sampler(solid, options.seed);
    const std::array<int, 3> axes = axes_by_size(sampler.bounds().size());
    Voronoi voronoi;
    if (is_slab(sampler, options.pieces)) voronoi.weights = voronoi.weights - kAxes[axes[0]];
    if (options.pattern == Pattern::kSplinter) {
        voronoi.weights = voronoi.weights - kAxes[axes[2]] * (1 - 1 / kSplinterLength);
    }
    if (options.pattern == Pattern::kClustered) {
        add_clusters(voronoi, sampler, options);
    } else if (options.pattern == Pattern::kRadial) {
        add_rings(voronoi, sampler, options);
    } else {
        add_spaced_sites(voronoi, sampler, options.pieces, [](Vec3d) { return 1.0; });
    }
    return voronoi;
}

}  // namespace crumple::content
