/* Cloth, glass, rope, debris and dust, for C. Each name mirrors one in crumple/effects.h, and the rules are those of
 * crumple/c_api.h, but for threads: one thread may read effects while another updates their client. */
#ifndef CRUMPLE_C_EFFECTS_H
#define CRUMPLE_C_EFFECTS_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size): this is C. */
#include "crumple/c_api.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct crumple_effects crumple_effects;

enum {
    CRUMPLE_EFFECT_CLOTH = 0,
    CRUMPLE_EFFECT_GLASS = 1,
    CRUMPLE_EFFECT_CRACK = 2,
    CRUMPLE_EFFECT_SHARD = 3,
    CRUMPLE_EFFECT_ROPE = 4,
    CRUMPLE_EFFECT_DEBRIS = 5
};

/* It is read in place, so it never grows. */
typedef struct crumple_effect_vertex {
    float position[3];
    float normal[3];
    float uv[2];
    uint8_t colour[4];
} crumple_effect_vertex;

typedef struct crumple_effects_frame {
    uint64_t number;
    double tick;
    /* Both are good until the next crumple_effects_latest. */
    const crumple_effect_vertex* vertices;
    const uint32_t* indices;
    uint32_t vertex_count;
    uint32_t index_count;
} crumple_effects_frame;

typedef struct crumple_effect_mesh {
    /* A CRUMPLE_EFFECT. */
    int32_t material;
    uint32_t entity;
    double origin[3];
    uint32_t first_vertex;
    uint32_t vertex_count;
    uint32_t first_index;
    uint32_t index_count;
} crumple_effect_mesh;

typedef struct crumple_dust_puff {
    double position[3];
    float radius;
    float age;
    uint8_t colour[4];
} crumple_dust_puff;

typedef struct crumple_cracked_pane {
    uint32_t entity;
    uint32_t body;
    uint32_t group;
} crumple_cracked_pane;

typedef struct crumple_viewpoint {
    double position[3];
    float forward[3];
    float field_of_view;
} crumple_viewpoint;

typedef struct crumple_effects_settings {
    float detail;
    uint32_t breaks_per_frame;
    uint32_t broken_panes;
} crumple_effects_settings;

/* Make one for a view, on the thread that uses that. It may outlive the view. */
crumple_effects* crumple_effects_create(const crumple_view* view);
void crumple_effects_destroy(crumple_effects* effects);

/* Takes the newest finished frame, which the three lists below are then of. */
int32_t crumple_effects_latest(crumple_effects* effects, crumple_effects_frame* out, size_t size);
size_t crumple_effects_meshes(const crumple_effects* effects, crumple_effect_mesh* out, size_t capacity,
                              size_t item_size);
size_t crumple_effects_dust(const crumple_effects* effects, crumple_dust_puff* out, size_t capacity, size_t item_size);
size_t crumple_effects_cracked_panes(const crumple_effects* effects, crumple_cracked_pane* out, size_t capacity,
                                     size_t item_size);

/* Null takes the viewpoint away. */
void crumple_effects_set_viewpoint(crumple_effects* effects, const crumple_viewpoint* viewpoint, size_t size);
/* Returns 0, and changes nothing, if a value is outside its range. */
int32_t crumple_effects_set_settings(crumple_effects* effects, const crumple_effects_settings* settings, size_t size);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size) */

#endif
