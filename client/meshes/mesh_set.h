#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "client/meshes/mesh_sections.h"
#include "sim/collision/shape_def.h"

namespace crumple::client {

struct Archetype;
struct FlatPiece;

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
    /// What of the body follows the wheels. It is not among the body's meshes.
    std::span<const MeshHandle> tracks() const { return tracks_; }
    /// What takes the place of a group's interior meshes once they can be seen. Empty if it breaks clean.
    std::span<const MeshHandle> rough_faces_of(std::uint32_t group);
    /// Whether that would take no work.
    bool knows_rough_faces_of(std::uint32_t group) const;
    /// One of its meshes, with enough vertices to dent.
    const Geometry& fine_geometry(const StoredMesh& mesh, const DentLattice& lattice);

private:
    FlatPiece flat_piece(std::uint32_t group) const;

    const Archetype& archetype_;
    MeshStore& store_;
    /// For each of a breakable's substances.
    std::vector<float> roughness_;
    std::map<std::pair<LookPart::Kind, std::uint32_t>, std::vector<MeshHandle>> meshes_;
    std::vector<MeshHandle> tracks_;
    std::map<std::uint32_t, std::vector<MeshHandle>> rough_;
    std::map<std::uint32_t, Geometry> fine_;
};

}  // namespace crumple::client
