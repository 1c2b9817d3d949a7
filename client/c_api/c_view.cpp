#include <functional>

#include "client/c_api/bridge.h"
#include "client/c_api/c_structs.h"

namespace crumple::client::bridge {
namespace {

constexpr auto kFill = [](const auto& from, auto& to) { fill(from, to); };

template <class List, class Struct>
std::size_t read_list(const crumple_view* view, List list, Struct* out, std::size_t capacity, std::size_t item_size) {
    if (view == nullptr) return 0;
    return guarded(std::size_t{0},
                   [&] { return copy_out(std::invoke(list, *view_of(view)), kFill, out, capacity, item_size); });
}

template <class Find, class Struct>
std::int32_t read_one(const crumple_view* view, Find find, std::uint32_t id, Struct* out, std::size_t size) {
    return view == nullptr ? 0 : copy_one(std::invoke(find, *view_of(view), id), kFill, out, size);
}

template <class Owner, class Item>
std::vector<Item> joined(std::span<const Owner> owners, std::span<const Item> Owner::* items) {
    std::vector<Item> all;
    for (const Owner& owner : owners) all.insert(all.end(), (owner.*items).begin(), (owner.*items).end());
    return all;
}

std::vector<WheelView> all_wheels(const View& view) { return joined(view.vehicles(), &VehicleView::wheels); }
std::vector<BonePose> all_bones(const View& view) { return joined(view.characters(), &CharacterView::bones); }

}  // namespace

extern "C" {

double crumple_view_tick(const crumple_view* view) { return view == nullptr ? 0 : view_of(view)->tick(); }
int32_t crumple_view_tick_rate(const crumple_view* view) { return view == nullptr ? 0 : view_of(view)->tick_rate(); }

size_t crumple_view_entities(const crumple_view* view, crumple_entity* out, size_t capacity, size_t item_size) {
    return read_list(view, &View::entities, out, capacity, item_size);
}

size_t crumple_view_bodies(const crumple_view* view, crumple_body* out, size_t capacity, size_t item_size) {
    return read_list(view, &View::bodies, out, capacity, item_size);
}

size_t crumple_view_hits(const crumple_view* view, crumple_hit* out, size_t capacity, size_t item_size) {
    return read_list(view, &View::hits, out, capacity, item_size);
}

size_t crumple_view_flags(const crumple_view* view, crumple_flag* out, size_t capacity, size_t item_size) {
    return read_list(view, &View::flags, out, capacity, item_size);
}

size_t crumple_view_data(const crumple_view* view, crumple_data_item* out, size_t capacity, size_t item_size) {
    return read_list(view, &View::all_data, out, capacity, item_size);
}

size_t crumple_view_drawables(const crumple_view* view, crumple_drawable* out, size_t capacity, size_t item_size) {
    return read_list(view, &View::drawables, out, capacity, item_size);
}

size_t crumple_view_colliders(const crumple_view* view, crumple_drawable* out, size_t capacity, size_t item_size) {
    return read_list(view, &View::colliders, out, capacity, item_size);
}

size_t crumple_view_vehicles(const crumple_view* view, crumple_vehicle* out, size_t capacity, size_t item_size) {
    return read_list(view, &View::vehicles, out, capacity, item_size);
}

size_t crumple_view_wheels(const crumple_view* view, crumple_wheel* out, size_t capacity, size_t item_size) {
    return read_list(view, all_wheels, out, capacity, item_size);
}

size_t crumple_view_lattices(const crumple_view* view, crumple_lattice* out, size_t capacity, size_t item_size) {
    return read_list(view, &View::lattices, out, capacity, item_size);
}

size_t crumple_view_zones(const crumple_view* view, crumple_zone* out, size_t capacity, size_t item_size) {
    return read_list(view, &View::zones, out, capacity, item_size);
}

size_t crumple_view_panes(const crumple_view* view, crumple_pane* out, size_t capacity, size_t item_size) {
    return read_list(view, &View::panes, out, capacity, item_size);
}

size_t crumple_view_bonds(const crumple_view* view, crumple_bond* out, size_t capacity, size_t item_size) {
    return read_list(view, &View::bonds, out, capacity, item_size);
}

size_t crumple_view_waters(const crumple_view* view, crumple_water* out, size_t capacity, size_t item_size) {
    return read_list(view, &View::waters, out, capacity, item_size);
}

size_t crumple_view_characters(const crumple_view* view, crumple_character* out, size_t capacity, size_t item_size) {
    return read_list(view, &View::characters, out, capacity, item_size);
}

size_t crumple_view_bones(const crumple_view* view, crumple_bone* out, size_t capacity, size_t item_size) {
    return read_list(view, all_bones, out, capacity, item_size);
}

int32_t crumple_view_find_entity(const crumple_view* view, uint32_t id, crumple_entity* out, size_t size) {
    return read_one(view, &View::find_entity, id, out, size);
}

int32_t crumple_view_find_body(const crumple_view* view, uint32_t id, crumple_body* out, size_t size) {
    return read_one(view, &View::find_body, id, out, size);
}

int32_t crumple_view_find_mesh(const crumple_view* view, uint32_t id, crumple_mesh* out, size_t size) {
    return read_one(view, &View::find_mesh, id, out, size);
}

int32_t crumple_view_find_material(const crumple_view* view, uint32_t id, crumple_material* out, size_t size) {
    return read_one(view, &View::find_material, id, out, size);
}

int32_t crumple_view_find_image(const crumple_view* view, uint32_t id, crumple_image* out, size_t size) {
    return read_one(view, &View::find_image, id, out, size);
}

void crumple_deform(const crumple_lattice* lattice, size_t lattice_size, crumple_vertex* vertices, size_t count) {
    const crumple_lattice given = copy_in(lattice, lattice_size);
    if (given.offsets == nullptr || vertices == nullptr) return;
    deform({.origin = std::to_array(given.origin),
            .cell_size = std::to_array(given.cell_size),
            .cells = std::to_array(given.cells),
            .offsets = {reinterpret_cast<const std::array<float, 3>*>(given.offsets), given.node_count}},
           {reinterpret_cast<RenderVertex*>(vertices), count});
}

}  // extern "C"

}  // namespace crumple::client::bridge
