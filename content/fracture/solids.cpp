#include "content/fracture/solids.h"

#include "content/fracture/cells.h"
#include "content/geometry/numbers.h"
#include "sim/math/trigonometry.h"

namespace crumple::content {
namespace {

// Rings of points about a capsule's axis, or about Y for a sphere, so that it still reaches as far along that.
sim::SharedConvex faceted(const sim::ConvexView& round) {
    constexpr int kAround = 12;
    const sim::Offset span = round.vertices.back() - round.vertices.front();
    const sim::Direction axis = span == sim::Offset{} ? sim::kAxisY : direction_of(span);
    const sim::Direction right = perpendicular(axis);
    const sim::Direction ahead = cross(axis, right);
    std::vector<sim::Offset> points;
    for (int ring = 0; ring <= kAround / 4; ++ring) {
        const sim::SineCosine latitude = sim::sine_cosine(sim::kPi * 2 * ring / kAround);
        const sim::Offset rise = along(axis, round.radius * latitude.sine);
        for (int step = 0; step < kAround; ++step) {
            const sim::SineCosine turn = sim::sine_cosine(sim::kPi * 2 * step / kAround);
            const sim::Offset out = along(right * turn.cosine + ahead * turn.sine, round.radius * latitude.cosine);
            points.push_back(round.vertices.back() + out + rise);
            points.push_back(round.vertices.front() + out - rise);
        }
    }
    return sim::make_convex(sim::HullDef{points});
}

}  // namespace

Polyhedron polyhedron_of(const sim::Convex& convex) {
    if (!convex.view().is_hull()) return polyhedron_of(*faceted(convex.view()));
    // Clipping makes the faces exactly flat, which the hull's rounded corners are not.
    Polyhedron solid = Polyhedron::box({to_double(convex.bounds().low), to_double(convex.bounds().high)});
    for (const sim::HullFace& face : convex.view().faces) {
        solid.clip({normalised(to_double(face.normal)), to_double(face.offset)});
    }
    return solid;
}

std::vector<Polyhedron> solids_of(const sim::Shape& shape) {
    std::vector<Polyhedron> children;
    std::vector<Polyhedron> solids;
    for (const sim::ShapeChild& child : shape.children()) {
        Polyhedron whole = polyhedron_of(*child.convex);
        std::vector<Polyhedron> left{whole};
        for (const Polyhedron& earlier : children) {
            std::vector<Polyhedron> next;
            for (const Polyhedron& part : left) std::ranges::move(subtract(part, earlier), std::back_inserter(next));
            left = std::move(next);
        }
        std::ranges::move(left, std::back_inserter(solids));
        children.push_back(std::move(whole));
    }
    return solids;
}

Cutting cut_solids(std::span<const Polyhedron> solids, const FractureOptions& options) {
    // Faces this close, in metres, touch: an author's shapes are rounded to a micrometre, and seldom meet exactly.
    constexpr double kTouching = 1e-3;
    std::vector<Bounds3d> solid_bounds;
    for (const Polyhedron& solid : solids) solid_bounds.push_back(solid.bounds());
    const Filling whole = Filling::of(solids);
    const std::vector<Polyhedron> cells = cells_of(whole, options, whole.bounds);
    Cutting cutting;
    for (std::size_t site = 0; site < cells.size(); ++site) {
        const Polyhedron& cell = cells[site];
        const Bounds3d cell_bounds = cell.bounds();
        for (std::size_t i = 0; i < solids.size(); ++i) {
            if (!are_near(cell_bounds, solid_bounds[i], 0)) continue;
            Polyhedron part = solids[i];
            for (const Polyhedron::Face& face : cell.faces) part.clip(face.plane);
            if (part.volume() > 0) cutting.parts.push_back({part, part.bounds(), part.corners(), part.volume(), site});
        }
    }
    cutting.find_seams(kTouching, [](const Polyhedron::Face& face) {
        const Polygon& ring = face.corners;
        std::vector<Triangle3d> fan;
        for (std::size_t i = 2; i < ring.size(); ++i) fan.push_back({ring[0], ring[i - 1], ring[i]});
        return fan;
    });
    return cutting;
}

}  // namespace crumple::content
