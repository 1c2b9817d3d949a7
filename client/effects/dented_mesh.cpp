#include "client/effects/dented_mesh.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "crumple/error.h"

namespace crumple::client {
namespace {

using Float3 = std::array<float, 3>;
using Triangle = std::array<std::uint32_t, 3>;

constexpr float kMetre = sim::Length::one().raw;

float to_float(sim::Length length) { return static_cast<float>(length.raw) / kMetre; }

sim::Offset to_offset(const Float3& point) {
    // fmin and fmax also turn a NaN into a number.
    const auto convert = [](float value) {
        return sim::Length{std::lround(std::fmax(std::fmin(value, 1000.0F), -1000.0F) * kMetre)};
    };
    return {convert(point[0]), convert(point[1]), convert(point[2])};
}

Float3 cross(const Float3& a, const Float3& b) {
    return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

Float3 unit_or(Float3 vector, const Float3& otherwise) {
    const float length = std::hypot(vector[0], vector[1], vector[2]);
    if (!(length > 0)) return otherwise;
    for (float& component : vector) component /= length;
    return vector;
}

template <std::size_t Size>
std::array<float, Size> midway(std::array<float, Size> a, const std::array<float, Size>& b) {
    for (std::size_t index = 0; index < Size; ++index) a[index] = (a[index] + b[index]) / 2;
    return a;
}

// The gradient is taken across a quarter of a cell, which rounds the creases at lattice planes.
Float3 dented_normal(const sim::Lattice& lattice, const sim::Offset& rest, const Float3& normal) {
    const sim::Aabb box = lattice.grid.bounds();
    const sim::Offset inside = highest(box.low, lowest(box.high, rest));
    std::array<Float3, 3> tangents{};
    for (int axis = 0; axis < 3; ++axis) {
        const sim::Length reach = lattice.grid.cell_size[axis] / 8 + sim::Length{1};
        sim::Offset low = inside;
        sim::Offset high = inside;
        low[axis] = std::max(low[axis] - reach, box.low[axis]);
        high[axis] = std::min(high[axis] + reach, box.high[axis]);
        const sim::Offset change = lattice.deformed(high) - lattice.deformed(low);
        for (int row = 0; row < 3; ++row)
            tangents[axis][row] = to_float(change[row]) / to_float(high[axis] - low[axis]);
    }
    Float3 turned{};
    for (int axis = 0; axis < 3; ++axis) {
        const Float3 cofactor = cross(tangents[(axis + 1) % 3], tangents[(axis + 2) % 3]);
        for (int row = 0; row < 3; ++row) turned[row] += cofactor[row] * normal[axis];
    }
    return unit_or(turned, normal);
}

}  // namespace

DentedMesh::DentedMesh(std::vector<DentedVertex> vertices, std::span<const std::uint32_t> indices, float longest_edge)
    : rest_(std::move(vertices)) {
    if (indices.size() % 3 != 0 ||
        std::ranges::any_of(indices, [&](std::uint32_t index) { return index >= rest_.size(); })) {
        throw InputError("a mesh needs three indices for each triangle, each of one of its vertices");
    }
    // Whether an edge is halved depends on the edge alone, so two triangles that share one never part.
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> middles;
    std::vector<Triangle> waiting;
    std::size_t triangles = indices.size() / 3;
    for (std::uint32_t source = 0; source < indices.size() / 3; ++source) {
        waiting.push_back({indices[3 * source], indices[3 * source + 1], indices[3 * source + 2]});
        while (!waiting.empty()) {
            Triangle triangle = waiting.back();
            waiting.pop_back();
            const auto side_from = [&](int corner) {
                const Float3& a = rest_[triangle[corner]].position;
                const Float3& b = rest_[triangle[(corner + 1) % 3]].position;
                return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
            };
            const int longest = std::ranges::max({0, 1, 2}, {}, side_from);
            if (!(side_from(longest) > longest_edge) || triangles >= kMaxTriangles) {
                indices_.insert(indices_.end(), triangle.begin(), triangle.end());
                sources_.push_back(source);
                continue;
            }
            std::ranges::rotate(triangle, triangle.begin() + longest);
            const auto [middle, is_new] = middles.emplace(std::minmax(triangle[0], triangle[1]), rest_.size());
            if (is_new) {
                const DentedVertex a = rest_[triangle[0]];
                const DentedVertex b = rest_[triangle[1]];
                rest_.push_back({midway(a.position, b.position), unit_or(midway(a.normal, b.normal), a.normal),
                                 midway(a.uv, b.uv)});
            }
            waiting.push_back({triangle[0], middle->second, triangle[2]});
            waiting.push_back({middle->second, triangle[1], triangle[2]});
            ++triangles;
        }
    }
    dented_ = rest_;
}

void DentedMesh::deform(const sim::DentRecord& dents) {
    const sim::Lattice lattice = dents.lattice();
    dented_ = rest_;
    if (!lattice.is_dented()) return;
    for (DentedVertex& vertex : dented_) {
        const sim::Offset rest = to_offset(vertex.position);
        const sim::Offset offset = lattice.offset_at(rest);
        for (int axis = 0; axis < 3; ++axis) vertex.position[axis] += to_float(offset[axis]);
        vertex.normal = dented_normal(lattice, rest, vertex.normal);
    }
}

}  // namespace crumple::client
