#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "client/scene/scene_changes.h"
#include "crumple/changes.h"

namespace crumple::client {

class ShownScene;

/// Lists how a scene's entities and bodies differ from when it last looked.
class RecordChanges {
public:
    /// `scene` is null for none. Unless `is_same_scene`, it has not seen this one before.
    void update(ShownScene* scene, bool is_same_scene);

    std::span<const Change> entities() const { return entities_; }
    std::span<const Change> bodies() const { return bodies_; }

private:
    void follow_entities(const ShownScene& scene);
    void follow_bodies(const ShownScene& scene);

    SceneChanges read_;
    std::unordered_map<std::uint32_t, Entity> known_entities_;
    std::unordered_map<std::uint32_t, Body> known_bodies_;
    std::vector<Change> entities_;
    std::vector<Change> bodies_;
};

}  // namespace crumple::client
