#include "client/meshes/body_meshes.h"

#include <algorithm>
#include <limits>
#include <span>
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

bool is_damaged(const SceneBody& body, const LookPart& part) {
    if (part.kind == LookPart::Kind::kPart) return body.state_of_glass(part.index) != PaneState::State::kIntact;
    if (part.kind == LookPart::Kind::kWheel) return body.is_burst(part.index);
    return part.kind == LookPart::Kind::kDamagedGroup;
}

bool has_lost_a_neighbour(const SceneBody& body, sim::GroupIndex group) {
    const sim::Blueprint& blueprint = *body.archetype->blueprint;
    return std::ranges::any_of(blueprint.node(group).edges, [&](sim::EdgeIndex index) {
        const sim::Edge& edge = blueprint.edges()[index];
        return edge.kind == sim::Edge::Kind::kBond && !body.carries(edge.other(group));
    });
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
            .damaged = is_damaged(body, part)};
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
        still_flat_.clear();
        rough_allowance_ = std::numeric_limits<std::size_t>::max();
        std::erase_if(own_, [this](const auto& entry) { return scene_.find(entry.first) == nullptr; });
    }
    for (const sim::BodyId id : changes_.bodies) redraw(id);
    redraw_flat_pieces();
    terrain_.draw(eye);
    for (const SceneBody* body : changes_.moved) {
        const Body& motion = scene_.motion_of(*body);
        list_.place(*body, motion);
        if (motion.wheels.empty()) continue;
        if (const auto own = own_.find(body->id()); own != own_.end()) own->second.follow_wheels(*body, motion);
    }
}

void BodyMeshes::redraw_flat_pieces() {
    while (rough_allowance_ > 0 && !still_flat_.empty()) {
        const SceneBody& body = *scene_.find(*still_flat_.begin());
        redraw(body.id());
        list_.place(body, scene_.motion_of(body));
    }
}

void BodyMeshes::redraw(sim::BodyId id) {
    still_flat_.erase(id);
    OwnMeshes earlier;
    if (auto entry = own_.extract(id)) earlier = std::move(entry.mapped());
    if (terrain_.take(id)) return;
    std::vector<Drawable> drawables;
    if (const SceneBody* body = scene_.find(id); body != nullptr && body->archetype != nullptr && !body->is_sensor()) {
        MeshSet& set = mesh_set_of(*body);
        const std::array tint = tint_of(scene_.find_entity(body->entity->id)->colour);
        OwnMeshes own;
        std::vector<const StoredMesh*> meshes;
        for (const LookPart& part : body->parts(true)) {
            meshes.clear();
            if (body->archetype->blueprint) {
                add_piece_meshes(*body, part, set, meshes);
            } else {
                own.add_part(*body, part, set, store_, earlier, meshes);
            }
            for (const StoredMesh* mesh : meshes) {
                drawables.push_back(drawable_of(*body, part, *mesh));
                if (store_.takes_colour(mesh->shown.material)) drawables.back().tint = tint;
            }
        }
        if (!own.empty()) own_.emplace(id, std::move(own));
    }
    list_.set(static_cast<DrawList::Owner>(id), drawables);
}

// Only a piece that has lost a neighbour can show a cut face, so only those are made rough.
void BodyMeshes::add_piece_meshes(const SceneBody& body, const LookPart& part, MeshSet& set,
                                  std::vector<const StoredMesh*>& meshes) {
    const std::span flat = set.meshes_of(part);
    const bool is_as_cut =
        part.kind != LookPart::Kind::kBody && flat.data() == set.meshes_of({LookPart::Kind::kGroup, part.index}).data();
    std::span<const MeshHandle> rough;
    if (is_as_cut && has_lost_a_neighbour(body, static_cast<sim::GroupIndex>(part.index))) {
        const bool is_ready = set.knows_rough_faces_of(part.index);
        if (is_ready || rough_allowance_ > 0) {
            rough = set.rough_faces_of(part.index);
            rough_allowance_ -= is_ready ? 0 : 1;
        } else {
            still_flat_.insert(body.id());
        }
    }
    for (const MeshHandle& mesh : flat) {
        if (rough.empty() || !store_.find_material(mesh->shown.material)->interior) meshes.push_back(mesh.get());
    }
    for (const MeshHandle& mesh : rough) meshes.push_back(mesh.get());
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
