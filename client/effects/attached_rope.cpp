#include "client/effects/attached_rope.h"

#include <algorithm>
#include <utility>

namespace crumple::client {
namespace {

Place place_on(const BodyProxy& body, glm::vec3 point) {
    return body.frame.to_world(point + body.row->dents.offset_at(point));
}

std::optional<Place> place_of_end(const sim::JointEndRecord& end, const SceneColliders& colliders) {
    if (end.loose) return std::nullopt;
    if (end.body == sim::BodyId::kNone) return protocol::real(end.point);
    const BodyProxy* body = colliders.find(end.body);
    return body != nullptr ? std::optional(body->frame.to_world(vec3_of(end.point))) : std::nullopt;
}

}  // namespace

RopeSpan RopeSpan::part(float from, float to, const Strand::Ends& ends) const {
    RopeSpan span;
    if (strand_) span.strand_.emplace(*strand_, from, to, ends);
    span.last_ends_ = ends;
    return span;
}

void RopeSpan::update(const FrameContext& context, const RopeStyle& style, const Strand::Ends& ends, float length) {
    if (strand_ && !strand_->is_held_like(ends)) {
        const bool is_fixed_again = (ends.first && !last_ends_.first) || (ends.last && !last_ends_.last);
        *this = is_fixed_again ? RopeSpan{} : part(0, 1, ends);
    }
    if (!strand_) {
        if (!ends.first && !ends.last) return;
        strand_.emplace(style.type, ends, length);
    }
    const Place middle = moved(strand_->origin(), strand_->points()[strand_->points().size() / 2]);
    const bool is_still = ends.first == last_ends_.first && ends.last == last_ends_.last && length == last_length_;
    seconds_still_ = is_still ? seconds_still_ + context.seconds : 0;
    if (!is_still || shows_motion(context.visibility, middle, style.type.radius)) {
        strand_->update(context.seconds, ends, length, {style.weather, &context.colliders});
        revision_.move();
    }
    last_ends_ = ends;
    last_length_ = length;
    const std::size_t level = context.visibility.level_at(middle, length / 2 + 600 * style.type.radius, level_);
    if (std::exchange(level_, level) != level) revision_ = {};
    context.builder.begin_mesh(EffectMaterial::kRope, static_cast<std::uint32_t>(style.entity), strand_->origin());
    context.builder.add_revision(revision_, [&] { strand_->draw(context.builder, level_); });
}

// From afar a rope's sway does not show, but its fall does.
bool RopeSpan::shows_motion(const Visibility& visibility, const Place& middle, float radius) const {
    constexpr float kSecondsToFall = 5;
    constexpr float kSwayInRadii = 4;
    return visibility.sees(middle, std::max(last_length_ / 2, 1.0F)) &&
           (seconds_still_ < kSecondsToFall ||
            visibility.resolves(kSwayInRadii * radius, visibility.distance_to(middle) - last_length_ / 2));
}

FreeRope::FreeRope(const RopeStyle& style, const protocol::RopeDef& def, ShownScene& scene) : style_(style) {
    constexpr float kLongest = 10'000;
    for (const protocol::RopePointDef& given : def.points) {
        Point point{.length = std::clamp(float_of(given.length), 0.0F, kLongest)};
        if (const std::optional<Attachment> holder = Attachment::find(given.holder, style.entity, scene)) {
            point.place = holder->owner_frame().to_world(vec3_of(given.position));
            point.anchor = holder->anchor_at(offset_between({}, point.place));
        }
        if (!points_.empty()) {
            points_.back().first_distance =
                length(vec3_of(given.position) - vec3_of(def.points[points_.size() - 1].position));
        }
        points_.push_back(std::move(point));
    }
}

std::optional<Place> FreeRope::locate(Point& point, const SceneColliders& colliders) {
    if (!point.anchor) return std::nullopt;
    if (point.anchor->entity == sim::EntityId::kNone) return point.place;
    if (!point.body) {
        const BodyProxy* holder = colliders.body_at(*point.anchor);
        point.body = holder != nullptr ? holder->row->id() : sim::BodyId::kNone;
    }
    const BodyProxy* body = colliders.find(*point.body);
    return body != nullptr ? std::optional(place_on(*body, offset_between({}, point.place))) : std::nullopt;
}

void FreeRope::note_change(sim::EntityId entity) {
    for (Point& point : points_) {
        if (point.anchor && point.anchor->entity == entity) point.body.reset();
    }
}

void FreeRope::update(const FrameContext& context) {
    for (std::size_t i = 0; i < points_.size(); ++i) {
        Point& point = points_[i];
        const bool is_tail = i + 1 == points_.size();
        if (is_tail && point.length == 0) break;
        Strand::Ends ends{locate(point, context.colliders),
                          is_tail ? std::nullopt : locate(points_[i + 1], context.colliders)};
        // It holds nothing back, so it parts when its ends go too far from each other.
        constexpr float kPartingStretch = 1.25F;
        if (ends.first && ends.last) {
            // It is whole again only when they are back as they began, as after a repair.
            const float distance = length(offset_between(*ends.first, *ends.last));
            point.has_parted = point.has_parted
                                   ? std::abs(distance - point.first_distance) > 0.002F
                                   : distance > kPartingStretch * std::max(point.length, point.first_distance);
            if (point.has_parted) ends.last.reset();
        }
        point.span.update(context, style_, ends, point.length);
    }
}

void TetherRope::update(const FrameContext& context) {
    const auto& joints = context.scene.structure().joints();
    const auto found = joints.find(style_.entity);
    if (found == joints.end()) return;
    const sim::JointRecord& record = found->second;
    const Strand::Ends ends{place_of_end(record.ends[0], context.colliders),
                            place_of_end(record.ends[1], context.colliders)};
    if (is_slack_ || !ends.first || !ends.last || (record.cut && length_ == 0)) {
        const auto tick = static_cast<sim::Tick>(context.tick);
        const auto at = [&](sim::Tick when) { return float_of(record.length.at(when, context.tick_rate)); };
        length_ = std::lerp(at(tick), at(tick + 1), static_cast<float>(context.tick - static_cast<double>(tick)));
    } else if (!record.cut) {
        length_ = length(offset_between(*ends.first, *ends.last));
    }

    if (!record.cut) {
        if (std::exchange(is_cut_, false)) spans_ = {};
        return spans_[0].update(context, style_, ends, length_);
    }
    const std::array<float, 3> shares = {0, std::clamp(float_of(*record.cut), 0.0F, 1.0F), 1};
    const std::array<Strand::Ends, 2> part_ends = {{{.first = ends.first}, {.last = ends.last}}};
    if (!std::exchange(is_cut_, true)) {
        spans_ = {spans_[0].part(0, shares[1], part_ends[0]), spans_[0].part(shares[1], 1, part_ends[1])};
    }
    for (std::size_t i = 0; i < spans_.size(); ++i) {
        constexpr float kShortestStump = 0.05F;
        const float stump = length_ * (shares[i + 1] - shares[i]);
        if (stump > kShortestStump) spans_[i].update(context, style_, part_ends[i], stump);
    }
}

}  // namespace crumple::client
