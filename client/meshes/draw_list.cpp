#include "client/meshes/draw_list.h"

#include <algorithm>
#include <utility>

#include "client/meshes/body_lists.h"
#include "client/scene/shown_scene.h"

namespace crumple::client {
namespace {

/// Within a mesh the body decides, so that the order does not depend on how the scene came about.
std::uint64_t draw_order(const Drawable& drawable) { return std::uint64_t{drawable.mesh} << 32U | drawable.body; }

}  // namespace

void DrawList::set(Owner owner, std::span<const Drawable> drawables) {
    if (drawables.empty() && !indices_.contains(owner)) return;
    std::vector<std::size_t>& indices = indices_[owner];
    bool keeps_places = indices.size() == drawables.size();
    for (std::size_t i = 0; keeps_places && i < indices.size(); ++i) {
        keeps_places = draw_order(drawables_[indices[i]]) == draw_order(drawables[i]);
    }
    if (keeps_places) {
        for (std::size_t i = 0; i < indices.size(); ++i) drawables_[indices[i]] = drawables[i];
    } else {
        remove(indices);
        indices.resize(drawables.size());
        for (std::size_t i = 0; i < indices.size(); ++i) append({drawables[i], &indices[i]});
    }
    if (drawables.empty()) indices_.erase(owner);
    log_.note(owner, indices_.size());
}

void DrawList::clear_bodies() {
    std::erase_if(indices_, [this](const auto& entry) {
        if (entry.first >= kWater) return false;
        remove(entry.second);
        log_.note(entry.first, indices_.size());
        return true;
    });
}

void DrawList::remove(const std::vector<std::size_t>& indices) {
    for (const std::size_t index : indices) {
        back_references_[index] = nullptr;
        first_removed_ = std::min(first_removed_, index);
    }
    removed_count_ += indices.size();
}

void DrawList::append(const Entry& entry) {
    *entry.index = drawables_.size();
    drawables_.push_back(entry.drawable);
    back_references_.push_back(entry.index);
}

void DrawList::place(const SceneBody& body, const Body& motion) {
    const auto own = indices_.find(motion.id);
    if (own == indices_.end()) return;
    log_.note(own->first, indices_.size());
    const Frame shapes = frame_of(motion);
    for (const std::size_t index : own->second) {
        Drawable& drawable = drawables_[index];
        Frame frame = shapes;
        if (drawable.kind == Drawable::Kind::kWheel && body.is_main()) {
            const WheelPlace wheel = place_of_wheel(body, motion, drawable.index);
            frame = shapes.nested(wheel.centre - wheel.rotation * wheel.hub, wheel.rotation);
        }
        drawable.position = frame.position;
        drawable.rotation = to_array(frame.rotation);
    }
}

// Only the new entries are sorted. They are then merged with those from the first place that has to change.
std::span<const Drawable> DrawList::sorted() {
    if (first_removed_ == drawables_.size()) return drawables_;
    std::vector<std::pair<std::uint64_t, std::size_t>> added;
    for (std::size_t i = sorted_count_; i < drawables_.size(); ++i) {
        if (back_references_[i] != nullptr) added.emplace_back(draw_order(drawables_[i]), i);
    }
    std::sort(added.begin(), added.end());
    std::size_t first = first_removed_;
    while (!added.empty() && first > 0 && draw_order(drawables_[first - 1]) > added.front().first) --first;

    std::vector<Entry> merged;
    merged.reserve(drawables_.size() - first);
    const auto take = [&](std::size_t i) {
        if (back_references_[i] != nullptr) merged.push_back({drawables_[i], back_references_[i]});
    };
    std::size_t old = first;
    for (const auto& [order, index] : added) {
        while (old < sorted_count_ && draw_order(drawables_[old]) <= order) take(old++);
        take(index);
    }
    while (old < sorted_count_) take(old++);

    drawables_.resize(first);
    back_references_.resize(first);
    for (const Entry& entry : merged) append(entry);
    sorted_count_ = first_removed_ = drawables_.size();
    removed_count_ = 0;
    return drawables_;
}

void DrawList::tidy() {
    if (2 * removed_count_ > drawables_.size()) sorted();
}

void DrawList::list_owners(std::vector<Owner>& owners) const {
    for (const auto& [owner, indices] : indices_) owners.push_back(owner);
}

std::span<const std::size_t> DrawList::places_of(Owner owner) const {
    const auto own = indices_.find(owner);
    return own == indices_.end() ? std::span<const std::size_t>{} : own->second;
}

}  // namespace crumple::client
