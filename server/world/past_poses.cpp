#include "server/world/past_poses.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "crumple/error.h"
#include "protocol/replication/motion_sample.h"
#include "protocol/replication/quaternion.h"
#include "protocol/replication/real_numbers.h"
#include "sim/core/world_core.h"
#include "sim/dynamics/validation.h"
#include "sim/world/ray_cast.h"
#include "sim/world/systems.h"

namespace crumple::server {

struct PastPoses::Ray {
    sim::WorldPoint from;
    sim::Polar<sim::Length> path;
    sim::QueryFilter filter;
    sim::Moment moment;
};

/// On the body as it stands now.
struct PastPoses::Hit : sim::RayHit {
    sim::Direction direction;
};

PastPoses::Placed PastPoses::placed_now(const sim::World& world, sim::BodyId body) {
    const sim::BodyRecord& record = world.core().record_of(body);
    return {
        body, world.core().dynamics().body(body).pose(),
        record.character ? std::make_shared<const sim::Posing>(world.systems().characters.posing_of(body)) : nullptr};
}

// A walker can turn or stop in one tick, and a client hears only of frames. It shows the straight way between two, with
// the later one's velocity.
void PastPoses::show_walkers(const sim::World& world, double tick, std::map<sim::BodyId, Placed>& poses) const {
    const protocol::MotionRules rules(world.settings());
    const double interval = rules.frame_interval();
    const double end = std::ceil(tick / interval) * interval;
    if (characters_.empty() || end == tick || end > static_cast<double>(world.tick())) return;
    const std::map<sim::BodyId, Placed> starts = poses_at(world, end - interval, true);
    const double back = (end - tick) / interval;
    for (const auto& [id, after] : poses_at(world, end, true)) {
        Placed& placed = poses.at(id);
        sim::Posing posing = *placed.posing;
        sim::Locomotion& own = posing.locomotion;
        if (own.record.vehicle != sim::EntityId::kNone) continue;
        const Placed& before = starts.at(id);
        const sim::Locomotion& next = after.posing->locomotion;
        placed.pose = protocol::pose_between(after.pose, before.pose, back);
        own.velocity = rotate(inverse(placed.pose.rotation) * after.pose.rotation, next.velocity);
        if (next.record.footing == sim::Footing::kAirborne)
            own.velocity.y -= protocol::fixed<sim::Speed>(protocol::real(world.core().gravity().y) * (end - tick) /
                                                          rules.tick_rate());
        own.aim.pitch =
            next.aim.pitch + (before.posing->locomotion.aim.pitch - next.aim.pitch) * protocol::fixed<sim::Ratio>(back);
        placed.posing = std::make_shared<const sim::Posing>(std::move(posing));
    }
}

std::optional<PastPoses::Hit> PastPoses::cast(const sim::World& world, const std::map<sim::BodyId, Placed>& moved,
                                              const Ray& ray) {
    const sim::WorldCore& core = world.core();
    const auto is_new_limb = [&](sim::BodyId id) {
        const sim::BodyRecord& record = core.record_of(id);
        if (record.part.empty() || core.dynamics().body(id).traits.source != sim::Source::kRagdoll) return false;
        const auto capsule = moved.find(core.main_body(record.entity));
        return capsule != moved.end() && capsule->second.posing && !capsule->second.posing->locomotion.record.down;
    };
    std::optional<Hit> first;
    if (const auto hit = cast_ray(core, world.systems(), ray.from, ray.path, ray.filter,
                                  [&](sim::BodyId id) { return moved.contains(id) || is_new_limb(id); })) {
        first = Hit{*hit, ray.path.direction};
    }
    for (const auto& [id, past] : moved) {
        const auto hit = cast_ray_at(core, world.systems(), id, past.pose, past.posing.get(), ray.moment, ray.from,
                                     ray.path, ray.filter);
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
        if (record.character) characters_.insert(id);
    }
}

void PastPoses::observe(const sim::World& world) {
    std::vector<Placed>& step = steps_.emplace_back();
    const auto note = [&](sim::BodyId id) {
        const Placed now = placed_now(world, id);
        // A piece that has just broken off stood, until then, about where it first is.
        if (Placed before = std::exchange(latest_of(id), now);
            before.body == id && (before.pose != now.pose || now.posing))
            step.push_back(std::move(before));
    };
    const std::vector<sim::BodyId>& moved = world.moved_bodies();
    std::for_each(moved.begin(), moved.end(), note);
    for (const sim::BodyRecord& record : world.structure_changes().bodies) {
        if (!record.character || world.core().find_record(record.id) == nullptr) continue;
        characters_.insert(record.id);
        if (!std::ranges::binary_search(moved, slot_of(record.id), {}, sim::slot_of)) note(record.id);
    }
    for (const sim::BodyId id : world.structure_changes().removed_bodies) characters_.erase(id);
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
    const auto present = static_cast<double>(world.tick());
    const double judged_tick = std::clamp(tick, present - static_cast<double>(steps_.size()), present);
    const sim::Moment moment{static_cast<sim::Tick>(judged_tick), world.settings().tick_rate,
                             protocol::fixed<sim::Tuning>(judged_tick - std::floor(judged_tick))};
    const Ray ray{asked.from,
                  polar(offset_between(asked.from, asked.to)),
                  {{.layers = 0xffffffff, .mask = asked.mask},
                   core.main_body(asked.ignore != sim::EntityId::kNone ? asked.ignore : shooter)},
                  moment};
    std::map<sim::BodyId, Placed> poses = poses_at(world, judged_tick, false);
    show_walkers(world, judged_tick, poses);
    const auto hit = ray.path.length > sim::Length{} ? cast(world, poses, ray) : std::nullopt;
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

std::map<sim::BodyId, PastPoses::Placed> PastPoses::poses_at(const sim::World& world, double tick,
                                                             bool characters_only) const {
    const sim::Dynamics& dynamics = world.core().dynamics();
    const double back = std::clamp(static_cast<double>(world.tick()) - tick, 0.0, static_cast<double>(steps_.size()));
    std::map<sim::BodyId, Placed> poses;
    for (const sim::BodyId id : characters_) poses.emplace(id, latest_[slot_of(id)]);
    for (std::size_t undone = 0; static_cast<double>(undone) < back; ++undone) {
        const double share = back - static_cast<double>(undone);
        for (const Placed& before : steps_[steps_.size() - 1 - undone]) {
            if ((before.posing || !characters_only) && dynamics.find(before.body) != nullptr) {
                Placed& past = poses.try_emplace(before.body, latest_[slot_of(before.body)]).first->second;
                // A record counts from its own tick on, and nothing lies between two.
                past = {before.body, share < 1 ? protocol::pose_between(past.pose, before.pose, share) : before.pose,
                        before.posing};
            }
        }
    }
    return poses;
}

}  // namespace crumple::server
