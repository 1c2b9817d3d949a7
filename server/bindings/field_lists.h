// Made by scripts/generate_bindings.py from api/model.toml. Do not edit it.
// clang-format off
#pragma once

#include "crumple/rules.h"
#include "crumple/world_c_types.h"
#include "server/bindings/field_form.h"

namespace crumple::server {

void list_fields(OneOf<Shape, crumple_shape> auto& all, auto&& visit) {
    visit("box", all.box, FieldForm::kUnlessZero);
    visit("sphere", all.sphere, FieldForm::kUnlessZero);
    visit("capsule", all.capsule, FieldForm::kUnlessZero);
    visit("cylinder", all.cylinder, FieldForm::kUnlessZero);
    visit("hull", all.hull, FieldForm::kUnlessZero);
}

void list_fields(OneOf<Motor, crumple_motor> auto& all, auto&& visit) {
    visit("strength", all.strength, FieldForm::kRequired);
    visit("speed", all.speed, FieldForm::kOptional);
    visit("target", all.target, FieldForm::kOptional);
    visit("pose", all.pose, FieldForm::kUnlessZero);
    visit("frequency", all.frequency, FieldForm::kUnlessZero);
    visit("damping_ratio", all.damping_ratio, FieldForm::kOptional);
}

void list_fields(OneOf<Winch, crumple_winch> auto& all, auto&& visit) {
    visit("min", all.min, FieldForm::kUnlessZero);
    visit("max", all.max, FieldForm::kOptional);
    visit("speed", all.speed, FieldForm::kOptional);
    visit("force", all.force, FieldForm::kOptional);
}

void list_fields(OneOf<Coupling, crumple_coupling> auto& all, auto&& visit) {
    visit("joint", all.joint, FieldForm::kRequired);
    visit("ratio", all.ratio, FieldForm::kUnlessZero);
}

void list_fields(OneOf<LimbPose, crumple_limb_pose> auto& all, auto&& visit) {
    visit("name", all.name, FieldForm::kRequired);
    visit("rotation", all.rotation, FieldForm::kUnlessZero);
    visit("power", all.power, FieldForm::kOptional);
}

void list_fields(OneOf<SourceScales, crumple_source_scales> auto& all, auto&& visit) {
    visit("object", all.object, FieldForm::kOptional);
    visit("vehicle", all.vehicle, FieldForm::kOptional);
    visit("character", all.character, FieldForm::kOptional);
    visit("ragdoll", all.ragdoll, FieldForm::kOptional);
    visit("weapon", all.weapon, FieldForm::kOptional);
    visit("explosion", all.explosion, FieldForm::kOptional);
}

void list_fields(OneOf<Cause, crumple_cause> auto& all, auto&& visit) {
    visit("kind", all.kind, FieldForm::kUnlessZero);
    visit("by", all.by, FieldForm::kUnlessZero);
}

void list_fields(OneOf<EntityPose, crumple_entity_pose> auto& all, auto&& visit) {
    visit("position", all.position, FieldForm::kUnlessZero);
    visit("rotation", all.rotation, FieldForm::kUnlessZero);
}

void list_fields(OneOf<EntityState, crumple_entity_state> auto& all, auto&& visit) {
    visit("pose", all.pose, FieldForm::kRequired);
    visit("velocity", all.velocity, FieldForm::kUnlessZero);
    visit("angular_velocity", all.angular_velocity, FieldForm::kUnlessZero);
    visit("origin", all.origin, FieldForm::kRequired);
    visit("name", all.name, FieldForm::kUnlessZero);
    visit("kind", all.kind, FieldForm::kUnlessZero);
    visit("tags", all.tags, FieldForm::kUnlessZero);
    visit("mass", all.mass, FieldForm::kUnlessZero);
    visit("asleep", all.asleep, FieldForm::kUnlessZero);
}

void list_fields(OneOf<RayResult, crumple_ray_result> auto& all, auto&& visit) {
    visit("entity", all.entity, FieldForm::kUnlessZero);
    visit("point", all.point, FieldForm::kUnlessZero);
    visit("normal", all.normal, FieldForm::kUnlessZero);
    visit("body", all.body, FieldForm::kUnlessZero);
    visit("distance", all.distance, FieldForm::kUnlessZero);
    visit("surface", all.surface, FieldForm::kUnlessZero);
    visit("limb", all.limb, FieldForm::kUnlessZero);
}

void list_fields(OneOf<ZoneDamage, crumple_zone_damage> auto& all, auto&& visit) {
    visit("name", all.name, FieldForm::kUnlessZero);
    visit("level", all.level, FieldForm::kUnlessZero);
    visit("levels", all.levels, FieldForm::kUnlessZero);
}

void list_fields(OneOf<WheelState, crumple_wheel_state> auto& all, auto&& visit) {
    visit("name", all.name, FieldForm::kUnlessZero);
    visit("contact", all.contact, FieldForm::kUnlessZero);
    visit("burst", all.burst, FieldForm::kUnlessZero);
    visit("lost", all.lost, FieldForm::kUnlessZero);
}

void list_fields(OneOf<Occupant, crumple_occupant> auto& all, auto&& visit) {
    visit("entity", all.entity, FieldForm::kUnlessZero);
    visit("place", all.place, FieldForm::kUnlessZero);
}

void list_fields(OneOf<EntityDetails, crumple_entity_details> auto& all, auto&& visit) {
    visit("bodies", all.bodies, FieldForm::kUnlessZero);
    visit("pieces", all.pieces, FieldForm::kUnlessZero);
    visit("standing", all.standing, FieldForm::kUnlessZero);
    visit("damage", all.damage, FieldForm::kUnlessZero);
    visit("zones", all.zones, FieldForm::kUnlessZero);
    visit("engine_stopped", all.engine_stopped, FieldForm::kUnlessZero);
    visit("wheels", all.wheels, FieldForm::kUnlessZero);
    visit("occupants", all.occupants, FieldForm::kUnlessZero);
    visit("joints", all.joints, FieldForm::kUnlessZero);
    visit("vehicle", all.vehicle, FieldForm::kUnlessZero);
    visit("load", all.load, FieldForm::kUnlessZero);
    visit("down", all.down, FieldForm::kUnlessZero);
    visit("posture", all.posture, FieldForm::kUnlessZero);
    visit("broken", all.broken, FieldForm::kUnlessZero);
    visit("length", all.length, FieldForm::kUnlessZero);
}

void list_fields(OneOf<Player> auto& all, auto&& visit) {
    visit("id", all.id, FieldForm::kRequired);
    visit("name", all.name, FieldForm::kRequired);
    visit("seat", all.seat, FieldForm::kRequired);
    visit("team", all.team, FieldForm::kRequired);
}

void list_fields(OneOf<Input> auto& all, auto&& visit) {
    visit("throttle", all.throttle, FieldForm::kUnlessZero);
    visit("brake", all.brake, FieldForm::kUnlessZero);
    visit("steer", all.steer, FieldForm::kUnlessZero);
    visit("handbrake", all.handbrake, FieldForm::kUnlessZero);
    visit("boost", all.boost, FieldForm::kUnlessZero);
    visit("gear", all.gear, FieldForm::kUnlessZero);
    visit("clutch", all.clutch, FieldForm::kUnlessZero);
    visit("pitch", all.pitch, FieldForm::kUnlessZero);
    visit("roll", all.roll, FieldForm::kUnlessZero);
    visit("buttons", all.buttons, FieldForm::kUnlessZero);
    visit("axes", all.axes, FieldForm::kUnlessZero);
    visit("walk", all.walk, FieldForm::kUnlessZero);
    visit("jump", all.jump, FieldForm::kUnlessZero);
    visit("use", all.use, FieldForm::kUnlessZero);
    visit("posture", all.posture, FieldForm::kUnlessZero);
    visit("aim", all.aim, FieldForm::kOptionalVec2);
    visit("sprint", all.sprint, FieldForm::kUnlessZero);
    visit("mantle", all.mantle, FieldForm::kUnlessZero);
    visit("grab", all.grab, FieldForm::kUnlessZero);
    visit("toss", all.toss, FieldForm::kUnlessZero);
    visit("next_place", all.next_place, FieldForm::kUnlessZero);
}

void list_fields(OneOf<commands::Spawn, crumple_spawn_command> auto& all, auto&& visit) {
    visit("name", all.name, FieldForm::kRequired);
    visit("like", all.like, FieldForm::kRequired);
    visit("position", all.position, FieldForm::kUnlessZero);
    visit("rotation", all.rotation, FieldForm::kUnlessZero);
    visit("velocity", all.velocity, FieldForm::kUnlessZero);
    visit("angular_velocity", all.angular_velocity, FieldForm::kUnlessZero);
    visit("colour", all.colour, FieldForm::kUnlessZero);
}

void list_fields(OneOf<commands::Place, crumple_place_command> auto& all, auto&& visit) {
    visit("name", all.name, FieldForm::kRequired);
    visit("prefab", all.prefab, FieldForm::kRequired);
    visit("position", all.position, FieldForm::kUnlessZero);
    visit("rotation", all.rotation, FieldForm::kUnlessZero);
    visit("colour", all.colour, FieldForm::kUnlessZero);
    visit("tags", all.tags, FieldForm::kUnlessZero);
}

void list_fields(OneOf<commands::Remove, crumple_remove_command> auto& all, auto&& visit) {
    visit("target", all.target, FieldForm::kRequired);
}

void list_fields(OneOf<commands::Teleport, crumple_teleport_command> auto& all, auto&& visit) {
    visit("target", all.target, FieldForm::kRequired);
    visit("position", all.position, FieldForm::kRequired);
    visit("rotation", all.rotation, FieldForm::kUnlessZero);
}

void list_fields(OneOf<commands::SetVelocity, crumple_set_velocity_command> auto& all, auto&& visit) {
    visit("target", all.target, FieldForm::kRequired);
    visit("velocity", all.velocity, FieldForm::kUnlessZero);
    visit("angular_velocity", all.angular_velocity, FieldForm::kUnlessZero);
}

void list_fields(OneOf<commands::SetBody, crumple_set_body_command> auto& all, auto&& visit) {
    visit("target", all.target, FieldForm::kRequired);
    visit("mass", all.mass, FieldForm::kOptional);
    visit("friction", all.friction, FieldForm::kOptional);
    visit("restitution", all.restitution, FieldForm::kOptional);
    visit("layers", all.layers, FieldForm::kOptional);
    visit("collides_with", all.collides_with, FieldForm::kOptional);
    visit("group", all.group, FieldForm::kOptional);
}

void list_fields(OneOf<commands::SetGravity, crumple_set_gravity_command> auto& all, auto&& visit) {
    visit("gravity", all.gravity, FieldForm::kRequired);
}

void list_fields(OneOf<commands::Impact, crumple_impact_command> auto& all, auto&& visit) {
    visit("target", all.target, FieldForm::kRequired);
    visit("point", all.point, FieldForm::kRequired);
    visit("direction", all.direction, FieldForm::kRequired);
    visit("speed", all.speed, FieldForm::kRequired);
    visit("by", all.by, FieldForm::kUnlessZero);
}

void list_fields(OneOf<commands::Explode, crumple_explode_command> auto& all, auto&& visit) {
    visit("position", all.position, FieldForm::kRequired);
    visit("inner_radius", all.inner_radius, FieldForm::kUnlessZero);
    visit("outer_radius", all.outer_radius, FieldForm::kRequired);
    visit("impulse", all.impulse, FieldForm::kRequired);
    visit("by", all.by, FieldForm::kUnlessZero);
}

void list_fields(OneOf<commands::Repair, crumple_repair_command> auto& all, auto&& visit) {
    visit("target", all.target, FieldForm::kRequired);
}

void list_fields(OneOf<commands::Raycast, crumple_raycast_command> auto& all, auto&& visit) {
    visit("from", all.from, FieldForm::kRequired);
    visit("to", all.to, FieldForm::kRequired);
    visit("collides_with", all.collides_with, FieldForm::kOptional);
    visit("ignore", all.ignore, FieldForm::kUnlessZero);
    visit("id", all.id, FieldForm::kUnlessZero);
}

void list_fields(OneOf<commands::Sweep, crumple_sweep_command> auto& all, auto&& visit) {
    visit("shape", all.shape, FieldForm::kRequired);
    visit("from", all.from, FieldForm::kRequired);
    visit("to", all.to, FieldForm::kRequired);
    visit("rotation", all.rotation, FieldForm::kUnlessZero);
    visit("collides_with", all.collides_with, FieldForm::kOptional);
    visit("ignore", all.ignore, FieldForm::kUnlessZero);
    visit("id", all.id, FieldForm::kUnlessZero);
}

void list_fields(OneOf<commands::Overlap, crumple_overlap_command> auto& all, auto&& visit) {
    visit("shape", all.shape, FieldForm::kRequired);
    visit("position", all.position, FieldForm::kRequired);
    visit("rotation", all.rotation, FieldForm::kUnlessZero);
    visit("collides_with", all.collides_with, FieldForm::kOptional);
    visit("ignore", all.ignore, FieldForm::kUnlessZero);
    visit("id", all.id, FieldForm::kUnlessZero);
}

void list_fields(OneOf<commands::SetData, crumple_set_data_command> auto& all, auto&& visit) {
    visit("key", all.key, FieldForm::kRequired);
    visit("value", all.value, FieldForm::kOptional);
    visit("value_base64", all.value_base64, FieldForm::kOptional);
}

void list_fields(OneOf<commands::Drive, crumple_drive_command> auto& all, auto&& visit) {
    visit("target", all.target, FieldForm::kRequired);
    visit("throttle", all.throttle, FieldForm::kUnlessZero);
    visit("brake", all.brake, FieldForm::kUnlessZero);
    visit("steer", all.steer, FieldForm::kUnlessZero);
    visit("handbrake", all.handbrake, FieldForm::kUnlessZero);
    visit("boost", all.boost, FieldForm::kUnlessZero);
    visit("gear", all.gear, FieldForm::kUnlessZero);
    visit("clutch", all.clutch, FieldForm::kUnlessZero);
    visit("pitch", all.pitch, FieldForm::kUnlessZero);
    visit("roll", all.roll, FieldForm::kUnlessZero);
}

void list_fields(OneOf<commands::TuneVehicle, crumple_tune_vehicle_command> auto& all, auto&& visit) {
    visit("target", all.target, FieldForm::kRequired);
    visit("power", all.power, FieldForm::kOptional);
    visit("grip", all.grip, FieldForm::kOptional);
    visit("brakes", all.brakes, FieldForm::kOptional);
    visit("steering", all.steering, FieldForm::kOptional);
    visit("drag", all.drag, FieldForm::kOptional);
}

void list_fields(OneOf<commands::BurstTyre, crumple_burst_tyre_command> auto& all, auto&& visit) {
    visit("target", all.target, FieldForm::kRequired);
    visit("part", all.part, FieldForm::kRequired);
}

void list_fields(OneOf<commands::StopEngine, crumple_stop_engine_command> auto& all, auto&& visit) {
    visit("target", all.target, FieldForm::kRequired);
}

void list_fields(OneOf<commands::OpenPart, crumple_open_part_command> auto& all, auto&& visit) {
    visit("target", all.target, FieldForm::kRequired);
    visit("part", all.part, FieldForm::kRequired);
}

void list_fields(OneOf<commands::RemovePart, crumple_remove_part_command> auto& all, auto&& visit) {
    visit("target", all.target, FieldForm::kRequired);
    visit("part", all.part, FieldForm::kRequired);
}

void list_fields(OneOf<commands::BreakOff, crumple_break_off_command> auto& all, auto&& visit) {
    visit("target", all.target, FieldForm::kRequired);
    visit("group", all.group, FieldForm::kUnlessZero);
}

void list_fields(OneOf<commands::Delete, crumple_delete_command> auto& all, auto&& visit) {
    visit("target", all.target, FieldForm::kRequired);
    visit("group", all.group, FieldForm::kUnlessZero);
}

void list_fields(OneOf<commands::Damage, crumple_damage_command> auto& all, auto&& visit) {
    visit("target", all.target, FieldForm::kRequired);
    visit("group", all.group, FieldForm::kUnlessZero);
    visit("amount", all.amount, FieldForm::kRequired);
}

void list_fields(OneOf<commands::Restore, crumple_restore_command> auto& all, auto&& visit) {
    visit("target", all.target, FieldForm::kRequired);
    visit("group", all.group, FieldForm::kUnlessZero);
}

void list_fields(OneOf<commands::Unlatch, crumple_unlatch_command> auto& all, auto&& visit) {
    visit("target", all.target, FieldForm::kRequired);
    visit("group", all.group, FieldForm::kUnlessZero);
}

void list_fields(OneOf<commands::StartAnimation, crumple_start_animation_command> auto& all, auto&& visit) {
    visit("target", all.target, FieldForm::kRequired);
    visit("group", all.group, FieldForm::kUnlessZero);
}

void list_fields(OneOf<commands::StopAnimation, crumple_stop_animation_command> auto& all, auto&& visit) {
    visit("target", all.target, FieldForm::kRequired);
    visit("group", all.group, FieldForm::kUnlessZero);
}

void list_fields(OneOf<commands::Shot, crumple_shot_command> auto& all, auto&& visit) {
    visit("from", all.from, FieldForm::kRequired);
    visit("to", all.to, FieldForm::kRequired);
    visit("source", all.source, FieldForm::kUnlessZero);
    visit("impulse", all.impulse, FieldForm::kUnlessZero);
    visit("damage", all.damage, FieldForm::kUnlessZero);
    visit("radius", all.radius, FieldForm::kUnlessZero);
    visit("by", all.by, FieldForm::kUnlessZero);
    visit("id", all.id, FieldForm::kUnlessZero);
}

void list_fields(OneOf<commands::Push, crumple_push_command> auto& all, auto&& visit) {
    visit("target", all.target, FieldForm::kRequired);
    visit("part", all.part, FieldForm::kUnlessZero);
    visit("point", all.point, FieldForm::kOptionalVec3);
    visit("impulse", all.impulse, FieldForm::kOptionalVec3);
    visit("force", all.force, FieldForm::kOptionalVec3);
    visit("seconds", all.seconds, FieldForm::kOptional);
}

void list_fields(OneOf<commands::SetFlags, crumple_set_flags_command> auto& all, auto&& visit) {
    visit("target", all.target, FieldForm::kRequired);
    visit("flags", all.flags, FieldForm::kJson);
}

void list_fields(OneOf<commands::TuneBreaking, crumple_tune_breaking_command> auto& all, auto&& visit) {
    visit("strength", all.strength, FieldForm::kUnlessZero);
    visit("damage", all.damage, FieldForm::kOptional);
    visit("sources", all.sources, FieldForm::kOptional);
    visit("vehicle_curve", all.vehicle_curve, FieldForm::kUnlessZero);
}

void list_fields(OneOf<commands::TunePreset, crumple_tune_preset_command> auto& all, auto&& visit) {
    visit("name", all.name, FieldForm::kRequired);
    visit("toughness", all.toughness, FieldForm::kOptional);
    visit("strength", all.strength, FieldForm::kOptional);
    visit("compression", all.compression, FieldForm::kOptional);
    visit("wear_threshold", all.wear_threshold, FieldForm::kOptional);
    visit("crack_radius", all.crack_radius, FieldForm::kOptional);
}

void list_fields(OneOf<commands::CapBreaks, crumple_cap_breaks_command> auto& all, auto&& visit) {
    visit("cap", all.cap, FieldForm::kRequired);
}

void list_fields(OneOf<commands::AddType, crumple_add_type_command> auto& all, auto&& visit) {
    visit("name", all.name, FieldForm::kRequired);
    visit("type", all.type, FieldForm::kJson);
    visit("shape", all.shape, FieldForm::kJson);
    visit("material", all.material, FieldForm::kUnlessZero);
    visit("fracture", all.fracture, FieldForm::kJson);
    visit("preset", all.preset, FieldForm::kJson);
}

void list_fields(OneOf<commands::SpawnBreakable, crumple_spawn_breakable_command> auto& all, auto&& visit) {
    visit("name", all.name, FieldForm::kRequired);
    visit("type", all.type, FieldForm::kRequired);
    visit("anchor", all.anchor, FieldForm::kJson);
    visit("bonded", all.bonded, FieldForm::kOptional);
    visit("flags", all.flags, FieldForm::kJson);
    visit("position", all.position, FieldForm::kUnlessZero);
    visit("rotation", all.rotation, FieldForm::kUnlessZero);
    visit("velocity", all.velocity, FieldForm::kUnlessZero);
    visit("angular_velocity", all.angular_velocity, FieldForm::kUnlessZero);
}

void list_fields(OneOf<commands::SetPlayers, crumple_set_players_command> auto& all, auto&& visit) {
    visit("entities", all.entities, FieldForm::kUnlessZero);
}

void list_fields(OneOf<commands::Attach, crumple_attach_command> auto& all, auto&& visit) {
    visit("name", all.name, FieldForm::kRequired);
    visit("type", all.type, FieldForm::kUnlessZero);
    visit("body", all.body, FieldForm::kRequired);
    visit("to", all.to, FieldForm::kUnlessZero);
    visit("position", all.position, FieldForm::kOptionalVec3);
    visit("rotation", all.rotation, FieldForm::kUnlessZero);
    visit("body_part", all.body_part, FieldForm::kUnlessZero);
    visit("body_point", all.body_point, FieldForm::kOptionalVec3);
    visit("to_part", all.to_part, FieldForm::kUnlessZero);
    visit("to_point", all.to_point, FieldForm::kOptionalVec3);
    visit("axis", all.axis, FieldForm::kUnlessZero);
    visit("limits", all.limits, FieldForm::kOptionalVec2);
    visit("cone", all.cone, FieldForm::kOptional);
    visit("friction", all.friction, FieldForm::kUnlessZero);
    visit("motor", all.motor, FieldForm::kOptional);
    visit("gear", all.gear, FieldForm::kOptional);
    visit("pulley", all.pulley, FieldForm::kOptional);
    visit("length", all.length, FieldForm::kOptional);
    visit("stiffness", all.stiffness, FieldForm::kOptional);
    visit("damping", all.damping, FieldForm::kUnlessZero);
    visit("winch", all.winch, FieldForm::kOptional);
    visit("rope", all.rope, FieldForm::kUnlessZero);
    visit("break_force", all.break_force, FieldForm::kOptional);
    visit("break_torque", all.break_torque, FieldForm::kOptional);
    visit("collide", all.collide, FieldForm::kOptional);
}

void list_fields(OneOf<commands::Wind, crumple_wind_command> auto& all, auto&& visit) {
    visit("target", all.target, FieldForm::kRequired);
    visit("length", all.length, FieldForm::kOptional);
    visit("speed", all.speed, FieldForm::kOptional);
}

void list_fields(OneOf<commands::Cut, crumple_cut_command> auto& all, auto&& visit) {
    visit("target", all.target, FieldForm::kRequired);
    visit("at", all.at, FieldForm::kOptional);
}

void list_fields(OneOf<commands::SetMotor, crumple_set_motor_command> auto& all, auto&& visit) {
    visit("target", all.target, FieldForm::kRequired);
    visit("motor", all.motor, FieldForm::kOptional);
}

void list_fields(OneOf<commands::Walk, crumple_walk_command> auto& all, auto&& visit) {
    visit("target", all.target, FieldForm::kRequired);
    visit("velocity", all.velocity, FieldForm::kUnlessZero);
    visit("jump", all.jump, FieldForm::kUnlessZero);
    visit("posture", all.posture, FieldForm::kUnlessZero);
    visit("aim", all.aim, FieldForm::kOptionalVec2);
    visit("mantle", all.mantle, FieldForm::kUnlessZero);
}

void list_fields(OneOf<commands::Enter, crumple_enter_command> auto& all, auto&& visit) {
    visit("target", all.target, FieldForm::kRequired);
    visit("vehicle", all.vehicle, FieldForm::kUnlessZero);
    visit("place", all.place, FieldForm::kOptional);
}

void list_fields(OneOf<commands::ChangePlace, crumple_change_place_command> auto& all, auto&& visit) {
    visit("target", all.target, FieldForm::kRequired);
    visit("place", all.place, FieldForm::kOptional);
}

void list_fields(OneOf<commands::Leave, crumple_leave_command> auto& all, auto&& visit) {
    visit("target", all.target, FieldForm::kRequired);
}

void list_fields(OneOf<commands::PickUp, crumple_pick_up_command> auto& all, auto&& visit) {
    visit("target", all.target, FieldForm::kRequired);
    visit("load", all.load, FieldForm::kUnlessZero);
}

void list_fields(OneOf<commands::Drop, crumple_drop_command> auto& all, auto&& visit) {
    visit("target", all.target, FieldForm::kRequired);
}

void list_fields(OneOf<commands::Toss, crumple_toss_command> auto& all, auto&& visit) {
    visit("target", all.target, FieldForm::kRequired);
    visit("speed", all.speed, FieldForm::kOptional);
}

void list_fields(OneOf<commands::TuneCharacter, crumple_tune_character_command> auto& all, auto&& visit) {
    visit("target", all.target, FieldForm::kRequired);
    visit("run_speed", all.run_speed, FieldForm::kOptional);
    visit("sprint_speed", all.sprint_speed, FieldForm::kOptional);
    visit("jump_height", all.jump_height, FieldForm::kOptional);
}

void list_fields(OneOf<commands::Ragdoll, crumple_ragdoll_command> auto& all, auto&& visit) {
    visit("target", all.target, FieldForm::kRequired);
    visit("power", all.power, FieldForm::kUnlessZero);
    visit("limbs", all.limbs, FieldForm::kByName);
}

void list_fields(OneOf<commands::GetUp, crumple_get_up_command> auto& all, auto&& visit) {
    visit("target", all.target, FieldForm::kRequired);
}

void list_fields(OneOf<commands::Animate, crumple_animate_command> auto& all, auto&& visit) {
    visit("target", all.target, FieldForm::kRequired);
    visit("clip", all.clip, FieldForm::kUnlessZero);
    visit("upper", all.upper, FieldForm::kUnlessZero);
    visit("loop", all.loop, FieldForm::kUnlessZero);
    visit("hold", all.hold, FieldForm::kUnlessZero);
    visit("speed", all.speed, FieldForm::kUnlessZero);
    visit("power", all.power, FieldForm::kUnlessZero);
}

void list_fields(OneOf<commands::AttachToBone, crumple_attach_to_bone_command> auto& all, auto&& visit) {
    visit("target", all.target, FieldForm::kRequired);
    visit("body", all.body, FieldForm::kRequired);
    visit("bone", all.bone, FieldForm::kRequired);
    visit("position", all.position, FieldForm::kUnlessZero);
    visit("rotation", all.rotation, FieldForm::kUnlessZero);
}

void list_fields(OneOf<commands::DetachFromBone, crumple_detach_from_bone_command> auto& all, auto&& visit) {
    visit("target", all.target, FieldForm::kRequired);
    visit("body", all.body, FieldForm::kRequired);
}

void list_fields(OneOf<events::Contact, crumple_contact_event> auto& all, auto&& visit) {
    visit("tick", all.tick, FieldForm::kUnlessZero);
    visit("a", all.a, FieldForm::kUnlessZero);
    visit("b", all.b, FieldForm::kUnlessZero);
    visit("body_a", all.body_a, FieldForm::kUnlessZero);
    visit("body_b", all.body_b, FieldForm::kUnlessZero);
    visit("point", all.point, FieldForm::kUnlessZero);
    visit("normal", all.normal, FieldForm::kUnlessZero);
    visit("speed", all.speed, FieldForm::kUnlessZero);
    visit("impulse", all.impulse, FieldForm::kUnlessZero);
    visit("surface_a", all.surface_a, FieldForm::kUnlessZero);
    visit("surface_b", all.surface_b, FieldForm::kUnlessZero);
}

void list_fields(OneOf<events::Sensor, crumple_sensor_event> auto& all, auto&& visit) {
    visit("tick", all.tick, FieldForm::kUnlessZero);
    visit("sensor", all.sensor, FieldForm::kUnlessZero);
    visit("entity", all.entity, FieldForm::kUnlessZero);
    visit("body", all.body, FieldForm::kUnlessZero);
    visit("entered", all.entered, FieldForm::kUnlessZero);
}

void list_fields(OneOf<events::OutOfBounds, crumple_out_of_bounds_event> auto& all, auto&& visit) {
    visit("tick", all.tick, FieldForm::kUnlessZero);
    visit("entity", all.entity, FieldForm::kUnlessZero);
    visit("body", all.body, FieldForm::kUnlessZero);
    visit("position", all.position, FieldForm::kUnlessZero);
}

void list_fields(OneOf<events::Raycast, crumple_raycast_event> auto& all, auto&& visit) {
    visit("tick", all.tick, FieldForm::kUnlessZero);
    visit("hit", all.hit, FieldForm::kUnlessZero);
    visit("body", all.body, FieldForm::kUnlessZero);
    visit("point", all.point, FieldForm::kUnlessZero);
    visit("normal", all.normal, FieldForm::kUnlessZero);
    visit("distance", all.distance, FieldForm::kUnlessZero);
    visit("surface", all.surface, FieldForm::kUnlessZero);
    visit("id", all.id, FieldForm::kUnlessZero);
    visit("limb", all.limb, FieldForm::kUnlessZero);
}

void list_fields(OneOf<events::Sweep, crumple_sweep_event> auto& all, auto&& visit) {
    visit("tick", all.tick, FieldForm::kUnlessZero);
    visit("hit", all.hit, FieldForm::kUnlessZero);
    visit("body", all.body, FieldForm::kUnlessZero);
    visit("point", all.point, FieldForm::kUnlessZero);
    visit("normal", all.normal, FieldForm::kUnlessZero);
    visit("distance", all.distance, FieldForm::kUnlessZero);
    visit("surface", all.surface, FieldForm::kUnlessZero);
    visit("id", all.id, FieldForm::kUnlessZero);
}

void list_fields(OneOf<events::Overlap, crumple_overlap_event> auto& all, auto&& visit) {
    visit("tick", all.tick, FieldForm::kUnlessZero);
    visit("hits", all.hits, FieldForm::kUnlessZero);
    visit("id", all.id, FieldForm::kUnlessZero);
}

void list_fields(OneOf<events::Shot, crumple_shot_event> auto& all, auto&& visit) {
    visit("tick", all.tick, FieldForm::kUnlessZero);
    visit("by", all.by, FieldForm::kUnlessZero);
    visit("from", all.from, FieldForm::kUnlessZero);
    visit("seen_tick", all.seen_tick, FieldForm::kUnlessZero);
    visit("hit", all.hit, FieldForm::kUnlessZero);
    visit("body", all.body, FieldForm::kUnlessZero);
    visit("limb", all.limb, FieldForm::kUnlessZero);
    visit("point", all.point, FieldForm::kUnlessZero);
    visit("damage", all.damage, FieldForm::kUnlessZero);
    visit("id", all.id, FieldForm::kUnlessZero);
}

void list_fields(OneOf<events::Explosion, crumple_explosion_event> auto& all, auto&& visit) {
    visit("tick", all.tick, FieldForm::kUnlessZero);
    visit("by", all.by, FieldForm::kUnlessZero);
    visit("position", all.position, FieldForm::kUnlessZero);
    visit("inner_radius", all.inner_radius, FieldForm::kUnlessZero);
    visit("outer_radius", all.outer_radius, FieldForm::kUnlessZero);
    visit("impulse", all.impulse, FieldForm::kUnlessZero);
}

void list_fields(OneOf<events::Refused, crumple_refused_event> auto& all, auto&& visit) {
    visit("tick", all.tick, FieldForm::kUnlessZero);
    visit("command", all.command, FieldForm::kUnlessZero);
    visit("reason", all.reason, FieldForm::kUnlessZero);
    visit("id", all.id, FieldForm::kUnlessZero);
    visit("action", all.action, FieldForm::kUnlessZero);
    visit("sender", all.sender, FieldForm::kUnlessZero);
}

void list_fields(OneOf<events::Break, crumple_break_event> auto& all, auto&& visit) {
    visit("tick", all.tick, FieldForm::kUnlessZero);
    visit("entity", all.entity, FieldForm::kUnlessZero);
    visit("point", all.point, FieldForm::kUnlessZero);
    visit("body", all.body, FieldForm::kUnlessZero);
    visit("group", all.group, FieldForm::kUnlessZero);
    visit("cause", all.cause, FieldForm::kRequired);
}

void list_fields(OneOf<events::RootBreak, crumple_root_break_event> auto& all, auto&& visit) {
    visit("tick", all.tick, FieldForm::kUnlessZero);
    visit("entity", all.entity, FieldForm::kUnlessZero);
    visit("cause", all.cause, FieldForm::kRequired);
}

void list_fields(OneOf<events::Damage, crumple_damage_event> auto& all, auto&& visit) {
    visit("tick", all.tick, FieldForm::kUnlessZero);
    visit("entity", all.entity, FieldForm::kUnlessZero);
    visit("group", all.group, FieldForm::kUnlessZero);
    visit("amount", all.amount, FieldForm::kUnlessZero);
    visit("health", all.health, FieldForm::kUnlessZero);
    visit("cause", all.cause, FieldForm::kRequired);
}

void list_fields(OneOf<events::Death, crumple_death_event> auto& all, auto&& visit) {
    visit("tick", all.tick, FieldForm::kUnlessZero);
    visit("entity", all.entity, FieldForm::kUnlessZero);
    visit("group", all.group, FieldForm::kUnlessZero);
    visit("cause", all.cause, FieldForm::kRequired);
}

void list_fields(OneOf<events::SustainedContact, crumple_sustained_contact_event> auto& all, auto&& visit) {
    visit("tick", all.tick, FieldForm::kUnlessZero);
    visit("entity", all.entity, FieldForm::kUnlessZero);
    visit("group", all.group, FieldForm::kUnlessZero);
    visit("other", all.other, FieldForm::kUnlessZero);
    visit("point", all.point, FieldForm::kUnlessZero);
    visit("force", all.force, FieldForm::kUnlessZero);
}

void list_fields(OneOf<events::Debris, crumple_debris_event> auto& all, auto&& visit) {
    visit("tick", all.tick, FieldForm::kUnlessZero);
    visit("entity", all.entity, FieldForm::kUnlessZero);
    visit("groups", all.groups, FieldForm::kUnlessZero);
    visit("placement", all.placement, FieldForm::kJson);
    visit("mass", all.mass, FieldForm::kUnlessZero);
}

void list_fields(OneOf<events::Retire, crumple_retire_event> auto& all, auto&& visit) {
    visit("tick", all.tick, FieldForm::kUnlessZero);
    visit("entity", all.entity, FieldForm::kUnlessZero);
}

void list_fields(OneOf<events::Unlatch, crumple_unlatch_event> auto& all, auto&& visit) {
    visit("tick", all.tick, FieldForm::kUnlessZero);
    visit("entity", all.entity, FieldForm::kUnlessZero);
    visit("group", all.group, FieldForm::kUnlessZero);
    visit("body", all.body, FieldForm::kUnlessZero);
    visit("cause", all.cause, FieldForm::kRequired);
}

void list_fields(OneOf<events::Latch, crumple_latch_event> auto& all, auto&& visit) {
    visit("tick", all.tick, FieldForm::kUnlessZero);
    visit("entity", all.entity, FieldForm::kUnlessZero);
    visit("group", all.group, FieldForm::kUnlessZero);
    visit("part", all.part, FieldForm::kUnlessZero);
}

void list_fields(OneOf<events::Strain, crumple_strain_event> auto& all, auto&& visit) {
    visit("tick", all.tick, FieldForm::kUnlessZero);
    visit("entity", all.entity, FieldForm::kUnlessZero);
    visit("group", all.group, FieldForm::kUnlessZero);
    visit("point", all.point, FieldForm::kUnlessZero);
    visit("load", all.load, FieldForm::kUnlessZero);
}

void list_fields(OneOf<events::Effect, crumple_effect_event> auto& all, auto&& visit) {
    visit("tick", all.tick, FieldForm::kUnlessZero);
    visit("entity", all.entity, FieldForm::kUnlessZero);
    visit("group", all.group, FieldForm::kUnlessZero);
    visit("name", all.name, FieldForm::kUnlessZero);
    visit("point", all.point, FieldForm::kUnlessZero);
}

void list_fields(OneOf<events::Dent, crumple_dent_event> auto& all, auto&& visit) {
    visit("tick", all.tick, FieldForm::kUnlessZero);
    visit("entity", all.entity, FieldForm::kUnlessZero);
    visit("point", all.point, FieldForm::kUnlessZero);
    visit("depth", all.depth, FieldForm::kUnlessZero);
    visit("by", all.by, FieldForm::kUnlessZero);
}

void list_fields(OneOf<events::Zone, crumple_zone_event> auto& all, auto&& visit) {
    visit("tick", all.tick, FieldForm::kUnlessZero);
    visit("entity", all.entity, FieldForm::kUnlessZero);
    visit("zone", all.zone, FieldForm::kUnlessZero);
    visit("level", all.level, FieldForm::kUnlessZero);
    visit("point", all.point, FieldForm::kUnlessZero);
    visit("depth", all.depth, FieldForm::kUnlessZero);
    visit("by", all.by, FieldForm::kUnlessZero);
}

void list_fields(OneOf<events::Open, crumple_open_event> auto& all, auto&& visit) {
    visit("tick", all.tick, FieldForm::kUnlessZero);
    visit("entity", all.entity, FieldForm::kUnlessZero);
    visit("part", all.part, FieldForm::kUnlessZero);
    visit("body", all.body, FieldForm::kUnlessZero);
}

void list_fields(OneOf<events::Detach, crumple_detach_event> auto& all, auto&& visit) {
    visit("tick", all.tick, FieldForm::kUnlessZero);
    visit("entity", all.entity, FieldForm::kUnlessZero);
    visit("part", all.part, FieldForm::kUnlessZero);
    visit("body", all.body, FieldForm::kUnlessZero);
}

void list_fields(OneOf<events::Shatter, crumple_shatter_event> auto& all, auto&& visit) {
    visit("tick", all.tick, FieldForm::kUnlessZero);
    visit("entity", all.entity, FieldForm::kUnlessZero);
    visit("part", all.part, FieldForm::kUnlessZero);
    visit("point", all.point, FieldForm::kUnlessZero);
}

void list_fields(OneOf<events::Crack, crumple_crack_event> auto& all, auto&& visit) {
    visit("tick", all.tick, FieldForm::kUnlessZero);
    visit("entity", all.entity, FieldForm::kUnlessZero);
    visit("part", all.part, FieldForm::kUnlessZero);
    visit("point", all.point, FieldForm::kUnlessZero);
}

void list_fields(OneOf<events::Burst, crumple_burst_event> auto& all, auto&& visit) {
    visit("tick", all.tick, FieldForm::kUnlessZero);
    visit("entity", all.entity, FieldForm::kUnlessZero);
    visit("part", all.part, FieldForm::kUnlessZero);
    visit("point", all.point, FieldForm::kUnlessZero);
}

void list_fields(OneOf<events::Jam, crumple_jam_event> auto& all, auto&& visit) {
    visit("tick", all.tick, FieldForm::kUnlessZero);
    visit("entity", all.entity, FieldForm::kUnlessZero);
    visit("part", all.part, FieldForm::kUnlessZero);
}

void list_fields(OneOf<events::EngineStop, crumple_engine_stop_event> auto& all, auto&& visit) {
    visit("tick", all.tick, FieldForm::kUnlessZero);
    visit("entity", all.entity, FieldForm::kUnlessZero);
}

void list_fields(OneOf<events::JointBreak, crumple_joint_break_event> auto& all, auto&& visit) {
    visit("tick", all.tick, FieldForm::kUnlessZero);
    visit("entity", all.entity, FieldForm::kUnlessZero);
    visit("point", all.point, FieldForm::kUnlessZero);
    visit("cause", all.cause, FieldForm::kUnlessZero);
}

void list_fields(OneOf<events::Winch, crumple_winch_event> auto& all, auto&& visit) {
    visit("tick", all.tick, FieldForm::kUnlessZero);
    visit("entity", all.entity, FieldForm::kUnlessZero);
    visit("length", all.length, FieldForm::kUnlessZero);
    visit("stalled", all.stalled, FieldForm::kUnlessZero);
}

void list_fields(OneOf<events::Input, crumple_input_event> auto& all, auto&& visit) {
    visit("tick", all.tick, FieldForm::kUnlessZero);
    visit("entity", all.entity, FieldForm::kUnlessZero);
    visit("buttons", all.buttons, FieldForm::kUnlessZero);
    visit("axes", all.axes, FieldForm::kUnlessZero);
    visit("seen_tick", all.seen_tick, FieldForm::kUnlessZero);
}

void list_fields(OneOf<events::Boarding, crumple_boarding_event> auto& all, auto&& visit) {
    visit("tick", all.tick, FieldForm::kUnlessZero);
    visit("entity", all.entity, FieldForm::kUnlessZero);
    visit("vehicle", all.vehicle, FieldForm::kUnlessZero);
    visit("entered", all.entered, FieldForm::kUnlessZero);
    visit("place", all.place, FieldForm::kUnlessZero);
}

void list_fields(OneOf<events::ChangePlace, crumple_change_place_event> auto& all, auto&& visit) {
    visit("tick", all.tick, FieldForm::kUnlessZero);
    visit("entity", all.entity, FieldForm::kUnlessZero);
    visit("vehicle", all.vehicle, FieldForm::kUnlessZero);
    visit("place", all.place, FieldForm::kUnlessZero);
}

void list_fields(OneOf<events::Carry, crumple_carry_event> auto& all, auto&& visit) {
    visit("tick", all.tick, FieldForm::kUnlessZero);
    visit("entity", all.entity, FieldForm::kUnlessZero);
    visit("load", all.load, FieldForm::kUnlessZero);
    visit("held", all.held, FieldForm::kUnlessZero);
    visit("speed", all.speed, FieldForm::kUnlessZero);
}

void list_fields(OneOf<events::Landing, crumple_landing_event> auto& all, auto&& visit) {
    visit("tick", all.tick, FieldForm::kUnlessZero);
    visit("entity", all.entity, FieldForm::kUnlessZero);
    visit("ground", all.ground, FieldForm::kUnlessZero);
    visit("point", all.point, FieldForm::kUnlessZero);
    visit("speed", all.speed, FieldForm::kUnlessZero);
}

void list_fields(OneOf<events::Ragdoll, crumple_ragdoll_event> auto& all, auto&& visit) {
    visit("tick", all.tick, FieldForm::kUnlessZero);
    visit("entity", all.entity, FieldForm::kUnlessZero);
    visit("down", all.down, FieldForm::kUnlessZero);
    visit("by", all.by, FieldForm::kUnlessZero);
    visit("cause", all.cause, FieldForm::kUnlessZero);
    visit("speed", all.speed, FieldForm::kUnlessZero);
}

void list_fields(OneOf<events::Data, crumple_data_event> auto& all, auto&& visit) {
    visit("tick", all.tick, FieldForm::kUnlessZero);
    visit("key", all.key, FieldForm::kUnlessZero);
    visit("value", all.value, FieldForm::kUnlessZero);
}

void list_fields(OneOf<tables::World, crumple_world_table> auto& all, auto&& visit) {
    visit("gravity", all.gravity, FieldForm::kOptionalVec3);
    visit("tick_rate", all.tick_rate, FieldForm::kUnlessZero);
    visit("sleep", all.sleep, FieldForm::kOptional);
    visit("seed", all.seed, FieldForm::kUnlessZero);
    visit("contact_event_speed", all.contact_event_speed, FieldForm::kOptional);
    visit("debris_size", all.debris_size, FieldForm::kUnlessZero);
}

void list_fields(OneOf<tables::Body, crumple_body_table> auto& all, auto&& visit) {
    visit("name", all.name, FieldForm::kRequired);
    visit("position", all.position, FieldForm::kUnlessZero);
    visit("rotation", all.rotation, FieldForm::kUnlessZero);
    visit("velocity", all.velocity, FieldForm::kUnlessZero);
    visit("angular_velocity", all.angular_velocity, FieldForm::kUnlessZero);
    visit("colour", all.colour, FieldForm::kUnlessZero);
    visit("tags", all.tags, FieldForm::kUnlessZero);
    visit("layers", all.layers, FieldForm::kOptional);
    visit("collides_with", all.collides_with, FieldForm::kOptional);
    visit("group", all.group, FieldForm::kOptional);
    visit("shape", all.shape, FieldForm::kRequired);
    visit("motion", all.motion, FieldForm::kUnlessZero);
    visit("mass", all.mass, FieldForm::kUnlessZero);
    visit("density", all.density, FieldForm::kUnlessZero);
    visit("friction", all.friction, FieldForm::kOptional);
    visit("restitution", all.restitution, FieldForm::kUnlessZero);
    visit("rolling_resistance", all.rolling_resistance, FieldForm::kUnlessZero);
    visit("linear_damping", all.linear_damping, FieldForm::kUnlessZero);
    visit("angular_damping", all.angular_damping, FieldForm::kUnlessZero);
    visit("gravity_scale", all.gravity_scale, FieldForm::kOptional);
    visit("surface", all.surface, FieldForm::kUnlessZero);
    visit("sensor", all.sensor, FieldForm::kUnlessZero);
}

void list_fields(OneOf<tables::Breakable, crumple_breakable_table> auto& all, auto&& visit) {
    visit("name", all.name, FieldForm::kRequired);
    visit("position", all.position, FieldForm::kUnlessZero);
    visit("rotation", all.rotation, FieldForm::kUnlessZero);
    visit("velocity", all.velocity, FieldForm::kUnlessZero);
    visit("angular_velocity", all.angular_velocity, FieldForm::kUnlessZero);
    visit("colour", all.colour, FieldForm::kUnlessZero);
    visit("tags", all.tags, FieldForm::kUnlessZero);
    visit("shape", all.shape, FieldForm::kOptional);
    visit("type", all.type, FieldForm::kUnlessZero);
    visit("material", all.material, FieldForm::kUnlessZero);
    visit("anchor", all.anchor, FieldForm::kUnlessZero);
    visit("bonded", all.bonded, FieldForm::kOptional);
    visit("fracture", all.fracture, FieldForm::kJson);
}

void list_fields(OneOf<tables::Vehicle, crumple_vehicle_table> auto& all, auto&& visit) {
    visit("name", all.name, FieldForm::kRequired);
    visit("position", all.position, FieldForm::kUnlessZero);
    visit("rotation", all.rotation, FieldForm::kUnlessZero);
    visit("velocity", all.velocity, FieldForm::kUnlessZero);
    visit("angular_velocity", all.angular_velocity, FieldForm::kUnlessZero);
    visit("colour", all.colour, FieldForm::kUnlessZero);
    visit("tags", all.tags, FieldForm::kUnlessZero);
    visit("layers", all.layers, FieldForm::kOptional);
    visit("collides_with", all.collides_with, FieldForm::kOptional);
    visit("group", all.group, FieldForm::kOptional);
    visit("type", all.type, FieldForm::kRequired);
    visit("seat", all.seat, FieldForm::kOptional);
}

void list_fields(OneOf<tables::Character, crumple_character_table> auto& all, auto&& visit) {
    visit("name", all.name, FieldForm::kRequired);
    visit("position", all.position, FieldForm::kUnlessZero);
    visit("rotation", all.rotation, FieldForm::kUnlessZero);
    visit("colour", all.colour, FieldForm::kUnlessZero);
    visit("tags", all.tags, FieldForm::kUnlessZero);
    visit("model", all.model, FieldForm::kUnlessZero);
    visit("seat", all.seat, FieldForm::kOptional);
    visit("run_speed", all.run_speed, FieldForm::kOptional);
    visit("jump_height", all.jump_height, FieldForm::kOptional);
}

void list_fields(OneOf<tables::Joint, crumple_joint_table> auto& all, auto&& visit) {
    visit("name", all.name, FieldForm::kRequired);
    visit("type", all.type, FieldForm::kUnlessZero);
    visit("body", all.body, FieldForm::kRequired);
    visit("to", all.to, FieldForm::kUnlessZero);
    visit("position", all.position, FieldForm::kOptionalVec3);
    visit("rotation", all.rotation, FieldForm::kUnlessZero);
    visit("body_part", all.body_part, FieldForm::kUnlessZero);
    visit("body_point", all.body_point, FieldForm::kOptionalVec3);
    visit("to_part", all.to_part, FieldForm::kUnlessZero);
    visit("to_point", all.to_point, FieldForm::kOptionalVec3);
    visit("axis", all.axis, FieldForm::kUnlessZero);
    visit("limits", all.limits, FieldForm::kOptionalVec2);
    visit("cone", all.cone, FieldForm::kOptional);
    visit("friction", all.friction, FieldForm::kUnlessZero);
    visit("motor", all.motor, FieldForm::kOptional);
    visit("gear", all.gear, FieldForm::kOptional);
    visit("pulley", all.pulley, FieldForm::kOptional);
    visit("length", all.length, FieldForm::kOptional);
    visit("stiffness", all.stiffness, FieldForm::kOptional);
    visit("damping", all.damping, FieldForm::kUnlessZero);
    visit("winch", all.winch, FieldForm::kOptional);
    visit("rope", all.rope, FieldForm::kUnlessZero);
    visit("break_force", all.break_force, FieldForm::kOptional);
    visit("break_torque", all.break_torque, FieldForm::kOptional);
    visit("collide", all.collide, FieldForm::kOptional);
}

void list_fields(OneOf<tables::Place, crumple_place_table> auto& all, auto&& visit) {
    visit("name", all.name, FieldForm::kRequired);
    visit("prefab", all.prefab, FieldForm::kRequired);
    visit("position", all.position, FieldForm::kUnlessZero);
    visit("rotation", all.rotation, FieldForm::kUnlessZero);
    visit("count", all.count, FieldForm::kUnlessZero);
    visit("step", all.step, FieldForm::kUnlessZero);
}

void list_fields(OneOf<tables::Scene, crumple_scene_table> auto& all, auto&& visit) {
    visit("include", all.include, FieldForm::kUnlessZero);
    visit("world", all.world, FieldForm::kOptional);
    visit("body", all.body, FieldForm::kUnlessZero);
    visit("breakable", all.breakable, FieldForm::kUnlessZero);
    visit("vehicle", all.vehicle, FieldForm::kUnlessZero);
    visit("character", all.character, FieldForm::kUnlessZero);
    visit("joint", all.joint, FieldForm::kUnlessZero);
    visit("place", all.place, FieldForm::kUnlessZero);
}

}  // namespace crumple::server

#define CRUMPLE_FOR_EACH_COMMAND(X) \
    X(Spawn, spawn) \
    X(Place, place) \
    X(Remove, remove) \
    X(Teleport, teleport) \
    X(SetVelocity, set_velocity) \
    X(SetBody, set_body) \
    X(SetGravity, set_gravity) \
    X(Impact, impact) \
    X(Explode, explode) \
    X(Repair, repair) \
    X(Raycast, raycast) \
    X(Sweep, sweep) \
    X(Overlap, overlap) \
    X(SetData, set_data) \
    X(Drive, drive) \
    X(TuneVehicle, tune_vehicle) \
    X(BurstTyre, burst_tyre) \
    X(StopEngine, stop_engine) \
    X(OpenPart, open_part) \
    X(RemovePart, remove_part) \
    X(BreakOff, break_off) \
    X(Delete, delete) \
    X(Damage, damage) \
    X(Restore, restore) \
    X(Unlatch, unlatch) \
    X(StartAnimation, start_animation) \
    X(StopAnimation, stop_animation) \
    X(Shot, shot) \
    X(Push, push) \
    X(SetFlags, set_flags) \
    X(TuneBreaking, tune_breaking) \
    X(TunePreset, tune_preset) \
    X(CapBreaks, cap_breaks) \
    X(AddType, add_type) \
    X(SpawnBreakable, spawn_breakable) \
    X(SetPlayers, set_players) \
    X(Attach, attach) \
    X(Wind, wind) \
    X(Cut, cut) \
    X(SetMotor, set_motor) \
    X(Walk, walk) \
    X(Enter, enter) \
    X(ChangePlace, change_place) \
    X(Leave, leave) \
    X(PickUp, pick_up) \
    X(Drop, drop) \
    X(Toss, toss) \
    X(TuneCharacter, tune_character) \
    X(Ragdoll, ragdoll) \
    X(GetUp, get_up) \
    X(Animate, animate) \
    X(AttachToBone, attach_to_bone) \
    X(DetachFromBone, detach_from_bone)

#define CRUMPLE_FOR_EACH_EVENT(X) \
    X(Contact, contact) \
    X(Sensor, sensor) \
    X(OutOfBounds, out_of_bounds) \
    X(Raycast, raycast) \
    X(Sweep, sweep) \
    X(Overlap, overlap) \
    X(Shot, shot) \
    X(Explosion, explosion) \
    X(Refused, refused) \
    X(Break, break) \
    X(RootBreak, root_break) \
    X(Damage, damage) \
    X(Death, death) \
    X(SustainedContact, sustained_contact) \
    X(Debris, debris) \
    X(Retire, retire) \
    X(Unlatch, unlatch) \
    X(Latch, latch) \
    X(Strain, strain) \
    X(Effect, effect) \
    X(Dent, dent) \
    X(Zone, zone) \
    X(Open, open) \
    X(Detach, detach) \
    X(Shatter, shatter) \
    X(Crack, crack) \
    X(Burst, burst) \
    X(Jam, jam) \
    X(EngineStop, engine_stop) \
    X(JointBreak, joint_break) \
    X(Winch, winch) \
    X(Input, input) \
    X(Boarding, boarding) \
    X(ChangePlace, change_place) \
    X(Carry, carry) \
    X(Landing, landing) \
    X(Ragdoll, ragdoll) \
    X(Data, data)
