#pragma once

#include <cstdint>
#include <vector>

#include "sim/core/ids.h"
#include "sim/dynamics/body_def.h"

namespace crumple::client {

struct SceneBody;

/// What has changed in a ShownScene since one reader last looked. Each reader keeps one, for ShownScene::read_changes.
struct SceneChanges {
    /// The lists name all that there is, and not what has gone: the reader is new, is too far behind, or the records
    /// have been replaced.
    bool is_whole = false;
    /// Those whose records have come, changed or gone, in order of id. A body changes with its entity.
    std::vector<sim::EntityId> entities;
    std::vector<sim::BodyId> bodies;
    /// Those whose motion has been set, each once. A changed body that is still there is among them.
    std::vector<const SceneBody*> moved;
    bool looks = false;
    bool data = false;

    /// How far the reader has come in the scene's list.
    std::uint64_t position = 0;
};

}  // namespace crumple::client
