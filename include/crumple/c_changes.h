/* What has changed in a view since a reader last looked, for C. Each name mirrors one in crumple/changes.h, and the
 * rules are those of crumple/c_api.h. */
#ifndef CRUMPLE_C_CHANGES_H
#define CRUMPLE_C_CHANGES_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size): this is C. */
#include "crumple/c_api.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct crumple_changes crumple_changes;

enum { CRUMPLE_CHANGE_ADDED, CRUMPLE_CHANGE_UPDATED, CRUMPLE_CHANGE_MOVED, CRUMPLE_CHANGE_REMOVED };

typedef struct crumple_change {
    uint32_t id;
    /* A CRUMPLE_CHANGE. */
    int32_t kind;
} crumple_change;

typedef struct crumple_instance_change {
    uint32_t instance;
    /* A CRUMPLE_CHANGE. */
    int32_t kind;
    /* It stays the last field, so that it can grow. Its name is good until the next crumple_changes_update. */
    crumple_drawable drawable;
} crumple_instance_change;

/* A view may have any number of readers. One that outlives its view is told that everything has been removed. */
crumple_changes* crumple_changes_create(const crumple_view* view);
void crumple_changes_destroy(crumple_changes* changes);

/* Makes the lists below. Returns 0 if that failed, as for want of memory: the reader is then of no more use. */
int32_t crumple_changes_update(crumple_changes* changes);

size_t crumple_changes_images(const crumple_changes* changes, crumple_change* out, size_t capacity, size_t item_size);
size_t crumple_changes_materials(const crumple_changes* changes, crumple_change* out, size_t capacity,
                                 size_t item_size);
size_t crumple_changes_meshes(const crumple_changes* changes, crumple_change* out, size_t capacity, size_t item_size);
size_t crumple_changes_entities(const crumple_changes* changes, crumple_change* out, size_t capacity, size_t item_size);
size_t crumple_changes_bodies(const crumple_changes* changes, crumple_change* out, size_t capacity, size_t item_size);
size_t crumple_changes_instances(const crumple_changes* changes, crumple_instance_change* out, size_t capacity,
                                 size_t item_size);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size) */

#endif
