#pragma once

#include <map>
#include <string>
#include <utility>

#include "protocol/assets/look_set.h"

namespace crumple::content {

/// Gathers the looks that a scene's readers bake, and binds each to the entity that is being read.
class SceneLooks {
public:
    /// The look of the asset that is being baked, in place of any given for it before.
    void give(std::optional<protocol::Look> look) { given_ = std::move(look); }

    /// SceneBuilder::asset_for() calls the first before it bakes, and the second whether or not it did.
    void begin_asset() { given_.reset(); }
    void use_asset(const std::string& key, sim::AssetId asset);

    /// Ends the reading of an entity, and gives the look of the last asset that it used and that has one.
    std::optional<protocol::Digest> end_entity() { return std::exchange(used_, std::nullopt); }
    /// It binds the look only if that is not the asset's too.
    void bind(sim::EntityId entity, std::optional<sim::AssetId> asset, std::optional<protocol::Digest> look,
              const std::optional<protocol::Rgb>& colour);
    /// The look that was last given, if any, for the type that a command adds under this name.
    protocol::LookSet take_for_type(const std::string& name);

    protocol::LookSet take() { return std::move(set_); }

private:
    std::optional<protocol::Look> given_;
    std::optional<protocol::Digest> used_;
    std::map<std::string, protocol::Digest> by_key_;
    std::map<sim::AssetId, protocol::Digest> by_asset_;
    protocol::LookSet set_;
};

}  // namespace crumple::content
