#include "sim/breakables/breakable_pool.h"

#include <algorithm>

#include "sim/math/hash.h"

namespace crumple::sim {

const Wreck* WreckPool::find(EntityId entity) const {
    const auto found = wrecks_.find(entity);
    return found != wrecks_.end() ? &found->second : nullptr;
}

std::size_t WreckPool::excess() const {
    const std::size_t kept = capacity_ - std::max<std::size_t>(1, capacity_ / 16);
    return wrecks_.size() - std::min(wrecks_.size(), kept);
}

void WreckPool::add(Wreck wreck) {
    const EntityId entity = wreck.entity;
    if (wreck.load_due != 0) loads_due_.emplace(wreck.load_due, entity);
    changed_.insert(entity);
    wrecks_.emplace(entity, std::move(wreck));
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
}

void WreckPool::schedule_load(EntityId entity, Tick due) {
    if (wrecks_.at(entity).load_due != 0) return;
    change(entity).load_due = due;
    loads_due_.emplace(due, entity);
}

std::optional<EntityId> WreckPool::take_load_due(Tick now) {
    if (loads_due_.empty() || loads_due_.begin()->first > now) return std::nullopt;
    const EntityId entity = loads_due_.extract(loads_due_.begin()).value().second;
    change(entity).load_due = 0;
    return entity;
}

void WreckPool::rehash() {
    for (const EntityId entity : changed_) hash_ += hash_of(wrecks_.at(entity));
    changed_.clear();
}

}  // namespace crumple::sim
