// The entities of a scene or a prefab: those of its own tables, of its levels, and of the prefabs that it places.
#pragma once

#include <vector>

#include "content/reading/prefab.h"
#include "content/reading/table_rows.h"

namespace crumple::content {

/// With those that every entity has.
Keys keys_of(const EntityTable& kind);
const Keys& place_keys();
/// The tables that a prefab may hold.
Keys prefab_keys();

struct EntitiesAndPrefabs {
    /// Both are in order of name.
    std::vector<PrefabEntity> entities;
    std::vector<Prefab> prefabs;
};

/// Those of the builder's scene. While Mistakes are being gathered, it leaves out what could not be made.
EntitiesAndPrefabs read_entities(SceneBuilder& builder);

}  // namespace crumple::content
