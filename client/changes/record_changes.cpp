#include "client/changes/record_changes.h"

#include <algorithm>

#include "client/scene/shown_scene.h"

namespace crumple::client {
namespace {

template <class Item, class IsGone>
void remove_known(std::unordered_map<std::uint32_t, Item>& known, const IsGone& is_gone, std::vector<Change>& changes) {
    std::erase_if(known, [&](const auto& entry) {
        if (!is_gone(entry.first)) return false;
        changes.push_back({entry.first, ChangeKind::kRemoved});
        return true;
    });
    std::ranges::sort(changes, {}, &Change::id);
}

ChangeKind kind_of_change(const Entity& /*known*/, const Entity& /*now*/) { return ChangeKind::kUpdated; }

ChangeKind kind_of_change(const Body& known, const Body& now) {
    const bool is_same = known.entity == now.entity && known.part == now.part && known.is_static == now.is_static &&
                         known.pivot == now.pivot && known.pieces == now.pieces;
    return is_same ? ChangeKind::kMoved : ChangeKind::kUpdated;
}

template <class Item>
void compare_known(std::unordered_map<std::uint32_t, Item>& known, const Item& now, std::vector<Change>& changes) {
    const auto [entry, is_new] = known.try_emplace(now.id, now);
    if (is_new) {
        changes.push_back({now.id, ChangeKind::kAdded});
    } else if (entry->second != now) {
        changes.push_back({now.id, kind_of_change(entry->second, now)});
        entry->second = now;
    }
}

}  // namespace

void RecordChanges::update(ShownScene* scene, bool is_same_scene) {
    entities_.clear();
    bodies_.clear();
    if (!is_same_scene) {
        const auto always = [](std::uint32_t) { return true; };
        remove_known(known_entities_, always, entities_);
        remove_known(known_bodies_, always, bodies_);
        read_.position = 0;
    }
    if (scene == nullptr) return;
    scene->read_changes(read_);
    follow_entities(*scene);
    follow_bodies(*scene);
}

void RecordChanges::follow_entities(const ShownScene& scene) {
    const auto is_gone = [&](std::uint32_t id) { return scene.find_entity(sim::EntityId{id}) == nullptr; };
    // New looks may give any of them a colour.
    if (read_.is_whole || read_.looks) {
        remove_known(known_entities_, is_gone, entities_);
        for (const Entity& entity : scene.entities()) compare_known(known_entities_, entity, entities_);
        return;
    }
    for (const sim::EntityId changed : read_.entities) {
        const auto id = static_cast<std::uint32_t>(changed);
        if (is_gone(id) && known_entities_.erase(id) != 0) entities_.push_back({id, ChangeKind::kRemoved});
    }
    for (const sim::EntityId id : read_.entities) {
        if (const Entity* entity = scene.find_entity(id)) compare_known(known_entities_, *entity, entities_);
    }
}

void RecordChanges::follow_bodies(const ShownScene& scene) {
    const auto is_gone = [&](std::uint32_t id) { return scene.find(sim::BodyId{id}) == nullptr; };
    if (read_.is_whole) remove_known(known_bodies_, is_gone, bodies_);
    for (const sim::BodyId changed : read_.bodies) {
        const auto id = static_cast<std::uint32_t>(changed);
        if (is_gone(id) && known_bodies_.erase(id) != 0) bodies_.push_back({id, ChangeKind::kRemoved});
    }
    for (const SceneBody* body : read_.moved) compare_known(known_bodies_, scene.motion_of(*body), bodies_);
}

}  // namespace crumple::client
