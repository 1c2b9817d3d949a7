#include "client/bots/driver.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "client/math/vectors.h"

namespace crumple::client {
namespace {

constexpr double kChaseSeconds = 7;
constexpr double kTopSpeed = 22;
constexpr double kCorneringSpeed = 9;
/// With a goal: its most, and what it slows to, since the next may be round a corner.
constexpr double kTownSpeed = 14;
constexpr double kArrivingSpeed = 6;
constexpr double kStuckSpeed = 1;
constexpr double kStuckSeconds = 1;
constexpr double kReverseSeconds = 1.6;
/// Hits from about this far leave room to gather speed and little time to be diverted.
constexpr double kBestRunUp = 25;
constexpr double kArrived = 1.5;

/// These are on the ground: the world's X, then its Z.
glm::vec2 on_ground(const glm::vec3& v) { return {v.x, v.z}; }
glm::vec2 velocity_of(const Body& body) { return on_ground(to_glm(body.velocity)); }
glm::vec2 offset_to(const Body& target, const Body& own) {
    return on_ground(offset_between(own.position, target.position));
}

/// The angle from where the body faces to this direction. Positive is to its right.
double bearing(const Body& body, const glm::vec2& direction) {
    const glm::vec2 ahead = on_ground(to_rotation(body.rotation) * kForward);
    return std::atan2(ahead.x * direction.y - ahead.y * direction.x, dot(ahead, direction));
}

/// Where to head so as to meet a moving target.
glm::vec2 intercept(const Body& target, const Body& own) {
    const glm::vec2 offset = offset_to(target, own);
    return offset + velocity_of(target) * std::min(length(offset) / static_cast<float>(kTopSpeed), 1.0F);
}

}  // namespace

Input Driver::drive(const Sight& sight) {
    const auto own = std::ranges::find_if(
        sight.bodies, [&](const Body& body) { return body.entity == sight.seat && body.part.empty(); });
    if (own == sight.bodies.end()) {
        return {};
    }
    const double speed = length(velocity_of(*own));
    if (is_stuck(sight.seconds, speed)) {
        reverse_until_ = sight.seconds + kReverseSeconds;
        target_.reset();
    }
    const double turn = turn_wanted(sight, *own);
    // Coarse steps, like a keyboard's, keep the log small.
    const auto steer = static_cast<float>(std::round(std::clamp(1.5 * turn, -1.0, 1.0) * 16) / 16);
    if (sight.seconds < reverse_until_) {
        return {.throttle = -1, .steer = -steer};
    }
    double limit = std::abs(turn) > 0.6 ? kCorneringSpeed : kTopSpeed;
    if (sight.goal) {
        const double left = length(on_ground(offset_between(own->position, sight.goal->place)));
        limit = std::min({limit, kTownSpeed, kArrivingSpeed + left / 5});
    }
    return {.throttle = speed<limit ? 1.0F : 0.0F, .brake = speed>(sight.goal ? 1.1 : 1.4) * limit ? 0.6F : 0.0F,
            .steer = steer};
}

double Driver::turn_wanted(const Sight& sight, const Body& own) {
    if (sight.goal) return bearing(own, on_ground(offset_between(own.position, sight.goal->place)));
    const Body* target = current_target(sight, own);
    // With nothing to hit it circles, which keeps it on whatever ground there is.
    return target != nullptr ? bearing(own, intercept(*target, own)) : 1;
}

const Body* Driver::current_target(const Sight& sight, const Body& own) {
    if (target_ && sight.seconds < target_until_) {
        const auto target = std::ranges::find(sight.bodies, *target_, &Body::id);
        if (target != sight.bodies.end() && length(offset_to(*target, own)) > kArrived) {
            return &*target;
        }
    }
    std::unordered_map<std::uint32_t, Entity::Kind> kinds;
    for (const Entity& entity : sight.entities) {
        kinds[entity.id] = entity.kind;
    }
    const Entity::Kind preferred = random_() % 2 == 0 ? Entity::Kind::kVehicle : Entity::Kind::kBreakable;
    const Body* best = nullptr;
    double lowest_cost = 0;
    for (const Body& body : sight.bodies) {
        const Entity::Kind kind = kinds[body.entity];
        const bool worth_hitting =
            kind == Entity::Kind::kVehicle
                ? body.part.empty() && body.id != own.id
                : kind == Entity::Kind::kBreakable && body.is_static && (!body.pieces || !body.pieces->empty());
        if (!worth_hitting) {
            continue;
        }
        // In metres of detour, with some whim so that the drivers spread out.
        const glm::vec2 offset = offset_to(body, own);
        const double cost = std::abs(length(offset) - kBestRunUp) + 10 * std::abs(bearing(own, offset)) +
                            (kind == preferred ? 0 : 50) + static_cast<double>(random_() % 20);
        if (best == nullptr || cost < lowest_cost) {
            best = &body;
            lowest_cost = cost;
        }
    }
    target_ = best != nullptr ? std::optional(best->id) : std::nullopt;
    target_until_ = sight.seconds + kChaseSeconds;
    return best;
}

bool Driver::is_stuck(double seconds, double speed) {
    if (!last_moving_ || speed > kStuckSpeed || seconds < reverse_until_) {
        last_moving_ = seconds;
    }
    return seconds - *last_moving_ > kStuckSeconds;
}

}  // namespace crumple::client
