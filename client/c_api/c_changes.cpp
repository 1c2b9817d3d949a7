#include "crumple/c_changes.h"

#include <functional>

#include "client/c_api/bridge.h"
#include "crumple/changes.h"

struct crumple_changes {  // NOLINT(readability-identifier-naming): C names it
    crumple::Changes changes;
    /// An update was cut short, so what the reader knows is no longer what the caller has been told.
    bool has_failed = false;
};

namespace crumple::client::bridge {
namespace {

static_assert(CRUMPLE_CHANGE_REMOVED == static_cast<int>(ChangeKind::kRemoved));

void fill_change(const Change& from, crumple_change& to) { to = {from.id, static_cast<int32_t>(from.kind)}; }

void fill_instance_change(const InstanceChange& from, crumple_instance_change& to) {
    to.instance = from.instance;
    to.kind = static_cast<int32_t>(from.kind);
    fill_drawable(from.drawable, to.drawable);
}

template <class List, class Fill, class Struct>
std::size_t read_changes(const crumple_changes* changes, List list, const Fill& fill, Struct* out, std::size_t capacity,
                         std::size_t item_size) {
    if (changes == nullptr || changes->has_failed) return 0;
    return copy_out(std::invoke(list, changes->changes), fill, out, capacity, item_size);
}

}  // namespace

extern "C" {

crumple_changes* crumple_changes_create(const crumple_view* view) {
    if (view == nullptr) return nullptr;
    return guarded<crumple_changes*>(nullptr, [&] { return new crumple_changes{Changes(*view_of(view))}; });
}

void crumple_changes_destroy(crumple_changes* changes) { delete changes; }

int32_t crumple_changes_update(crumple_changes* changes) {
    if (changes == nullptr || changes->has_failed) return 0;
    changes->has_failed = guarded(true, [&] {
        changes->changes.update();
        return false;
    });
    return changes->has_failed ? 0 : 1;
}

size_t crumple_changes_images(const crumple_changes* changes, crumple_change* out, size_t capacity, size_t item_size) {
    return read_changes(changes, &Changes::images, fill_change, out, capacity, item_size);
}

size_t crumple_changes_materials(const crumple_changes* changes, crumple_change* out, size_t capacity,
                                 size_t item_size) {
    return read_changes(changes, &Changes::materials, fill_change, out, capacity, item_size);
}

size_t crumple_changes_meshes(const crumple_changes* changes, crumple_change* out, size_t capacity, size_t item_size) {
    return read_changes(changes, &Changes::meshes, fill_change, out, capacity, item_size);
}

size_t crumple_changes_entities(const crumple_changes* changes, crumple_change* out, size_t capacity,
                                size_t item_size) {
    return read_changes(changes, &Changes::entities, fill_change, out, capacity, item_size);
}

size_t crumple_changes_bodies(const crumple_changes* changes, crumple_change* out, size_t capacity, size_t item_size) {
    return read_changes(changes, &Changes::bodies, fill_change, out, capacity, item_size);
}

size_t crumple_changes_instances(const crumple_changes* changes, crumple_instance_change* out, size_t capacity,
                                 size_t item_size) {
    return read_changes(changes, &Changes::instances, fill_instance_change, out, capacity, item_size);
}

}  // extern "C"

}  // namespace crumple::client::bridge
