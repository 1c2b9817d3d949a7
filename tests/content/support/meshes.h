// Meshes whose volumes are known. Each vertex has the UV (x, y).
#pragma once

#include <cmath>
#include <numbers>
#include <string>

#include <fmt/core.h>

#include "content/models/model.h"

namespace crumple::content {

/// Anticlockwise from outside.
inline void add_quad(ModelMesh& mesh, const std::array<Vec3d, 4>& corners, std::uint32_t material = 0) {
    const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
    const Vec3d normal = normalised(cross(corners[1] - corners[0], corners[2] - corners[0]));
    for (const Vec3d at : corners)
        mesh.vertices.push_back({at, normal, {static_cast<float>(at.x), static_cast<float>(at.y)}});
    mesh.triangles.push_back({{first, first + 1, first + 2}, material});
    mesh.triangles.push_back({{first, first + 2, first + 3}, material});
}

/// Its last two triangles are its bottom.
inline ModelMesh box_mesh(Vec3d low, Vec3d high, std::uint32_t material = 0) {
    const auto corner = [&](int i) {
        return Vec3d{((i & 1) != 0 ? high : low).x, ((i & 2) != 0 ? high : low).y, ((i & 4) != 0 ? high : low).z};
    };
    ModelMesh mesh;
    for (const auto& [a, b, c, d] :
         {std::array{0, 2, 3, 1}, {4, 5, 7, 6}, {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4}}) {
        add_quad(mesh, {corner(a), corner(b), corner(c), corner(d)}, material);
    }
    return mesh;
}

inline ModelMesh operator+(ModelMesh first, const ModelMesh& second) {
    first.append(second);
    return first;
}

/// A ring of radius 1 that lies flat. `tube` gives the radius of its tube from the angles around the ring and the tube.
template <class Tube>
ModelMesh ring_mesh(int around, int across, const Tube& tube) {
    const auto point = [&](int i, int j) {
        const double turn = 2 * std::numbers::pi * (i % around) / around;
        const double twist = 2 * std::numbers::pi * (j % across) / across;
        const double radius = 1 + tube(turn, twist) * std::cos(twist);
        return Vec3d{radius * std::cos(turn), tube(turn, twist) * std::sin(twist), radius * std::sin(turn)};
    };
    ModelMesh mesh;
    for (int i = 0; i < around; ++i) {
        for (int j = 0; j < across; ++j)
            add_quad(mesh, {point(i, j), point(i, j + 1), point(i + 1, j + 1), point(i + 1, j)});
    }
    return mesh;
}

/// Two pillars 2 m high and a lintel, 4 m^3 in all, around an opening from x = -1 to 1.
inline ModelMesh arch_mesh() {
    return box_mesh({-2, 0, 0}, {-1, 2, 0.5}) + box_mesh({1, 0, 0}, {2, 2, 0.5}) + box_mesh({-2, 2, 0}, {2, 3, 0.5});
}

/// An object of an OBJ file.
inline std::string as_obj(const std::string& name, const ModelMesh& mesh) {
    std::string text = fmt::format("o {}\n", name);
    for (const ModelTriangle& triangle : mesh.triangles) {
        for (const std::uint32_t index : triangle.vertices) {
            const Vec3d at = mesh.vertices[index].position;
            text += fmt::format("v {0} {1} {2}\nvt {0} {1}\n", at.x, at.y, at.z);
        }
        text += "f -3/-3 -2/-2 -1/-1\n";
    }
    return text;
}

}  // namespace crumple::content
