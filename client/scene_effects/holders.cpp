#include "client/scene_effects/holders.h"

#include <algorithm>

namespace crumple::client {

std::optional<Holder> Holder::find(const protocol::HolderDef& def, sim::EntityId owner, Stage& stage) {
    const sim::EntityDef* own = stage.def_of(owner);
    if (own == nullptr) return std::nullopt;
    Holder holder;
    holder.anchor_ = {.entity = owner, .part = def.part};
    const sim::EntityDef* held_by = own;
    if (!def.entity.empty()) {
        const auto& entities = stage.structure().entities();
        const auto named =
            std::ranges::find_if(entities, [&](const auto& entry) { return entry.second.def.name == def.entity; });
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
                               combined(inverse(other.rotation), own_frame.rotation)};
    }
    if (const GroupSolids* groups = stage.groups_of(holder.anchor_.entity)) {
        const std::vector<sim::Group>& all = groups->type().groups;
        const auto named = std::ranges::find(all, def.part, &sim::Group::name);
        if (def.part.empty() || named == all.end()) {
            holder.groups_ = groups;
        } else {
            holder.anchor_.group = static_cast<sim::GroupIndex>(named - all.begin());
        }
    }
    return holder;
}

Anchor Holder::anchor_at(Float4 point) const {
    Anchor anchor = anchor_;
    if (groups_ == nullptr) return anchor;
    // A group that is marked for cloth comes before any that is not. Of several around the point, the smallest wins.
    std::pair best{true, std::numeric_limits<float>::max()};
    for (std::size_t group = 0; group < groups_->size(); ++group) {
        const Box bounds = groups_->bounds_of(group);
        if (bounds.empty()) continue;
        const float distance = length(point - lowest(highest(point, bounds.low), bounds.high));
        const std::pair rank{!groups_->type().groups[group].flags.carries_cloth, distance + 0.001F * bounds.radius()};
        if (rank >= best) continue;
        best = rank;
        anchor.group = static_cast<sim::GroupIndex>(group);
    }
    return anchor;
}

}  // namespace crumple::client
