#include "sim/prediction/importing.h"

#include <utility>

#include "sim/core/world_core.h"
#include "sim/world/systems.h"

namespace crumple::sim {

void take_new_assets(WorldCore& core, Systems& systems, const std::vector<Asset>& assets, const LendShape& lend) {
    while (core.assets().size() < assets.size()) {
        const auto id = static_cast<AssetId>(core.assets().size());
        if (SharedShape shape = lend ? lend(id) : nullptr) systems.bodies.lend_shape(id, std::move(shape));
        core.add_asset(assets[core.assets().size()]);
    }
}

EntityRecord as_imported(EntityRecord entity, const BodyRecord& body) {
    auto* breakable = entity.def.kind.get_if<BreakableDef>();
    if (breakable != nullptr && body.pieces && body.pieces->type) {
        breakable->type = *body.pieces->type;
        breakable->awaits.clear();
    }
    return entity;
}

}  // namespace crumple::sim
