#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "client/scene_effects/definitions.h"
#include "sim/breakables/breakable_type.h"
#include "sim/collision/shape.h"
#include "sim/core/assets.h"

namespace crumple::client {

/// A breakable type's groups as effects need them. A group's convexes are built when they are first asked for.
class GroupSolids {
public:
    explicit GroupSolids(const sim::BreakableType& type);

    const sim::BreakableType& type() const { return type_; }
    std::size_t size() const { return bounds_.size(); }
    /// Both are empty for a group that has no shape, or that the type does not have.
    Box bounds_of(std::size_t group) const { return group < size() ? bounds_[group] : Box{}; }
    std::span<const sim::SharedConvex> convexes_of(std::size_t group);
    /// By the name of its substance.
    Colour colour_of(std::size_t group) const;

private:
    /// A copy, since the list of assets moves as it grows.
    sim::BreakableType type_;
    std::vector<Box> bounds_;
    std::vector<std::optional<std::vector<sim::SharedConvex>>> convexes_;
};

/// What effects make of assets, each once. An asset that is missing, of another kind or unusable gives nothing.
class EffectAssets {
public:
    explicit EffectAssets(const std::vector<sim::Asset>& assets) : assets_(assets) {}

    void clear();

    template <class Content>
    const Content* find(sim::AssetId id) const {
        const auto index = static_cast<std::size_t>(id);
        return index < assets_.size() ? assets_[index].content.get_if<Content>() : nullptr;
    }

    /// Of a shape or a vehicle type.
    const sim::Shape* shape(sim::AssetId id);
    GroupSolids* groups(sim::AssetId id);
    /// It is never null, but may be empty.
    const EffectKit* kit(std::optional<sim::AssetId> id);

private:
    const std::vector<sim::Asset>& assets_;
    std::map<sim::AssetId, std::optional<sim::Shape>> shapes_;
    std::map<sim::AssetId, GroupSolids> groups_;
    std::map<std::optional<sim::AssetId>, EffectKit> kits_;
};

}  // namespace crumple::client
