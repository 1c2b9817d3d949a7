#include "content/looks/scene_looks.h"

namespace crumple::content {

void SceneLooks::use_asset(const std::string& key, sim::AssetId asset) {
    if (auto look = std::exchange(given_, std::nullopt)) by_key_[key] = set_.add(std::move(*look));
    const auto found = by_key_.find(key);
    if (found == by_key_.end()) return;
    // Two models that differ only in their paint share one asset.
    const auto [first, is_new] = by_asset_.try_emplace(asset, found->second);
    if (is_new) set_.bindings.push_back({asset, found->second});
    used_.emplace(first->second == found->second ? std::nullopt : std::optional(found->second));
}

void SceneLooks::end_entity(sim::EntityId entity, const std::optional<protocol::Rgb>& colour) {
    const std::optional<protocol::Digest> own = std::exchange(used_, std::nullopt).value_or(std::nullopt);
    if (own || colour) set_.bindings.push_back({entity, own, colour});
}

protocol::LookSet SceneLooks::take_for_type(const std::string& name) {
    protocol::LookSet set;
    if (auto look = std::exchange(given_, std::nullopt)) {
        const protocol::Digest digest = set.add(std::move(*look));
        set.bindings.push_back({name, digest});
    }
    return set;
}

}  // namespace crumple::content
