#include "sim/breakables/breakable_pool.h"

#include <algorithm>

#include "sim/math/assert.h"
#include "sim/math/hash.h"

namespace crumple::sim {

std::size_t WreckPool::excess() const {
    const std::size_t kept = capacity_ - std::max<std::size_t>(1, capacity_ / 16);
    return wrecks_.size() - std::min(wrecks_.size(), kept);
}

void WreckPool::add(Wreck wreck) {
    CRUMPLE_ASSERT(find(wreck.entity) == nullptr);
    const EntityId entity = wreck.entity;
    if (wreck.load_due != 0) loads_due_.emplace(wreck.load_due, entity);
    changed_.insert(entity);
    wrecks_.open(entity) = std::move(wreck);
    entities_.insert(std::ranges::lower_bound(entities_, entity), entity);
}

Wreck& WreckPool::change(EntityId entity) {
    Wreck& wreck = wrecks_.at(entity);
    if (changed_.insert(entity).second) hash_ -= hash_of(wreck);
    return wreck;
}

void WreckPool::erase(EntityId entity) {
    if (!wrecks_.contains(entity)) return;
    loads_due_.erase({change(entity).load_due, entity});
    changed_.erase(entity);
    wrecks_.erase(entity);
    entities_.erase(std::ranges::lower_bound(entities_, entity));
}

void WreckPool::schedule_load(EntityId entity, Tick due) {
    if (wrecks_.at(entity).load_due != 0) return;
    change(entity).load_due = due;
    loads_due_.emplace(due, entity);
}

std::optional<EntityId> WreckPool::take_load_due(Tick now) {
    if (loads_due_.empty() || loads_due_.begin()->first > now) return std::nullopt;
    const EntityId entity = loads_due_.extract(loads_due_.begin()).value().second;
    CRUMPLE_ASSERT(find(entity) != nullptr && find(entity)->load_due <= now);
    change(entity).load_due = 0;
    return entity;
}

void WreckPool::rehash() {
    for (const EntityId entity : changed_) hash_ += hash_of(wrecks_.at(entity));
    changed_.clear();
}

void WreckPool::check_invariants() const {
    CRUMPLE_INVARIANT(changed_.empty(), "a wreck has changed since the pool was hashed");
    std::uint64_t hashes = 0;

    for (const auto& [entity, wreck] : wrecks_) {
        hashes += hash_of(wreck);
        if (wreck.load_due == 0) continue;
        CRUMPLE_INVARIANT(loads_due_.contains({wreck.load_due, entity}), "a wreck's check of its load is not queued");
    }
    for (const auto& [tick, entity] : loads_due_)
        CRUMPLE_INVARIANT(wrecks_.contains(entity), "a check of a load is queued for no wreck");
    CRUMPLE_INVARIANT(hashes == hash_, "the sum of the wrecks' hashes is out of date");
}

}  // namespace crumple::sim
