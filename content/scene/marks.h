// A node of a level is marked if it has the custom property "crumple", which says what it is. Its other properties are
// that table's keys.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "content/reading/scene_builder.h"
#include "content/reading/table_rows.h"

namespace crumple::content {

struct Mark {
    enum class Effect : std::uint8_t { kSurface, kSkip, kSensor, kPlace, kEntity };

    Effect effect = Effect::kSkip;
    /// What kSensor and kEntity make.
    const EntityTable* kind = nullptr;
    /// Its root is the table.
    Document document;
    /// About properties that are not its keys, nor like them, and so are taken for another program's.
    std::vector<std::string> ignored;
};

struct Marks {
    /// By node.
    std::map<std::uint32_t, Mark> marks;
    /// For each node, the nearest of it and its ancestors that is marked, if any.
    std::vector<std::optional<std::uint32_t>> owners;
};

/// `file` is the key that names the model.
Marks read_marks(const Field& file, const Model& model, const SceneBuilder& builder);

}  // namespace crumple::content
