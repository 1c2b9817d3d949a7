#pragma once

#include <map>
#include <span>
#include <utility>

#include "client/meshes/mesh_sections.h"
#include "sim/collision/shape_def.h"

namespace crumple::client {

struct Archetype;

/// The undented meshes that entities of one archetype and look share.
class MeshSet {
public:
    /// What shapes are drawn in, where the look has nothing for them.
    struct Surfaces {
        const std::vector<std::string>& names;
        /// Of a plain body.
        sim::Material material;
        bool painted = false;
    };

    MeshSet(const Archetype& archetype, MeshSections look, const Surfaces& surfaces, MeshStore& store);

    /// An untouched breakable is all kBody.
    std::span<const MeshHandle> meshes_of(const LookPart& part) const;
    /// One of its meshes, with enough vertices to dent.
    const Geometry& fine_geometry(const StoredMesh& mesh, const DentLattice& lattice);

private:
    std::map<std::pair<LookPart::Kind, std::uint32_t>, std::vector<MeshHandle>> meshes_;
    std::map<std::uint32_t, Geometry> fine_;
};

}  // namespace crumple::client
