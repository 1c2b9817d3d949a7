#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "content/models/model.h"
#include "content/reading/field.h"
#include "content/scene/tables.h"

namespace crumple::content {

/// One of a level's `picks`, matched against its model.
struct Pick {
    enum class Effect : std::uint8_t { kSurface, kSkip, kSensor, kEntity };

    Field table;
    Effect effect = Effect::kSurface;
    /// What kSensor and kEntity make.
    const EntityTable* kind = nullptr;
    /// For each node, the highest of it and its ancestors that the pick names, if any. A pick that names no nodes takes
    /// each node by itself.
    std::vector<std::optional<std::uint32_t>> top_nodes;
    /// For each material, whether the pick takes it.
    std::vector<bool> materials;
};

/// Refuses a pattern that matches nothing, which is most often a misspelling.
std::vector<Pick> read_picks(const Field& list, const Model& model);

/// The index of the first pick that takes this material of this node. Without a material, it is for the node as a
/// place.
std::optional<std::size_t> first_pick(const std::vector<Pick>& picks, std::size_t node,
                                      std::optional<std::uint32_t> material);

}  // namespace crumple::content
