#include "server/sessions/past_poses.h"

#include <cmath>

#include "crumple/error.h"
#include "protocol/replication/quaternion.h"
#include "sim/core/world_core.h"
#include "sim/dynamics/validation.h"
#include "sim/world/systems.h"

namespace crumple::server {
namespace {

using namespace sim::literals;

/// How many bodies that have since moved into a ray's way it can pass.
constexpr int kMostPassed = 256;

struct PastRay {
    sim::WorldPoint from;
    sim::Polar<sim::Length> path;
    sim::QueryFilter filter;
};

/// On the body as it stands now.
struct PastHit : sim::BodyHit {
    sim::Direction direction;
};

std::optional<PastHit> cast_at_moved(const sim::VehicleSystem& vehicles, const sim::Body& body, const sim::Pose& past,
                                     const PastRay& ray) {
    if (body.traits.sensor || body.id == ray.filter.ignore || !ray.filter.filter.meets(body.traits.filter)) {
        return std::nullopt;
    }
    const std::optional<sim::BodyHit> hit = vehicles.cast_ray_at(body, past, ray.from, ray.path);
    if (!hit) {
        return std::nullopt;
    }
    return PastHit{*hit, rotate(body.basis, unrotate(basis_of(past.rotation), ray.path.direction))};
}

std::optional<PastHit> cast_in_past(const sim::World& world, const std::map<sim::BodyId, sim::Pose>& moved,
                                    const PastRay& ray) {
    const sim::VehicleSystem& vehicles = world.systems().vehicles;
    std::optional<PastHit> first;
    sim::Length done;
    for (int passed = 0; passed < kMostPassed && done < ray.path.length && !first; ++passed) {
        auto hit = vehicles.cast_ray(ray.from + along(ray.path.direction, done),
                                     {ray.path.length - done, ray.path.direction}, ray.filter);
        if (!hit) {
            break;
        }
        hit->distance += done;
        done = hit->distance + 0.001_m;
        if (!moved.contains(hit->body)) {
            first = PastHit{*hit, ray.path.direction};
        }
    }
    for (const auto& [id, pose] : moved) {
        const auto hit = cast_at_moved(vehicles, world.core().dynamics().body(id), pose, ray);
        if (hit && (!first || hit->distance < first->distance)) {
            first = hit;
        }
    }
    return first;
}

}  // namespace

PastPoses::PastPoses(const sim::World& world) {
    for (const auto& [id, record] : world.structure().bodies()) {
        latest_of(id) = {id, world.core().dynamics().body(id).pose()};
    }
}

void PastPoses::observe(const sim::World& world) {
    std::vector<Placed>& step = steps_.emplace_back();
    for (const sim::BodyId id : world.moved_bodies()) {
        const Placed now{id, world.core().dynamics().body(id).pose()};
        // A piece that has just broken off stood, until then, about where it first is.
        if (const Placed before = std::exchange(latest_of(id), now); before.body == id && before.pose != now.pose) {
            step.push_back(before);
        }
    }
    if (static_cast<double>(steps_.size()) > kMaxSeconds * world.settings().tick_rate) {
        steps_.pop_front();
    }
}

sim::Command PastPoses::judge(const sim::World& world, const sim::Command& command, double tick,
                              sim::EntityId shooter) const {
    const auto* raycast = std::get_if<sim::Raycast>(&command.action);
    const auto* shot = std::get_if<sim::Shot>(&command.action);
    if (raycast == nullptr && shot == nullptr) {
        return command;
    }
    const sim::Raycast asked = raycast != nullptr ? *raycast : sim::Raycast{shot->from, shot->to};
    try {
        validate(asked.from);
        validate(asked.to);
    } catch (const InputError&) {
        return command;  // The world refuses it, and says why.
    }
    const sim::WorldCore& core = world.core();
    const PastRay ray{asked.from,
                      polar(offset_between(asked.from, asked.to)),
                      {{.layers = 0xffffffff, .mask = asked.mask},
                       core.main_body(asked.ignore != sim::EntityId::kNone ? asked.ignore : shooter)}};
    const auto hit = ray.path.length > sim::Length{} ? cast_in_past(world, poses_at(world, tick), ray) : std::nullopt;
    sim::JudgedRay judged{.point = asked.to, .distance = ray.path.length};
    if (hit) {
        judged = {hit->body, hit->point, hit->normal, hit->distance, hit->material.surface, "", hit->direction};
    }
    judged.seen_tick = std::llround(tick);
    judged.id = asked.id;
    if (shot == nullptr) {
        return {judged};
    }
    sim::Shot landed = *shot;
    landed.by = shot->by != sim::EntityId::kNone ? shot->by : shooter;
    landed.judged = std::move(judged);
    return {landed};
}

PastPoses::Placed& PastPoses::latest_of(sim::BodyId body) {
    latest_.resize(std::max<std::size_t>(latest_.size(), slot_of(body) + 1));
    return latest_[slot_of(body)];
}

std::map<sim::BodyId, sim::Pose> PastPoses::poses_at(const sim::World& world, double tick) const {
    const sim::Dynamics& dynamics = world.core().dynamics();
    const double back = std::clamp(static_cast<double>(world.tick()) - tick, 0.0, static_cast<double>(steps_.size()));
    std::map<sim::BodyId, sim::Pose> poses;
    for (std::size_t undone = 0; static_cast<double>(undone) < back; ++undone) {
        const double share = back - static_cast<double>(undone);
        for (const auto& [id, before] : steps_[steps_.size() - 1 - undone]) {
            if (const sim::Body* body = dynamics.find(id)) {
                sim::Pose& pose = poses.try_emplace(id, body->pose()).first->second;
                pose = share < 1 ? protocol::pose_between(pose, before, share) : before;
            }
        }
    }
    return poses;
}

}  // namespace crumple::server
