#include "sim/collision/piece_pair.h"

#include <algorithm>

#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

// The solver starts to slow a point that ends a tick within a millimetre of its plane, so a miss must clear it by more.
constexpr Length kClearance = 0.0015_m;

// How deep a path must go to count as a hit. It is more than a resting body sinks into its floor.
Length graze_depth(const PiecePair& pair) {
    const bool is_triangle = pair.a.faces.size() == 2;
    const Length smaller = is_triangle ? pair.b.inner_radius : std::min(pair.a.inner_radius, pair.b.inner_radius);
    return std::clamp(smaller / 4, 0.0005_m, 0.005_m);
}

// A place on the line of a pair's travel.
class Approach {
public:
    Approach(const PiecePair& pair, const Separation& now) : pair_(pair), path_(polar(pair.travel)), separation_(now) {}

    // Distance is convex along a straight path, so Newton's method stops at the first place with the depth asked for,
    // or where the rest of the path cannot reach that depth.
    void advance(Length depth, Length overrun) {
        constexpr int kMostSteps = 12;
        for (int step = 0; step < kMostSteps; ++step) {
            const Length gap = separation_.distance + depth;
            const Ratio rate = -dot(path_.direction, separation_.normal);
            if (gap <= abs(depth) / 16 + Length{16} || gap > (path_.length + overrun - distance_) * rate) break;
            CRUMPLE_ASSERT(rate != Ratio{});
            distance_ += to<Length>(gap / rate);
            separation_ = find_separation(pair_.a, pair_.b, pair_.after(moved()), kMaxOffset);
        }
    }

    const Separation& separation() const { return separation_; }
    Meeting meeting() const { return {separation_, moved()}; }

private:
    Offset moved() const { return along(path_.direction, distance_); }

    const PiecePair& pair_;
    Polar<Length> path_;
    Separation separation_;
    Length distance_;
};

}  // namespace

Meeting PiecePair::meet(const Separation& now) const {
    // Over less travel than this, no plane is wrong by enough to be felt. A face's points all lie over the face.
    constexpr Length kShortTravel = 0.004_m;
    const bool is_face_of_hulls = now.kind == Separation::Kind::kFace && b.is_hull();
    if (now.distance <= kClearance || closing(now.normal) + kClearance <= now.distance || is_face_of_hulls ||
        largest_component(travel) <= kShortTravel)
        return {now};
    Approach touch(*this, now);
    touch.advance(-kClearance, {});
    return touch.meeting();
}

Meeting PiecePair::meet_past_grazes(const Separation& now) const {
    const Length depth = graze_depth(*this);
    const Length closed = closing(now.normal);
    if (closed <= depth / 8 || closed + kClearance <= now.distance) return {now};
    Approach deep(*this, now);
    deep.advance(depth, depth * 4);
    // It may have stopped short, at a plane that the path crosses by less than a graze, or not at all.
    deep.advance(-kClearance, {});
    if (now.distance <= margin && dot(now.normal, deep.separation().normal) > 0.9999_ratio) return {now};
    if (b.is_hull() || deep.separation().distance >= -depth / 2) return deep.meeting();
    // A round shape's normal turns as it goes deeper, so a real hit is taken where it first touches.
    Approach touch(*this, now);
    touch.advance({}, depth * 4);
    return touch.meeting();
}

void PiecePair::fill(ContactPatch& patch, const Contact& contact, const Offset& moved, Length distance_now) const {
    patch.normal = contact.normal;
    patch.feature = contact.feature;
    const bool is_later = moved != Offset{};
    const Length closed = is_later ? std::max(-dot(moved, contact.normal), Length{}) : Length{};
    const Offset origin = b_in_a.origin + moved;
    for (const ContactPoint& point : contact.points) {
        // An overlap further on must not push the two apart now.
        const Length separation =
            is_later ? std::max(point.separation + closed, std::min(distance_now, Length{})) : point.separation;
        patch.points.push_back({point.on_a, point.on_a + along(contact.normal, point.separation) - origin, separation});
    }
}

}  // namespace crumple::sim
