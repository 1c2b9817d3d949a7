#include "sim/world/shove_system.h"

#include <algorithm>

#include "sim/core/world_core.h"
#include "sim/math/assert.h"
#include "sim/math/checks.h"
#include "sim/math/hash.h"

namespace crumple::sim {
namespace {

constexpr Length kLongestArm = 1'000_m;

void require_modest(const Vec3<Impulse>& impulse) {
    require_within(largest_component(impulse), {}, Impulse::of(1'000'000'000'000), "an impulse may be at most 1e12");
}

}  // namespace

ShoveSystem::ShoveSystem(WorldCore& core) : core_(core) {}

void ShoveSystem::forget_body(BodyId body) {
    std::erase_if(shoves_, [body](const ActiveShove& shove) { return shove.body == body; });
}

void ShoveSystem::apply(const Command& command) {
    const auto* shove = std::get_if<Shove>(&command.action);
    if (shove == nullptr) return;
    const std::vector<BodyId> bodies = core_.bodies_of(shove->target);
    const auto found = std::ranges::find(bodies, shove->part,
                                         [&](BodyId id) -> const std::string& { return core_.record_of(id).part; });
    if (found == bodies.end()) refuse_input("the target has no such body");
    const Body& body = core_.dynamics().body(*found);
    if (!body.is_dynamic()) refuse_input("only a dynamic body can be pushed");
    require_within(shove->duration, {}, 86'400_s, "a force may last at most a day");
    require_modest(shove->impulse);
    const Duration tick = core_.dynamics().timing().tick();
    const auto ticks = to<Fixed<Dimensionless, std::int32_t, 0>>(shove->duration / tick).raw;
    ActiveShove active{body.id, shove->force * tick, std::nullopt, static_cast<std::uint32_t>(std::max(ticks, 1))};
    if (shove->point) {
        for (int axis = 0; axis < 3; ++axis) {
            const Coordinate reach = to<Coordinate>(kLongestArm) / 2;
            require_within((*shove->point)[axis], body.origin[axis] - reach, body.origin[axis] + reach,
                           "the point is over 500 m from the body");
        }
        active.point = body.pose().to_local(*shove->point);
    }
    if (active.impulse != Vec3<Impulse>{}) add(active);
    core_.dynamics().apply_impulse(body.id, shove->impulse, shove->point.value_or(body.centre));
    core_.dynamics().keep_awake(body.id);
}

void ShoveSystem::before_step() {
    for (ActiveShove& shove : shoves_) {
        const Body& body = core_.dynamics().body(shove.body);
        core_.dynamics().apply_impulse(shove.body, shove.impulse,
                                       shove.point ? body.pose().to_world(*shove.point) : body.centre);
        if (body.is_dynamic()) core_.dynamics().keep_awake(shove.body);
        CRUMPLE_ASSERT(shove.ticks > 0);
        --shove.ticks;
    }
    std::erase_if(shoves_, [](const ActiveShove& shove) { return shove.ticks == 0; });
}

std::uint64_t ShoveSystem::hash() const { return hash_of(shoves_); }

const std::vector<ActiveShove>& ShoveSystem::save() const { return shoves_; }

void ShoveSystem::restore(const std::vector<ActiveShove>& shoves) {
    for (const ActiveShove& shove : shoves) {
        if (!core_.structure().bodies().contains(shove.body)) refuse_input("the snapshot pushes a body that it lacks");
        add(shove);
    }
}

void ShoveSystem::add(const ActiveShove& shove) {
    if (shove.ticks == 0) refuse_input("a push must last at least one tick");
    if (shoves_.size() == Shove::kMaxAtOnce) refuse_input("at most 4,096 forces can act at once");
    require_modest(shove.impulse);
    if (shove.point && !Aabb{}.inflated(kLongestArm).contains({*shove.point, *shove.point})) {
        refuse_input("the point is too far from the body");
    }
    shoves_.push_back(shove);
}

void ShoveSystem::check_invariants() const {
    for (const ActiveShove& shove : shoves_) {
        CRUMPLE_INVARIANT(core_.find_record(shove.body) != nullptr && shove.ticks > 0,
                          "a shove has outlasted its body or its time");
    }
}

}  // namespace crumple::sim
