#pragma once

#include <map>
#include <utility>

#include "sim/core/world_core.h"

namespace crumple::sim {

/// Plain bodies and their shared shapes.
class BodySystem final : public System, public EntityMaker {
public:
    explicit BodySystem(WorldCore& core) : core_(core) {}

    void add_asset(AssetId id, const Asset& asset) override;
    void check_spawn(const EntityDef& def) const override;
    void spawn(EntityId entity, const EntityDef& def) override;
    SharedShape shape_of(BodyId body) const override;

    /// Before the asset is added: its shape, which the caller has built already.
    void lend_shape(AssetId id, SharedShape shape) { lent_[id] = std::move(shape); }

private:
    struct BuiltShape {
        SharedShape shape;
        /// At any mass.
        MassProperties mass;
    };

    WorldCore& core_;
    std::map<AssetId, BuiltShape> shapes_;
    std::map<AssetId, SharedShape> lent_;
};

}  // namespace crumple::sim
