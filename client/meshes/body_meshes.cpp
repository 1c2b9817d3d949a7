#include "client/meshes/body_meshes.h"

#include <utility>

#include "client/scene/archetype.h"

namespace crumple::client {
namespace {

Drawable::Kind drawn_kind(LookPart::Kind kind) {
    switch (kind) {
        case LookPart::Kind::kBody:
            return Drawable::Kind::kBody;
        case LookPart::Kind::kPart:
            return Drawable::Kind::kPart;
        case LookPart::Kind::kWheel:
            return Drawable::Kind::kWheel;
        default:
            return Drawable::Kind::kGroup;
    }
}

}  // namespace

Drawable drawable_of(const SceneBody& body, const LookPart& part, const StoredMesh& mesh) {
    return {.mesh = mesh.shown.id,
            .material = mesh.shown.material,
            .entity = static_cast<std::uint32_t>(body.record->entity),
            .body = static_cast<std::uint32_t>(body.id()),
            .kind = drawn_kind(part.kind),
            .index = part.index,
            .name = body.archetype->name_of(part),
            .damaged = part.kind == LookPart::Kind::kDamagedGroup};
}

BodyMeshes::BodyMeshes(ShownScene& scene, MeshStore& store, DrawList& list)
    : scene_(scene), store_(store), list_(list) {}

BodyMeshes::~BodyMeshes() = default;

void BodyMeshes::draw(const std::optional<Place>& eye) {
    scene_.read_changes(changes_);
    if (changes_.looks && !changes_.is_whole) {
        // Any body may have a new one.
        changes_.position = 0;
        scene_.read_changes(changes_);
    }
    if (changes_.is_whole) {
        list_.clear_bodies();
        std::erase_if(dented_, [this](const auto& entry) { return scene_.find(entry.first) == nullptr; });
    }
    for (const sim::BodyId id : changes_.bodies) redraw(id);
    terrain_.draw(eye);
    for (const SceneBody* body : changes_.moved) list_.place(*body, scene_.motion_of(*body));
}

void BodyMeshes::redraw(sim::BodyId id) {
    DentedCopies old;
    if (auto entry = dented_.extract(id)) old = std::move(entry.mapped());
    if (terrain_.take(id)) return;
    std::vector<Drawable> drawables;
    if (const SceneBody* body = scene_.find(id); body != nullptr && body->archetype != nullptr && !body->is_sensor()) {
        MeshSet& set = mesh_set_of(*body);
        const std::array tint = tint_of(scene_.find_entity(body->entity->id)->colour);
        for (const LookPart& part : body->parts(true)) {
            for (const MeshHandle& rest : set.meshes_of(part)) {
                const StoredMesh* mesh = rest.get();
                if (body->dents.is_dented() && part.kind != LookPart::Kind::kWheel) {
                    mesh =
                        &dented_copy(*body, *rest, set, dented_[id][rest->shown.id] = std::move(old[rest->shown.id]));
                }
                drawables.push_back(drawable_of(*body, part, *mesh));
                if (store_.takes_colour(mesh->shown.material)) drawables.back().tint = tint;
            }
        }
    }
    list_.set(static_cast<DrawList::Owner>(id), drawables);
}

const StoredMesh& BodyMeshes::dented_copy(const SceneBody& body, const StoredMesh& rest, MeshSet& set,
                                          DentedCopy& copy) {
    if (std::exchange(copy.dent_revision, body.dent_revision) == body.dent_revision) return *copy.mesh;
    const DentLattice lattice = body.dents.lattice();
    const Geometry& fine = set.fine_geometry(rest, lattice);
    if (!copy.mesh) copy.mesh = store_.add_mesh(fine, rest.shown.material, rest.node);
    copy.mesh->geometry.vertices = fine.vertices;
    deform(lattice, copy.mesh->geometry.vertices);
    copy.mesh->revise();
    return *copy.mesh;
}

MeshSet& BodyMeshes::mesh_set_of(const SceneBody& body) {
    const sim::EntityKind& kind = body.entity->def.kind;
    const auto* plain = kind.get_if<sim::BodyDef>();
    const auto* breakable = kind.get_if<sim::BreakableDef>();
    const LookLibrary& looks = scene_.looks();
    const std::optional<protocol::Digest> look = looks.look_for(
        body.entity->id, body.archetype->asset, breakable != nullptr ? breakable->awaits : std::string{});
    const MeshSet::Surfaces surfaces{scene_.settings().surfaces,
                                     plain != nullptr ? plain->traits.material : sim::Material{},
                                     !body.archetype->vehicle && looks.colour_for(body.entity->id)};
    const std::tuple key(body.archetype, look, surfaces.material.surface, surfaces.painted);
    if (const auto known = mesh_sets_.find(key); known != mesh_sets_.end()) return known->second;
    MeshSections sections = look ? sections_of(looks.unpack(*look), looks, store_) : MeshSections{};
    return mesh_sets_.try_emplace(key, *body.archetype, std::move(sections), surfaces, store_).first->second;
}

}  // namespace crumple::client
