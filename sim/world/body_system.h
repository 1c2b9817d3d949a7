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
    void apply(const Command& command) override;
    void import_records(EntityId entity, std::span<const BodyRecord> records) override;
    SharedShape shape_of(BodyId body) const override;

    /// Before the asset is added: its shape, which the caller has built already.
    void lend_shape(AssetId id, SharedShape shape) { lent_[id] = std::move(shape); }

private:
    struct BuiltShape {
        SharedShape shape;
        /// At any mass.
        MassProperties mass;
    };

    void change_body(BodyId id, const BodyChanges& changes);

    WorldCore& core_;
    std::map<AssetId, BuiltShape> shapes_;
    std::map<AssetId, SharedShape> lent_;
};

}  // namespace crumple::sim
