#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "client/effects/debris/pane.h"
#include "client/effects/debris/pane_set.h"
#include "client/effects/effect_asset.h"
#include "client/effects/scene_colliders.h"
#include "sim/collision/shape.h"

namespace crumple::client {

using sim::glass::FlatPane;

/// The largest piece of a face of the shape that is inside a window's box. If the shape only comes near the box, a
/// pane across that box.
std::optional<FlatPane> pane_of_window(const sim::Shape& shape, const sim::Aabb& box);

/// Keeps a pane for each glass group that the server has cracked or opened, and for each window that it has shattered.
class SceneGlass {
public:
    /// After a body of this entity has come, changed or gone. Damage that is not `is_new` sheds no shards.
    void refresh(sim::EntityId entity, const EffectAsset& asset, const FrameContext& context, bool is_new);
    void update(const FrameContext& context, const EffectsSettings& budgets, Fragments& fragments);

private:
    struct Setting {
        /// Nothing if it is no shape for a pane.
        std::optional<FlatPane> found;
        /// For each side of a glass group: the group that holds it, kWorldHolds or kNothingHolds.
        std::vector<int> holders;
        sim::BodyId body = sim::BodyId::kNone;
        /// Whether it takes the place of a group that the body still has.
        bool stands_in = false;
        bool is_current = false;
    };

    void refresh_groups(const SceneBody& body, const EffectAsset& asset, bool is_new);
    void refresh_windows(const SceneBody& body, const EffectAsset& asset, const SceneColliders& colliders, bool is_new);
    /// The pane is made if there is none yet.
    Pane& pane_for(const PaneSet::Key& key, const FlatPane& found, const GlassType& type);

    PaneSet panes_;
    std::map<PaneSet::Key, Setting> settings_;
};

}  // namespace crumple::client
