/* The structs of c_api.h. Metres, seconds and radians; right-handed, with +Y up. A rotation is x, y, z, w. */
#ifndef CRUMPLE_C_TYPES_H
#define CRUMPLE_C_TYPES_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size): this is C. */
#include <stddef.h>
#include <stdint.h>

/* Later releases may add values to each of these but the first. */
enum { CRUMPLE_STATUS_CONNECTING, CRUMPLE_STATUS_JOINING, CRUMPLE_STATUS_PLAYING, CRUMPLE_STATUS_ENDED };
enum {
    CRUMPLE_ENTITY_OTHER,
    CRUMPLE_ENTITY_BODY,
    CRUMPLE_ENTITY_BREAKABLE,
    CRUMPLE_ENTITY_VEHICLE,
    CRUMPLE_ENTITY_FLAG,
    CRUMPLE_ENTITY_CHARACTER
};
enum {
    CRUMPLE_HIT_CONTACT,
    CRUMPLE_HIT_BREAK,
    CRUMPLE_HIT_DENT,
    CRUMPLE_HIT_EFFECT,
    CRUMPLE_HIT_EXPLOSION,
    CRUMPLE_HIT_SHOT,
    CRUMPLE_HIT_STRAIN,
    CRUMPLE_HIT_CRACK,
    CRUMPLE_HIT_SHATTER,
    CRUMPLE_HIT_COLLAPSE,
    CRUMPLE_HIT_LANDING,
    CRUMPLE_HIT_KNOCK_DOWN,
    CRUMPLE_HIT_BURST,
    CRUMPLE_HIT_DETACH,
    CRUMPLE_HIT_OPEN,
    CRUMPLE_HIT_LATCH,
    CRUMPLE_HIT_SNAP,
    CRUMPLE_HIT_JAM,
    CRUMPLE_HIT_ENGINE_STOP,
    CRUMPLE_HIT_ENTER,
    CRUMPLE_HIT_LEAVE,
    CRUMPLE_HIT_PICK_UP,
    CRUMPLE_HIT_LET_GO
};
enum {
    CRUMPLE_DRAW_BODY,
    CRUMPLE_DRAW_GROUP,
    CRUMPLE_DRAW_PART,
    CRUMPLE_DRAW_WHEEL,
    CRUMPLE_DRAW_DENTED_BLOCKS,
    CRUMPLE_DRAW_SENSOR,
    CRUMPLE_DRAW_WATER
};
enum { CRUMPLE_PANE_INTACT, CRUMPLE_PANE_CRACKED, CRUMPLE_PANE_OPEN };
enum { CRUMPLE_STRESS_TENSION, CRUMPLE_STRESS_COMPRESSION, CRUMPLE_STRESS_SHEAR };
enum { CRUMPLE_WRAP_REPEAT, CRUMPLE_WRAP_CLAMP, CRUMPLE_WRAP_MIRROR };
enum { CRUMPLE_POSTURE_STAND, CRUMPLE_POSTURE_CROUCH, CRUMPLE_POSTURE_PRONE };
enum { CRUMPLE_FOOTING_AIRBORNE, CRUMPLE_FOOTING_GROUNDED, CRUMPLE_FOOTING_SLIDING };

/* The body of a drawable that has none, such as water. */
#define CRUMPLE_NO_BODY 0xffffffffU
#define CRUMPLE_NO_ENTITY 0xffffffffU

typedef struct crumple_options {
    int32_t no_cloth;
    int32_t no_looks;
    double added_latency_ms;
    double added_jitter_ms;
    double added_loss_percent;
    const char* const* packs;
    size_t pack_count;
    const char* cache_folder;
    uint64_t cache_limit_bytes;
    int32_t no_prediction;
    /* Leave it 0. It fills what would be padding, which a later field could not use. */
    int32_t reserved;
    int32_t own_transport;
    /* Leave it 0. */
    int32_t reserved2;
} crumple_options;

typedef struct crumple_datagram {
    const uint8_t* bytes;
    size_t size;
    /* Where it is going: one of the token's IP addresses, as text, and its port. */
    const char* host;
    uint32_t port;
} crumple_datagram;

typedef struct crumple_input {
    float throttle;
    float brake;
    float steer;
    float clutch;
    int32_t handbrake;
    int32_t boost;
    int32_t gear;
    float pitch;
    float roll;
    /* The low 16 bits. */
    uint32_t buttons;
    float axes[4];
    float walk[2];
    int32_t jump;
    int32_t use;
    int32_t posture;
    /* `aim` counts only with this. */
    int32_t has_aim;
    float aim[2];
    int32_t sprint;
    int32_t mantle;
    int32_t grab;
    int32_t toss;
    int32_t next_place;
} crumple_input;

typedef struct crumple_statistics {
    double round_trip_ms;
    double loss_percent;
    double join_ms;
    uint64_t bytes_to_join;
    uint64_t bytes_received;
    uint64_t bytes_sent;
    uint64_t structure_mismatches;
    double server_tick_ms;
    double prediction_ms;
    double correction_m;
    uint64_t resumes;
    int32_t resuming;
} crumple_statistics;

typedef struct crumple_message {
    const uint8_t* bytes;
    size_t size;
} crumple_message;

typedef struct crumple_contact {
    double position[3];
    float normal[3];
    float force;
} crumple_contact;

typedef struct crumple_entity {
    uint32_t id;
    int32_t kind;
    const char* name;
    /* The last is 255 if it has a colour, and all are 0 if not. */
    uint8_t colour[4];
} crumple_entity;

typedef struct crumple_body {
    uint32_t id;
    uint32_t entity;
    const char* part;
    double position[3];
    float rotation[4];
    float pivot[3];
    float velocity[3];
    float angular_velocity[3];
    int32_t is_static;
    int32_t at_rest;
    /* Without a list it is the whole, or no breakable. */
    int32_t has_pieces;
    const uint16_t* pieces;
    size_t piece_count;
    int32_t predicted;
    int32_t has_aim;
    float aim[2];
} crumple_body;

typedef struct crumple_seating {
    uint32_t vehicle;
    uint32_t place;
} crumple_seating;

typedef struct crumple_ray {
    double from[3];
    double to[3];
    const uint32_t* ignore;
    size_t ignore_count;
    /* 0 stands for every layer. */
    uint32_t mask;
    /* Leave it 0. */
    uint32_t reserved;
} crumple_ray;

typedef struct crumple_ray_hit {
    uint32_t entity;
    uint32_t body;
    double point[3];
    double distance;
    float normal[3];
    /* Ended with a 0, and empty unless it is a character's. */
    char limb[68];
} crumple_ray_hit;

typedef struct crumple_sphere {
    double centre[3];
    double radius;
    const uint32_t* ignore;
    size_t ignore_count;
    /* 0 stands for every layer. */
    uint32_t mask;
    /* Leave it 0. */
    uint32_t reserved;
} crumple_sphere;

typedef struct crumple_overlap {
    uint32_t entity;
    uint32_t body;
} crumple_overlap;

typedef struct crumple_hit {
    int64_t tick;
    double position[3];
    int32_t kind;
    uint32_t entity;
    uint32_t other_entity;
    float speed;
    const char* surfaces[2];
    /* For CRUMPLE_HIT_EFFECT, its name. */
    const char* effect;
    const char* part;
    const char* cause;
    double from[3];
    float normal[3];
    float impulse;
    float amount;
    /* Like `entity` and `other_entity`, it is CRUMPLE_NO_ENTITY for none. */
    uint32_t by;
    /* -1 for none. */
    int32_t group;
    uint32_t count;
    int32_t cosmetic;
    int32_t predicted;
} crumple_hit;

/* These three are handed over in arrays, so they never grow. */
typedef struct crumple_vertex {
    float position[3];
    float normal[3];
    float uv[2];
    float colour[4];
} crumple_vertex;

typedef struct crumple_vertex_damage {
    float crease;
    float scrape;
} crumple_vertex_damage;

typedef struct crumple_cloth_vertex {
    float position[3];
    float normal[3];
    float uv[2];
} crumple_cloth_vertex;

typedef struct crumple_flag {
    uint32_t entity;
    uint8_t colour[4];
    double origin[3];
    const crumple_cloth_vertex* vertices;
    size_t vertex_count;
    const uint32_t* indices;
    size_t index_count;
} crumple_flag;

typedef struct crumple_data_item {
    const char* key;
    const char* value;
    /* Without the 0 that ends it. */
    size_t value_size;
} crumple_data_item;

typedef struct crumple_mesh {
    uint32_t id;
    uint32_t revision;
    const char* node;
    const crumple_vertex* vertices;
    size_t vertex_count;
    const uint32_t* indices;
    size_t index_count;
    const uint32_t* edges;
    size_t edge_index_count;
    float low[3];
    float high[3];
    uint32_t material;
    /* One for each vertex of a dented mesh, and else null. */
    const crumple_vertex_damage* damage;
} crumple_mesh;

typedef struct crumple_material {
    uint32_t id;
    uint32_t image;
    const char* name;
    float colour[4];
    float roughness;
    int32_t transparent;
    int32_t double_sided;
    int32_t interior;
    float alpha_cutoff;
    /* Each is a CRUMPLE_WRAP_ value. */
    int32_t wrap_u;
    int32_t wrap_v;
} crumple_material;

typedef struct crumple_image {
    const char* media_type;
    const uint8_t* bytes;
    size_t size;
    uint32_t id;
} crumple_image;

typedef struct crumple_drawable {
    uint32_t mesh;
    uint32_t material;
    uint32_t entity;
    uint32_t body;
    int32_t kind;
    uint32_t index;
    const char* name;
    double position[3];
    float rotation[4];
    float tint[3];
    int32_t damaged;
} crumple_drawable;

typedef struct crumple_vehicle {
    uint32_t entity;
    uint32_t body;
    float speed;
    float engine_rpm;
    int32_t gear;
    int32_t engine_is_exact;
    float damage;
    uint32_t wheel_count;
    int32_t engine_stopped;
} crumple_vehicle;

typedef struct crumple_wheel {
    uint32_t entity;
    uint32_t index;
    double position[3];
    float rotation[4];
    float radius;
    float width;
    int32_t attached;
    int32_t contact;
    float slip;
    float side_slip;
    float steer;
    float roll;
    float drop;
    float spin;
    int32_t burst;
} crumple_wheel;

typedef struct crumple_lattice {
    uint32_t entity;
    uint32_t body;
    uint32_t revision;
    float origin[3];
    float cell_size[3];
    uint32_t cells[3];
    /* x, y and z for each node. The count is 0 while there is no dent. */
    const float* offsets;
    size_t node_count;
    uint32_t seed;
} crumple_lattice;

typedef struct crumple_zone {
    uint32_t entity;
    uint32_t body;
    const char* name;
    float low[3];
    float high[3];
    float depth;
    uint32_t level;
    uint32_t levels;
} crumple_zone;

typedef struct crumple_pane {
    uint32_t entity;
    uint32_t body;
    int32_t kind;
    uint32_t index;
    const char* name;
    /* x, y and z for each. */
    const float* hits;
    size_t hit_count;
    float low[3];
    float high[3];
    int32_t state;
} crumple_pane;

typedef struct crumple_bond {
    uint32_t entity;
    uint32_t body;
    uint32_t groups[2];
    double from[3];
    double to[3];
    float area;
} crumple_bond;

typedef struct crumple_stress {
    uint32_t entities[2];
    uint32_t groups[2];
    double from[3];
    double to[3];
    float load;
    int32_t mode;
} crumple_stress;

/* It never grows. */
typedef struct crumple_wave {
    float height;
    float length;
    float period;
    float direction[3];
} crumple_wave;

typedef struct crumple_water {
    uint32_t entity;
    uint8_t colour[4];
    double position[3];
    float rotation[4];
    float size[3];
    float current[3];
    const crumple_wave* waves;
    size_t wave_count;
} crumple_water;

typedef struct crumple_character {
    uint32_t entity;
    uint32_t body;
    float speed;
    int32_t posture;
    int32_t footing;
    int32_t in_vehicle;
    uint32_t vehicle;
    int32_t down;
    float ragdoll_blend;
    uint32_t bone_count;
    int32_t aims;
    float aim[2];
    uint32_t place;
    int32_t has_load;
    uint32_t load;
    int32_t mantling;
} crumple_character;

typedef struct crumple_bone {
    const char* name;
    double position[3];
    float rotation[4];
    float rest[3];
    /* Counted from its character's first bone. */
    int32_t parent;
} crumple_bone;
/* NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size) */

#endif
