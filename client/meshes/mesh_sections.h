#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/meshes/mesh_store.h"
#include "client/scene/look_library.h"

namespace crumple::client {

/// The triangles of one part that have one material, before they are stored as a mesh.
struct MeshSection {
    LookPart part;
    std::uint32_t material = 0;
    std::string node;
    Geometry geometry;
    std::optional<protocol::RigSkin> skin;
};

using MeshSections = std::vector<MeshSection>;

MeshSections sections_of(const Polygons& polygons, const std::string& node = {});
/// The look's materials, and those of its images that are in the library, are put in the store.
MeshSections sections_of(const protocol::Look& look, const LookLibrary& library, MeshStore& store);

}  // namespace crumple::client
