#pragma once

#include <optional>
#include <vector>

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

    /// Replaces `found` with the triangles that a quick look does not rule out.
    void list_triangles(std::vector<std::uint32_t>& found);
    /// Fills an empty patch as PiecePair::fill() does, or leaves it without points.
    void collide(std::uint32_t triangle, ContactPatch& patch);

private:
    struct Near;
    /// What a look at the folds alone has shown.
    enum class Verdict : std::uint8_t { kApart, kOnlyCorners, kFound, kUnknown };

    /// The piece's face that a triangle is furthest outside.
    struct FacingFace {
        Length gap = -kMaxOffset;
        std::uint16_t face = 0;
        /// How far one corner is outside the piece, which is enough to notice triangles that are deep inside it.
        Length outside = -kMaxOffset;
    };

    Length reach_along(const Direction& normal) const { return margin_ + std::max(-dot(travel_, normal), Length{}); }
    void find_footing(std::span<const std::uint32_t> triangles);
    /// Nothing, if some face keeps the triangle out of reach.
    std::optional<FacingFace> face_towards(const std::array<Offset, 3>& corners);
    bool is_beside(const Triangle& triangle) const;
    Verdict look_at_folds(const Near& near, Separation& found) const;
    Verdict look_at_side(const Near& near, int side, std::span<const std::uint16_t> edges, Separation& found) const;
    bool lies_along() const;
    void add_corners(const Near& near, ContactPatch& patch) const;
    void add_core(const Near& near, ContactPatch& patch) const;
    /// All that is over the face, and no deeper than `deepest`.
    void add_over_face(const Near& near, Length deepest, ContactPatch& patch) const;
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
    /// Where triangles face the centre from opposite sides: the normal of the nearest that it is over. Otherwise zero.
    Direction footing_;
    /// In the piece's own frame.
    Offset own_travel_;
    /// The face that last kept a triangle out of reach, which is likely to keep out the next.
    std::size_t shield_ = 0;
    /// Of each vertex, over the triangle at hand.
    InlineVector<Length, limits::kHullVertices> heights_;
};

}  // namespace crumple::sim
