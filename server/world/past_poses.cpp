#include "server/world/past_poses.h"

#include <cmath>

#include "crumple/error.h"
#include "protocol/replication/quaternion.h"
#include "sim/core/world_core.h"
#include "sim/dynamics/validation.h"
#include "sim/world/ray_cast.h"

namespace crumple::server {

struct PastPoses::Ray {
    sim::WorldPoint from;
    sim::Polar<sim::Length> path;
    sim::QueryFilter filter;
};

/// On the body as it stands now.
struct PastPoses::Hit : sim::RayHit {
    sim::Direction direction;
};

PastPoses::Placed PastPoses::placed_now(const sim::World& world, sim::BodyId body) {
    const sim::BodyRecord& record = world.core().record_of(body);
    return {body, world.core().dynamics().body(body).pose(),
            record.character ? stance_of(*record.character) : sim::Stance::kStand};
}

std::optional<PastPoses::Hit> PastPoses::cast(const sim::World& world, const std::map<sim::BodyId, Placed>& moved,
                                              const Ray& ray) {
    const sim::WorldCore& core = world.core();
    const auto is_new_limb = [&](sim::BodyId id) {
        const sim::BodyRecord& record = core.record_of(id);
        if (record.part.empty() || core.dynamics().body(id).traits.source != sim::Source::kRagdoll) return false;
        const auto capsule = moved.find(core.main_body(record.entity));
        return capsule != moved.end() && core.record_of(capsule->first).character &&
               capsule->second.stance != sim::Stance::kDown;
    };
    std::optional<Hit> first;
    if (const auto hit = cast_ray(core, world.systems(), ray.from, ray.path, ray.filter,
                                  [&](sim::BodyId id) { return moved.contains(id) || is_new_limb(id); })) {
        first = Hit{*hit, ray.path.direction};
    }
    for (const auto& [id, past] : moved) {
        const auto hit = cast_ray_at(core, world.systems(), id, past.pose, past.stance, ray.from, ray.path, ray.filter);
        if (hit && (!first || hit->distance < first->distance) && !is_new_limb(id)) {
            const sim::Basis& basis = core.dynamics().body(id).basis;
            first = Hit{*hit, rotate(basis, unrotate(basis_of(past.pose.rotation), ray.path.direction))};
        }
    }
    return first;
}

PastPoses::PastPoses(const sim::World& world) {
    for (const auto& [id, record] : world.structure().bodies()) {
        latest_of(id) = placed_now(world, id);
    }
}

void PastPoses::observe(const sim::World& world) {
    std::vector<Placed>& step = steps_.emplace_back();
    for (const sim::BodyId id : world.moved_bodies()) {
        const Placed now = placed_now(world, id);
        // A piece that has just broken off stood, until then, about where it first is.
        if (const Placed before = std::exchange(latest_of(id), now); before.body == id && before != now) {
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
    const Ray ray{asked.from,
                  polar(offset_between(asked.from, asked.to)),
                  {{.layers = 0xffffffff, .mask = asked.mask},
                   core.main_body(asked.ignore != sim::EntityId::kNone ? asked.ignore : shooter)}};
    const auto hit = ray.path.length > sim::Length{} ? cast(world, poses_at(world, tick), ray) : std::nullopt;
    sim::JudgedRay judged{.point = asked.to, .distance = ray.path.length};
    if (hit) {
        judged = {hit->body,     hit->point, hit->normal, hit->distance, hit->material.surface, std::string(hit->limb),
                  hit->direction};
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

std::map<sim::BodyId, PastPoses::Placed> PastPoses::poses_at(const sim::World& world, double tick) const {
    const sim::Dynamics& dynamics = world.core().dynamics();
    const double back = std::clamp(static_cast<double>(world.tick()) - tick, 0.0, static_cast<double>(steps_.size()));
    std::map<sim::BodyId, Placed> poses;
    for (std::size_t undone = 0; static_cast<double>(undone) < back; ++undone) {
        const double share = back - static_cast<double>(undone);
        for (const Placed& before : steps_[steps_.size() - 1 - undone]) {
            if (dynamics.find(before.body) != nullptr) {
                Placed& past = poses.try_emplace(before.body, placed_now(world, before.body)).first->second;
                // A client shows a change of stance from its own tick on, and nothing between.
                past.pose = share < 1 ? protocol::pose_between(past.pose, before.pose, share) : before.pose;
                past.stance = before.stance;
            }
        }
    }
    return poses;
}

}  // namespace crumple::server
