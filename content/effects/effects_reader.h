#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "content/reading/scene_builder.h"
#include "protocol/effects/effect_set.h"

namespace crumple::content {

/// Gathers each entity's cloth, rope and glass, from its table and from its type's, into an asset.
class EffectsReader {
public:
    /// `entities` are all of the scene's or the prefab's, in order of name, since an effect may hang from any of them.
    EffectsReader(SceneBuilder& builder, std::span<const sim::EntityDef> entities, bool is_prefab);

    /// `kind` is the name of the entity's [[table]]. Most entities have no effects.
    std::optional<sim::AssetId> read(std::string_view kind, const Field& table, const sim::EntityDef& entity);
    /// How the glass in an asset that read() gave cracks, which the world needs too.
    const std::vector<sim::PaneGlass>& glass_of(sim::AssetId asset) { return glass_[asset]; }

private:
    void read_type(const Field& type, std::string_view kind);
    void read_attached(const Field& table);
    void add_cloth(const Field& table);
    void add_rope(const Field& table, bool is_placed);
    void add_glass(const std::string& pane, const Field& type);
    protocol::HolderDef read_holder(const Field& table);
    /// Those of its groups and parts; or only of its panes and windows.
    Keys part_names(const sim::EntityDef& entity, bool only_glass) const;

    SceneBuilder& builder_;
    std::span<const sim::EntityDef> entities_;
    bool is_prefab_;
    /// With the scene's weather, and nothing else.
    protocol::EffectSet blank_;
    std::map<std::string, std::optional<sim::AssetId>> known_;
    std::map<sim::AssetId, std::vector<sim::PaneGlass>> glass_;

    // Of the entity that is being read.
    const sim::EntityDef* owner_ = nullptr;
    protocol::EffectSet effects_;
    bool names_owner_ = false;
};

}  // namespace crumple::content
