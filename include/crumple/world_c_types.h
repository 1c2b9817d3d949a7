/* Made by scripts/generate_bindings.py from api/model.toml. Do not edit it.
 * The types of game_types.h, for C. A null pointer or list leaves its key out. */
/* clang-format off */
/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C. */
#ifndef CRUMPLE_WORLD_C_TYPES_H
#define CRUMPLE_WORLD_C_TYPES_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct crumple_world crumple_world;
typedef struct { const double* items; size_t count; } crumple_number_list;

typedef struct { const double (*items)[3]; size_t count; } crumple_vec3_list;
/* One of these forms. */
typedef struct crumple_shape {
    /* Full extents. */
    double box[3];
    /* The radius. */
    double sphere;
    /* The radius, and the length between the centres of its ends, along Y. */
    double capsule[2];
    /* The radius, and the length along Y. */
    double cylinder[2];
    /* The points that it wraps. */
    crumple_vec3_list hull;
} crumple_shape;

/* It has one of speed, target and pose. */
typedef struct crumple_motor {
    /* Its greatest torque or force. */
    double strength;
    /* In rad/s or m/s. */
    const double* speed;
    /* An angle or a travel. */
    const double* target;
    /* For a ball joint. Degrees about X, Y and Z, or a quaternion. */
    crumple_number_list pose;
    /* Of the spring that pulls to a target or a pose. */
    double frequency;
    const double* damping_ratio;
} crumple_motor;

/* Limits on winding a tether. */
typedef struct crumple_winch {
    double min;
    const double* max;
    const double* speed;
    /* It stalls under a greater pull. */
    const double* force;
} crumple_winch;

/* Makes a joint move with another. */
typedef struct crumple_coupling {
    const char* joint;
    double ratio;
} crumple_coupling;

/* Where one limb departs from a ragdoll's defaults. */
typedef struct crumple_limb_pose {
    const char* name;
    /* From the rest pose, within its parent. Degrees about X, Y and Z, or a quaternion. */
    crumple_number_list rotation;
    const double* power;
} crumple_limb_pose;

/* What an impulse from each source counts for. */
typedef struct crumple_source_scales {
    const double* object;
    const double* vehicle;
    const double* character;
    const double* ragdoll;
    const double* weapon;
    const double* explosion;
} crumple_source_scales;

/* Why something broke. */
typedef struct crumple_cause {
    /* A source, such as weapon or explosion; or load, joint or command. */
    const char* kind;
    /* For a load, whoever damaged the structure in the last 10 s. */
    const char* by;
} crumple_cause;

typedef struct crumple_entity_pose {
    double position[3];
    /* [x, y, z, w] */
    double rotation[4];
} crumple_entity_pose;

typedef struct { const char* const* items; size_t count; } crumple_text_list;
typedef struct crumple_entity_state {
    /* Of its main body. One that has none stays where it was spawned. */
    crumple_entity_pose pose;
    double velocity[3];
    double angular_velocity[3];
    /* Where it was spawned. */
    crumple_entity_pose origin;
    const char* name;
    /* One of body, breakable, vehicle, character, joint, water, flag, effect. */
    const char* kind;
    crumple_text_list tags;
    /* Of its main body. */
    double mass;
    int32_t asleep;
} crumple_entity_state;

typedef struct crumple_ray_result {
    const char* entity;
    double point[3];
    double normal[3];
    /* The entity's name, or ENTITY/PART. */
    const char* body;
    double distance;
    const char* surface;
    /* Of a character. */
    const char* limb;
} crumple_ray_result;

typedef struct crumple_zone_damage {
    const char* name;
    /* From 0. */
    int64_t level;
    /* The highest that it can reach. */
    int64_t levels;
} crumple_zone_damage;

typedef struct crumple_wheel_state {
    /* As burst_tyre takes it. */
    const char* name;
    int32_t contact;
    int32_t burst;
    int32_t lost;
} crumple_wheel_state;

typedef struct crumple_occupant {
    const char* entity;
    /* The driver's is 0. */
    int64_t place;
} crumple_occupant;

typedef struct { const crumple_zone_damage *items; size_t count; } crumple_zone_damage_list;
typedef struct { const crumple_wheel_state *items; size_t count; } crumple_wheel_state_list;
typedef struct { const crumple_occupant *items; size_t count; } crumple_occupant_list;
/* All about an entity that takes more work to find. What does not apply to its kind is 0 or empty. */
typedef struct crumple_entity_details {
    /* Its main body, and all that has come off. */
    crumple_text_list bodies;
    /* Of a breakable, when it is whole. */
    int64_t pieces;
    /* The share of a breakable's mass that is still in its main body. */
    double standing;
    /* From 0 to 1: the worst zone's share of its levels, or what a breakable has lost. */
    double damage;
    crumple_zone_damage_list zones;
    int32_t engine_stopped;
    crumple_wheel_state_list wheels;
    crumple_occupant_list occupants;
    /* Those that hold it now. */
    crumple_text_list joints;
    /* What a character sits in. */
    const char* vehicle;
    /* What a character carries. */
    const char* load;
    /* A character is a ragdoll. */
    int32_t down;
    /* One of stand, crouch, prone. */
    const char* posture;
    /* Of a joint. */
    int32_t broken;
    /* Of a tether. */
    double length;
} crumple_entity_details;

/* Adds an undamaged copy of an entity, with its looks and tags. */
typedef struct crumple_spawn_command {
    const char* name;
    const char* like;
    double position[3];
    /* Degrees about X, Y and Z, or a quaternion. */
    crumple_number_list rotation;
    double velocity[3];
    /* In rad/s. */
    double angular_velocity[3];
    /* As "#rrggbb". */
    const char* colour;
} crumple_spawn_command;
int32_t crumple_command_spawn(crumple_world* world, const crumple_spawn_command* command);

/* Adds the entities of one of the scene's prefabs. */
typedef struct crumple_place_command {
    const char* name;
    const char* prefab;
    double position[3];
    /* Degrees about X, Y and Z, or a quaternion. */
    crumple_number_list rotation;
    /* As "#rrggbb". */
    const char* colour;
    /* Beside the prefab's own. */
    crumple_text_list tags;
} crumple_place_command;
int32_t crumple_command_place(crumple_world* world, const crumple_place_command* command);

/* Removes an entity with all its pieces. */
typedef struct crumple_remove_command {
    const char* target;
} crumple_remove_command;
int32_t crumple_command_remove(crumple_world* world, const crumple_remove_command* command);

/* Moves it at once. It keeps its velocity. */
typedef struct crumple_teleport_command {
    const char* target;
    double position[3];
    /* Degrees about X, Y and Z, or a quaternion. */
    crumple_number_list rotation;
} crumple_teleport_command;
int32_t crumple_command_teleport(crumple_world* world, const crumple_teleport_command* command);

typedef struct crumple_set_velocity_command {
    const char* target;
    double velocity[3];
    /* In rad/s. */
    double angular_velocity[3];
} crumple_set_velocity_command;
int32_t crumple_command_set_velocity(crumple_world* world, const crumple_set_velocity_command* command);

typedef struct { const int64_t *items; size_t count; } crumple_integer_list;
/* Changes a plain body or a vehicle. What is left out stays as it is. */
typedef struct crumple_set_body_command {
    const char* target;
    const double* mass;
    const double* friction;
    const double* restitution;
    /* The layers that it is in, from 0 to 31. */
    crumple_integer_list layers;
    /* The layers that it meets. */
    crumple_integer_list collides_with;
    /* Bodies that share one other than 0 never meet. */
    const int64_t* group;
} crumple_set_body_command;
int32_t crumple_command_set_body(crumple_world* world, const crumple_set_body_command* command);

typedef struct crumple_set_gravity_command {
    /* In m/s². */
    double gravity[3];
} crumple_set_gravity_command;
int32_t crumple_command_set_gravity(crumple_world* world, const crumple_set_gravity_command* command);

/* Does the damage of a hit at the surface nearest the point, and pushes nothing. */
typedef struct crumple_impact_command {
    const char* target;
    double point[3];
    double direction[3];
    double speed;
    /* Whom its events name. */
    const char* by;
} crumple_impact_command;
int32_t crumple_command_impact(crumple_world* world, const crumple_impact_command* command);

/* Damages and pushes, falling to nothing between the radii. */
typedef struct crumple_explode_command {
    double position[3];
    double inner_radius;
    double outer_radius;
    /* In N s on each m² that faces it. */
    double impulse;
    /* Whom its events name. */
    const char* by;
} crumple_explode_command;
int32_t crumple_command_explode(crumple_world* world, const crumple_explode_command* command);

typedef struct crumple_repair_command {
    const char* target;
} crumple_repair_command;
int32_t crumple_command_repair(crumple_world* world, const crumple_repair_command* command);

typedef struct crumple_raycast_command {
    double from[3];
    double to[3];
    /* The layers that it meets. All by default. */
    crumple_integer_list collides_with;
    /* Whose main body it passes through. */
    const char* ignore;
    /* Your own number, which the answer repeats. */
    int64_t id;
} crumple_raycast_command;
int32_t crumple_command_raycast(crumple_world* world, const crumple_raycast_command* command);

typedef struct crumple_sweep_command {
    crumple_shape shape;
    double from[3];
    double to[3];
    /* Degrees about X, Y and Z, or a quaternion. */
    crumple_number_list rotation;
    /* The layers that it meets. All by default. */
    crumple_integer_list collides_with;
    /* Whose main body it passes through. */
    const char* ignore;
    /* Your own number, which the answer repeats. */
    int64_t id;
} crumple_sweep_command;
int32_t crumple_command_sweep(crumple_world* world, const crumple_sweep_command* command);

typedef struct crumple_overlap_command {
    crumple_shape shape;
    double position[3];
    /* Degrees about X, Y and Z, or a quaternion. */
    crumple_number_list rotation;
    /* The layers that it meets. All by default. */
    crumple_integer_list collides_with;
    /* Whose main body it passes through. */
    const char* ignore;
    /* Your own number, which the answer repeats. */
    int64_t id;
} crumple_overlap_command;
int32_t crumple_command_overlap(crumple_world* world, const crumple_overlap_command* command);

/* Sets public data. It has one of the two values, and an empty one removes the key. */
typedef struct crumple_set_data_command {
    const char* key;
    const char* value;
    const char* value_base64;
} crumple_set_data_command;
int32_t crumple_command_set_data(crumple_world* world, const crumple_set_data_command* command);

/* Held until the vehicle's next. */
typedef struct crumple_drive_command {
    const char* target;
    /* From -1 to 1. */
    double throttle;
    /* From 0 to 1. */
    double brake;
    /* From -1 to 1; positive turns right. */
    double steer;
    int32_t handbrake;
    int32_t boost;
    int64_t gear;
    double clutch;
    double pitch;
    double roll;
} crumple_drive_command;
int32_t crumple_command_drive(crumple_world* world, const crumple_drive_command* command);

/* Multiples of what the vehicle's type says, from 0 to 10. One that is left out is 1. */
typedef struct crumple_tune_vehicle_command {
    const char* target;
    const double* power;
    const double* grip;
    const double* brakes;
    const double* steering;
    const double* drag;
} crumple_tune_vehicle_command;
int32_t crumple_command_tune_vehicle(crumple_world* world, const crumple_tune_vehicle_command* command);

typedef struct crumple_burst_tyre_command {
    const char* target;
    const char* part;
} crumple_burst_tyre_command;
int32_t crumple_command_burst_tyre(crumple_world* world, const crumple_burst_tyre_command* command);

/* Until it is repaired. */
typedef struct crumple_stop_engine_command {
    const char* target;
} crumple_stop_engine_command;
int32_t crumple_command_stop_engine(crumple_world* world, const crumple_stop_engine_command* command);

typedef struct crumple_open_part_command {
    const char* target;
    const char* part;
} crumple_open_part_command;
int32_t crumple_command_open_part(crumple_world* world, const crumple_open_part_command* command);

typedef struct crumple_remove_part_command {
    const char* target;
    const char* part;
} crumple_remove_part_command;
int32_t crumple_command_remove_part(crumple_world* world, const crumple_remove_part_command* command);

typedef struct crumple_break_off_command {
    const char* target;
    /* A name or an index. The root by default. */
    const char* group;
} crumple_break_off_command;
int32_t crumple_command_break_off(crumple_world* world, const crumple_break_off_command* command);

typedef struct crumple_delete_command {
    const char* target;
    /* A name or an index. The root by default. */
    const char* group;
} crumple_delete_command;
int32_t crumple_command_delete(crumple_world* world, const crumple_delete_command* command);

typedef struct crumple_damage_command {
    const char* target;
    /* A name or an index. The root by default. */
    const char* group;
    double amount;
} crumple_damage_command;
int32_t crumple_command_damage(crumple_world* world, const crumple_damage_command* command);

typedef struct crumple_restore_command {
    const char* target;
    /* A name or an index. The root by default. */
    const char* group;
} crumple_restore_command;
int32_t crumple_command_restore(crumple_world* world, const crumple_restore_command* command);

typedef struct crumple_unlatch_command {
    const char* target;
    /* A name or an index. The root by default. */
    const char* group;
} crumple_unlatch_command;
int32_t crumple_command_unlatch(crumple_world* world, const crumple_unlatch_command* command);

typedef struct crumple_start_animation_command {
    const char* target;
    /* A name or an index. The root by default. */
    const char* group;
} crumple_start_animation_command;
int32_t crumple_command_start_animation(crumple_world* world, const crumple_start_animation_command* command);

typedef struct crumple_stop_animation_command {
    const char* target;
    /* A name or an index. The root by default. */
    const char* group;
} crumple_stop_animation_command;
int32_t crumple_command_stop_animation(crumple_world* world, const crumple_stop_animation_command* command);

/* Pushes, breaks, dents or cracks the first thing on a ray. */
typedef struct crumple_shot_command {
    double from[3];
    double to[3];
    /* One of object, vehicle, character, ragdoll, weapon, explosion. */
    const char* source;
    /* In N s. */
    double impulse;
    double damage;
    /* Around the hit. */
    double radius;
    /* The shooter, whom it passes through. */
    const char* by;
    /* Your own number, which its events repeat. */
    int64_t id;
} crumple_shot_command;
int32_t crumple_command_shot(crumple_world* world, const crumple_shot_command* command);

/* With an impulse, or with a force for some seconds. It breaks nothing. */
typedef struct crumple_push_command {
    const char* target;
    const char* part;
    /* 3 numbers. The centre of mass by default. */
    const double* point;
    /* 3 numbers. */
    const double* impulse;
    /* 3 numbers. */
    const double* force;
    const double* seconds;
} crumple_push_command;
int32_t crumple_command_push(crumple_world* world, const crumple_push_command* command);

typedef struct crumple_set_flags_command {
    const char* target;
    /* One or a list of no_activation, no_breaking, no_damage, owned and sustained_contacts. As JSON. */
    const char* flags;
} crumple_set_flags_command;
int32_t crumple_command_set_flags(crumple_world* world, const crumple_set_flags_command* command);

typedef struct { const double (*items)[2]; size_t count; } crumple_vec2_list;
/* Multipliers for every breakable. */
typedef struct crumple_tune_breaking_command {
    double strength;
    const double* damage;
    const crumple_source_scales* sources;
    /* Pairs of a speed and a scale. */
    crumple_vec2_list vehicle_curve;
} crumple_tune_breaking_command;
int32_t crumple_command_tune_breaking(crumple_world* world, const crumple_tune_breaking_command* command);

typedef struct crumple_tune_preset_command {
    const char* name;
    const double* toughness;
    const double* strength;
    const double* compression;
    const double* wear_threshold;
    const double* crack_radius;
} crumple_tune_preset_command;
int32_t crumple_command_tune_preset(crumple_world* world, const crumple_tune_preset_command* command);

typedef struct crumple_cap_breaks_command {
    /* Parts that may come off in a tick. 0 lifts it. */
    int64_t cap;
} crumple_cap_breaks_command;
int32_t crumple_command_cap_breaks(crumple_world* world, const crumple_cap_breaks_command* command);

/* Bakes a breakable type, with the keys of a scene. */
typedef struct crumple_add_type_command {
    const char* name;
    /* As JSON. */
    const char* type;
    /* As JSON. */
    const char* shape;
    const char* material;
    /* As JSON. */
    const char* fracture;
    /* As JSON. */
    const char* preset;
} crumple_add_type_command;
int32_t crumple_command_add_type(crumple_world* world, const crumple_add_type_command* command);

typedef struct crumple_spawn_breakable_command {
    const char* name;
    /* One that add_type names. */
    const char* type;
    /* A side, or a list of them. As JSON. */
    const char* anchor;
    const int32_t* bonded;
    /* As JSON. */
    const char* flags;
    double position[3];
    /* Degrees about X, Y and Z, or a quaternion. */
    crumple_number_list rotation;
    double velocity[3];
    /* In rad/s. */
    double angular_velocity[3];
} crumple_spawn_breakable_command;
int32_t crumple_command_spawn_breakable(crumple_world* world, const crumple_spawn_breakable_command* command);

/* Says whom detail follows. A session does this itself. */
typedef struct crumple_set_players_command {
    crumple_text_list entities;
} crumple_set_players_command;
int32_t crumple_command_set_players(crumple_world* world, const crumple_set_players_command* command);

/* Makes a joint, by default a rope. */
typedef struct crumple_attach_command {
    const char* name;
    /* One of fixed, hinge, ball, slider, rod, spring, rope. */
    const char* type;
    const char* body;
    /* The world, if there is none. */
    const char* to;
    /* 3 numbers. In the world. */
    const double* position;
    /* Degrees about X, Y and Z, or a quaternion. */
    crumple_number_list rotation;
    const char* body_part;
    /* 3 numbers. In that entity's frame. */
    const double* body_point;
    const char* to_part;
    /* 3 numbers. */
    const double* to_point;
    double axis[3];
    /* 2 numbers. The lowest and the highest. */
    const double* limits;
    /* In degrees. */
    const double* cone;
    double friction;
    const crumple_motor* motor;
    const crumple_coupling* gear;
    const crumple_coupling* pulley;
    const double* length;
    const double* stiffness;
    double damping;
    const crumple_winch* winch;
    /* What clients draw it as. */
    const char* rope;
    const double* break_force;
    const double* break_torque;
    const int32_t* collide;
} crumple_attach_command;
int32_t crumple_command_attach(crumple_world* world, const crumple_attach_command* command);

/* Winds a tether in or out. A speed of 0 stops it. */
typedef struct crumple_wind_command {
    const char* target;
    const double* length;
    const double* speed;
} crumple_wind_command;
int32_t crumple_command_wind(crumple_world* world, const crumple_wind_command* command);

/* Breaks a joint. */
typedef struct crumple_cut_command {
    const char* target;
    /* The share of a rope that stays on its `to` end. */
    const double* at;
} crumple_cut_command;
int32_t crumple_command_cut(crumple_world* world, const crumple_cut_command* command);

typedef struct crumple_set_motor_command {
    const char* target;
    /* With none, the joint has none. */
    const crumple_motor* motor;
} crumple_set_motor_command;
int32_t crumple_command_set_motor(crumple_world* world, const crumple_set_motor_command* command);

/* Held until the character's next. */
typedef struct crumple_walk_command {
    const char* target;
    double velocity[3];
    int32_t jump;
    /* One of stand, crouch, prone. */
    const char* posture;
    /* 2 numbers. A yaw from +Z toward +X and a pitch upward, in degrees. */
    const double* aim;
    int32_t mantle;
} crumple_walk_command;
int32_t crumple_command_walk(crumple_world* world, const crumple_walk_command* command);

typedef struct crumple_enter_command {
    const char* target;
    /* The nearest by default. */
    const char* vehicle;
    /* The driver's is 0. The first that is free by default. */
    const int64_t* place;
} crumple_enter_command;
int32_t crumple_command_enter(crumple_world* world, const crumple_enter_command* command);

typedef struct crumple_change_place_command {
    const char* target;
    /* The next that is free by default. */
    const int64_t* place;
} crumple_change_place_command;
int32_t crumple_command_change_place(crumple_world* world, const crumple_change_place_command* command);

typedef struct crumple_leave_command {
    const char* target;
} crumple_leave_command;
int32_t crumple_command_leave(crumple_world* world, const crumple_leave_command* command);

typedef struct crumple_pick_up_command {
    const char* target;
    /* The nearest by default. */
    const char* load;
} crumple_pick_up_command;
int32_t crumple_command_pick_up(crumple_world* world, const crumple_pick_up_command* command);

typedef struct crumple_drop_command {
    const char* target;
} crumple_drop_command;
int32_t crumple_command_drop(crumple_world* world, const crumple_drop_command* command);

/* Throws what a character carries, along its aim. */
typedef struct crumple_toss_command {
    const char* target;
    const double* speed;
} crumple_toss_command;
int32_t crumple_command_toss(crumple_world* world, const crumple_toss_command* command);

/* What is left out stays as it is. */
typedef struct crumple_tune_character_command {
    const char* target;
    const double* run_speed;
    const double* sprint_speed;
    const double* jump_height;
} crumple_tune_character_command;
int32_t crumple_command_tune_character(crumple_world* world, const crumple_tune_character_command* command);

typedef struct { const crumple_limb_pose *items; size_t count; } crumple_limb_pose_list;
/* Lets a character fall, or changes its motors if it is down. */
typedef struct crumple_ragdoll_command {
    const char* target;
    /* The share of its strength that each motor has. */
    double power;
    crumple_limb_pose_list limbs;
} crumple_ragdoll_command;
int32_t crumple_command_ragdoll(crumple_world* world, const crumple_ragdoll_command* command);

typedef struct crumple_get_up_command {
    const char* target;
} crumple_get_up_command;
int32_t crumple_command_get_up(crumple_world* world, const crumple_get_up_command* command);

/* Plays one of a character's clips. With none, it stops the last. */
typedef struct crumple_animate_command {
    const char* target;
    const char* clip;
    /* Only from the waist up. */
    int32_t upper;
    int32_t loop;
    /* It stays in its last pose. */
    int32_t hold;
    double speed;
    /* With what share of their strength a ragdoll's motors follow it. */
    double power;
} crumple_animate_command;
int32_t crumple_command_animate(crumple_world* world, const crumple_animate_command* command);

typedef struct crumple_attach_to_bone_command {
    const char* target;
    /* A plain dynamic body. */
    const char* body;
    const char* bone;
    double position[3];
    /* Degrees about X, Y and Z, or a quaternion. */
    crumple_number_list rotation;
} crumple_attach_to_bone_command;
int32_t crumple_command_attach_to_bone(crumple_world* world, const crumple_attach_to_bone_command* command);

typedef struct crumple_detach_from_bone_command {
    const char* target;
    const char* body;
} crumple_detach_from_bone_command;
int32_t crumple_command_detach_from_bone(crumple_world* world, const crumple_detach_from_bone_command* command);

/* Two bodies hit each other. */
typedef struct crumple_contact_event {
    int64_t tick;
    const char* a;
    const char* b;
    const char* body_a;
    const char* body_b;
    double point[3];
    /* From a to b. */
    double normal[3];
    /* At which they were closing. */
    double speed;
    double impulse;
    const char* surface_a;
    const char* surface_b;
} crumple_contact_event;
const crumple_contact_event* crumple_event_as_contact(crumple_world* world, size_t index);

typedef struct crumple_sensor_event {
    int64_t tick;
    const char* sensor;
    const char* entity;
    const char* body;
    /* False when it has left. */
    int32_t entered;
} crumple_sensor_event;
const crumple_sensor_event* crumple_event_as_sensor(crumple_world* world, size_t index);

/* A body has left the world's bounds, and is gone. */
typedef struct crumple_out_of_bounds_event {
    int64_t tick;
    const char* entity;
    const char* body;
    double position[3];
} crumple_out_of_bounds_event;
const crumple_out_of_bounds_event* crumple_event_as_out_of_bounds(crumple_world* world, size_t index);

/* The answer to a raycast or a shot. */
typedef struct crumple_raycast_event {
    int64_t tick;
    const char* hit;
    const char* body;
    /* The ray's end, after a miss. */
    double point[3];
    double normal[3];
    double distance;
    const char* surface;
    int64_t id;
    const char* limb;
} crumple_raycast_event;
const crumple_raycast_event* crumple_event_as_raycast(crumple_world* world, size_t index);

typedef struct crumple_sweep_event {
    int64_t tick;
    const char* hit;
    const char* body;
    double point[3];
    double normal[3];
    double distance;
    const char* surface;
    int64_t id;
} crumple_sweep_event;
const crumple_sweep_event* crumple_event_as_sweep(crumple_world* world, size_t index);

typedef struct crumple_overlap_event {
    int64_t tick;
    crumple_text_list hits;
    int64_t id;
} crumple_overlap_event;
const crumple_overlap_event* crumple_event_as_overlap(crumple_world* world, size_t index);

typedef struct crumple_shot_event {
    int64_t tick;
    const char* by;
    double from[3];
    /* The tick whose poses it met. */
    int64_t seen_tick;
    const char* hit;
    const char* body;
    const char* limb;
    double point[3];
    double damage;
    int64_t id;
} crumple_shot_event;
const crumple_shot_event* crumple_event_as_shot(crumple_world* world, size_t index);

typedef struct crumple_explosion_event {
    int64_t tick;
    const char* by;
    double position[3];
    double inner_radius;
    double outer_radius;
    double impulse;
} crumple_explosion_event;
const crumple_explosion_event* crumple_event_as_explosion(crumple_world* world, size_t index);

/* A command changed nothing. */
typedef struct crumple_refused_event {
    int64_t tick;
    /* Its place among the tick's, if it got that far. */
    int64_t command;
    const char* reason;
    /* Of a query or a shot. */
    int64_t id;
    /* Such as explode. */
    const char* action;
    /* scene, rules, admin, server or player:ID. */
    const char* sender;
} crumple_refused_event;
const crumple_refused_event* crumple_event_as_refused(crumple_world* world, size_t index);

/* Part of a breakable has come off. */
typedef struct crumple_break_event {
    int64_t tick;
    const char* entity;
    double point[3];
    const char* body;
    int64_t group;
    crumple_cause cause;
} crumple_break_event;
const crumple_break_event* crumple_event_as_break(crumple_world* world, size_t index);

/* Nothing of a breakable is anchored any more. */
typedef struct crumple_root_break_event {
    int64_t tick;
    const char* entity;
    crumple_cause cause;
} crumple_root_break_event;
const crumple_root_break_event* crumple_event_as_root_break(crumple_world* world, size_t index);

typedef struct crumple_damage_event {
    int64_t tick;
    const char* entity;
    int64_t group;
    double amount;
    /* What is left. */
    double health;
    crumple_cause cause;
} crumple_damage_event;
const crumple_damage_event* crumple_event_as_damage(crumple_world* world, size_t index);

/* A group has no health left. */
typedef struct crumple_death_event {
    int64_t tick;
    const char* entity;
    int64_t group;
    crumple_cause cause;
} crumple_death_event;
const crumple_death_event* crumple_event_as_death(crumple_world* world, size_t index);

typedef struct crumple_sustained_contact_event {
    int64_t tick;
    const char* entity;
    int64_t group;
    const char* other;
    double point[3];
    double force;
} crumple_sustained_contact_event;
const crumple_sustained_contact_event* crumple_event_as_sustained_contact(crumple_world* world, size_t index);

/* Small pieces have left the simulation. */
typedef struct crumple_debris_event {
    int64_t tick;
    const char* entity;
    crumple_integer_list groups;
    /* As JSON. */
    const char* placement;
    double mass;
} crumple_debris_event;
const crumple_debris_event* crumple_event_as_debris(crumple_world* world, size_t index);

/* A breakable's loose pieces are gone, to make room. */
typedef struct crumple_retire_event {
    int64_t tick;
    const char* entity;
} crumple_retire_event;
const crumple_retire_event* crumple_event_as_retire(crumple_world* world, size_t index);

typedef struct crumple_unlatch_event {
    int64_t tick;
    const char* entity;
    int64_t group;
    const char* body;
    crumple_cause cause;
} crumple_unlatch_event;
const crumple_unlatch_event* crumple_event_as_unlatch(crumple_world* world, size_t index);

/* A breakable's group or a vehicle's part has swung shut. */
typedef struct crumple_latch_event {
    int64_t tick;
    const char* entity;
    int64_t group;
    const char* part;
} crumple_latch_event;
const crumple_latch_event* crumple_event_as_latch(crumple_world* world, size_t index);

/* A bond is near its strength, or beyond it. */
typedef struct crumple_strain_event {
    int64_t tick;
    const char* entity;
    int64_t group;
    double point[3];
    /* Its stress over its strength. */
    double load;
} crumple_strain_event;
const crumple_strain_event* crumple_event_as_strain(crumple_world* world, size_t index);

typedef struct crumple_effect_event {
    int64_t tick;
    const char* entity;
    int64_t group;
    const char* name;
    double point[3];
} crumple_effect_event;
const crumple_effect_event* crumple_event_as_effect(crumple_world* world, size_t index);

typedef struct crumple_dent_event {
    int64_t tick;
    const char* entity;
    double point[3];
    /* Added since its last. */
    double depth;
    const char* by;
} crumple_dent_event;
const crumple_dent_event* crumple_event_as_dent(crumple_world* world, size_t index);

/* A damage zone has reached a higher level. */
typedef struct crumple_zone_event {
    int64_t tick;
    const char* entity;
    const char* zone;
    int64_t level;
    double point[3];
    double depth;
    const char* by;
} crumple_zone_event;
const crumple_zone_event* crumple_event_as_zone(crumple_world* world, size_t index);

typedef struct crumple_open_event {
    int64_t tick;
    const char* entity;
    const char* part;
    const char* body;
} crumple_open_event;
const crumple_open_event* crumple_event_as_open(crumple_world* world, size_t index);

typedef struct crumple_detach_event {
    int64_t tick;
    const char* entity;
    const char* part;
    const char* body;
} crumple_detach_event;
const crumple_detach_event* crumple_event_as_detach(crumple_world* world, size_t index);

typedef struct crumple_shatter_event {
    int64_t tick;
    const char* entity;
    const char* part;
    double point[3];
} crumple_shatter_event;
const crumple_shatter_event* crumple_event_as_shatter(crumple_world* world, size_t index);

typedef struct crumple_crack_event {
    int64_t tick;
    const char* entity;
    const char* part;
    double point[3];
} crumple_crack_event;
const crumple_crack_event* crumple_event_as_crack(crumple_world* world, size_t index);

typedef struct crumple_burst_event {
    int64_t tick;
    const char* entity;
    const char* part;
    double point[3];
} crumple_burst_event;
const crumple_burst_event* crumple_event_as_burst(crumple_world* world, size_t index);

typedef struct crumple_jam_event {
    int64_t tick;
    const char* entity;
    const char* part;
} crumple_jam_event;
const crumple_jam_event* crumple_event_as_jam(crumple_world* world, size_t index);

typedef struct crumple_engine_stop_event {
    int64_t tick;
    const char* entity;
} crumple_engine_stop_event;
const crumple_engine_stop_event* crumple_event_as_engine_stop(crumple_world* world, size_t index);

typedef struct crumple_joint_break_event {
    int64_t tick;
    const char* entity;
    double point[3];
    /* One of load, command, lost, reach. */
    const char* cause;
} crumple_joint_break_event;
const crumple_joint_break_event* crumple_event_as_joint_break(crumple_world* world, size_t index);

/* A winch has stopped by itself. */
typedef struct crumple_winch_event {
    int64_t tick;
    const char* entity;
    double length;
    int32_t stalled;
} crumple_winch_event;
const crumple_winch_event* crumple_event_as_winch(crumple_world* world, size_t index);

/* A player's spare buttons or axes have changed. */
typedef struct crumple_input_event {
    int64_t tick;
    const char* entity;
    int64_t buttons;
    double axes[4];
    int64_t seen_tick;
} crumple_input_event;
const crumple_input_event* crumple_event_as_input(crumple_world* world, size_t index);

typedef struct crumple_boarding_event {
    int64_t tick;
    const char* entity;
    const char* vehicle;
    /* False when it has left. */
    int32_t entered;
    int64_t place;
} crumple_boarding_event;
const crumple_boarding_event* crumple_event_as_boarding(crumple_world* world, size_t index);

typedef struct crumple_change_place_event {
    int64_t tick;
    const char* entity;
    const char* vehicle;
    int64_t place;
} crumple_change_place_event;
const crumple_change_place_event* crumple_event_as_change_place(crumple_world* world, size_t index);

typedef struct crumple_carry_event {
    int64_t tick;
    const char* entity;
    const char* load;
    /* False when it has let go. */
    int32_t held;
    /* What it was thrown at. */
    double speed;
} crumple_carry_event;
const crumple_carry_event* crumple_event_as_carry(crumple_world* world, size_t index);

typedef struct crumple_landing_event {
    int64_t tick;
    const char* entity;
    const char* ground;
    double point[3];
    double speed;
} crumple_landing_event;
const crumple_landing_event* crumple_event_as_landing(crumple_world* world, size_t index);

typedef struct crumple_ragdoll_event {
    int64_t tick;
    const char* entity;
    /* False when it has got up. */
    int32_t down;
    const char* by;
    const char* cause;
    /* How hard. */
    double speed;
} crumple_ragdoll_event;
const crumple_ragdoll_event* crumple_event_as_ragdoll(crumple_world* world, size_t index);

/* Public data has changed. */
typedef struct crumple_data_event {
    int64_t tick;
    const char* key;
    const char* value;
} crumple_data_event;
const crumple_data_event* crumple_event_as_data(crumple_world* world, size_t index);

typedef struct crumple_world_table {
    /* 3 numbers. */
    const double* gravity;
    int64_t tick_rate;
    const int32_t* sleep;
    int64_t seed;
    const double* contact_event_speed;
    double debris_size;
} crumple_world_table;

typedef struct crumple_body_table {
    const char* name;
    double position[3];
    /* Degrees about X, Y and Z, or a quaternion. */
    crumple_number_list rotation;
    double velocity[3];
    /* In rad/s. */
    double angular_velocity[3];
    /* As "#rrggbb". */
    const char* colour;
    crumple_text_list tags;
    /* The layers that it is in, from 0 to 31. */
    crumple_integer_list layers;
    /* The layers that it meets. */
    crumple_integer_list collides_with;
    /* Bodies that share one other than 0 never meet. */
    const int64_t* group;
    crumple_shape shape;
    /* One of dynamic, static, kinematic. */
    const char* motion;
    double mass;
    double density;
    const double* friction;
    double restitution;
    double rolling_resistance;
    double linear_damping;
    double angular_damping;
    const double* gravity_scale;
    const char* surface;
    int32_t sensor;
} crumple_body_table;

typedef struct crumple_breakable_table {
    const char* name;
    double position[3];
    /* Degrees about X, Y and Z, or a quaternion. */
    crumple_number_list rotation;
    double velocity[3];
    /* In rad/s. */
    double angular_velocity[3];
    /* As "#rrggbb". */
    const char* colour;
    crumple_text_list tags;
    const crumple_shape* shape;
    /* A built-in type or a file. */
    const char* type;
    const char* material;
    const char* anchor;
    const int32_t* bonded;
    /* As JSON. */
    const char* fracture;
} crumple_breakable_table;

typedef struct crumple_vehicle_table {
    const char* name;
    double position[3];
    /* Degrees about X, Y and Z, or a quaternion. */
    crumple_number_list rotation;
    double velocity[3];
    /* In rad/s. */
    double angular_velocity[3];
    /* As "#rrggbb". */
    const char* colour;
    crumple_text_list tags;
    /* The layers that it is in, from 0 to 31. */
    crumple_integer_list layers;
    /* The layers that it meets. */
    crumple_integer_list collides_with;
    /* Bodies that share one other than 0 never meet. */
    const int64_t* group;
    /* A built-in type or a file. */
    const char* type;
    const int32_t* seat;
} crumple_vehicle_table;

typedef struct crumple_character_table {
    const char* name;
    /* Of its feet. */
    double position[3];
    /* Degrees about X, Y and Z, or a quaternion. */
    crumple_number_list rotation;
    /* As "#rrggbb". */
    const char* colour;
    crumple_text_list tags;
    const char* model;
    const int32_t* seat;
    const double* run_speed;
    const double* jump_height;
} crumple_character_table;

typedef struct crumple_joint_table {
    const char* name;
    /* One of fixed, hinge, ball, slider, rod, spring, rope. */
    const char* type;
    const char* body;
    /* The world, if there is none. */
    const char* to;
    /* 3 numbers. In the world. */
    const double* position;
    /* Degrees about X, Y and Z, or a quaternion. */
    crumple_number_list rotation;
    const char* body_part;
    /* 3 numbers. In that entity's frame. */
    const double* body_point;
    const char* to_part;
    /* 3 numbers. */
    const double* to_point;
    double axis[3];
    /* 2 numbers. The lowest and the highest. */
    const double* limits;
    /* In degrees. */
    const double* cone;
    double friction;
    const crumple_motor* motor;
    const crumple_coupling* gear;
    const crumple_coupling* pulley;
    const double* length;
    const double* stiffness;
    double damping;
    const crumple_winch* winch;
    /* What clients draw it as. */
    const char* rope;
    const double* break_force;
    const double* break_torque;
    const int32_t* collide;
} crumple_joint_table;

typedef struct crumple_place_table {
    const char* name;
    const char* prefab;
    double position[3];
    /* Degrees about X, Y and Z, or a quaternion. */
    crumple_number_list rotation;
    int64_t count;
    double step[3];
} crumple_place_table;

typedef struct { const crumple_body_table *items; size_t count; } crumple_body_table_list;
typedef struct { const crumple_breakable_table *items; size_t count; } crumple_breakable_table_list;
typedef struct { const crumple_vehicle_table *items; size_t count; } crumple_vehicle_table_list;
typedef struct { const crumple_character_table *items; size_t count; } crumple_character_table_list;
typedef struct { const crumple_joint_table *items; size_t count; } crumple_joint_table_list;
typedef struct { const crumple_place_table *items; size_t count; } crumple_place_table_list;
typedef struct crumple_scene_table {
    /* Files whose tables and prefabs join these. */
    crumple_text_list include;
    const crumple_world_table* world;
    crumple_body_table_list body;
    crumple_breakable_table_list breakable;
    crumple_vehicle_table_list vehicle;
    crumple_character_table_list character;
    crumple_joint_table_list joint;
    crumple_place_table_list place;
} crumple_scene_table;

#ifdef __cplusplus
}
#endif

#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */
