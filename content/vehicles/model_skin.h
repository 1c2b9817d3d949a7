// Feeling over the outside of a vehicle's bodywork.
#pragma once

#include <optional>
#include <vector>

#include "content/fracture/triangle_tree.h"
#include "content/vehicles/model_survey.h"

namespace crumple::content {

/// Triangles between which there is no crease, and no change of material, colour or place in the texture.
struct SkinPatch {
    TriangleList triangles;
    Bounds3d bounds;
    /// Its mean normal times its area.
    Vec3d area;
    std::uint32_t material = 0;
    /// Around its (u, v, 0).
    Bounds3d texture;
    /// A point on it.
    Vec3d point;

    Vec3d normal() const { return normalised(area); }
    /// Seen along X (0) or Z (2), it fills most of its box, as a pane does and a frame does not.
    bool is_filled(int axis) const { return std::abs(area[axis]) > 0.58 * bounds.size().y * bounds.size()[2 - axis]; }
};

std::vector<SkinPatch> patches_of(const ModelMesh& mesh, const TriangleList& triangles);

class Skin {
public:
    explicit Skin(const Survey& survey);

    /// How far along a unit vector the outermost surface lies, on the line that runs that way through a point.
    std::optional<double> reach(Vec3d through, Vec3d outward) const;
    /// Nothing is more than `slack` in front of it.
    bool shows(const SkinPatch& patch, double slack) const;
    /// The box around the surface that is seen through `window` against an axis. What lies more than `deepest` behind
    /// the nearest point is left out. It is empty if the middle of the window shows nothing.
    Bounds3d seen_through(const Bounds3d& window, Vec3d outward, double deepest) const;

private:
    TriangleTree triangles_;
};

}  // namespace crumple::content
