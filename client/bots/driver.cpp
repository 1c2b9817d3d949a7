#include "client/bots/driver.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace crumple::client {
namespace {

constexpr double kChaseSeconds = 7;
constexpr double kTopSpeed = 22;
constexpr double kCorneringSpeed = 9;
constexpr double kStuckSpeed = 1;
constexpr double kStuckSeconds = 1;
constexpr double kReverseSeconds = 1.6;
/// Hits from about this far leave room to gather speed and little time to be diverted.
constexpr double kBestRunUp = 25;
constexpr double kArrived = 1.5;

/// On the ground.
struct Flat {
    double x = 0;
    double z = 0;

    double length() const { return std::hypot(x, z); }
};

Flat velocity_of(const Body& body) { return {body.velocity[0], body.velocity[2]}; }

Flat offset_to(const Body& target, const Body& own) {
    return {target.position[0] - own.position[0], target.position[2] - own.position[2]};
}

/// The angle from where the body faces to this direction. Positive is to its right.
double bearing(const Body& body, const Flat& direction) {
    const auto [x, y, z, w] = body.rotation;
    const Flat ahead{2.0 * (x * z + w * y), 1 - 2.0 * (x * x + y * y)};
    return std::atan2(ahead.x * direction.z - ahead.z * direction.x, ahead.x * direction.x + ahead.z * direction.z);
}

/// Where to head so as to meet a moving target.
Flat intercept(const Body& target, const Body& own) {
    const Flat offset = offset_to(target, own);
    const double seconds = std::min(offset.length() / kTopSpeed, 1.0);
    return {offset.x + velocity_of(target).x * seconds, offset.z + velocity_of(target).z * seconds};
}

}  // namespace

Input Driver::drive(const Sight& sight) {
    const auto own = std::ranges::find_if(
        sight.bodies, [&](const Body& body) { return body.entity == sight.seat && body.part.empty(); });
    if (own == sight.bodies.end()) {
        return {};
    }
    const double speed = velocity_of(*own).length();
    if (is_stuck(sight.seconds, speed)) {
        reverse_until_ = sight.seconds + kReverseSeconds;
        target_.reset();
    }
    const Body* target = current_target(sight, *own);
    // With nothing to hit it circles, which keeps it on whatever ground there is.
    const double turn = target != nullptr ? bearing(*own, intercept(*target, *own)) : 1;
    // Coarse steps, like a keyboard's, keep the log small.
    const auto steer = static_cast<float>(std::round(std::clamp(1.5 * turn, -1.0, 1.0) * 16) / 16);
    if (sight.seconds < reverse_until_) {
        return {.throttle = -1, .steer = -steer};
    }
    const double limit = std::abs(turn) > 0.6 ? kCorneringSpeed : kTopSpeed;
    return {.throttle = speed < limit ? 1.0F : 0.0F, .brake = speed > 1.4 * limit ? 0.6F : 0.0F, .steer = steer};
}

const Body* Driver::current_target(const Sight& sight, const Body& own) {
    if (target_ && sight.seconds < target_until_) {
        const auto target = std::ranges::find(sight.bodies, *target_, &Body::id);
        if (target != sight.bodies.end() && offset_to(*target, own).length() > kArrived) {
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
        const Flat offset = offset_to(body, own);
        const double cost = std::abs(offset.length() - kBestRunUp) + 10 * std::abs(bearing(own, offset)) +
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
