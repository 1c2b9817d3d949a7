#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "content/models/vec3d.h"
#include "content/scene/rules_table.h"
#include "protocol/assets/look_set.h"
#include "sim/world/scene.h"

namespace crumple::content {

struct Document;

struct LoadedModel {
    /// As the scene spells it.
    std::string file;
    std::size_t triangles = 0;
    /// After its scale and axes.
    Vec3d size;
    /// The names that a level's picks can match, each once and in order.
    std::set<std::string> nodes;
    std::set<std::string> materials;
};

struct LoadedScene {
    /// Its entities are in order of name.
    sim::Scene scene;
    std::vector<LoadedModel> models;
    /// Each names the file, line and key.
    std::vector<std::string> warnings;
    /// What was worked out for the author, such as a vehicle's wheels. In the same form.
    std::vector<std::string> notes;
    /// For clients and logs. The world never sees them.
    protocol::LookSet looks;
    RulesChoice rules;
};

/// Reads and bakes a built-in scene or a TOML file. Throws InputError, naming the file, line and key.
LoadedScene load_scene(std::string_view name_or_path);
LoadedScene load_scene(const Document& document);

}  // namespace crumple::content
