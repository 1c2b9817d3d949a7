// One surface, built in each of the ways that levels are.
#pragma once

#include <array>
#include <vector>

#include "sim/collision/packed_grid.h"
#include "tests/sim/support/scene_maker.h"

namespace crumple::sim::test {

enum class Masonry { kWeldedMesh, kLooseTriangles, kClosedMeshes, kCompound, kSeparateHulls };
inline constexpr std::array kEveryMasonry{Masonry::kWeldedMesh, Masonry::kLooseTriangles, Masonry::kClosedMeshes,
                                          Masonry::kCompound, Masonry::kSeparateHulls};

/// The middle line of a track that starts at the origin along +Z, and turns upward by `bend` degrees at each joint.
inline std::vector<Real3> bent_line(int stretches, double length, double bend, double first_slope = 0) {
    std::vector<Real3> line{{}};
    for (int index = 0; index < stretches; ++index) {
        const double slope = radians(first_slope + bend * index);
        line.push_back(line.back() + Real3{0, std::sin(slope), std::cos(slope)} * length);
    }
    return line;
}

inline void add_track(SceneMaker& maker, const std::vector<Real3>& line, double width, Masonry masonry,
                      double friction) {
    MeshDef mesh;
    CompoundDef compound;
    for (std::size_t index = 0; index + 1 < line.size(); ++index) {
        // Stretches of different widths share no vertex.
        const Real3 side{masonry == Masonry::kWeldedMesh || index % 2 == 0 ? width / 2 : width / 2 + 0.1, 0, 0};
        const Real3 down = Real3{1, 0, 0}.cross(line[index + 1] - line[index]).unit() * 0.5;
        std::vector<Offset> corners;
        for (const Real3& depth : {Real3{}, down}) {
            for (const Real3& point : {line[index], line[index + 1]})
                corners.insert(corners.end(),
                               {exact<Length>(point + depth - side), exact<Length>(point + depth + side)});
        }
        compound.children.push_back({HullDef{corners}});
        if (masonry == Masonry::kSeparateHulls) maker.add_static(HullDef{corners}, {.friction = friction});
        if (masonry == Masonry::kClosedMeshes) {
            maker.add_static(MeshDef{corners, {0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4,
                                               2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5}},
                             {.friction = friction});
        }
        for (const std::uint32_t corner : {0, 2, 1, 1, 2, 3}) {
            mesh.indices.push_back(static_cast<std::uint32_t>(mesh.vertices.size()));
            mesh.vertices.push_back(corners[corner]);
        }
    }
    if (masonry == Masonry::kCompound) maker.add_static(compound, {.friction = friction});
    if (masonry == Masonry::kWeldedMesh || masonry == Masonry::kLooseTriangles)
        maker.add_static(mesh, {.friction = friction});
}

/// The same surface as grid() gives, to a 65,535th of `most`. Heights are from 0 to `most`.
template <class Height>
HeightFieldDef terrain(double size, std::uint32_t cells, double most, Height height) {
    std::vector<std::uint16_t> samples;
    for (std::uint32_t row = 0; row <= cells; ++row) {
        for (std::uint32_t column = 0; column <= cells; ++column) {
            const double y = height(size * column / cells - size / 2, size * row / cells - size / 2);
            samples.push_back(static_cast<std::uint16_t>(std::lround(y / most * 0xffff)));
        }
    }
    return {cells + 1, cells + 1, exact<Length>({size, most, size}), 0xffff, pack_grid(samples, cells + 1)};
}

}  // namespace crumple::sim::test
