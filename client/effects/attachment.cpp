#include "client/effects/attachment.h"

#include <algorithm>

#include "client/scene/archetype.h"

namespace crumple::client {

std::optional<Attachment> Attachment::find(const protocol::HolderDef& def, sim::EntityId owner, ShownScene& scene) {
    const sim::EntityDef* own = scene.def_of(owner);
    if (own == nullptr) return std::nullopt;
    Attachment holder;
    holder.anchor_ = {.entity = owner, .part = def.part};
    const sim::EntityDef* held_by = own;
    if (!def.entity.empty()) {
        const auto& entities = scene.structure().entities();
        const std::string name = def.entity_beside(own->name);
        const auto named =
            std::ranges::find_if(entities, [&](const auto& entry) { return entry.second.def.name == name; });
        if (named == entities.end()) return std::nullopt;
        holder.anchor_.entity = named->first;
        held_by = &named->second.def;
    }
    const Frame own_frame = frame_of(own->placement.pose);
    if (held_by->kind.holds<sim::EffectDef>()) {
        holder.anchor_ = {};
        holder.owner_frame_ = own_frame;
        return holder;
    }
    if (held_by != own) {
        const Frame other = frame_of(held_by->placement.pose);
        holder.owner_frame_ = {moved({}, other.to_local(own_frame.position)),
                               conjugate(other.rotation) * own_frame.rotation};
    }
    if (const sim::Blueprint* blueprint = scene.blueprint_of(holder.anchor_.entity)) {
        const std::vector<sim::Group>& all = blueprint->type().groups;
        const auto named = std::ranges::find(all, def.part, &sim::Group::name);
        if (def.part.empty() || named == all.end()) {
            holder.blueprint_ = blueprint;
        } else {
            holder.anchor_.group = static_cast<sim::GroupIndex>(named - all.begin());
        }
    }
    return holder;
}

Anchor Attachment::anchor_at(glm::vec3 point) const {
    Anchor anchor = anchor_;
    if (blueprint_ == nullptr) return anchor;
    // A group that is marked for cloth comes before any that is not. Of several around the point, the smallest wins.
    std::pair best{true, std::numeric_limits<float>::max()};
    for (std::size_t group = 0; group < blueprint_->size(); ++group) {
        const Box bounds = solid_bounds(*blueprint_, static_cast<sim::GroupIndex>(group));
        if (bounds.empty()) continue;
        const float distance = length(point - clamp(point, bounds.low, bounds.high));
        const std::pair rank{!blueprint_->type().groups[group].flags.carries_cloth,
                             distance + 0.001F * bounds.radius()};
        if (rank >= best) continue;
        best = rank;
        anchor.group = static_cast<sim::GroupIndex>(group);
    }
    return anchor;
}

}  // namespace crumple::client
