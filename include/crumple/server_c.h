/* crumple::LocalServer, for C: one session inside a player's process. Link Crumple::server, or load libcrumple_host.
 * Each name mirrors one in server.h, whose comments say what it means. The rules for null, errors, text and the sizes
 * of structs are those of c_api.h. Unlike a client, it runs on threads of its own, and any thread may use it.
 */
#ifndef CRUMPLE_SERVER_C_H
#define CRUMPLE_SERVER_C_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C. */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct crumple_local_server crumple_local_server;

/* Null or "" is each one's default. The rules are the scene's own: its Lua script, or built-in ones. */
typedef struct crumple_local_server_options {
    const char* scene;
    const char* listen;
    const char* public_address;
    const char* scene_folder;
    const char* log;
} crumple_local_server_options;

typedef struct crumple_token_options {
    const char* player;
    const uint8_t* data;
    size_t data_size;
    int32_t spectator;
    /* Leave it 0. */
    int32_t reserved;
} crumple_token_options;

/* `options` and `error` may be null. On failure it returns null, and writes why into `error`, cut to fit. */
crumple_local_server* crumple_local_server_create(const crumple_local_server_options* options, size_t options_size,
                                                  char* error, size_t error_size);
void crumple_local_server_destroy(crumple_local_server* server);

/* Writes a token, which needs 2,048 bytes, and returns 1. On failure it returns 0, and writes why into `error`. */
int32_t crumple_local_server_token(const crumple_local_server* server, const crumple_token_options* options,
                                   size_t options_size, uint8_t* token, size_t token_size, char* error,
                                   size_t error_size);
int32_t crumple_local_server_is_running(const crumple_local_server* server);
/* Returns whether a warning or an error waits, and if so takes the oldest and writes it, cut to fit. Only the newest
 * 256 wait. */
int32_t crumple_local_server_take_problem(crumple_local_server* server, char* text, size_t text_size);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
