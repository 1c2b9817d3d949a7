// What it takes to make a world of another's records, which may have come from the network.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "crumple/error.h"
#include "sim/core/assets.h"
#include "sim/core/structure.h"

namespace crumple::sim {

class Shape;
class Systems;
class WorldCore;

/// An asset's shape, if the caller keeps one that is too large to build twice, or else null.
using LendShape = std::function<std::shared_ptr<const Shape>(AssetId)>;

/// Returns false if the work refused its input.
template <class Work>
bool succeeds(Work work) {
    try {
        work();
        return true;
    } catch (const InputError&) {
        return false;
    }
}

/// `assets` are all of the other world's. Throws InputError for one that cannot be used.
void take_new_assets(WorldCore& core, Systems& systems, const std::vector<Asset>& assets, const LendShape& lend);

/// The command that named an awaited type is not part of the structure, but the records of its bodies say which it was.
EntityRecord as_imported(EntityRecord entity, const BodyRecord& body);

}  // namespace crumple::sim
