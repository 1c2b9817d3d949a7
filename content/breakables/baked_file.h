// Types that `crumple fracture` bakes ahead of time.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "content/breakables/type_looks.h"
#include "protocol/assets/type_file.h"

namespace crumple::content {

struct BakedFile {
    protocol::TypeFile file;
    std::vector<std::string> warnings;
};

/// Fractures a model. The document's root has `material`, `recentre`, and the keys of a mesh shape and of `fracture`.
BakedFile bake_model(const Document& request);

/// The type in the file that `type` names, or nothing if that is not a baked file. `material`, if it is present, takes
/// the place of the root's, and a preset that the scene defines takes the place of a baked one of that name.
std::optional<BakedType> read_baked_type(const Field& type, const Field& material, SceneBuilder& builder);

}  // namespace crumple::content
