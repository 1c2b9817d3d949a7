#include "client/changes/instance_changes.h"

#include <algorithm>
#include <tuple>

namespace crumple::client {
namespace {

/// What an instance keeps for life. So a piece is still the same one when it breaks off as a body of its own.
auto identity_of(const Drawable& drawable) {
    return std::tie(drawable.mesh, drawable.material, drawable.entity, drawable.kind, drawable.index);
}

}  // namespace

void InstanceChanges::update(const DrawList* drawn, bool is_same_list) {
    changes_.clear();
    // Only now, since the last list pointed at their names.
    unused_.insert(unused_.end(), removed_.begin(), removed_.end());
    removed_.clear();

    if (!is_same_list) position_ = 0;
    if (drawn == nullptr || !drawn->log().read(position_, owners_)) {
        owners_.clear();
        if (drawn != nullptr) drawn->list_owners(owners_);
        for (const auto& [owner, instances] : instances_) {
            if (drawn == nullptr || drawn->places_of(owner).empty()) owners_.push_back(owner);
        }
        std::ranges::sort(owners_);
    }
    for (const DrawList::Owner owner : owners_) follow(owner, drawn);
    match();

    changes_.insert(changes_.begin(), removed_.size(), {});
    std::ranges::transform(removed_, changes_.begin(), [](const Instance* instance) {
        return InstanceChange{instance->id, ChangeKind::kRemoved, instance->drawable};
    });
}

void InstanceChanges::follow(DrawList::Owner owner, const DrawList* drawn) {
    const std::span<const std::size_t> places =
        drawn != nullptr ? drawn->places_of(owner) : std::span<const std::size_t>{};
    std::vector<Instance*>& own = instances_[owner];
    const auto is_same = [drawn](const Instance* instance, std::size_t place) {
        return identity_of(instance->drawable) == identity_of(drawn->at(place));
    };
    if (std::ranges::equal(own, places, is_same)) {
        for (std::size_t i = 0; i < own.size(); ++i) compare(*own[i], drawn->at(places[i]));
    } else {
        released_.insert(released_.end(), own.begin(), own.end());
        own.resize(places.size());
        for (std::size_t i = 0; i < own.size(); ++i) newcomers_.push_back({&drawn->at(places[i]), &own[i]});
    }
    if (places.empty()) instances_.erase(owner);
}

// Pairs what the owners have let go with what they have gained, whichever owners those are.
void InstanceChanges::match() {
    std::ranges::sort(released_, {}, [](const Instance* instance) { return identity_of(instance->drawable); });
    std::ranges::sort(newcomers_, {}, [](const Newcomer& newcomer) { return identity_of(*newcomer.drawable); });
    auto next = released_.begin();
    for (const auto& [drawable, place] : newcomers_) {
        while (next != released_.end() && identity_of((*next)->drawable) < identity_of(*drawable))
            removed_.push_back(*next++);
        if (next != released_.end() && identity_of((*next)->drawable) == identity_of(*drawable)) {
            *place = *next++;
            compare(**place, *drawable);
        } else {
            *place = &add(*drawable);
        }
    }
    removed_.insert(removed_.end(), next, released_.end());
    released_.clear();
    newcomers_.clear();
}

InstanceChanges::Instance& InstanceChanges::add(const Drawable& drawable) {
    if (unused_.empty()) unused_.push_back(&storage_.emplace_back());
    Instance& instance = *unused_.back();
    unused_.pop_back();
    instance.id = ++last_id_;
    assign(instance, drawable);
    changes_.push_back({instance.id, ChangeKind::kAdded, instance.drawable});
    return instance;
}

void InstanceChanges::compare(Instance& instance, const Drawable& drawable) {
    Drawable& known = instance.drawable;
    if (known.body != drawable.body || known.damaged != drawable.damaged || known.tint != drawable.tint ||
        known.name != drawable.name) {
        assign(instance, drawable);
        changes_.push_back({instance.id, ChangeKind::kUpdated, known});
    } else if (known.position != drawable.position || known.rotation != drawable.rotation) {
        known.position = drawable.position;
        known.rotation = drawable.rotation;
        changes_.push_back({instance.id, ChangeKind::kMoved, known});
    }
}

void InstanceChanges::assign(Instance& instance, const Drawable& drawable) {
    instance.name = drawable.name;
    instance.drawable = drawable;
    instance.drawable.name = instance.name;
}

}  // namespace crumple::client
