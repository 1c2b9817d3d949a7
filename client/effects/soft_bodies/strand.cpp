#include "client/effects/soft_bodies/strand.h"

#include <algorithm>

#include "client/effects/common/require_within.h"
#include "client/effects/soft_bodies/tube.h"

namespace crumple::client {
namespace {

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
