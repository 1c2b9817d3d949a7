#include "client/bots/pedestrian.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

namespace crumple::client {
namespace {

constexpr double kThoughtSeconds = 0.2;
constexpr double kErrandSeconds = 20;
constexpr double kStandstillSeconds = 1.5;
constexpr float kSightMetres = 50;
constexpr float kArmsLength = 1.5F;
/// Further than it looks ahead, since a goal may be on a wall.
constexpr float kGoalReach = 2.5F;
constexpr glm::vec3 kLevel{1, 0, 1};
constexpr float kEyeHeight = 1.6F;
constexpr float kChestHeight = 1.3F;
/// It stays in a vehicle that is any faster, unless that will not stop.
constexpr float kAlightingSpeed = 3;
constexpr double kPatienceSeconds = 6;

float yaw_along(const glm::vec3& way) { return std::atan2(way.x, way.z); }

bool is_main_of(const View& view, const Body& body, Entity::Kind kind) {
    const Entity* entity = body.part.empty() && !body.is_static ? view.find_entity(body.entity) : nullptr;
    return entity != nullptr && entity->kind == kind;
}

}  // namespace

Input Pedestrian::play(double seconds, std::uint32_t seat, const View& view, const std::optional<Goal>& goal,
                       Driver& driver) {
    if (std::exchange(goal_, goal) != goal) {
        errand_ = {};
        if (goal && ride_until_) ride_until_ = seconds;
    }
    const Body* own = own_ ? view.find_body(*own_) : nullptr;
    if (own == nullptr || own->entity != seat || !own->part.empty()) {
        const std::span<const Body> bodies = view.bodies();
        const auto found =
            std::ranges::find_if(bodies, [&](const Body& body) { return body.entity == seat && body.part.empty(); });
        if (found == bodies.end()) return {};
        own = &*found;
        own_ = own->id;
        errand_ = {};
    }
    if (seconds >= next_thought_) {
        next_thought_ = seconds + kThoughtSeconds;
        think(seconds, view, *own);
    }

    Input input = plan_;
    if (const std::optional<Seating> seating = view.seating_of(seat); seating && seating->place == 0 && ride_until_) {
        const Input driving = seconds < *ride_until_
                                  ? driver.drive({seconds, seating->vehicle, view.entities(), view.bodies()})
                                  : Input{.brake = 1};
        input.throttle = driving.throttle;
        input.brake = driving.brake;
        input.steer = driving.steer;
    }
    input.aim = {heading_, 0};
    if (const Body* target = target_ ? view.find_body(*target_) : nullptr) {
        const glm::vec3 way = offset_between(own->position, target->position) + kUp * (kChestHeight - kEyeHeight);
        input.aim = {yaw_along(way), std::atan2(way.y, std::hypot(way.x, way.z))};
    }
    return input;
}

void Pedestrian::think(double seconds, const View& view, const Body& own) {
    const Input last = std::exchange(plan_, {});
    look_around(view, own);
    if (view.seating_of(own.entity)) {
        ride(seconds, own);
    } else if (is_down_) {
        plan_.jump = one_in(5);
    } else {
        if (std::exchange(ride_until_, std::nullopt)) errand_ = {.goal = own.position};
        run_errand(seconds, view, own);
        plan_.grab = !goal_ && one_in(25);
        plan_.toss = one_in(40);
    }
    // Mostly the first button, which is most games' trigger.
    if (last.buttons == 0 && one_in(target_ ? 3 : 15))
        plan_.buttons = static_cast<std::uint16_t>(one_in(4) ? 2U << random_() % 3 : 1U);
    if (goal_ && goal_->buttons != 0 && length(offset_between(own.position, goal_->place) * kLevel) < kGoalReach)
        plan_.buttons = last.buttons == 0 ? goal_->buttons : std::uint16_t{0};
    // A press counts only after a release.
    plan_.use = plan_.use && !last.use;
    plan_.jump = plan_.jump && !last.jump;
}

void Pedestrian::look_around(const View& view, const Body& own) {
    float nearest = kSightMetres;
    target_.reset();
    is_down_ = false;
    for (const Body& body : view.bodies()) {
        if (body.entity == own.entity) {
            is_down_ = is_down_ || !body.part.empty();
            continue;
        }
        const float distance = length(offset_between(own.position, body.position));
        if (distance >= nearest || distance < kArmsLength || !is_main_of(view, body, Entity::Kind::kCharacter))
            continue;
        nearest = distance;
        target_ = body.id;
    }
}

void Pedestrian::choose_errand(double seconds, const View& view, const Body& own) {
    if (goal_) {
        errand_ = {.goal = goal_->place, .until = seconds + kErrandSeconds, .sprints = true};
        progress_at_ = seconds;
        return;
    }
    const bool was_for_vehicle = errand_.vehicle.has_value() || errand_.goal == own.position;
    const float yaw = between(0, 2 * std::numbers::pi_v<float>);
    errand_ = {.goal = moved(own.position, glm::vec3(std::sin(yaw), 0, std::cos(yaw)) * between(8, 25)),
               .until = seconds + kErrandSeconds,
               .sprints = one_in(3)};
    progress_at_ = seconds;
    if (was_for_vehicle || one_in(3)) return;
    float lowest_cost = 2 * kSightMetres;
    for (const Body& body : view.bodies()) {
        if (!is_main_of(view, body, Entity::Kind::kVehicle)) continue;
        // In metres, with some whim so that the bots spread out.
        const float cost =
            length(offset_between(own.position, body.position)) + 10 * length(to_glm(body.velocity)) + between(0, 15);
        if (cost >= lowest_cost) continue;
        lowest_cost = cost;
        errand_.vehicle = body.id;
    }
}

void Pedestrian::run_errand(double seconds, const View& view, const Body& own) {
    const auto way_left = [&] { return offset_between(own.position, errand_.goal) * kLevel; };
    if (seconds >= errand_.until || (!errand_.vehicle && length(way_left()) < kArmsLength))
        choose_errand(seconds, view, own);
    if (goal_ && length(way_left()) < kGoalReach) return;
    std::array ignore{own.entity, own.entity};
    if (const Body* vehicle = errand_.vehicle ? view.find_body(*errand_.vehicle) : nullptr) {
        errand_.goal = vehicle->position;
        ignore[1] = vehicle->entity;
        const Place waist = moved(own.position, kUp * 0.7F);
        const auto touched = view.cast_ray({.from = waist,
                                            .to = moved(waist, direction_of(way_left()) * kArmsLength),
                                            .ignore = std::span(ignore).first(1)});
        if (touched && touched->entity == vehicle->entity) {
            plan_.use = true;
            // It is full, if this does not work soon.
            errand_.until = std::min(errand_.until, seconds + kStandstillSeconds);
            return;
        }
    }

    if (length(offset_between(progress_, own.position)) > 1) {
        progress_ = own.position;
        progress_at_ = seconds;
    }
    const bool is_stuck = seconds - progress_at_ > kStandstillSeconds;
    if (seconds - progress_at_ > 2 * kStandstillSeconds) {
        pathfinder_.change_sides();
        errand_.until = seconds;
    }
    const std::optional<float> yaw = pathfinder_.steer(view, own.position, yaw_along(way_left()), ignore);
    heading_ = yaw.value_or(yaw_along(way_left()));
    if (yaw || is_stuck) plan_.walk = {std::sin(heading_), std::cos(heading_)};
    plan_.sprint = errand_.sprints;
    plan_.jump = plan_.mantle = is_stuck;
}

void Pedestrian::ride(double seconds, const Body& own) {
    if (!ride_until_) ride_until_ = seconds + between(6, 14);
    heading_ = yaw_along(to_rotation(own.rotation) * kForward);
    plan_.next_place = one_in(40);
    plan_.use = seconds > *ride_until_ + (length(to_glm(own.velocity)) < kAlightingSpeed ? 0 : kPatienceSeconds);
    // The picture lags, so a second press could get it in again.
    if (plan_.use) next_thought_ = seconds + 3 * kThoughtSeconds;
}

}  // namespace crumple::client
