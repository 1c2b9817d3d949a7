#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/assets/look_set.h"
#include "sim/core/entity_def.h"

namespace crumple::content {

struct PrefabEntity {
    /// Its assets are the scene's.
    sim::EntityDef def;
    /// Among the blobs of the scene's looks. Absent for an entity that is drawn as its shape.
    std::optional<protocol::Digest> look;
    /// Only one that was asked for. A seat with neither this nor a look is to be given a protocol::seat_colour().
    std::optional<protocol::Rgb> colour;
    bool is_seat = false;

    void paint(const protocol::Rgb& paint);
    /// Those that it has already are not repeated.
    void add_tags(const std::vector<std::string>& tags);

    CRUMPLE_FIELDS(PrefabEntity, def, look, colour, is_seat)
};

/// Entities and joints in a frame of their own. They name only each other.
struct Prefab {
    std::string name;
    /// In order of name.
    std::vector<PrefabEntity> entities;

    CRUMPLE_FIELDS(Prefab, name, entities)
};

/// A copy with its frame at `pose`, and its joints last. Each entity is named NAME.ENTITY, or just NAME if it is the
/// only one. The caller checks that the names are free and short enough, and that the places are in range.
std::vector<PrefabEntity> place_prefab(const Prefab& prefab, const std::string& name, const sim::Pose& pose);

/// Where something at `inner` within the frame at `outer` is. It is exact if the frame is not turned.
sim::Pose pose_within(const sim::Pose& outer, const sim::Pose& inner);

}  // namespace crumple::content
