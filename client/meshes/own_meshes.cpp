#include "client/meshes/own_meshes.h"

#include <numeric>
#include <span>
#include <utility>

#include "client/meshes/body_lists.h"
#include "client/meshes/wheel_meshes.h"
#include "client/scene/archetype.h"
#include "client/scene/shown_scene.h"

namespace crumple::client {
namespace {

/// Null if there is nothing to crack.
MeshHandle cracks_on(const PaneState& pane, std::span<const StoredMesh* const> meshes, MeshStore& store) {
    Geometry glass;
    for (const StoredMesh* mesh : meshes) {
        if (store.find_material(mesh->shown.material)->name != "lining") glass.add(mesh->geometry);
    }
    Geometry cracks{craze(pane, glass.vertices, glass.indices)};
    if (cracks.vertices.empty()) return nullptr;
    cracks.indices.resize(cracks.vertices.size());
    std::iota(cracks.indices.begin(), cracks.indices.end(), 0U);
    return store.add_mesh(std::move(cracks), store.stock_material("crack"), meshes.front()->node);
}

}  // namespace

void OwnMeshes::add_part(const SceneBody& body, const LookPart& part, MeshSet& set, MeshStore& store,
                         OwnMeshes& earlier, std::vector<const StoredMesh*>& meshes) {
    const std::size_t first = meshes.size();
    for (const MeshHandle& rest : set.meshes_of(part)) {
        if (part.kind != LookPart::Kind::kWheel) {
            meshes.push_back(body.dents.is_dented() ? dented(body, *rest, set, store, earlier) : rest.get());
        } else {
            const bool is_flat = body.is_main() && body.is_burst(part.index);
            meshes.push_back(is_flat ? follower(*rest, part.index, store, earlier) : rest.get());
        }
    }
    if (part.kind == LookPart::Kind::kBody) {
        for (const MeshHandle& rest : set.tracks()) meshes.push_back(follower(*rest, std::nullopt, store, earlier));
    }
    if (part.kind != LookPart::Kind::kPart || meshes.size() == first) return;
    const PaneState::State state = body.state_of_glass(part.index);
    if (state == PaneState::State::kIntact) return;
    const std::uint32_t key = meshes[first]->shown.id;
    Copy& cracks = cracks_[key] = std::move(earlier.cracks_[key]);
    if (std::exchange(cracks.dent_revision, body.dent_revision) != body.dent_revision) {
        const PaneState pane{
            .entity = static_cast<std::uint32_t>(body.record->entity), .index = part.index, .state = state};
        cracks.mesh = cracks_on(pane, std::span(meshes).subspan(first), store);
    }
    if (cracks.mesh) meshes.push_back(cracks.mesh.get());
}

const StoredMesh* OwnMeshes::dented(const SceneBody& body, const StoredMesh& rest, MeshSet& set, MeshStore& store,
                                    OwnMeshes& earlier) {
    Copy& copy = dented_[rest.shown.id] = std::move(earlier.dented_[rest.shown.id]);
    if (std::exchange(copy.dent_revision, body.dent_revision) == body.dent_revision) return copy.mesh.get();
    const DentLattice lattice = body.lattice();
    const Geometry& fine = set.fine_geometry(rest, lattice);
    if (!copy.mesh) copy.mesh = store.add_mesh(fine, rest.shown.material, rest.node);
    copy.mesh->geometry.vertices = fine.vertices;
    copy.mesh->damage.resize(fine.vertices.size());
    crease(lattice, copy.mesh->geometry.vertices, fine.indices, copy.mesh->damage);
    copy.mesh->revise();
    return copy.mesh.get();
}

const StoredMesh* OwnMeshes::follower(const StoredMesh& rest, std::optional<std::uint32_t> wheel, MeshStore& store,
                                      OwnMeshes& earlier) {
    Follower& copy = followers_[rest.shown.id] = std::move(earlier.followers_[rest.shown.id]);
    if (!copy.mesh) copy = {store.add_mesh(rest.geometry, rest.shown.material, rest.node), &rest, wheel};
    return copy.mesh.get();
}

void OwnMeshes::follow_wheels(const SceneBody& body, const Body& motion) {
    for (auto& [id, copy] : followers_) {
        const sim::VehicleType& type = *body.archetype->vehicle;
        std::vector<glm::vec3> shifts;
        std::optional<float> roll;
        for (std::uint32_t wheel = 0; !copy.wheel && wheel < type.wheel_count(); ++wheel) {
            const WheelPlace place = place_of_wheel(body, motion, wheel);
            shifts.push_back(place.centre - place.hub);
        }
        if (copy.wheel && *copy.wheel < motion.wheels.size() && motion.wheels[*copy.wheel].contact) {
            roll = motion.wheels[*copy.wheel].roll;
        }
        if (shifts == copy.shifts && roll == copy.roll) continue;
        std::vector<RenderVertex>& vertices = copy.mesh->geometry.vertices = copy.rest->geometry.vertices;
        if (!copy.wheel) bend_tracks(vertices, type, shifts);
        if (copy.wheel && roll) flatten_tyre(vertices, type, *copy.wheel, *roll);
        copy.shifts = std::move(shifts);
        copy.roll = roll;
        copy.mesh->revise();
    }
}

}  // namespace crumple::client
