#pragma once

#include <optional>

#include "sim/collision/piece_pair.h"
#include "sim/math/limits.h"

namespace crumple::sim {

/// One convex piece against the triangles near it, in the mesh's frame.
///
/// A side that is flat or concave gives no normal of its own. So on most of a level only the piece's corners can touch,
/// and the general search for a separating axis is needed only at a convex fold or deep in an overlap.
class MeshContacts {
public:
    MeshContacts(const Shape& mesh, const ConvexView& piece, const Transform& placement, const Offset& travel,
                 Length margin);

    /// Around all that the piece may touch.
    Aabb reach() const;

    /// Fills an empty patch as PiecePair::fill() does, or leaves it without points.
    void collide(std::uint32_t triangle, ContactPatch& patch);

private:
    struct Near;
    /// What a look at the folds alone has shown.
    enum class Verdict : std::uint8_t { kApart, kOnlyCorners, kFound, kUnknown };

    bool is_beside(const Triangle& triangle) const;
    Verdict look_at_folds(const Near& near, Separation& found) const;
    Verdict look_at_side(const Near& near, int side, Separation& found) const;
    void add_corners(const Near& near, ContactPatch& patch) const;
    void add_contact(const Near& near, const Separation& now, ContactPatch& patch) const;

    const Shape& mesh_;
    const ConvexView& piece_;
    const Transform& placement_;
    Offset travel_;
    Length margin_;
    /// How far the piece reaches beyond its vertices.
    Length skin_;
    Offset centre_;
    InlineVector<Offset, limits::kHullVertices> vertices_;
    /// Of each vertex, over the triangle at hand.
    std::array<Length, limits::kHullVertices> heights_;
};

}  // namespace crumple::sim
