// Shapes as baked data: what scenes make, and what logs and joins carry. shape.h builds the form that collides.
#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "sim/math/fields.h"
#include "sim/math/rotation.h"

namespace crumple::sim {

/// An index into the world's list of surface names.
enum class SurfaceId : std::uint16_t {};

struct Material {
    /// A pair uses the geometric mean.
    Tuning friction = 0.6_tuning;
    /// From 0 to 1. A pair uses the larger.
    Tuning restitution;
    SurfaceId surface{};

    CRUMPLE_FIELDS(Material, friction, restitution, surface)
};

/// A label for some of a shape's children or triangles: a breakable's piece, a level's road. Contacts and queries
/// report it, and contacts with one part merge.
using PartIndex = std::uint16_t;

struct SphereDef {
    Length radius;

    CRUMPLE_FIELDS(SphereDef, radius)
};

/// Along Y.
struct CapsuleDef {
    Length radius;
    /// Between the centres of its ends.
    Length length;

    CRUMPLE_FIELDS(CapsuleDef, radius, length)
};

struct BoxDef {
    /// Full extents.
    Offset size;

    CRUMPLE_FIELDS(BoxDef, size)
};

struct HullDef {
    std::vector<Offset> points;

    CRUMPLE_FIELDS(HullDef, points)
};

/// Along Y.
struct CylinderDef {
    Length radius;
    Length length;

    CRUMPLE_FIELDS(CylinderDef, radius, length)
};

using ConvexDef = std::variant<SphereDef, CapsuleDef, BoxDef, HullDef, CylinderDef>;

struct ChildDef {
    ConvexDef convex;
    Offset position;
    Quat rotation;
    PartIndex part = 0;

    CRUMPLE_FIELDS(ChildDef, convex, position, rotation, part)
};

/// The material of one part, in place of its body's.
struct PartMaterial {
    PartIndex part = 0;
    Material material;

    CRUMPLE_FIELDS(PartMaterial, part, material)
};

struct CompoundDef {
    std::vector<ChildDef> children;
    std::vector<PartMaterial> materials;

    CRUMPLE_FIELDS(CompoundDef, children, materials)
};

/// Triangles that collide from both sides, for static and kinematic bodies. Vertices at one place are joined and
/// triangles without area are dropped when the shape is built.
struct MeshDef {
    std::vector<Offset> vertices;
    /// Three for each triangle.
    std::vector<std::uint32_t> indices;
    /// One for each triangle, or none if all are part 0.
    std::vector<PartIndex> parts;
    std::vector<PartMaterial> materials;

    CRUMPLE_FIELDS(MeshDef, vertices, indices, parts, materials)
};

/// Heights on a grid that is centred on X and Z. It collides as a mesh with two triangles in each cell.
struct HeightFieldDef {
    /// The part of a cell that has no triangles.
    static constexpr PartIndex kHole = 255;

    /// Of samples, along X and along Z.
    std::uint32_t columns = 0;
    std::uint32_t rows = 0;
    Offset size;
    /// The sample that stands for size.y.
    std::uint16_t highest_sample = 0xffff;
    /// From pack_grid(). X varies fastest.
    std::vector<std::uint8_t> samples;
    /// From pack_grid(): one for each cell, or none if all are part 0.
    std::vector<std::uint8_t> parts;
    std::vector<PartMaterial> materials;

    CRUMPLE_FIELDS(HeightFieldDef, columns, rows, size, highest_sample, samples, parts, materials)
};

using ShapeDef =
    std::variant<SphereDef, CapsuleDef, BoxDef, HullDef, CompoundDef, MeshDef, CylinderDef, HeightFieldDef>;

}  // namespace crumple::sim
