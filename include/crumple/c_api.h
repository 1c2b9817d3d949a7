/* The client, for C and for any language that can call it. Each name mirrors one in the C++ headers, whose comments say
 * what it means. docs/reference/c-api.md has the rules in full:
 *
 * - The library has no global state and starts no thread. One thread at a time may use a client and its view.
 * - No exception leaves it. A null handle, or a failure, gives 0, null or "".
 * - It owns every pointer that it returns, which is good until that client's next update. Text is UTF-8 and never null.
 * - Structs only grow at their end, so every call takes the size that the caller was built with. Fields that the other
 *   side does not know are 0, and 0 is the default of each option.
 * - A list is read by copying: the call returns how many items there are, and writes up to `capacity` of them.
 * - A flag is an int32_t that is 0 or 1.
 */
#ifndef CRUMPLE_C_API_H
#define CRUMPLE_C_API_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size): this is C. */
#include <stddef.h>
#include <stdint.h>

#include "crumple/c_types.h"

#ifdef __cplusplus
extern "C" {
#endif

#define CRUMPLE_TOKEN_BYTES 2048

typedef struct crumple_client crumple_client;
typedef struct crumple_view crumple_view;

/* Such as "0.1.0". */
const char* crumple_version(void);

/* Reads a token as the HTTP route gives it. Returns whether it was Base64 of CRUMPLE_TOKEN_BYTES, which `token` holds.
 */
int32_t crumple_token_from_base64(const char* text, uint8_t* token);

/* Starts to connect, and keeps no pointer that it is given. `options` and `error` may be null.
 * On failure it returns null, and writes why into `error`, cut to fit and ended with a 0. */
crumple_client* crumple_client_create(const uint8_t* token, size_t token_size, const crumple_options* options,
                                      size_t options_size, char* error, size_t error_size);
void crumple_client_destroy(crumple_client* client);

/* Once a frame. Returns the status. */
int32_t crumple_client_update(crumple_client* client);
/* Ends it, and tells the server. With `own_transport`, take the datagrams that say so before destroying it. */
void crumple_client_leave(crumple_client* client);
/* With `own_transport`: one from the server, for the next update. Returns whether it was queued. */
int32_t crumple_client_receive_datagram(crumple_client* client, const uint8_t* bytes, size_t size);
/* With `own_transport`: returns how many wait to be sent, and writes up to `capacity` of the oldest. Those that it
 * writes wait no more, and their pointers are good until it next writes any. */
size_t crumple_client_take_datagrams(crumple_client* client, crumple_datagram* out, size_t capacity, size_t item_size);
void crumple_client_set_input(crumple_client* client, const crumple_input* input, size_t size);
void crumple_client_set_viewpoint(crumple_client* client, double x, double y, double z);
/* Returns whether the values were in range. */
int32_t crumple_client_set_conditions(crumple_client* client, double latency_ms, double jitter_ms, double loss_percent);

/* A CRUMPLE_STATUS. That of a null client is CRUMPLE_STATUS_ENDED. */
int32_t crumple_client_status(const crumple_client* client);
const char* crumple_client_end_reason(const crumple_client* client);
double crumple_client_join_progress(const crumple_client* client);
int32_t crumple_client_statistics(const crumple_client* client, crumple_statistics* out, size_t size);
/* Returns whether it has a seat, and if so writes the entity. */
int32_t crumple_client_seat(const crumple_client* client, uint32_t* entity);
size_t crumple_client_contacts(const crumple_client* client, crumple_contact* out, size_t capacity, size_t item_size);
double crumple_client_server_speed(const crumple_client* client);
/* To the game's rules. Returns whether it was sent: it needs the status CRUMPLE_STATUS_PLAYING, and 900 bytes at most.
 */
int32_t crumple_client_send_message(crumple_client* client, const uint8_t* bytes, size_t size);
size_t crumple_client_messages(const crumple_client* client, crumple_message* out, size_t capacity, size_t item_size);
/* The value of a key of the player's own data, with its size, since it may be any bytes. `size` may be null. */
const char* crumple_client_own_data(const crumple_client* client, const char* key, size_t* size);
size_t crumple_client_all_own_data(const crumple_client* client, crumple_data_item* out, size_t capacity,
                                   size_t item_size);
/* It lasts as long as the client. */
const crumple_view* crumple_client_view(const crumple_client* client);

double crumple_view_tick(const crumple_view* view);
int32_t crumple_view_tick_rate(const crumple_view* view);

size_t crumple_view_entities(const crumple_view* view, crumple_entity* out, size_t capacity, size_t item_size);
size_t crumple_view_bodies(const crumple_view* view, crumple_body* out, size_t capacity, size_t item_size);
size_t crumple_view_hits(const crumple_view* view, crumple_hit* out, size_t capacity, size_t item_size);
size_t crumple_view_flags(const crumple_view* view, crumple_flag* out, size_t capacity, size_t item_size);
size_t crumple_view_data(const crumple_view* view, crumple_data_item* out, size_t capacity, size_t item_size);
size_t crumple_view_drawables(const crumple_view* view, crumple_drawable* out, size_t capacity, size_t item_size);
size_t crumple_view_colliders(const crumple_view* view, crumple_drawable* out, size_t capacity, size_t item_size);
size_t crumple_view_vehicles(const crumple_view* view, crumple_vehicle* out, size_t capacity, size_t item_size);
/* Those of every vehicle, in the same order. */
size_t crumple_view_wheels(const crumple_view* view, crumple_wheel* out, size_t capacity, size_t item_size);
size_t crumple_view_lattices(const crumple_view* view, crumple_lattice* out, size_t capacity, size_t item_size);
size_t crumple_view_zones(const crumple_view* view, crumple_zone* out, size_t capacity, size_t item_size);
size_t crumple_view_panes(const crumple_view* view, crumple_pane* out, size_t capacity, size_t item_size);
size_t crumple_view_lamps(const crumple_view* view, crumple_pane* out, size_t capacity, size_t item_size);
size_t crumple_view_bonds(const crumple_view* view, crumple_bond* out, size_t capacity, size_t item_size);
size_t crumple_view_stresses(const crumple_view* view, crumple_stress* out, size_t capacity, size_t item_size);
size_t crumple_view_waters(const crumple_view* view, crumple_water* out, size_t capacity, size_t item_size);
size_t crumple_view_characters(const crumple_view* view, crumple_character* out, size_t capacity, size_t item_size);
/* Those of every character, in the same order. */
size_t crumple_view_bones(const crumple_view* view, crumple_bone* out, size_t capacity, size_t item_size);

/* Each returns whether there is one with this id, and if so writes it. */
int32_t crumple_view_find_entity(const crumple_view* view, uint32_t id, crumple_entity* out, size_t size);
int32_t crumple_view_find_body(const crumple_view* view, uint32_t id, crumple_body* out, size_t size);
int32_t crumple_view_find_mesh(const crumple_view* view, uint32_t id, crumple_mesh* out, size_t size);
int32_t crumple_view_find_material(const crumple_view* view, uint32_t id, crumple_material* out, size_t size);
int32_t crumple_view_find_image(const crumple_view* view, uint32_t id, crumple_image* out, size_t size);

/* These four do the same, by a name, an entity's id or a key. */
int32_t crumple_view_find_entity_named(const crumple_view* view, const char* name, crumple_entity* out, size_t size);
int32_t crumple_view_main_body_of(const crumple_view* view, uint32_t entity, crumple_body* out, size_t size);
int32_t crumple_view_seating_of(const crumple_view* view, uint32_t entity, crumple_seating* out, size_t size);
int32_t crumple_view_find_data(const crumple_view* view, const char* key, crumple_data_item* out, size_t size);

/* Each returns whether it hit anything, and if so writes that. */
int32_t crumple_view_cast_ray(const crumple_view* view, const crumple_ray* ray, size_t ray_size, crumple_ray_hit* out,
                              size_t size);
int32_t crumple_view_sweep_sphere(const crumple_view* view, const crumple_ray* path, size_t path_size, double radius,
                                  crumple_ray_hit* out, size_t size);
size_t crumple_view_overlap_sphere(const crumple_view* view, const crumple_sphere* sphere, size_t sphere_size,
                                   crumple_overlap* out, size_t capacity, size_t item_size);

/* These three are for meshes of the caller's own. Any thread may call them. */
void crumple_deform(const crumple_lattice* lattice, size_t lattice_size, crumple_vertex* vertices, size_t count);
/* `damage` has room for `count`, or is null. */
void crumple_crease(const crumple_lattice* lattice, size_t lattice_size, crumple_vertex* vertices, size_t count,
                    const uint32_t* indices, size_t index_count, crumple_vertex_damage* damage);
/* Returns how many vertices the cracks have, and writes up to `capacity` of them. */
size_t crumple_craze(const crumple_pane* pane, size_t pane_size, const crumple_vertex* vertices, size_t count,
                     const uint32_t* indices, size_t index_count, crumple_vertex* out, size_t capacity);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size) */

#endif
