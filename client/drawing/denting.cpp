#include "client/drawing/denting.h"

#include <map>

#include "client/view/floats.h"

namespace crumple::client::drawing {
namespace {

/// Counted in cells from the origin, and held inside the lattice. fmin and fmax also turn a NaN into a number.
Float3 place_in(const DentLattice& lattice, const Float3& point) {
    Float3 place{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const float cells = (point[axis] - lattice.origin[axis]) / lattice.cell_size[axis];
        place[axis] = std::fmin(std::fmax(cells, 0.0F), static_cast<float>(lattice.cells[axis]));
    }
    return place;
}

Float3 offset_at_place(const DentLattice& lattice, const Float3& place) {
    const std::size_t row = lattice.cells[0] + 1;
    const std::array<std::size_t, 3> stride{1, row, row * (lattice.cells[1] + 1)};
    std::size_t first = 0;
    Float3 share{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::uint32_t cell = std::min(static_cast<std::uint32_t>(place[axis]), lattice.cells[axis] - 1);
        share[axis] = place[axis] - static_cast<float>(cell);
        first += cell * stride[axis];
    }
    const auto edge = [&](std::size_t node) {
        return mixed(lattice.offsets[node], lattice.offsets[node + 1], share[0]);
    };
    const auto face = [&](std::size_t node) { return mixed(edge(node), edge(node + stride[1]), share[1]); };
    return mixed(face(first), face(first + stride[2]), share[2]);
}

// The gradient is taken across a quarter of a cell, which rounds the creases at lattice planes.
Float3 dented_normal(const DentLattice& lattice, const Float3& place, const Float3& normal) {
    std::array<Float3, 3> tangents{kLeft, kUp, kForward};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        Float3 low = place;
        Float3 high = place;
        low[axis] = std::max(place[axis] - 0.125F, 0.0F);
        high[axis] = std::min(place[axis] + 0.125F, static_cast<float>(lattice.cells[axis]));
        const Float3 change = offset_at_place(lattice, high) - offset_at_place(lattice, low);
        tangents[axis] = tangents[axis] + change * (1 / ((high[axis] - low[axis]) * lattice.cell_size[axis]));
    }
    const auto& [x, y, z] = tangents;
    return unit_or(cross(y, z) * normal[0] + cross(z, x) * normal[1] + cross(x, y) * normal[2], normal);
}

bool fits_together(const DentLattice& lattice) {
    constexpr std::uint32_t kMostCells = 255;
    std::size_t nodes = 1;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (lattice.cells[axis] == 0 || lattice.cells[axis] > kMostCells || !(lattice.cell_size[axis] > 0))
            return false;
        nodes *= lattice.cells[axis] + 1;
    }
    return lattice.offsets.size() == nodes;
}

}  // namespace

DentLattice lattice_on(const sim::LatticeGrid& grid) {
    return {.origin = floats(grid.origin),
            .cell_size = floats(grid.cell_size),
            .cells = {grid.cells[0], grid.cells[1], grid.cells[2]}};
}

Float3 offset_at(const DentLattice& lattice, const Float3& point) {
    return lattice.offsets.empty() ? Float3{} : offset_at_place(lattice, place_in(lattice, point));
}

Polygons sliced(Polygons polygons, const DentLattice& lattice) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        HalfSpace below;
        below.normal[axis] = 1;
        Polygons done;
        for (std::uint32_t plane = 1; plane < lattice.cells[axis]; ++plane) {
            below.offset = lattice.origin[axis] + lattice.cell_size[axis] * static_cast<float>(plane);
            append(done, take_inside(polygons, {below}));
        }
        append(polygons, std::move(done));
    }
    return polygons;
}

Geometry subdivided(const Geometry& coarse, const DentLattice& lattice) {
    using Corners = std::array<std::uint32_t, 3>;
    // A little over the diagonal of a square of half a cell.
    constexpr float kLongest = 0.72F;
    Geometry fine{coarse.vertices};
    // Whether an edge is halved depends on the edge alone, so two triangles that share one never part.
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> middles;
    std::vector<Corners> waiting;
    for (std::size_t i = 0; i < coarse.indices.size(); i += 3) {
        waiting.push_back({coarse.indices[i], coarse.indices[i + 1], coarse.indices[i + 2]});
    }
    while (!waiting.empty()) {
        Corners triangle = waiting.back();
        waiting.pop_back();
        const auto cells_from = [&](std::size_t corner) {
            Float3 side = fine.vertices[triangle[corner]].position - fine.vertices[triangle[(corner + 1) % 3]].position;
            for (std::size_t axis = 0; axis < 3; ++axis) side[axis] /= lattice.cell_size[axis];
            return length(side);
        };
        const std::array sides{cells_from(0), cells_from(1), cells_from(2)};
        const auto* const longest = std::ranges::max_element(sides);
        if (!(*longest > kLongest) || waiting.size() + fine.indices.size() / 3 + 1 >= kMaxDentedTriangles) {
            fine.indices.insert(fine.indices.end(), triangle.begin(), triangle.end());
            continue;
        }
        std::ranges::rotate(triangle, triangle.begin() + (longest - sides.data()));
        const auto [middle, is_new] = middles.emplace(std::minmax(triangle[0], triangle[1]), fine.vertices.size());
        if (is_new) fine.vertices.push_back(mixed(fine.vertices[triangle[0]], fine.vertices[triangle[1]], 0.5F));
        waiting.push_back({triangle[0], middle->second, triangle[2]});
        waiting.push_back({middle->second, triangle[1], triangle[2]});
    }
    return fine;
}

}  // namespace crumple::client::drawing

void crumple::deform(const DentLattice& lattice, std::span<RenderVertex> vertices) {
    using namespace client::drawing;  // NOLINT(google-build-using-namespace): for the operators
    if (!fits_together(lattice)) return;
    for (RenderVertex& vertex : vertices) {
        const Float3 place = place_in(lattice, vertex.position);
        vertex.position = vertex.position + offset_at_place(lattice, place);
        vertex.normal = dented_normal(lattice, place, vertex.normal);
    }
}
