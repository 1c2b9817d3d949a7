// Matching the names that artists give to nodes and materials, in any case.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "content/models/model.h"

namespace crumple::content {

using NamePatterns = std::vector<std::string>;

bool name_fits(const std::string& name, const NamePatterns& patterns);

/// For each node, the highest node at or above it whose name fits.
std::vector<std::optional<std::size_t>> nodes_named(const Model& model, const NamePatterns& patterns,
                                                    const NamePatterns& except = {});

/// For each material, whether its name fits.
std::vector<bool> materials_named(const Model& model, const NamePatterns& patterns, const NamePatterns& except = {});

}  // namespace crumple::content
