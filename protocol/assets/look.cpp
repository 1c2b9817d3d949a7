#include "protocol/assets/look.h"

#include <algorithm>

#include "crumple/error.h"

namespace crumple::protocol {

void validate(const Look& look) {
    validate(look.rig);
    for (const LookMaterial& material : look.materials) {
        if (material.image && *material.image >= look.images.size()) {
            throw InputError("a look's material has an image that is not there");
        }
    }
    for (const LookMesh& mesh : look.meshes) {
        const std::size_t count = mesh.positions.size() / 3;
        if (mesh.positions.size() != 3 * count || mesh.normals.size() != 3 * count ||
            (!mesh.uvs.empty() && mesh.uvs.size() != 2 * count) ||
            (!mesh.colours.empty() && mesh.colours.size() != 4 * count)) {
            throw InputError("the lists of a look's mesh differ in length");
        }
        if (mesh.indices.size() % 3 != 0 ||
            std::ranges::any_of(mesh.indices, [count](std::uint32_t index) { return index >= count; })) {
            throw InputError("a look's mesh needs three indices for each triangle, each of one of its vertices");
        }
        if (mesh.skin) validate(*mesh.skin, count, look.rig);
        if (mesh.material >= look.materials.size()) throw InputError("a look's mesh has a material that is not there");
    }
}

}  // namespace crumple::protocol

CRUMPLE_DEFINE_TYPE(crumple::protocol::Look);
