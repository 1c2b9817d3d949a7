#pragma once

#include <span>

#include "sim/collision/separation.h"
#include "sim/math/inline_vector.h"

namespace crumple::sim {

struct ContactPoint {
    /// On A's surface. B's is `separation` further along the normal.
    Offset on_a;
    Length separation;
};

inline constexpr std::size_t kMaxContactPoints = 4;

/// At least the length and at most 16% more, with no root.
template <class T>
constexpr T length_bound(const Vec3<T>& v) {
    return T::from_raw((std::int64_t{component_sum(v).raw} + largest_component(v).raw + 1) >> 1);
}

/// Where two convex shapes touch or nearly do, in A's frame.
struct Contact {
    /// What gave the normal.
    enum class Feature : std::uint8_t { kFaceOfA, kFaceOfB, kPoints };

    /// From A to B.
    Direction normal;
    Feature feature = Feature::kPoints;
    InlineVector<ContactPoint, kMaxContactPoints> points;
};

constexpr Contact::Feature exchanged(Contact::Feature feature) {
    using enum Contact::Feature;
    return feature == kFaceOfA ? kFaceOfB : feature == kFaceOfB ? kFaceOfA : feature;
}

/// The points that are within `margin`, given the result of find_separation() for the same arguments.
Contact make_contact(const ConvexView& a, const ConvexView& b, const Transform& b_in_a, const Separation& separation,
                     Length margin);

/// The points of B that are within `margin` of one face of the hull A, and over it at some time in their travel.
Contact make_face_contact(const ConvexView& a, const HullFace& face, const ConvexView& b, const Transform& b_in_a,
                          Length margin, const Offset& travel = {});

/// The places in `points` of the deepest one and of those that give it the widest support.
InlineVector<std::size_t, kMaxContactPoints> choose_points(std::span<const ContactPoint> points,
                                                           const Direction& normal);

}  // namespace crumple::sim
