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

    /// The space that it keeps clear, skin included.
    Figure figure(Posture posture) const;

    CRUMPLE_FIELDS(CharacterType, height, crouch_height, prone_height, radius, skin_width, step_height, max_slope, mass,
                   acceleration, braking, air_control, jump_height, push_strength, run_speed, knockdown_speed)
};

/// Throws SettingError.
void validate(const CharacterType& type);

enum class Footing : std::uint8_t { kAirborne, kGrounded, kSliding };
constexpr Footing last_value(Footing) { return Footing::kSliding; }

/// What a character is asked to do.
struct Intent {
    static constexpr Speed kFastest = 50_mps;

    /// In the world's axes, and relative to what it stands on. Y is ignored.
    Velocity velocity;
    /// One jump, as soon as it stands on something.
    bool jump = false;
    Posture posture = Posture::kStand;

    CRUMPLE_FIELDS(Intent, velocity, jump, posture)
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

/// Held until the character's next Walk. A velocity past Intent::kFastest counts as that.
struct Walk {
    EntityId target = EntityId::kNone;
    Intent intent;

    CRUMPLE_FIELDS(Walk, target, intent)
};

/// Seats a character in a vehicle that nobody is in. With none named, that is the nearest within kReach.
struct EnterVehicle {
    static constexpr Length kReach = 2_m;

    EntityId target = EntityId::kNone;
    EntityId vehicle = EntityId::kNone;

    CRUMPLE_FIELDS(EnterVehicle, target, vehicle)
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

    CRUMPLE_FIELDS(PlayCharacter, target, x, z, jump, use, posture, controls)
};

using CharacterCommand = std::variant<Walk, EnterVehicle, LeaveVehicle, Ragdoll, GetUp, PlayCharacter>;

struct BoardingEvent {
    static constexpr std::string_view kEventType = "boarding";

    EntityId entity = EntityId::kNone;
    EntityId vehicle = EntityId::kNone;
    /// False when it has left.
    bool entered = false;

    CRUMPLE_FIELDS(BoardingEvent, entity, vehicle, entered)
};

struct RagdollEvent {
    static constexpr std::string_view kEventType = "ragdoll";

    EntityId entity = EntityId::kNone;
    /// False when it has got up.
    bool down = false;
    /// What knocked it down, unless that was a command or a blast.
    EntityId by = EntityId::kNone;

    CRUMPLE_FIELDS(RagdollEvent, entity, down, by)
};

using CharacterEvent = std::variant<BoardingEvent, RagdollEvent>;

struct CharacterRecord {
    Posture posture = Posture::kStand;
    Footing footing = Footing::kAirborne;
    /// What it sits in.
    EntityId vehicle = EntityId::kNone;
    /// It is a ragdoll, whose limbs are the entity's other bodies.
    bool down = false;
    /// What it stands on, unless that is static.
    BodyId carrier = BodyId::kNone;

    CRUMPLE_FIELDS(CharacterRecord, posture, footing, vehicle, down, carrier)
};

}  // namespace crumple::sim
