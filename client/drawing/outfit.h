#pragma once

#include "client/drawing/mould.h"

namespace crumple::client::drawing {

/// The undented meshes that entities of one mould and look share.
class Outfit {
public:
    /// What shapes are drawn in, where the look has nothing for them.
    struct Surfaces {
        const std::vector<std::string>& names;
        /// Of a plain body.
        sim::Material material;
        bool painted = false;
    };

    Outfit(const Mould& mould, Patches look, const Surfaces& surfaces, Store& store);

    /// An untouched breakable is all kBody.
    std::span<const SharedMesh> meshes_of(const LookPart& part) const;
    /// One of its meshes, with enough vertices to dent.
    const Geometry& fine_geometry(const StoredMesh& mesh, const DentLattice& lattice);

private:
    std::map<std::pair<LookPart::Kind, std::uint32_t>, std::vector<SharedMesh>> meshes_;
    std::map<std::uint32_t, Geometry> fine_;
};

}  // namespace crumple::client::drawing
