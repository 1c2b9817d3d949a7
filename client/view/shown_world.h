#pragma once

#include <memory>

#include "client/scene_effects/world_effects.h"
#include "client/view/id_list.h"
#include "crumple/view.h"
#include "protocol/assets/look_set.h"
#include "sim/core/assets.h"

namespace crumple::client {

class Scenery;

/// What a View reads: the world at the moment shown. It knows nothing of timing. Whoever does, such as a WorldView,
/// writes records and poses into it and then calls `show`. It outlives a resync or a seek, and so do its meshes.
class ShownWorld {
public:
    ShownWorld();
    ShownWorld(const ShownWorld&) = delete;
    ShownWorld& operator=(const ShownWorld&) = delete;
    ~ShownWorld();

    /// In place of all that it had. Any asset or look is safe: what makes no sense is not drawn.
    void set_assets(std::vector<sim::Asset> assets);
    /// They take the next ids.
    void add_assets(std::vector<sim::Asset> assets);
    /// A binding may come before its blobs, and the entity is drawn from its shapes until they do.
    void add_looks(protocol::LookSet looks);

    /// Forgets every record, and keeps assets and looks.
    void restart(const sim::WorldSettings& settings, bool simulate_cloth);
    void put(const sim::EntityRecord& record);
    /// The caller sets the body's motion.
    Body& put(const sim::BodyRecord& record);
    void put(const sim::DataRecord& record);
    void put(const sim::JointRecord& record) { structure_.put(record); }
    /// Before the records of the same tick.
    void add_debris(std::span<const protocol::Debris> debris) { effects_.add_debris(debris); }
    void erase(sim::BodyId id);
    void erase(sim::EntityId id);
    /// One that has been put, to set its motion.
    Body& body(sim::BodyId id) { return bodies_.find_or_add(static_cast<std::uint32_t>(id)); }
    std::vector<Hit>& hits() { return hits_; }
    /// Ends the changes that lead to this tick.
    void show(double tick);

    const View& view() const { return view_; }
    double tick() const { return tick_; }
    const sim::WorldSettings& settings() const { return settings_; }
    const std::vector<sim::Asset>& assets() const { return assets_; }
    /// The records that are shown.
    const sim::Structure& structure() const { return structure_; }
    const IdList<Entity>& entities() const { return entities_; }
    const IdList<Body>& bodies() const { return bodies_; }
    std::span<const Flag> flags() const { return effects_.flags(); }
    Effects effects() const { return effects_.handle(); }
    Scenery& scenery() { return *scenery_; }

private:
    View view_{*this};
    double tick_ = 0;
    sim::WorldSettings settings_;
    std::vector<sim::Asset> assets_;
    sim::Structure structure_;
    IdList<Entity> entities_;
    IdList<Body> bodies_;
    std::vector<Hit> hits_;
    WorldEffects effects_{structure_, assets_, bodies_};
    std::unique_ptr<Scenery> scenery_;
};

}  // namespace crumple::client
