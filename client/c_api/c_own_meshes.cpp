#include <algorithm>
#include <span>
#include <vector>

#include "client/c_api/bridge.h"

namespace crumple::client::bridge {
namespace {

/// Empty for null.
template <class Item, class Given>
std::span<Item> array_of(Given* first, std::size_t count) {
    return {reinterpret_cast<Item*>(first), first == nullptr ? 0 : count};
}

DentLattice lattice_from(const crumple_lattice* lattice, std::size_t size) {
    const crumple_lattice given = copy_in(lattice, size);
    return {.origin = std::to_array(given.origin),
            .cell_size = std::to_array(given.cell_size),
            .cells = std::to_array(given.cells),
            .offsets = array_of<const std::array<float, 3>>(given.offsets, given.node_count),
            .seed = given.seed};
}

}  // namespace

extern "C" {

void crumple_deform(const crumple_lattice* lattice, size_t lattice_size, crumple_vertex* vertices, size_t count) {
    deform(lattice_from(lattice, lattice_size), array_of<RenderVertex>(vertices, count));
}

void crumple_crease(const crumple_lattice* lattice, size_t lattice_size, crumple_vertex* vertices, size_t count,
                    const uint32_t* indices, size_t index_count, crumple_vertex_damage* damage) {
    guarded(false, [&] {
        crease(lattice_from(lattice, lattice_size), array_of<RenderVertex>(vertices, count),
               array_of<const uint32_t>(indices, index_count), array_of<VertexDamage>(damage, count));
        return true;
    });
}

size_t crumple_craze(const crumple_pane* pane, size_t pane_size, const crumple_vertex* vertices, size_t count,
                     const uint32_t* indices, size_t index_count, crumple_vertex* out, size_t capacity) {
    const crumple_pane given = copy_in(pane, pane_size);
    if (given.state != CRUMPLE_PANE_CRACKED && given.state != CRUMPLE_PANE_OPEN) return 0;
    return guarded(std::size_t{0}, [&] {
        const std::vector<RenderVertex> cracks =
            craze({.entity = given.entity, .index = given.index, .state = static_cast<PaneState::State>(given.state)},
                  array_of<const RenderVertex>(vertices, count), array_of<const uint32_t>(indices, index_count));
        const std::span room = array_of<RenderVertex>(out, capacity);
        std::copy_n(cracks.begin(), std::min(room.size(), cracks.size()), room.begin());
        return cracks.size();
    });
}

}  // extern "C"

}  // namespace crumple::client::bridge
