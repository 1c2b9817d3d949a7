#pragma once

#include <map>
#include <set>

#include "client/effects/glass/glazing.h"
#include "client/scene_effects/moment.h"
#include "client/scene_effects/pane_shapes.h"

namespace crumple::client {

/// Keeps a pane for each glass group that the server has cracked or opened, and for each window that it has shattered.
class WorldGlass {
public:
    void clear();
    /// After a body of this entity has come, changed or gone. Damage that is not `is_new` sheds no shards.
    void refresh(sim::EntityId entity, Stage& stage, bool is_new);
    void update(const Moment& moment, const EffectsSettings& budgets, Fragments& fragments);

private:
    struct Setting {
        /// Nothing if it is no shape for a pane.
        std::optional<FoundPane> found;
        /// For each side of a glass group: the group that holds it, kWorldHolds or kNothingHolds.
        std::vector<int> holders;
        sim::BodyId body = sim::BodyId::kNone;
        /// Whether it takes the place of a group that the body still has.
        bool stands_in = false;
        bool is_current = false;
    };

    void refresh_groups(const StagedBody& body, const sim::PiecesRecord& record, Stage& stage, bool is_new);
    void refresh_windows(const StagedBody& body, sim::PartSet missing, Stage& stage, bool is_new);
    /// The pane is made if there is none yet.
    Pane& pane_for(const Glazing::Key& key, const FoundPane& found, const GlassType& type);

    Glazing glazing_;
    std::map<Glazing::Key, Setting> settings_;
};

}  // namespace crumple::client
