// What characters add to entities, commands, events and structure.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sim/core/ids.h"
#include "sim/core/vehicle_data.h"
#include "sim/math/trigonometry.h"

namespace crumple::sim {

enum class Posture : std::uint8_t { kStand, kCrouch, kProne };
constexpr Posture last_value(Posture) { return Posture::kProne; }

/// An upright capsule whose lowest point is at the origin.
struct Figure {
    Length radius;
    Length height;
};

struct CharacterType {
    Length height = 1.8_m;
    Length crouch_height = 1.2_m;
    Length prone_height = 0.6_m;
    Length radius = 0.3_m;
    /// The gap that it keeps between its body and everything else.
    Length skin_width = 0.01_m;
    Length step_height = 0.35_m;
    Angle max_slope = kPi / 4;
    Mass mass = 80_kg;
    /// Toward a faster velocity than it has, and toward a slower one.
    Acceleration acceleration = 1'000_mps2;
    Acceleration braking = 1'000_mps2;
    Acceleration air_control = 8_mps2;
    Length jump_height = 1_m;
    Force push_strength = 1'000_newtons;
    /// What a player's full stick asks for when standing. Crouching gives half, and lying a fifth.
    Speed run_speed = 5_mps;
    /// A blow that changes its velocity by more than this knocks it down.
    Speed knockdown_speed = 6_mps;
    /// In place of `run_speed` while a player sprints, unless that is the greater.
    Speed sprint_speed = 7.5_mps;
    /// The highest ledge above its feet that it can pull itself onto.
    Length mantle_height = 1.5_m;
    /// The heaviest body that it can pick up.
    Mass carry_mass = 40_kg;
    /// What it throws a body of up to a quarter of that at. A heavier one gets the same energy.
    Speed throw_speed = 10_mps;

    /// The space that it keeps clear, skin included.
    Figure figure(Posture posture) const;

    CRUMPLE_FIELDS(CharacterType, height, crouch_height, prone_height, radius, skin_width, step_height, max_slope, mass,
                   acceleration, braking, air_control, jump_height, push_strength, run_speed, knockdown_speed,
                   sprint_speed, mantle_height, carry_mass, throw_speed)
};

/// Throws SettingError.
void validate(const CharacterType& type);

enum class Footing : std::uint8_t { kAirborne, kGrounded, kSliding };
constexpr Footing last_value(Footing) { return Footing::kSliding; }

/// Where a character looks, in the world.
struct Aim {
    /// About Y, from -pi to pi. At 0 it looks along +Z, and at a quarter turn along +X.
    Angle yaw;
    /// Up from level, within a quarter turn either way.
    Angle pitch;

    /// With the yaw wrapped and the pitch held to its range.
    Aim normalised() const;
    Direction direction() const;

    CRUMPLE_FIELDS(Aim, yaw, pitch)
};

/// What a character is asked to do.
struct Intent {
    static constexpr Speed kFastest = 50_mps;

    /// In the world's axes, and relative to what it stands on. Y is ignored.
    Velocity velocity;
    /// One jump, as soon as it stands on something.
    bool jump = false;
    Posture posture = Posture::kStand;
    /// It faces this way wherever it walks. Without one, it turns to face where it walks.
    std::optional<Aim> aim;
    /// It pulls itself onto any ledge ahead that is within its reach.
    bool mantle = false;

    CRUMPLE_FIELDS(Intent, velocity, jump, posture, aim, mantle)
};

/// Its position is that of its feet.
struct CharacterDef {
    CharacterType type;
    Filter filter;
    /// A RagdollType. Without one it never goes down.
    std::optional<AssetId> ragdoll;
    Detail detail = Detail::kHigh;

    CRUMPLE_FIELDS(CharacterDef, type, filter, ragdoll, detail)
};

/// Held until the character's next Walk. A velocity past Intent::kFastest counts as that. In a vehicle, only the aim
/// counts.
struct Walk {
    EntityId target = EntityId::kNone;
    Intent intent;

    CRUMPLE_FIELDS(Walk, target, intent)
};

/// Counts a vehicle's places. The driver's is the first.
using PlaceIndex = std::uint8_t;
inline constexpr PlaceIndex kDriversPlace = 0;

/// Seats a character in a vehicle. With none named, that is the nearest within kReach that has a free place. The
/// driver's place of a vehicle that a player controls is never free.
struct EnterVehicle {
    static constexpr Length kReach = 2_m;

    EntityId target = EntityId::kNone;
    EntityId vehicle = EntityId::kNone;
    /// If it is absent, the first that is free.
    std::optional<PlaceIndex> place;

    CRUMPLE_FIELDS(EnterVehicle, target, vehicle, place)
};

/// Moves a seated character to another place of its vehicle.
struct ChangePlace {
    EntityId target = EntityId::kNone;
    /// If it is absent, the next that is free.
    std::optional<PlaceIndex> place;

    CRUMPLE_FIELDS(ChangePlace, target, place)
};

/// A character takes a plain body in its arms. With none named, that is the nearest within kReach that it can carry.
struct PickUp {
    static constexpr Length kReach = 1.5_m;

    EntityId target = EntityId::kNone;
    EntityId load = EntityId::kNone;

    CRUMPLE_FIELDS(PickUp, target, load)
};

/// A character lets go of what it carries.
struct Drop {
    EntityId target = EntityId::kNone;

    CRUMPLE_FIELDS(Drop, target)
};

/// The same, along its aim.
struct Toss {
    EntityId target = EntityId::kNone;
    /// Beyond its own velocity. If it is absent, what its `throw_speed` gives.
    std::optional<Speed> speed;

    CRUMPLE_FIELDS(Toss, target, speed)
};

/// Replaces these settings of one character's type. One that is absent stays as it is.
struct TuneCharacter {
    EntityId target = EntityId::kNone;
    std::optional<Speed> run_speed;
    std::optional<Speed> sprint_speed;
    std::optional<Length> jump_height;

    CRUMPLE_FIELDS(TuneCharacter, target, run_speed, sprint_speed, jump_height)
};

/// Stands a character beside its vehicle, wherever there is room.
struct LeaveVehicle {
    EntityId target = EntityId::kNone;

    CRUMPLE_FIELDS(LeaveVehicle, target)
};

/// Where one limb departs from a Ragdoll command's defaults.
struct LimbPose {
    std::string limb;
    /// About its joint, from the rest pose and within its parent.
    std::optional<Quat> turn;
    std::optional<Tuning> power;

    CRUMPLE_FIELDS(LimbPose, limb, turn, power)
};

/// Turns a character into a ragdoll, which starts in the pose: that of its posture, but for the limbs named. For one
/// that is down already, it only changes what the motors pull toward.
struct Ragdoll {
    EntityId target = EntityId::kNone;
    /// The share of its strength that each motor has.
    Tuning power;
    std::vector<LimbPose> limbs;

    CRUMPLE_FIELDS(Ragdoll, target, power, limbs)
};

struct GetUp {
    EntityId target = EntityId::kNone;

    CRUMPLE_FIELDS(GetUp, target)
};

/// All of a player's controls, of which the character takes those that fit what it is doing.
struct PlayCharacter {
    EntityId target = EntityId::kNone;
    /// Shares of its run speed, along the world's axes.
    Tuning x;
    Tuning z;
    /// A press jumps, or gets up.
    bool jump = false;
    /// A press enters or leaves a vehicle.
    bool use = false;
    Posture posture = Posture::kStand;
    /// For the vehicle that it is in.
    Controls controls;
    std::optional<Aim> aim;
    bool sprint = false;
    bool mantle = false;
    /// A press of each: picks up or drops, throws, and moves to the vehicle's next free place.
    bool grab = false;
    bool toss = false;
    bool next_place = false;

    CRUMPLE_FIELDS(PlayCharacter, target, x, z, jump, use, posture, controls, aim, sprint, mantle, grab, toss,
                   next_place)
};

using CharacterCommand = std::variant<Walk, EnterVehicle, LeaveVehicle, Ragdoll, GetUp, PlayCharacter, ChangePlace,
                                      PickUp, Drop, Toss, TuneCharacter>;

struct BoardingEvent {
    static constexpr std::string_view kEventType = "boarding";

    EntityId entity = EntityId::kNone;
    EntityId vehicle = EntityId::kNone;
    /// False when it has left.
    bool entered = false;
    PlaceIndex place = 0;

    CRUMPLE_FIELDS(BoardingEvent, entity, vehicle, entered, place)
};

/// A character has moved to another place of the vehicle that it is in.
struct PlaceEvent {
    static constexpr std::string_view kEventType = "change_place";

    EntityId entity = EntityId::kNone;
    EntityId vehicle = EntityId::kNone;
    PlaceIndex place = 0;

    CRUMPLE_FIELDS(PlaceEvent, entity, vehicle, place)
};

struct CarryEvent {
    static constexpr std::string_view kEventType = "carry";

    EntityId entity = EntityId::kNone;
    EntityId load = EntityId::kNone;
    /// False when it has let go.
    bool held = false;
    /// What it was thrown at.
    Speed speed;

    CRUMPLE_FIELDS(CarryEvent, entity, load, held, speed)
};

/// A character has come down on its feet, at over kSlowest. If that fells it, a RagdollEvent follows.
struct LandingEvent {
    static constexpr std::string_view kEventType = "landing";
    static constexpr Speed kSlowest = 1.5_mps;

    EntityId entity = EntityId::kNone;
    EntityId ground = EntityId::kNone;
    WorldPoint point;
    /// Downward, and relative to the ground.
    Speed speed;

    CRUMPLE_FIELDS(LandingEvent, entity, ground, point, speed)
};

struct RagdollEvent {
    static constexpr std::string_view kEventType = "ragdoll";

    EntityId entity = EntityId::kNone;
    /// False when it has got up.
    bool down = false;
    /// What knocked it down, or who caused that.
    EntityId by = EntityId::kNone;
    /// "blow", "blast", "fall", "tumble", "crush", "tether" or "command". Empty when it has got up.
    std::string cause;
    /// How hard: the change of velocity that it was given, or the speed of what crushed it.
    Speed speed;

    CRUMPLE_FIELDS(RagdollEvent, entity, down, by, cause, speed)
};

using CharacterEvent = std::variant<BoardingEvent, RagdollEvent, PlaceEvent, CarryEvent, LandingEvent>;

struct CharacterRecord {
    Posture posture = Posture::kStand;
    Footing footing = Footing::kAirborne;
    /// What it sits in.
    EntityId vehicle = EntityId::kNone;
    /// It is a ragdoll, whose limbs are the entity's other bodies.
    bool down = false;
    /// What it stands on, unless that is static.
    BodyId carrier = BodyId::kNone;
    /// In `vehicle`.
    PlaceIndex place = 0;
    /// The body in its arms.
    BodyId load = BodyId::kNone;
    /// It is pulling itself onto a ledge, and is airborne meanwhile.
    bool mantling = false;

    CRUMPLE_FIELDS(CharacterRecord, posture, footing, vehicle, down, carrier, place, load, mantling)
};

}  // namespace crumple::sim
