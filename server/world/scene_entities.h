#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/core/structure.h"

namespace crumple::server {

/// The entities of a scene, so that those which have gone can be spawned again. One that is comes back under its name
/// with a new id.
class SceneEntities {
public:
    explicit SceneEntities(std::vector<sim::EntityRecord> records);

    /// In order of name.
    const std::map<std::string, sim::EntityRecord, std::less<>>& records() const { return records_; }
    /// Null if the scene has none such.
    const sim::EntityRecord* find(std::string_view name) const;
    const sim::EntityRecord* find(sim::EntityId first_id) const;

private:
    std::map<std::string, sim::EntityRecord, std::less<>> records_;
    std::map<sim::EntityId, std::string> names_;
};

}  // namespace crumple::server
