#include "server/match/input_gate.h"

#include <utility>

#include "protocol/codec/flat.h"
#include "sim/core/world_core.h"

namespace crumple::server {
namespace {

using protocol::ControlLock;
using protocol::ControlLocks;
using protocol::ControlSet;

std::string lock_key(std::string_view entity) { return std::string(PrivateStore::kLocks).append(entity); }

/// Each without the controls that are not in `within`.
std::vector<ControlLock> stored_locks(const PrivateStore& store, std::string_view entity, ControlSet within,
                                      sim::Tick now) {
    const std::string& stored = store.get(lock_key(entity));
    if (stored.empty()) return {};
    std::vector<ControlLock> locks =
        protocol::decode<ControlLocks>(protocol::Bytes(stored.begin(), stored.end())).locks;
    for (ControlLock& lock : locks) lock.controls &= within;
    std::erase_if(locks, [now](const ControlLock& lock) { return lock.controls == 0 || lock.until <= now; });
    return locks;
}

ControlSet driving_controls() {
    ControlSet controls = 0;
    const sim::Controls all;
    sim::for_each_field(all, [&](std::string_view name, const auto&) { controls |= protocol::controls_named(name); });
    return controls;
}

}  // namespace

void add_lock(PrivateStore& store, std::string_view entity, const ControlLock& lock, sim::Tick now) {
    ControlLocks all{stored_locks(store, entity, ~lock.controls, now)};
    all.locks.push_back(lock);
    const protocol::Bytes bytes = protocol::encode(all);
    store.set(lock_key(entity), {bytes.begin(), bytes.end()});
}

void remove_locks(PrivateStore& store, std::string_view entity) { store.set(lock_key(entity), ""); }

ControlLocks locks_on(const PrivateStore& store, const sim::World& world, sim::EntityId seat) {
    static const ControlSet driving = driving_controls();
    const sim::WorldCore& core = world.core();
    const sim::EntityDef* def = core.find_entity(seat);
    if (def == nullptr) return {};
    ControlLocks all{stored_locks(store, def->name, ~ControlSet{0}, world.tick())};
    const sim::BodyRecord* body = core.find_record(core.main_body(seat));
    const sim::EntityDef* vehicle =
        body != nullptr && body->character ? core.find_entity(body->character->vehicle) : nullptr;
    if (vehicle == nullptr) return all;
    for (const ControlLock& lock : stored_locks(store, vehicle->name, driving, world.tick())) all.locks.push_back(lock);
    return all;
}

std::optional<ControlLocks> InputGate::follow(ControlLocks locks, const Passage& passage, sim::Tick now,
                                              int tick_rate) {
    // Rules that scale a control change its value all the time, and that is not worth a message in each tick.
    constexpr int kNewValuesPerSecond = 10;
    const ControlSet changed = differing_controls(passage.before, passage.after);
    const ControlSet passed = differing_controls(std::exchange(last_counted_, passage.after), passage.after) & ~changed;
    suspected_ = (suspected_ | changed) & ~passed & ~passage.forced;
    const ControlSet held = suspected_ | passage.forced;
    const bool is_urgent = std::exchange(told_changed_, held) != held || told_locks_ != locks;
    if (!is_urgent && (held == 0 || now - last_told_ < tick_rate / kNewValuesPerSecond)) return std::nullopt;
    told_locks_ = locks;
    if (held != 0) {
        const ControlLocks only_those{{{held, passage.after, INT64_MAX}}};
        locks.locks.push_back({held, only_those.applied_to({}, now), INT64_MAX});
    }
    if (locks == told_) return std::nullopt;
    last_told_ = now;
    return told_ = std::move(locks);
}

}  // namespace crumple::server
