#pragma once

#include <memory>
#include <span>
#include <vector>

#include "client/view/id_list.h"
#include "crumple/client_types.h"
#include "crumple/effects.h"
#include "protocol/effects/debris.h"
#include "sim/core/assets.h"
#include "sim/core/settings.h"
#include "sim/core/structure.h"

namespace crumple::client {

/// Runs all the effects of a shown world. It only reads that world, which must outlive it.
class WorldEffects {
public:
    WorldEffects(const sim::Structure& structure, const std::vector<sim::Asset>& assets, const IdList<Body>& bodies);
    WorldEffects(const WorldEffects&) = delete;
    WorldEffects& operator=(const WorldEffects&) = delete;
    ~WorldEffects();

    /// After the structure has been emptied. Unless it is `enabled`, nothing is computed.
    void restart(const sim::WorldSettings& settings, bool enabled);
    /// After assets have been replaced, and not only added to.
    void forget_assets();
    /// After a record has come, changed or gone.
    void note_change(sim::EntityId entity);
    void note_change(sim::BodyId body);
    /// Before the change of the same tick, which may remove its entity.
    void add_debris(std::span<const protocol::Debris> debris);

    /// Computes a frame. Call it once every body is where it will be drawn.
    void show(double tick, std::span<const Hit> hits);

    Effects handle() const;
    std::span<const Flag> flags() const;

private:
    class Implementation;
    std::unique_ptr<Implementation> implementation_;
};

}  // namespace crumple::client
