// [[place]], which puts a prefab or a row of them in a scene or in another prefab.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "content/reading/field.h"
#include "content/reading/prefab.h"

namespace crumple::content {

struct Place {
    std::string name;
    sim::Pose pose;
    std::size_t count = 1;
    /// From each copy to the next, in the frame that `pose` is in.
    Vec3d step;
    std::optional<protocol::Rgb> colour;
    std::vector<std::string> tags;
};

/// All its keys but `prefab`. `node` is the pose of the level's node that stands for it, along whose axes it then
/// steps.
Place read_place_table(const Field& table, const std::optional<sim::Pose>& node);

/// The entities of every copy. `table` takes the blame for one that cannot be so named or placed.
std::vector<PrefabEntity> place_row(const Place& place, const Prefab& prefab, const Field& table);

}  // namespace crumple::content
