#include "client/math/dent_field.h"

#include <algorithm>
#include <cstddef>

namespace crumple {
namespace client {

glm::vec3 place_in(const DentLattice& lattice, const glm::vec3& point) {
    glm::vec3 place = (point - to_glm(lattice.origin)) / to_glm(lattice.cell_size);
    for (int axis = 0; axis < 3; ++axis) {
        place[axis] = place[axis] > 0 ? std::min(place[axis], static_cast<float>(lattice.cells[axis])) : 0;
    }
    return place;
}

glm::vec3 trilinear_offset(const DentLattice& lattice, const glm::vec3& place) {
    const std::size_t row = lattice.cells[0] + 1;
    const std::array<std::size_t, 3> stride{1, row, row * (lattice.cells[1] + 1)};
    std::size_t first = 0;
    glm::vec3 share{};
    for (int axis = 0; axis < 3; ++axis) {
        const std::uint32_t cell = std::min(static_cast<std::uint32_t>(place[axis]), lattice.cells[axis] - 1);
        share[axis] = place[axis] - static_cast<float>(cell);
        first += cell * stride[axis];
    }
    const auto edge = [&](std::size_t node) {
        return mix(to_glm(lattice.offsets[node]), to_glm(lattice.offsets[node + 1]), share.x);
    };
    const auto face = [&](std::size_t node) { return mix(edge(node), edge(node + stride[1]), share.y); };
    return mix(face(first), face(first + stride[2]), share.z);
}

// The gradient is taken across a quarter of a cell, which rounds the kinks at lattice planes.
std::array<glm::vec3, 3> tangents_at(const DentLattice& lattice, const glm::vec3& place) {
    std::array<glm::vec3, 3> tangents{kLeft, kUp, kForward};
    for (int axis = 0; axis < 3; ++axis) {
        glm::vec3 low = place;
        glm::vec3 high = place;
        low[axis] = std::max(place[axis] - 0.125F, 0.0F);
        high[axis] = std::min(place[axis] + 0.125F, static_cast<float>(lattice.cells[axis]));
        const glm::vec3 change = trilinear_offset(lattice, high) - trilinear_offset(lattice, low);
        tangents[axis] += change * (1 / ((high[axis] - low[axis]) * lattice.cell_size[axis]));
    }
    return tangents;
}

// A normal goes by the cofactor matrix of the tangents x, y and z, whose columns are y x z, z x x and x x y.
glm::vec3 dented_normal(const DentLattice& lattice, const glm::vec3& place, const glm::vec3& normal) {
    const auto [x, y, z] = tangents_at(lattice, place);
    return direction_of(cross(y, z) * normal.x + cross(z, x) * normal.y + cross(x, y) * normal.z, normal);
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

glm::vec3 DentField::offset_at(const glm::vec3& rest) const {
    if (!is_dented()) return {};
    const DentLattice nodes = lattice();
    return trilinear_offset(nodes, place_in(nodes, rest));
}

}  // namespace client

void deform(const DentLattice& lattice, std::span<RenderVertex> vertices) {
    using client::to_array;
    using client::to_glm;
    if (!client::fits_together(lattice)) return;
    for (RenderVertex& vertex : vertices) {
        const glm::vec3 place = client::place_in(lattice, to_glm(vertex.position));
        vertex.position = to_array(to_glm(vertex.position) + client::trilinear_offset(lattice, place));
        vertex.normal = to_array(client::dented_normal(lattice, place, to_glm(vertex.normal)));
    }
}

}  // namespace crumple
