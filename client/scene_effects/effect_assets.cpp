#include "client/scene_effects/effect_assets.h"

#include <utility>

#include "crumple/error.h"
#include "sim/vehicles/vehicle_type.h"

namespace crumple::client {
namespace {

/// Effects are only for looks, so what cannot be made is left out, and the game goes on.
template <class Make>
void unless_refused(const Make& make) {
    try {
        make();
    } catch (const InputError&) {
        return;
    }
}

bool is_within_reach(const sim::Offset& point) {
    constexpr sim::Length kReach = sim::limits::kBreakableReach;
    return sim::Aabb{}.inflated(kReach).contains({point, point});
}

}  // namespace

GroupSolids::GroupSolids(const sim::BreakableType& type) : type_(type) {
    if (!is_within_reach(type.bounds.low) || !is_within_reach(type.bounds.high)) return;
    bounds_.resize(type.groups.size());
    convexes_.resize(type.groups.size());
    for (std::size_t group = 0; group < size(); ++group) {
        for (const sim::GroupChild& child : type.groups[group].children) {
            for (const sim::PackedHull& hull : child.shape.hulls) {
                for (const sim::Offset& point : unpack(hull, type.bounds)) bounds_[group].include(float4_of(point));
            }
            if (child.shape.primitives.empty()) continue;
            for (const sim::SharedConvex& convex : convexes_of(group)) {
                bounds_[group].include(float4_of(convex->bounds().low));
                bounds_[group].include(float4_of(convex->bounds().high));
            }
        }
    }
}

std::span<const sim::SharedConvex> GroupSolids::convexes_of(std::size_t group) {
    if (group >= size()) return {};
    if (convexes_[group]) return *convexes_[group];
    std::vector<sim::SharedConvex>& convexes = convexes_[group].emplace();
    for (const sim::GroupChild& child : type_.groups[group].children) {
        unless_refused([&] {
            const sim::Shape shape(compound_of(child.shape, type_.bounds));
            for (const sim::ShapeChild& part : shape.children()) convexes.push_back(part.convex);
        });
    }
    return convexes;
}

Colour GroupSolids::colour_of(std::size_t group) const {
    constexpr std::array<std::pair<std::string_view, Colour>, 3> kColours = {
        {{"brick", {160, 88, 66, 255}}, {"wood", {166, 124, 80, 255}}, {"glass", {190, 215, 220, 160}}}};
    const std::size_t substance = group < size() ? type_.groups[group].substance : type_.substances.size();
    for (const auto& [name, colour] : kColours) {
        if (substance < type_.substances.size() && type_.substances[substance].name == name) return colour;
    }
    return {160, 158, 152, 255};
}

void EffectAssets::clear() {
    shapes_.clear();
    groups_.clear();
    kits_.clear();
}

const sim::Shape* EffectAssets::shape(sim::AssetId id) {
    const auto* vehicle = find<sim::VehicleType>(id);
    const sim::ShapeDef* def = vehicle != nullptr ? &vehicle->shape : find<sim::ShapeDef>(id);
    if (def == nullptr) return nullptr;
    const auto [entry, is_new] = shapes_.try_emplace(id);
    std::optional<sim::Shape>& built = entry->second;
    if (is_new) unless_refused([&] { built.emplace(*def); });
    return built ? &*built : nullptr;
}

GroupSolids* EffectAssets::groups(sim::AssetId id) {
    const auto* type = find<sim::BreakableType>(id);
    return type == nullptr ? nullptr : &groups_.try_emplace(id, *type).first->second;
}

const EffectKit* EffectAssets::kit(std::optional<sim::AssetId> id) {
    const auto* asset = id ? find<sim::EffectsAsset>(*id) : nullptr;
    const auto [entry, is_new] = kits_.try_emplace(asset != nullptr ? id : std::nullopt);
    EffectKit& made = entry->second;
    if (is_new && asset != nullptr) unless_refused([&] { made = EffectKit(protocol::decode_effects(asset->encoded)); });
    return &made;
}

}  // namespace crumple::client
