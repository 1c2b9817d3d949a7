/* crumple::World, for C. Link Crumple::server. Each name mirrors one in world.h, whose comments say what it means.
 *
 * - No exception leaves it. A failure gives 0 or null, and crumple_world_error then says why.
 * - It owns every pointer that it returns. An event is good until the next step or restore, and anything else until the
 *   next call that returns a pointer.
 * - Text is UTF-8. What it returns is never null, and what it is given may be, for none. A flag is 0 or 1.
 * - world_c_types.h has a crumple_command_NAME for each command, and a crumple_event_as_NAME for each event.
 */
#ifndef CRUMPLE_WORLD_C_H
#define CRUMPLE_WORLD_C_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C. */
#include "crumple/world_c_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* On failure these three return null, and write why into `error`, if it is given, cut to fit and ended with a 0. */
crumple_world* crumple_world_load(const char* scene, int32_t threads, char* error, size_t error_size);
crumple_world* crumple_world_parse(const char* toml, const char* folder, int32_t threads, char* error,
                                   size_t error_size);
crumple_world* crumple_world_build(const crumple_scene_table* scene, const char* folder, int32_t threads, char* error,
                                   size_t error_size);
void crumple_world_destroy(crumple_world* world);
/* Of the last call, or "" if that did not fail. */
const char* crumple_world_error(const crumple_world* world);

int32_t crumple_world_step(crumple_world* world);
int64_t crumple_world_tick(crumple_world* world);
uint64_t crumple_world_hash(crumple_world* world);
int32_t crumple_world_command_json(crumple_world* world, const char* json);
int32_t crumple_world_reset(crumple_world* world, const char* entity);
int32_t crumple_world_reset_scene(crumple_world* world);

size_t crumple_world_event_count(crumple_world* world);
const char* crumple_world_event_type(crumple_world* world, size_t index);
const char* crumple_world_event_json(crumple_world* world, size_t index);

/* `size` may be null. */
const char* crumple_world_data(crumple_world* world, const char* key, size_t* size);
const crumple_text_list* crumple_world_entities(crumple_world* world, const char* tag);
const crumple_text_list* crumple_world_overlap(crumple_world* world, const crumple_overlap_command* volume);
/* These four also return null if there is nothing to find. */
const crumple_entity_state* crumple_world_find(crumple_world* world, const char* entity);
const crumple_entity_details* crumple_world_inspect(crumple_world* world, const char* entity);
const crumple_ray_result* crumple_world_raycast(crumple_world* world, const crumple_raycast_command* ray);
const crumple_ray_result* crumple_world_sweep(crumple_world* world, const crumple_sweep_command* path);

const uint8_t* crumple_world_save(crumple_world* world, size_t* size);
int32_t crumple_world_restore(crumple_world* world, const uint8_t* saved, size_t size);
int32_t crumple_world_record(crumple_world* world, const char* file);
int32_t crumple_world_stop_recording(crumple_world* world);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*, readability-identifier-naming) */
#endif
