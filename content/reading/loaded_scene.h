#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include "content/geometry/vec3d.h"
#include "content/reading/prefab.h"
#include "content/text/scripts.h"
#include "content/text/source_files.h"
#include "protocol/assets/look_set.h"
#include "sim/core/structure.h"
#include "sim/world/scene.h"

namespace crumple::content {

/// The game that a server plays on a scene. The simulation never sees it.
struct RulesChoice {
    std::string name;
    /// The table's other keys, with their values as text. Only the rules know which are right.
    std::vector<sim::DataRecord> settings;
    /// In place of a name: a script, and then its modules.
    std::vector<Script> scripts;
    /// "FILE:LINE: KEY: " for each setting.
    std::vector<std::string> places;

    /// The name, or the script's. Empty for no rules.
    const std::string& label() const { return scripts.empty() ? name : scripts.front().file; }

    CRUMPLE_FIELDS(RulesChoice, name, settings, scripts, places)
};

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
    /// With the scene's own file.
    std::vector<SourceFile> sources;
    /// Every one, placed or not, in order of name.
    std::vector<Prefab> prefabs;
};

}  // namespace crumple::content
