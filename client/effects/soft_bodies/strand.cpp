#include "client/effects/soft_bodies/strand.h"

#include <algorithm>
#include <numbers>
#include <span>

#include "client/effects/common/frame_builder.h"
#include "client/effects/common/require_within.h"

namespace crumple::client {
namespace {

struct Tube {
    float radius = 0;
    float length = 0;
    /// Where the seam is at the first point.
    glm::vec3 side = {};
    Colour colour = {};
};

/// The direction at a right angle to `tangent` that is nearest to `side`.
glm::vec3 across(glm::vec3 tangent, glm::vec3 side) {
    const glm::vec3 flat = side - tangent * dot(side, tangent);
    const float size = length(flat);
    return size > 0.01F ? flat / size : perpendicular(tangent);
}

/// Adds a closed tube through two points or more to the latest mesh. Levels 0, 1 and 2 have 8, 5 and 3 sides, and the
/// last skips every second point.
void draw_tube(FrameBuilder& builder, std::span<const glm::vec3> points, const Tube& tube, std::size_t level) {
    constexpr std::array<std::uint32_t, 3> kSides = {8, 5, 3};
    constexpr float kTurn = 2 * std::numbers::pi_v<float>;
    const std::uint32_t sides = kSides[std::min(level, kSides.size() - 1)];
    const std::size_t stride = level < 2 ? 1 : 2;
    const std::size_t last = points.size() - 1;
    const auto bands = static_cast<std::uint32_t>((last + stride - 1) / stride);
    // The seam has a vertex for each of its sides.
    const std::uint32_t ring_size = sides + 1;
    std::array<std::array<float, 3>, kSides[0] + 1> around{};
    for (std::uint32_t k = 0; k < ring_size; ++k) {
        const float share = static_cast<float>(k) / static_cast<float>(sides);
        around[k] = {std::cos(share * kTurn), std::sin(share * kTurn), share};
    }

    const FrameBuilder::Room room = builder.add((bands + 1) * ring_size, 6 * (bands * sides + sides - 2));
    const float v_step = tube.length / (kTurn * tube.radius * static_cast<float>(last));
    glm::vec3 side = tube.side;
    for (std::uint32_t ring = 0; ring <= bands; ++ring) {
        const std::size_t i = std::min(ring * stride, last);
        const glm::vec3 tangent = direction_of(points[std::min(i + 1, last)] - points[i == 0 ? 0 : i - 1]);
        side = across(tangent, side);
        const glm::vec3 other_side = cross(tangent, side);
        // Counted from the last end, so that a texture runs out of the first as the rope is paid out.
        const float v = v_step * static_cast<float>(last - i);
        for (std::uint32_t k = 0; k < ring_size; ++k) {
            const auto [cosine, sine, u] = around[k];
            const glm::vec3 normal = side * cosine + other_side * sine;
            write_vertex(room.vertices[ring * ring_size + k], points[i] + normal * tube.radius, normal, {u, v},
                         tube.colour);
        }
    }

    if (room.indices.empty()) return;
    std::uint32_t* index = room.indices.data();
    const auto add_triangle = [&index](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
        *index++ = a;
        *index++ = b;
        *index++ = c;
    };
    const std::uint32_t first_ring = room.first;
    const std::uint32_t last_ring = first_ring + bands * ring_size;
    for (std::uint32_t ring = first_ring; ring < last_ring; ring += ring_size) {
        for (std::uint32_t at = ring; at < ring + sides; ++at) {
            add_triangle(at, at + 1, at + ring_size + 1);
            add_triangle(at, at + ring_size + 1, at + ring_size);
        }
    }
    for (std::uint32_t k = 1; k + 1 < sides; ++k) {
        add_triangle(first_ring, first_ring + k + 1, first_ring + k);
        add_triangle(last_ring, last_ring + k, last_ring + k + 1);
    }
}

constexpr float kShortestRope = 0.01F;

std::size_t points_for(const RopeType& type, float length) {
    constexpr float kFewestSegments = 12;
    constexpr float kMostSegments = 47;
    return static_cast<std::size_t>(std::clamp(length / type.segment, kFewestSegments, kMostSegments)) + 1;
}

ParticleSolver chain_of(const RopeType& type, std::size_t count, float length, const Place& origin) {
    ParticleGraph graph{.points = std::vector<glm::vec3>(count), .area = 2 * type.radius * length};
    for (std::uint32_t i = 1; i < count; ++i) {
        graph.stretch.push_back({i - 1, i, 1, 0});
        if (i > 1) graph.soft.push_back({i - 2, i, 2, type.bend_compliance});
    }
    constexpr float kCylinderDrag = 1.1F;
    return {graph,
            {.density = type.mass / (2 * type.radius),
             .damping = type.damping,
             .drag = kCylinderDrag,
             .skin_drag = kCylinderDrag,
             .substeps = 12,
             .thickness = type.radius,
             .friction = type.friction},
            {origin}};
}

}  // namespace

void validate(const RopeType& type) {
    require_within("a rope's radius", type.radius, 0.001, 1);
    require_within("a rope's mass", type.mass, 0.001, 1000);
    require_within("a rope's bend_compliance", type.bend_compliance, 0, 1e6);
    require_within("a rope's damping", type.damping, 0, 1000);
    require_within("a rope's friction", type.friction, 0, 10);
    require_within("a rope's segment", type.segment, 0.01, 100);
}

Strand::Strand(const RopeType& type, const Ends& ends, float length)
    : type_(type),
      holds_first_(ends.first),
      holds_last_(ends.last),
      origin_(ends.first.value_or(ends.last.value_or(Place{}))),
      points_(points_for(type, length)),
      particles_(chain_of(type, points_.size(), std::max(length, kShortestRope), origin_)),
      length_(length) {
    particles_.set_pinned(0, holds_first_);
    particles_.set_pinned(segments(), holds_last_);
}

Strand::Strand(const Strand& whole, float from, float to, const Ends& ends)
    : Strand(whole.type_, ends, whole.length_ * (to - from)) {
    if (!holds_first_ && !holds_last_) origin_ = whole.origin_;
    const glm::vec3 shift = offset_between(origin_, whole.origin_);
    std::vector<glm::vec3> velocities;
    for (std::uint32_t i = 0; i <= segments(); ++i) {
        const float share = from + (to - from) * static_cast<float>(i) / static_cast<float>(segments());
        const float place = share * static_cast<float>(whole.segments());
        const std::uint32_t before = std::min(static_cast<std::uint32_t>(place), whole.segments() - 1);
        const glm::vec3 start = whole.points_[before];
        points_[i] = shift + start + (whole.points_[before + 1] - start) * (place - static_cast<float>(before));
        velocities.push_back(whole.particles_.velocity(before));
    }
    particles_.carry({origin_});
    particles_.place(points_, velocities);
    if (whole.span_) span_ = holds_first_ && holds_last_ ? points_.back() : glm::vec3{};
}

// The curve is a parabola, which is near enough to how it will hang.
void Strand::hang_between_ends(glm::vec3 span, float length) {
    constexpr int kSteps = 256;
    // Leaning a little, it opens out even if one end is straight above the other.
    const glm::vec3 down = {0.02F, -1, 0.01F};
    const auto at = [&](int step, float sag) {
        const float share = static_cast<float>(step) / kSteps;
        return span * share + down * (4 * sag * share * (1 - share));
    };
    const auto length_with = [&](float sag) {
        float sum = 0;
        for (int step = 0; step < kSteps; ++step) sum += glm::length(at(step + 1, sag) - at(step, sag));
        return sum;
    };
    float sag = 0;
    float change = length / 2;
    for (int round = 0; round < 12; ++round, change /= 2) {
        if (length_with(sag + change) <= length) sag += change;
    }
    const float spacing = length_with(sag) / static_cast<float>(segments());
    float owed = 0;
    std::uint32_t placed = 0;
    for (int step = 0; step < kSteps; ++step) {
        const glm::vec3 along = at(step + 1, sag) - at(step, sag);
        const float stride = glm::length(along);
        while (owed < stride && placed < segments()) {
            points_[placed++] = at(step, sag) + along * (owed / stride);
            owed += spacing;
        }
        owed -= stride;
    }
    std::fill(points_.begin() + placed, points_.end(), span);
}

bool Strand::runs_through(Obstacles& obstacles, float spacing) const {
    // Next to its ends, it touches what it hangs from.
    const std::span<const glm::vec3> middle = points().subspan(2, points_.size() - 4);
    Box bounds;
    for (const glm::vec3 point : middle) bounds.include(point);
    for (const Colliders::Shape& shape : obstacles.within(origin_, bounds.inflated(spacing)).shapes()) {
        const auto touches = [&](glm::vec3 point) { return nearest_surface(shape, point).distance < spacing / 2; };
        if (std::ranges::any_of(middle, touches)) return true;
    }
    return false;
}

// Where something is in the way of its hanging shape, it starts short and pays out on to that.
void Strand::lay_out(glm::vec3 span, float length, const Surroundings& surroundings) {
    const auto hang = [&](float shown) {
        length_ = shown;
        if (holds_first_ && holds_last_) return hang_between_ends(span, shown);
        for (std::uint32_t i = 0; i <= segments(); ++i) {
            const float share = static_cast<float>(holds_last_ ? segments() - i : i) / static_cast<float>(segments());
            points_[i] = glm::vec3{0.01F * share, -1, 0} * (shown * share);
        }
    };
    hang(length);
    const float spacing = length / static_cast<float>(segments());
    if (surroundings.obstacles != nullptr && runs_through(*surroundings.obstacles, spacing)) {
        hang(std::max(glm::length(span), spacing));
    }
    particles_.carry({origin_});
    particles_.place(points_, {});
}

void Strand::tie(glm::vec3 span) {
    using Limit = ParticleSolver::Limit;
    const float spacing = length_ / static_cast<float>(segments());
    // A rope with no slack is made a little too short, which keeps it straight.
    constexpr float kTension = 0.005F;
    const float slack = 1 - length(span) / length_;
    particles_.set_spacing(spacing * (1 - std::max(0.0F, kTension - slack)));
    for (std::uint32_t i = 0; i <= segments(); ++i) {
        const auto tie_to = [&](Limit limit, bool last) {
            const auto segments_away = static_cast<float>(last ? segments() - i : i);
            particles_.tie(limit, i, particles_.points()[last ? segments() : 0], spacing * segments_away);
            particles_.lead(limit, i, last ? span : glm::vec3{});
        };
        const bool is_nearer_last = holds_first_ && holds_last_ ? 2 * i > segments() : holds_last_;
        if (holds_first_ || holds_last_) tie_to(Limit::kTether, is_nearer_last);
        if (holds_first_ && holds_last_) tie_to(Limit::kSecond, !is_nearer_last);
    }
}

void Strand::update(float seconds, const Ends& ends, float length, const Surroundings& surroundings) {
    constexpr float kFastestEnd = 80;
    // Rope that came out faster than it can fall would buckle.
    constexpr float kPayOutAcceleration = 5;
    constexpr float kFurthestEnd = 10'000;
    origin_ = ends.first.value_or(ends.last.value_or(origin_));
    const glm::vec3 span =
        ends.first && ends.last ? limited(offset_between(*ends.first, *ends.last), kFurthestEnd) : glm::vec3{};
    const float shortest = std::max(glm::length(span), kShortestRope);
    length = std::max(shortest, std::min(length, kFurthestEnd));

    const float felt = seconds > 0 && seconds <= kLongestFrame ? seconds : 0;
    const float allowed = kFastestEnd * felt + 0.02F * length;
    if (!span_ || glm::length(span - *span_) > allowed || length_ - length > allowed) {
        lay_out(span, length, surroundings);
    }
    span_ = span;
    const float speed_to_stop_in_time = std::sqrt(2 * kPayOutAcceleration * std::max(0.0F, length - length_));
    pay_out_speed_ = std::min(pay_out_speed_ + kPayOutAcceleration * felt, speed_to_stop_in_time);
    length_ = std::clamp(length_ + pay_out_speed_ * felt, shortest, length);
    tie(span);
    particles_.update(seconds, {origin_}, surroundings);

    // A frame that is too short to simulate still moves the ends.
    const std::span<const glm::vec3> solved = particles_.points();
    const glm::vec3 lag = holds_last_ ? span - solved.back() : glm::vec3{};
    for (std::uint32_t i = 0; i <= segments(); ++i) {
        points_[i] = solved[i] + lag * (static_cast<float>(i) / static_cast<float>(segments()));
    }
    side_ = across(direction_of(points_[1] - points_[0]), side_);
}

void Strand::draw(FrameBuilder& builder, std::size_t level) const {
    draw_tube(builder, points_, {type_.radius, length_, side_, type_.colour}, level);
}

}  // namespace crumple::client
