/* Playing a session's log, for C. Each name mirrors one in crumple/playback.h, and the rules are those of
 * crumple/c_api.h. A pointer is good until that playback's next update, seek or step. */
#ifndef CRUMPLE_C_PLAYBACK_H
#define CRUMPLE_C_PLAYBACK_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size): this is C. */
#include "crumple/c_api.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct crumple_playback crumple_playback;

typedef struct crumple_playback_options {
    int32_t no_cloth;
} crumple_playback_options;

typedef struct crumple_timeline_event {
    int64_t tick;
    /* It counts only with `has_position`. */
    double position[3];
    const char* type;
    const char* entity_name;
    const char* by;
    /* It may be CRUMPLE_NO_ENTITY. */
    uint32_t entity;
    int32_t has_position;
    uint32_t count;
} crumple_timeline_event;

typedef struct crumple_recorded_player {
    const char* id;
    const char* name;
    int32_t has_seat;
    uint32_t seat;
} crumple_recorded_player;

/* `options` and `error` may be null. On failure it returns null, and writes why, as crumple_client_create does. */
crumple_playback* crumple_playback_create(const char* file, const crumple_playback_options* options,
                                          size_t options_size, char* error, size_t error_size);
void crumple_playback_destroy(crumple_playback* playback);

/* It lasts as long as the playback. */
const crumple_view* crumple_playback_view(const crumple_playback* playback);
int64_t crumple_playback_first_tick(const crumple_playback* playback);
int64_t crumple_playback_last_tick(const crumple_playback* playback);
const char* crumple_playback_warning(const crumple_playback* playback);
size_t crumple_playback_events(const crumple_playback* playback, crumple_timeline_event* out, size_t capacity,
                               size_t item_size);
size_t crumple_playback_players(const crumple_playback* playback, crumple_recorded_player* out, size_t capacity,
                                size_t item_size);
/* That of every player, in the same order. */
size_t crumple_playback_inputs(const crumple_playback* playback, crumple_input* out, size_t capacity, size_t item_size);

/* These three return 0 once one of them has failed, as it does if the file changes. It then moves no more. */
int32_t crumple_playback_update(crumple_playback* playback, double seconds);
int32_t crumple_playback_seek(crumple_playback* playback, double tick);
int32_t crumple_playback_step(crumple_playback* playback, int64_t ticks);
/* Why it has failed, or "". */
const char* crumple_playback_failure(const crumple_playback* playback);

int32_t crumple_playback_paused(const crumple_playback* playback);
void crumple_playback_set_paused(crumple_playback* playback, int32_t paused);
double crumple_playback_speed(const crumple_playback* playback);
void crumple_playback_set_speed(crumple_playback* playback, double speed);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size) */

#endif
