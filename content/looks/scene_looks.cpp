#include "content/looks/scene_looks.h"

namespace crumple::content {

void SceneLooks::use_asset(const std::string& key, sim::AssetId asset) {
    if (auto look = std::exchange(given_, std::nullopt)) by_key_[key] = set_.add(std::move(*look));
    const auto found = by_key_.find(key);
    if (found == by_key_.end()) return;
    // Two models that differ only in their paint share one asset.
    if (by_asset_.try_emplace(asset, found->second).second) set_.bindings.push_back({asset, found->second});
    used_ = found->second;
}

void SceneLooks::bind(sim::EntityId entity, std::optional<sim::AssetId> asset, std::optional<protocol::Digest> look,
                      const std::optional<protocol::Rgb>& colour) {
    if (const auto shared = asset ? by_asset_.find(*asset) : by_asset_.end();
        shared != by_asset_.end() && shared->second == look)
        look.reset();
    if (look || colour) set_.bindings.push_back({entity, look, colour});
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
