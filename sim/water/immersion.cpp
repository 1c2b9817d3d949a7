#include "sim/water/immersion.h"

#include <optional>

#include "sim/math/assert.h"
#include "sim/math/trigonometry.h"

namespace crumple::sim {
namespace {

class Immerser {
public:
    Immerser(const Direction& up, Length level) : up_(up), level_(level) {}

    // Tetrahedra from one apex to the wet part of each face. With the apex in the plane, the lid adds nothing.
    void add_hull(const ConvexView& hull) {
        InlineVector<Length, limits::kHullVertices> depths;
        for (const Offset& vertex : hull.vertices) depths.push_back(depth_of(vertex));
        const auto [shallowest, deepest] = std::ranges::minmax(depths);
        if (deepest <= Length{}) return;
        const bool is_cut = shallowest < Length{};
        const Offset apex = is_cut ? hull.centre + along(up_, depth_of(hull.centre)) : hull.centre;
        Volume sixfold;
        Vec3<Wide<Dimension<0, 4, 0>>> moment;
        for (const HullFace& face : hull.faces) {
            const Ring ring = wet_part(hull, face, depths);
            for (std::size_t corner = 2; corner < ring.size(); ++corner) {
                const Vec3<Area> doubled = exact_cross(ring[corner - 1] - ring[0], ring[corner] - ring[0]);
                const Volume part = dot(doubled, ring[0] - apex);
                sixfold += part;
                moment += (ring[0] + ring[corner - 1] + ring[corner] + apex) * part;
                if (is_cut) waterplane_ -= dot(doubled, up_).times_power_of_two(-1);
            }
        }
        volume_ += sixfold / 6;
        moment_ += moment / 24;
    }

    void add_round(const ConvexView& round) {
        constexpr std::int64_t kMostBalls = 16;
        const Offset axis = round.vertices.back() - round.vertices.front();
        const Length span = length(axis);
        if (span == Length{}) return add_ball(round.centre, round.radius, 1_number);
        const auto balls = static_cast<int>(std::min(2 + span.raw / round.radius.raw, kMostBalls));
        CRUMPLE_ASSERT(balls >= 2);
        const Number share = (1_number + span * 3 / (round.radius * 4)) / balls;
        for (int ball = 0; ball < balls; ++ball) {
            add_ball(round.vertices.front() + axis * ball / (balls - 1), round.radius, share);
        }
    }

    Immersion result() const {
        if (volume_ <= Volume{} || !bounds_) return {};
        // Rounding can put the centre of a mere film anywhere.
        const Offset centre = highest(bounds_->low, lowest(bounds_->high, to<Length>(moment_ / volume_)));
        return {volume_, centre, *bounds_, std::max(waterplane_, Area{})};
    }

private:
    // A plane cuts a face twice. Only rounding makes it cut more often, in a face that lies in it and so adds nothing.
    using Ring = InlineVector<Offset, limits::kHullVertices + 2>;

    static Vec3<Area> exact_cross(const Offset& u, const Offset& v) {
        const auto term = [](Length a, Length b, Length c, Length d) {
            CRUMPLE_ASSERT(product_fits(a.raw * 2, b.raw) && product_fits(c.raw * 2, d.raw));
            return Area::scaled(a.raw * b.raw - c.raw * d.raw, -2 * Length::kFractionBits);
        };
        return {term(u.y, v.z, u.z, v.y), term(u.z, v.x, u.x, v.z), term(u.x, v.y, u.y, v.x)};
    }

    Length depth_of(const Offset& point) const { return level_ - dot(point, up_); }
    void include(const Aabb& box) { bounds_ = bounds_.value_or(box).merged(box); }

    Ring wet_part(const ConvexView& hull, const HullFace& face, std::span<const Length> depths) {
        Ring ring;
        std::size_t last = hull.corners_of(face).back().vertex;
        for (const auto [next] : hull.corners_of(face)) {
            if ((depths[last] > Length{}) != (depths[next] > Length{})) {
                const Ratio fraction = to<Ratio>(depths[last] / (depths[last] - depths[next]));
                ring.push_back_or_drop(hull.vertices[last] + (hull.vertices[next] - hull.vertices[last]) * fraction);
            }
            if (depths[next] > Length{}) ring.push_back_or_drop(hull.vertices[next]);
            last = next;
        }
        if (!ring.empty()) include(bounds_of(ring));
        return ring;
    }

    void add_ball(const Offset& centre, Length radius, Number share) {
        const Length cap = std::min(depth_of(centre) + radius, radius * 2);
        if (cap <= Length{}) return;
        const Length dry = radius * 2 - cap;
        const Volume volume = share * kPi * cap * cap * (radius + dry) / 3;
        volume_ += volume;
        moment_ += (centre - along(up_, to<Length>(wide(dry) * dry * 3 / (radius + dry) / 4))) * volume;
        waterplane_ += share * kPi * cap * dry;
        const Length across = cap >= radius ? radius : to<Length>(square_root(wide(cap) * dry));
        const Offset middle = centre - along(up_, dry / 2);
        Offset half;
        for (int axis = 0; axis < 3; ++axis) half[axis] = across + (cap / 2 - across) * (up_[axis] * up_[axis]);
        include({middle - half, middle + half});
    }

    Direction up_;
    Length level_;
    Volume volume_;
    Vec3<Wide<Dimension<0, 4, 0>>> moment_;
    Area waterplane_;
    std::optional<Aabb> bounds_;
};

}  // namespace

Immersion immerse(const Shape& shape, const Direction& up, Length level) {
    CRUMPLE_ASSERT(!shape.is_mesh() && is_nearly_unit(up));
    Immerser immerser(up, level);
    shape.for_each_piece([&](const ConvexView& piece, PartIndex, std::uint32_t) {
        piece.is_hull() ? immerser.add_hull(piece) : immerser.add_round(piece);
    });
    return immerser.result();
}

}  // namespace crumple::sim
