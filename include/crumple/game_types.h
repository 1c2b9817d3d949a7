// Made by scripts/generate_bindings.py from api/model.toml. Do not edit it.
// Commands, events and the answers to queries, with the keys that scenes and traces give them.
// clang-format off
// NOLINTBEGIN(readability-redundant-member-init)
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace crumple {

/// One of these forms.
struct Shape {
    /// Full extents.
    std::array<double, 3> box{};
    /// The radius.
    double sphere{};
    /// The radius, and the length between the centres of its ends, along Y.
    std::array<double, 2> capsule{};
    /// The radius, and the length along Y.
    std::array<double, 2> cylinder{};
    /// The points that it wraps.
    std::vector<std::array<double, 3>> hull{};
};

/// It has one of speed, target and pose.
struct Motor {
    /// Its greatest torque or force.
    double strength{};
    /// In rad/s or m/s.
    std::optional<double> speed{};
    /// An angle or a travel.
    std::optional<double> target{};
    /// For a ball joint. Degrees about X, Y and Z, or a quaternion.
    std::vector<double> pose{};
    /// Of the spring that pulls to a target or a pose.
    double frequency{};
    std::optional<double> damping_ratio{};
};

/// Limits on winding a tether.
struct Winch {
    double min{};
    std::optional<double> max{};
    std::optional<double> speed{};
    /// It stalls under a greater pull.
    std::optional<double> force{};
};

/// Makes a joint move with another.
struct Coupling {
    std::string joint{};
    double ratio{};
};

/// Where one limb departs from a ragdoll's defaults.
struct LimbPose {
    std::string name{};
    /// From the rest pose, within its parent. Degrees about X, Y and Z, or a quaternion.
    std::vector<double> rotation{};
    std::optional<double> power{};
};

/// What an impulse from each source counts for.
struct SourceScales {
    std::optional<double> object{};
    std::optional<double> vehicle{};
    std::optional<double> character{};
    std::optional<double> ragdoll{};
    std::optional<double> weapon{};
    std::optional<double> explosion{};
};

/// Why something broke.
struct Cause {
    /// A source, such as weapon or explosion; or load, joint or command.
    std::string kind{};
    /// For a load, whoever damaged the structure in the last 10 s.
    std::string by{};
};

struct EntityPose {
    std::array<double, 3> position{};
    /// [x, y, z, w]
    std::array<double, 4> rotation{0, 0, 0, 1};
};

struct EntityState {
    /// Of its main body. One that has none stays where it was spawned.
    EntityPose pose{};
    std::array<double, 3> velocity{};
    std::array<double, 3> angular_velocity{};
    /// Where it was spawned.
    EntityPose origin{};
    std::string name{};
    /// One of body, breakable, vehicle, character, joint, water, flag, effect.
    std::string kind{};
    std::vector<std::string> tags{};
    /// Of its main body.
    double mass{};
    bool asleep{};
};

struct RayResult {
    std::string entity{};
    std::array<double, 3> point{};
    std::array<double, 3> normal{};
    /// The entity's name, or ENTITY/PART.
    std::string body{};
    double distance{};
    std::string surface{};
    /// Of a character.
    std::string limb{};
};

struct ZoneDamage {
    std::string name{};
    /// From 0.
    std::int64_t level{};
    /// The highest that it can reach.
    std::int64_t levels{};
};

struct WheelState {
    /// As burst_tyre takes it.
    std::string name{};
    bool contact{};
    bool burst{};
    bool lost{};
};

struct Occupant {
    std::string entity{};
    /// The driver's is 0.
    std::int64_t place{};
};

/// All about an entity that takes more work to find. What does not apply to its kind is 0 or empty.
struct EntityDetails {
    /// Its main body, and all that has come off.
    std::vector<std::string> bodies{};
    /// Of a breakable, when it is whole.
    std::int64_t pieces{};
    /// The share of a breakable's mass that is still in its main body.
    double standing{};
    /// From 0 to 1: the worst zone's share of its levels, or what a breakable has lost.
    double damage{};
    std::vector<ZoneDamage> zones{};
    bool engine_stopped{};
    std::vector<WheelState> wheels{};
    std::vector<Occupant> occupants{};
    /// Those that hold it now.
    std::vector<std::string> joints{};
    /// What a character sits in.
    std::string vehicle{};
    /// What a character carries.
    std::string load{};
    /// A character is a ragdoll.
    bool down{};
    /// One of stand, crouch, prone.
    std::string posture{};
    /// Of a joint.
    bool broken{};
    /// Of a tether.
    double length{};
};

}  // namespace crumple

namespace crumple::commands {

/// Adds an undamaged copy of an entity, with its looks and tags.
struct Spawn {
    static constexpr std::string_view kAction = "spawn";
    std::string name{};
    std::string like{};
    std::array<double, 3> position{};
    /// Degrees about X, Y and Z, or a quaternion.
    std::vector<double> rotation{};
    std::array<double, 3> velocity{};
    /// In rad/s.
    std::array<double, 3> angular_velocity{};
    /// As "#rrggbb".
    std::string colour{};
};

/// Adds the entities of one of the scene's prefabs.
struct Place {
    static constexpr std::string_view kAction = "place";
    std::string name{};
    std::string prefab{};
    std::array<double, 3> position{};
    /// Degrees about X, Y and Z, or a quaternion.
    std::vector<double> rotation{};
    /// As "#rrggbb".
    std::string colour{};
    /// Beside the prefab's own.
    std::vector<std::string> tags{};
};

/// Removes an entity with all its pieces.
struct Remove {
    static constexpr std::string_view kAction = "remove";
    std::string target{};
};

/// Moves it at once. It keeps its velocity.
struct Teleport {
    static constexpr std::string_view kAction = "teleport";
    std::string target{};
    std::array<double, 3> position{};
    /// Degrees about X, Y and Z, or a quaternion.
    std::vector<double> rotation{};
};

struct SetVelocity {
    static constexpr std::string_view kAction = "set_velocity";
    std::string target{};
    std::array<double, 3> velocity{};
    /// In rad/s.
    std::array<double, 3> angular_velocity{};
};

/// Changes a plain body or a vehicle. What is left out stays as it is.
struct SetBody {
    static constexpr std::string_view kAction = "set_body";
    std::string target{};
    std::optional<double> mass{};
    std::optional<double> friction{};
    std::optional<double> restitution{};
    /// The layers that it is in, from 0 to 31.
    std::optional<std::vector<std::int64_t>> layers{};
    /// The layers that it meets.
    std::optional<std::vector<std::int64_t>> collides_with{};
    /// Bodies that share one other than 0 never meet.
    std::optional<std::int64_t> group{};
};

struct SetGravity {
    static constexpr std::string_view kAction = "set_gravity";
    /// In m/s².
    std::array<double, 3> gravity{};
};

/// Does the damage of a hit at the surface nearest the point, and pushes nothing.
struct Impact {
    static constexpr std::string_view kAction = "impact";
    std::string target{};
    std::array<double, 3> point{};
    std::array<double, 3> direction{};
    double speed{};
    /// Whom its events name.
    std::string by{};
};

/// Damages and pushes, falling to nothing between the radii.
struct Explode {
    static constexpr std::string_view kAction = "explode";
    std::array<double, 3> position{};
    double inner_radius{};
    double outer_radius{};
    /// In N s on each m² that faces it.
    double impulse{};
    /// Whom its events name.
    std::string by{};
};

struct Repair {
    static constexpr std::string_view kAction = "repair";
    std::string target{};
};

struct Raycast {
    static constexpr std::string_view kAction = "raycast";
    std::array<double, 3> from{};
    std::array<double, 3> to{};
    /// The layers that it meets. All by default.
    std::optional<std::vector<std::int64_t>> collides_with{};
    /// Whose main body it passes through.
    std::string ignore{};
    /// Your own number, which the answer repeats.
    std::int64_t id{};
};

struct Sweep {
    static constexpr std::string_view kAction = "sweep";
    Shape shape{};
    std::array<double, 3> from{};
    std::array<double, 3> to{};
    /// Degrees about X, Y and Z, or a quaternion.
    std::vector<double> rotation{};
    /// The layers that it meets. All by default.
    std::optional<std::vector<std::int64_t>> collides_with{};
    /// Whose main body it passes through.
    std::string ignore{};
    /// Your own number, which the answer repeats.
    std::int64_t id{};
};

struct Overlap {
    static constexpr std::string_view kAction = "overlap";
    Shape shape{};
    std::array<double, 3> position{};
    /// Degrees about X, Y and Z, or a quaternion.
    std::vector<double> rotation{};
    /// The layers that it meets. All by default.
    std::optional<std::vector<std::int64_t>> collides_with{};
    /// Whose main body it passes through.
    std::string ignore{};
    /// Your own number, which the answer repeats.
    std::int64_t id{};
};

/// Sets public data. It has one of the two values, and an empty one removes the key.
struct SetData {
    static constexpr std::string_view kAction = "set_data";
    std::string key{};
    std::optional<std::string> value{};
    std::optional<std::string> value_base64{};
};

/// Held until the vehicle's next.
struct Drive {
    static constexpr std::string_view kAction = "drive";
    std::string target{};
    /// From -1 to 1.
    double throttle{};
    /// From 0 to 1.
    double brake{};
    /// From -1 to 1; positive turns right.
    double steer{};
    bool handbrake{};
    bool boost{};
    std::int64_t gear{};
    double clutch{};
    double pitch{};
    double roll{};
};

/// Multiples of what the vehicle's type says, from 0 to 10. One that is left out is 1.
struct TuneVehicle {
    static constexpr std::string_view kAction = "tune_vehicle";
    std::string target{};
    std::optional<double> power{};
    std::optional<double> grip{};
    std::optional<double> brakes{};
    std::optional<double> steering{};
    std::optional<double> drag{};
};

struct BurstTyre {
    static constexpr std::string_view kAction = "burst_tyre";
    std::string target{};
    std::string part{};
};

/// Until it is repaired.
struct StopEngine {
    static constexpr std::string_view kAction = "stop_engine";
    std::string target{};
};

struct OpenPart {
    static constexpr std::string_view kAction = "open_part";
    std::string target{};
    std::string part{};
};

struct RemovePart {
    static constexpr std::string_view kAction = "remove_part";
    std::string target{};
    std::string part{};
};

struct BreakOff {
    static constexpr std::string_view kAction = "break_off";
    std::string target{};
    /// A name or an index. The root by default.
    std::string group{};
};

struct Delete {
    static constexpr std::string_view kAction = "delete";
    std::string target{};
    /// A name or an index. The root by default.
    std::string group{};
};

struct Damage {
    static constexpr std::string_view kAction = "damage";
    std::string target{};
    /// A name or an index. The root by default.
    std::string group{};
    double amount{};
};

struct Restore {
    static constexpr std::string_view kAction = "restore";
    std::string target{};
    /// A name or an index. The root by default.
    std::string group{};
};

struct Unlatch {
    static constexpr std::string_view kAction = "unlatch";
    std::string target{};
    /// A name or an index. The root by default.
    std::string group{};
};

struct StartAnimation {
    static constexpr std::string_view kAction = "start_animation";
    std::string target{};
    /// A name or an index. The root by default.
    std::string group{};
};

struct StopAnimation {
    static constexpr std::string_view kAction = "stop_animation";
    std::string target{};
    /// A name or an index. The root by default.
    std::string group{};
};

/// Pushes, breaks, dents or cracks the first thing on a ray.
struct Shot {
    static constexpr std::string_view kAction = "shot";
    std::array<double, 3> from{};
    std::array<double, 3> to{};
    /// One of object, vehicle, character, ragdoll, weapon, explosion.
    std::string source{};
    /// In N s.
    double impulse{};
    double damage{};
    /// Around the hit.
    double radius{};
    /// The shooter, whom it passes through.
    std::string by{};
    /// Your own number, which its events repeat.
    std::int64_t id{};
};

/// With an impulse, or with a force for some seconds. It breaks nothing.
struct Push {
    static constexpr std::string_view kAction = "push";
    std::string target{};
    std::string part{};
    /// The centre of mass by default.
    std::optional<std::array<double, 3>> point{};
    std::optional<std::array<double, 3>> impulse{};
    std::optional<std::array<double, 3>> force{};
    std::optional<double> seconds{};
};

struct SetFlags {
    static constexpr std::string_view kAction = "set_flags";
    std::string target{};
    /// One or a list of no_activation, no_breaking, no_damage, owned and sustained_contacts. As JSON.
    std::string flags{};
};

/// Multipliers for every breakable.
struct TuneBreaking {
    static constexpr std::string_view kAction = "tune_breaking";
    double strength{};
    std::optional<double> damage{};
    std::optional<SourceScales> sources{};
    /// Pairs of a speed and a scale.
    std::vector<std::array<double, 2>> vehicle_curve{};
};

struct TunePreset {
    static constexpr std::string_view kAction = "tune_preset";
    std::string name{};
    std::optional<double> toughness{};
    std::optional<double> strength{};
    std::optional<double> compression{};
    std::optional<double> wear_threshold{};
    std::optional<double> crack_radius{};
};

struct CapBreaks {
    static constexpr std::string_view kAction = "cap_breaks";
    /// Parts that may come off in a tick. 0 lifts it.
    std::int64_t cap{};
};

/// Bakes a breakable type, with the keys of a scene.
struct AddType {
    static constexpr std::string_view kAction = "add_type";
    std::string name{};
    /// As JSON.
    std::string type{};
    /// As JSON.
    std::string shape{};
    std::string material{};
    /// As JSON.
    std::string fracture{};
    /// As JSON.
    std::string preset{};
};

struct SpawnBreakable {
    static constexpr std::string_view kAction = "spawn_breakable";
    std::string name{};
    /// One that add_type names.
    std::string type{};
    /// A side, or a list of them. As JSON.
    std::string anchor{};
    std::optional<bool> bonded{};
    /// As JSON.
    std::string flags{};
    std::array<double, 3> position{};
    /// Degrees about X, Y and Z, or a quaternion.
    std::vector<double> rotation{};
    std::array<double, 3> velocity{};
    /// In rad/s.
    std::array<double, 3> angular_velocity{};
};

/// Says whom detail follows. A session does this itself.
struct SetPlayers {
    static constexpr std::string_view kAction = "set_players";
    std::vector<std::string> entities{};
};

/// Makes a joint, by default a rope.
struct Attach {
    static constexpr std::string_view kAction = "attach";
    std::string name{};
    /// One of fixed, hinge, ball, slider, rod, spring, rope.
    std::string type{};
    std::string body{};
    /// The world, if there is none.
    std::string to{};
    /// In the world.
    std::optional<std::array<double, 3>> position{};
    /// Degrees about X, Y and Z, or a quaternion.
    std::vector<double> rotation{};
    std::string body_part{};
    /// In that entity's frame.
    std::optional<std::array<double, 3>> body_point{};
    std::string to_part{};
    std::optional<std::array<double, 3>> to_point{};
    std::array<double, 3> axis{};
    /// The lowest and the highest.
    std::optional<std::array<double, 2>> limits{};
    /// In degrees.
    std::optional<double> cone{};
    double friction{};
    std::optional<Motor> motor{};
    std::optional<Coupling> gear{};
    std::optional<Coupling> pulley{};
    std::optional<double> length{};
    std::optional<double> stiffness{};
    double damping{};
    std::optional<Winch> winch{};
    /// What clients draw it as.
    std::string rope{};
    std::optional<double> break_force{};
    std::optional<double> break_torque{};
    std::optional<bool> collide{};
};

/// Winds a tether in or out. A speed of 0 stops it.
struct Wind {
    static constexpr std::string_view kAction = "wind";
    std::string target{};
    std::optional<double> length{};
    std::optional<double> speed{};
};

/// Breaks a joint.
struct Cut {
    static constexpr std::string_view kAction = "cut";
    std::string target{};
    /// The share of a rope that stays on its `to` end.
    std::optional<double> at{};
};

struct SetMotor {
    static constexpr std::string_view kAction = "set_motor";
    std::string target{};
    /// With none, the joint has none.
    std::optional<Motor> motor{};
};

/// Held until the character's next.
struct Walk {
    static constexpr std::string_view kAction = "walk";
    std::string target{};
    std::array<double, 3> velocity{};
    bool jump{};
    /// One of stand, crouch, prone.
    std::string posture{};
    /// A yaw from +Z toward +X and a pitch upward, in degrees.
    std::optional<std::array<double, 2>> aim{};
    bool mantle{};
};

struct Enter {
    static constexpr std::string_view kAction = "enter";
    std::string target{};
    /// The nearest by default.
    std::string vehicle{};
    /// The driver's is 0. The first that is free by default.
    std::optional<std::int64_t> place{};
};

struct ChangePlace {
    static constexpr std::string_view kAction = "change_place";
    std::string target{};
    /// The next that is free by default.
    std::optional<std::int64_t> place{};
};

struct Leave {
    static constexpr std::string_view kAction = "leave";
    std::string target{};
};

struct PickUp {
    static constexpr std::string_view kAction = "pick_up";
    std::string target{};
    /// The nearest by default.
    std::string load{};
};

struct Drop {
    static constexpr std::string_view kAction = "drop";
    std::string target{};
};

/// Throws what a character carries, along its aim.
struct Toss {
    static constexpr std::string_view kAction = "toss";
    std::string target{};
    std::optional<double> speed{};
};

/// What is left out stays as it is.
struct TuneCharacter {
    static constexpr std::string_view kAction = "tune_character";
    std::string target{};
    std::optional<double> run_speed{};
    std::optional<double> sprint_speed{};
    std::optional<double> jump_height{};
};

/// Lets a character fall, or changes its motors if it is down.
struct Ragdoll {
    static constexpr std::string_view kAction = "ragdoll";
    std::string target{};
    /// The share of its strength that each motor has.
    double power{};
    std::vector<LimbPose> limbs{};
};

struct GetUp {
    static constexpr std::string_view kAction = "get_up";
    std::string target{};
};

/// Plays one of a character's clips. With none, it stops the last.
struct Animate {
    static constexpr std::string_view kAction = "animate";
    std::string target{};
    std::string clip{};
    /// Only from the waist up.
    bool upper{};
    bool loop{};
    /// It stays in its last pose.
    bool hold{};
    double speed{};
    /// With what share of their strength a ragdoll's motors follow it.
    double power{};
};

struct AttachToBone {
    static constexpr std::string_view kAction = "attach_to_bone";
    std::string target{};
    /// A plain dynamic body.
    std::string body{};
    std::string bone{};
    std::array<double, 3> position{};
    /// Degrees about X, Y and Z, or a quaternion.
    std::vector<double> rotation{};
};

struct DetachFromBone {
    static constexpr std::string_view kAction = "detach_from_bone";
    std::string target{};
    std::string body{};
};

}  // namespace crumple::commands

namespace crumple::events {

/// Two bodies hit each other.
struct Contact {
    static constexpr std::string_view kType = "contact";
    std::int64_t tick{};
    std::string a{};
    std::string b{};
    std::string body_a{};
    std::string body_b{};
    std::array<double, 3> point{};
    /// From a to b.
    std::array<double, 3> normal{};
    /// At which they were closing.
    double speed{};
    double impulse{};
    std::string surface_a{};
    std::string surface_b{};
};

struct Sensor {
    static constexpr std::string_view kType = "sensor";
    std::int64_t tick{};
    std::string sensor{};
    std::string entity{};
    std::string body{};
    /// False when it has left.
    bool entered{};
};

/// A body has left the world's bounds, and is gone.
struct OutOfBounds {
    static constexpr std::string_view kType = "out_of_bounds";
    std::int64_t tick{};
    std::string entity{};
    std::string body{};
    std::array<double, 3> position{};
};

/// The answer to a raycast or a shot.
struct Raycast {
    static constexpr std::string_view kType = "raycast";
    std::int64_t tick{};
    std::string hit{};
    std::string body{};
    /// The ray's end, after a miss.
    std::array<double, 3> point{};
    std::array<double, 3> normal{};
    double distance{};
    std::string surface{};
    std::int64_t id{};
    std::string limb{};
};

struct Sweep {
    static constexpr std::string_view kType = "sweep";
    std::int64_t tick{};
    std::string hit{};
    std::string body{};
    std::array<double, 3> point{};
    std::array<double, 3> normal{};
    double distance{};
    std::string surface{};
    std::int64_t id{};
};

struct Overlap {
    static constexpr std::string_view kType = "overlap";
    std::int64_t tick{};
    std::vector<std::string> hits{};
    std::int64_t id{};
};

struct Shot {
    static constexpr std::string_view kType = "shot";
    std::int64_t tick{};
    std::string by{};
    std::array<double, 3> from{};
    /// The tick whose poses it met.
    std::int64_t seen_tick{};
    std::string hit{};
    std::string body{};
    std::string limb{};
    std::array<double, 3> point{};
    double damage{};
    std::int64_t id{};
};

struct Explosion {
    static constexpr std::string_view kType = "explosion";
    std::int64_t tick{};
    std::string by{};
    std::array<double, 3> position{};
    double inner_radius{};
    double outer_radius{};
    double impulse{};
};

/// A command changed nothing.
struct Refused {
    static constexpr std::string_view kType = "refused";
    std::int64_t tick{};
    /// Its place among the tick's, if it got that far.
    std::int64_t command{};
    std::string reason{};
    /// Of a query or a shot.
    std::int64_t id{};
    /// Such as explode.
    std::string action{};
    /// scene, rules, admin, server or player:ID.
    std::string sender{};
};

/// Part of a breakable has come off.
struct Break {
    static constexpr std::string_view kType = "break";
    std::int64_t tick{};
    std::string entity{};
    std::array<double, 3> point{};
    std::string body{};
    std::int64_t group{};
    Cause cause{};
};

/// Nothing of a breakable is anchored any more.
struct RootBreak {
    static constexpr std::string_view kType = "root_break";
    std::int64_t tick{};
    std::string entity{};
    Cause cause{};
};

struct Damage {
    static constexpr std::string_view kType = "damage";
    std::int64_t tick{};
    std::string entity{};
    std::int64_t group{};
    double amount{};
    /// What is left.
    double health{};
    Cause cause{};
};

/// A group has no health left.
struct Death {
    static constexpr std::string_view kType = "death";
    std::int64_t tick{};
    std::string entity{};
    std::int64_t group{};
    Cause cause{};
};

struct SustainedContact {
    static constexpr std::string_view kType = "sustained_contact";
    std::int64_t tick{};
    std::string entity{};
    std::int64_t group{};
    std::string other{};
    std::array<double, 3> point{};
    double force{};
};

/// Small pieces have left the simulation.
struct Debris {
    static constexpr std::string_view kType = "debris";
    std::int64_t tick{};
    std::string entity{};
    std::vector<std::int64_t> groups{};
    /// As JSON.
    std::string placement{};
    double mass{};
};

/// A breakable's loose pieces are gone, to make room.
struct Retire {
    static constexpr std::string_view kType = "retire";
    std::int64_t tick{};
    std::string entity{};
};

struct Unlatch {
    static constexpr std::string_view kType = "unlatch";
    std::int64_t tick{};
    std::string entity{};
    std::int64_t group{};
    std::string body{};
    Cause cause{};
};

/// A breakable's group or a vehicle's part has swung shut.
struct Latch {
    static constexpr std::string_view kType = "latch";
    std::int64_t tick{};
    std::string entity{};
    std::int64_t group{};
    std::string part{};
};

/// A bond is near its strength, or beyond it.
struct Strain {
    static constexpr std::string_view kType = "strain";
    std::int64_t tick{};
    std::string entity{};
    std::int64_t group{};
    std::array<double, 3> point{};
    /// Its stress over its strength.
    double load{};
};

struct Effect {
    static constexpr std::string_view kType = "effect";
    std::int64_t tick{};
    std::string entity{};
    std::int64_t group{};
    std::string name{};
    std::array<double, 3> point{};
};

struct Dent {
    static constexpr std::string_view kType = "dent";
    std::int64_t tick{};
    std::string entity{};
    std::array<double, 3> point{};
    /// Added since its last.
    double depth{};
    std::string by{};
};

/// A damage zone has reached a higher level.
struct Zone {
    static constexpr std::string_view kType = "zone";
    std::int64_t tick{};
    std::string entity{};
    std::string zone{};
    std::int64_t level{};
    std::array<double, 3> point{};
    double depth{};
    std::string by{};
};

struct Open {
    static constexpr std::string_view kType = "open";
    std::int64_t tick{};
    std::string entity{};
    std::string part{};
    std::string body{};
};

struct Detach {
    static constexpr std::string_view kType = "detach";
    std::int64_t tick{};
    std::string entity{};
    std::string part{};
    std::string body{};
};

struct Shatter {
    static constexpr std::string_view kType = "shatter";
    std::int64_t tick{};
    std::string entity{};
    std::string part{};
    std::array<double, 3> point{};
};

struct Crack {
    static constexpr std::string_view kType = "crack";
    std::int64_t tick{};
    std::string entity{};
    std::string part{};
    std::array<double, 3> point{};
};

struct Burst {
    static constexpr std::string_view kType = "burst";
    std::int64_t tick{};
    std::string entity{};
    std::string part{};
    std::array<double, 3> point{};
};

struct Jam {
    static constexpr std::string_view kType = "jam";
    std::int64_t tick{};
    std::string entity{};
    std::string part{};
};

struct EngineStop {
    static constexpr std::string_view kType = "engine_stop";
    std::int64_t tick{};
    std::string entity{};
};

struct JointBreak {
    static constexpr std::string_view kType = "joint_break";
    std::int64_t tick{};
    std::string entity{};
    std::array<double, 3> point{};
    /// One of load, command, lost, reach.
    std::string cause{};
};

/// A winch has stopped by itself.
struct Winch {
    static constexpr std::string_view kType = "winch";
    std::int64_t tick{};
    std::string entity{};
    double length{};
    bool stalled{};
};

/// A player's spare buttons or axes have changed.
struct Input {
    static constexpr std::string_view kType = "input";
    std::int64_t tick{};
    std::string entity{};
    std::int64_t buttons{};
    std::array<double, 4> axes{};
    std::int64_t seen_tick{};
};

struct Boarding {
    static constexpr std::string_view kType = "boarding";
    std::int64_t tick{};
    std::string entity{};
    std::string vehicle{};
    /// False when it has left.
    bool entered{};
    std::int64_t place{};
};

struct ChangePlace {
    static constexpr std::string_view kType = "change_place";
    std::int64_t tick{};
    std::string entity{};
    std::string vehicle{};
    std::int64_t place{};
};

struct Carry {
    static constexpr std::string_view kType = "carry";
    std::int64_t tick{};
    std::string entity{};
    std::string load{};
    /// False when it has let go.
    bool held{};
    /// What it was thrown at.
    double speed{};
};

struct Landing {
    static constexpr std::string_view kType = "landing";
    std::int64_t tick{};
    std::string entity{};
    std::string ground{};
    std::array<double, 3> point{};
    double speed{};
};

struct Ragdoll {
    static constexpr std::string_view kType = "ragdoll";
    std::int64_t tick{};
    std::string entity{};
    /// False when it has got up.
    bool down{};
    std::string by{};
    std::string cause{};
    /// How hard.
    double speed{};
};

/// Public data has changed.
struct Data {
    static constexpr std::string_view kType = "data";
    std::int64_t tick{};
    std::string key{};
    std::string value{};
};

}  // namespace crumple::events

namespace crumple::tables {

struct World {
    std::optional<std::array<double, 3>> gravity{};
    std::int64_t tick_rate{};
    std::optional<bool> sleep{};
    std::int64_t seed{};
    std::optional<double> contact_event_speed{};
    double debris_size{};
};

struct Body {
    std::string name{};
    std::array<double, 3> position{};
    /// Degrees about X, Y and Z, or a quaternion.
    std::vector<double> rotation{};
    std::array<double, 3> velocity{};
    /// In rad/s.
    std::array<double, 3> angular_velocity{};
    /// As "#rrggbb".
    std::string colour{};
    std::vector<std::string> tags{};
    /// The layers that it is in, from 0 to 31.
    std::optional<std::vector<std::int64_t>> layers{};
    /// The layers that it meets.
    std::optional<std::vector<std::int64_t>> collides_with{};
    /// Bodies that share one other than 0 never meet.
    std::optional<std::int64_t> group{};
    Shape shape{};
    /// One of dynamic, static, kinematic.
    std::string motion{};
    double mass{};
    double density{};
    std::optional<double> friction{};
    double restitution{};
    double rolling_resistance{};
    double linear_damping{};
    double angular_damping{};
    std::optional<double> gravity_scale{};
    std::string surface{};
    bool sensor{};
};

struct Breakable {
    std::string name{};
    std::array<double, 3> position{};
    /// Degrees about X, Y and Z, or a quaternion.
    std::vector<double> rotation{};
    std::array<double, 3> velocity{};
    /// In rad/s.
    std::array<double, 3> angular_velocity{};
    /// As "#rrggbb".
    std::string colour{};
    std::vector<std::string> tags{};
    std::optional<Shape> shape{};
    /// A built-in type or a file.
    std::string type{};
    std::string material{};
    std::string anchor{};
    std::optional<bool> bonded{};
    /// As JSON.
    std::string fracture{};
};

struct Vehicle {
    std::string name{};
    std::array<double, 3> position{};
    /// Degrees about X, Y and Z, or a quaternion.
    std::vector<double> rotation{};
    std::array<double, 3> velocity{};
    /// In rad/s.
    std::array<double, 3> angular_velocity{};
    /// As "#rrggbb".
    std::string colour{};
    std::vector<std::string> tags{};
    /// The layers that it is in, from 0 to 31.
    std::optional<std::vector<std::int64_t>> layers{};
    /// The layers that it meets.
    std::optional<std::vector<std::int64_t>> collides_with{};
    /// Bodies that share one other than 0 never meet.
    std::optional<std::int64_t> group{};
    /// A built-in type or a file.
    std::string type{};
    std::optional<bool> seat{};
};

struct Character {
    std::string name{};
    /// Of its feet.
    std::array<double, 3> position{};
    /// Degrees about X, Y and Z, or a quaternion.
    std::vector<double> rotation{};
    /// As "#rrggbb".
    std::string colour{};
    std::vector<std::string> tags{};
    std::string model{};
    std::optional<bool> seat{};
    std::optional<double> run_speed{};
    std::optional<double> jump_height{};
};

struct Joint {
    std::string name{};
    /// One of fixed, hinge, ball, slider, rod, spring, rope.
    std::string type{};
    std::string body{};
    /// The world, if there is none.
    std::string to{};
    /// In the world.
    std::optional<std::array<double, 3>> position{};
    /// Degrees about X, Y and Z, or a quaternion.
    std::vector<double> rotation{};
    std::string body_part{};
    /// In that entity's frame.
    std::optional<std::array<double, 3>> body_point{};
    std::string to_part{};
    std::optional<std::array<double, 3>> to_point{};
    std::array<double, 3> axis{};
    /// The lowest and the highest.
    std::optional<std::array<double, 2>> limits{};
    /// In degrees.
    std::optional<double> cone{};
    double friction{};
    std::optional<Motor> motor{};
    std::optional<Coupling> gear{};
    std::optional<Coupling> pulley{};
    std::optional<double> length{};
    std::optional<double> stiffness{};
    double damping{};
    std::optional<Winch> winch{};
    /// What clients draw it as.
    std::string rope{};
    std::optional<double> break_force{};
    std::optional<double> break_torque{};
    std::optional<bool> collide{};
};

struct Place {
    std::string name{};
    std::string prefab{};
    std::array<double, 3> position{};
    /// Degrees about X, Y and Z, or a quaternion.
    std::vector<double> rotation{};
    std::int64_t count{};
    std::array<double, 3> step{};
};

struct Scene {
    /// Files whose tables and prefabs join these.
    std::vector<std::string> include{};
    std::optional<tables::World> world{};
    std::vector<tables::Body> body{};
    std::vector<tables::Breakable> breakable{};
    std::vector<tables::Vehicle> vehicle{};
    std::vector<tables::Character> character{};
    std::vector<tables::Joint> joint{};
    std::vector<tables::Place> place{};
};

}  // namespace crumple::tables
// NOLINTEND(readability-redundant-member-init)
