#include "client/drawing/draw_list.h"

#include <utility>

#include "client/drawing/vehicle_views.h"
#include "client/view/shown_world.h"

namespace crumple::client::drawing {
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

const SharedMesh& dented_copy(Figure& figure, const StoredMesh& rest, Outfit& outfit, Store& store) {
    auto& [mesh, revision] = figure.dented_meshes[rest.shown.id];
    if (std::exchange(revision, figure.lattice.revision) == figure.lattice.revision) return mesh;
    const Geometry& fine = outfit.fine_geometry(rest, figure.lattice);
    if (!mesh) mesh = store.add_mesh(fine, rest.shown.material, rest.node);
    mesh->geometry.vertices = fine.vertices;
    deform(figure.lattice, mesh->geometry.vertices);
    mesh->revise();
    return mesh;
}

}  // namespace

void DrawList::add(const Figure& figure, const LookPart& part, const SharedMesh& mesh, const Float3& tint,
                   std::optional<Drawable::Kind> kind) {
    entries_.push_back({{.mesh = mesh->shown.id,
                         .material = mesh->shown.material,
                         .entity = static_cast<std::uint32_t>(figure.record->entity),
                         .body = static_cast<std::uint32_t>(figure.record->id),
                         .kind = kind.value_or(drawn_kind(part.kind)),
                         .index = part.index,
                         .name = figure.mould->name_of(part),
                         .damaged = part.kind == LookPart::Kind::kDamagedGroup,
                         .tint = tint},
                        &figure,
                        mesh});
}

void DrawList::sort() {
    std::ranges::stable_sort(entries_, {}, [](const Entry& entry) { return entry.drawable.mesh; });
    drawables_.clear();
    for (const Entry& entry : entries_) drawables_.push_back(entry.drawable);
}

void DrawList::place(const ShownWorld& world) {
    for (std::size_t i = 0; i < drawables_.size(); ++i) {
        if (entries_[i].figure == nullptr) continue;
        Drawable& drawable = drawables_[i];
        const Figure& figure = *entries_[i].figure;
        const Body& body = *world.bodies().find(drawable.body);
        Float3 origin{};
        drawable.rotation = body.rotation;
        if (drawable.kind == Drawable::Kind::kWheel && figure.is_main()) {
            const WheelPlace wheel = place_of_wheel(figure, body, drawable.index);
            origin = wheel.centre - rotated(wheel.turn, wheel.hub);
            drawable.rotation = composed(body.rotation, wheel.turn);
        }
        drawable.position = in_world(body, origin);
    }
}

void list_looks(Cast& cast, const ShownWorld& world, DrawList& list) {
    for (auto& entry : cast.figures()) {
        Figure& figure = entry.second;
        const auto* plain = figure.entity->def.kind.get_if<sim::BodyDef>();
        if (plain != nullptr && plain->traits.sensor) continue;
        Outfit& outfit = cast.outfit_of(figure);
        const auto& colour = world.entities().find(static_cast<std::uint32_t>(figure.entity->id))->colour;
        const Float3 white{1, 1, 1};
        const Float3 tint = colour ? linear_from_srgb(*colour) : white;
        figure.for_each_part(true, [&](const LookPart& part) {
            const bool is_dented = !figure.offsets.empty() && part.kind != LookPart::Kind::kWheel;
            for (const SharedMesh& mesh : outfit.meshes_of(part)) {
                list.add(figure, part, is_dented ? dented_copy(figure, *mesh, outfit, cast.store) : mesh,
                         cast.store.takes_colour(mesh->shown.material) ? tint : white);
            }
        });
    }
}

}  // namespace crumple::client::drawing
