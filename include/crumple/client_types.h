#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "crumple/character_view.h"
#include "crumple/cloth.h"

// Metres, seconds and radians. Right-handed, with +Y up. Vehicles face +Z.

namespace crumple {

/// Where a client gets shapes, types, meshes and images, before it asks the server for them. Paths are UTF-8.
struct AssetOptions {
    /// With false, no look is downloaded, and the view's meshes are made from the collision shapes.
    bool load_looks = true;
    /// Files that `crumple bake` wrote.
    std::vector<std::string> packs;
    /// Where downloads are kept for next time. It is made if need be. Empty keeps none.
    std::string cache_folder;
    std::uint64_t cache_limit_bytes = std::uint64_t{1} << 30U;
};

struct ClientOptions {
    /// Whether to run the scene's effects: cloth, glass, rope and debris.
    bool simulate_cloth = true;
    /// These three make the network worse on purpose, to try a game under it. Latency is added to the round trip,
    /// and so is a random time of up to the jitter. Loss applies in each direction.
    double added_latency_ms = 0;
    double added_jitter_ms = 0;
    double added_loss_percent = 0;
    AssetOptions assets;
    /// Whether to run the simulation for the player's own seat and what is near it, so that it answers input at once.
    bool predict = true;
    /// With true it opens no socket, and the game carries its datagrams: see Client::take_datagrams.
    bool own_transport = false;
};

/// One for the game to carry to the server, whole. It is already encrypted, and has at most 1,200 bytes.
struct OutgoingDatagram {
    std::vector<std::uint8_t> bytes;
    /// One of the token's IP addresses, such as "127.0.0.1" or "::1".
    std::string host;
    std::uint16_t port = 0;
};

enum class ClientStatus : std::uint8_t { kConnecting, kJoining, kPlaying, kEnded };

struct Input {
    /// From -1 to 1; negative reverses.
    float throttle = 0;
    /// From 0 to 1.
    float brake = 0;
    /// From -1 to 1; positive turns right.
    float steer = 0;
    bool handbrake = false;
    bool boost = false;
    /// The gear to hold, or -1 for reverse. 0 lets an automatic gearbox choose, and is a manual one's neutral.
    std::int8_t gear = 0;
    /// The pedal, from 0 to 1.
    float clutch = 0;
    /// From -1 to 1, for what flies. Positive lifts the nose, and lowers the right wing.
    float pitch = 0;
    float roll = 0;
    /// For a game's own use: the server logs each change with its tick. The axes go from -1 to 1.
    std::uint16_t buttons = 0;
    std::array<float, 4> axes{};
    /// For a character: shares of its run speed along the world's X and Z. A press of `jump` also gets it up, and one
    /// of `use` enters or leaves a vehicle, which the controls above then drive.
    std::array<float, 2> walk{};
    bool jump = false;
    bool use = false;
    Posture posture = Posture::kStand;
    /// Where it looks, on foot or in a vehicle: a yaw, from +Z toward +X, and a pitch, upward. On foot it then faces
    /// that way wherever it walks.
    std::optional<std::array<float, 2>> aim;
    /// While these are held, it runs at its sprint speed, and pulls itself onto a ledge ahead.
    bool sprint = false;
    bool mantle = false;
    /// A press of each: picks up the nearest body or drops it, throws it, and moves to a vehicle's next free place.
    bool grab = false;
    bool toss = false;
    bool next_place = false;
};

struct LinkStatistics {
    double round_trip_ms = 0;
    /// Of what this client sent recently.
    double loss_percent = 0;
    /// From the start to the first whole world, or 0 until then.
    double join_ms = 0;
    /// All three count IP and UDP headers.
    std::uint64_t bytes_to_join = 0;
    std::uint64_t bytes_received = 0;
    std::uint64_t bytes_sent = 0;
    /// How often the structure failed the server's checksum and was fetched again.
    std::uint64_t structure_mismatches = 0;
    /// How long the server's recent ticks took.
    double server_tick_ms = 0;
    /// How far ahead of the rest of the picture the seat is shown. It is 0 without prediction.
    double prediction_ms = 0;
    /// How far the server's last word moved the predicted seat, before smoothing.
    double correction_m = 0;
    /// The server has fallen silent, and the client is trying to reach it again.
    bool resuming = false;
    /// How often that has taken a new connection.
    std::uint64_t resumes = 0;
};

/// A point at which the server's solver holds two bodies apart, for a debug view.
struct Contact {
    std::array<double, 3> position{};
    std::array<float, 3> normal{};
    /// Newtons.
    float force = 0;
};

/// One named thing in the world, with any number of bodies.
struct Entity {
    enum class Kind : std::uint8_t { kOther, kBody, kBreakable, kVehicle, kFlag, kCharacter };

    /// Never reused, until the scene changes.
    std::uint32_t id = 0;
    std::string name;
    Kind kind = Kind::kOther;
    /// sRGB red, green and blue: the scene's `colour`, or a vehicle's own paint.
    std::optional<std::array<std::uint8_t, 3>> colour;

    bool operator==(const Entity&) const = default;
};

struct Wheel {
    /// Positive turns right.
    float steer = 0;
    /// How far it has rolled, within half a turn either way.
    float roll = 0;
    /// How far the suspension has let it down.
    float drop = 0;
    bool contact = false;
    /// Radians a second, positive forward.
    float spin = 0;

    bool operator==(const Wheel&) const = default;
};

struct EngineState {
    float rpm = 0;
    /// -1 is reverse, and 0 neutral.
    std::int32_t gear = 0;

    bool operator==(const EngineState&) const = default;
};

struct Body {
    std::uint32_t id = 0;
    std::uint32_t entity = 0;
    /// Empty for an entity's main body.
    std::string part;
    bool is_static = false;
    /// Static or asleep.
    bool at_rest = false;
    /// The point, in the frame of the entity's shapes, that `position` places.
    std::array<float, 3> pivot{};
    std::array<double, 3> position{};
    /// x, y, z, w.
    std::array<float, 4> rotation{0, 0, 0, 1};
    std::array<float, 3> velocity{};
    /// Which of a breakable's groups it carries. Without a list it is the whole, or no breakable.
    std::optional<std::vector<std::uint16_t>> pieces;
    /// Front left, front right, then the next axle.
    std::vector<Wheel> wheels;
    /// Radians a second, about the world's axes.
    std::array<float, 3> angular_velocity{};
    /// Of a chassis, where it is known exactly. View::vehicles() has it for every vehicle.
    std::optional<EngineState> engine;
    /// It is shown ahead of the rest of the picture, where the client's own simulation has it.
    bool predicted = false;
    /// Of a character that has one, as in Input.
    std::optional<std::array<float, 2>> aim;

    bool operator==(const Body&) const = default;
};

/// Where a character sits.
struct Seating {
    std::uint32_t vehicle = 0;
    /// The driver's is 0.
    std::uint32_t place = 0;
};

/// A line through the picture, for a crosshair or a camera.
struct Ray {
    std::array<double, 3> from{};
    std::array<double, 3> to{};
    /// It meets bodies that have one of these layers, and never sensors.
    std::uint32_t mask = 0xffffffff;
    /// Entities that it passes through, such as the player's own and its vehicle.
    std::span<const std::uint32_t> ignore;
};

struct RayHit {
    std::uint32_t entity = 0;
    std::uint32_t body = 0;
    std::array<double, 3> point{};
    std::array<float, 3> normal{};
    double distance = 0;
    /// Of a character, such as "head".
    std::string limb;
};

/// A ball in the picture. Its mask and what it ignores are as a ray's.
struct Sphere {
    static constexpr double kMinRadius = 0.01;
    static constexpr double kMaxRadius = 32;

    std::array<double, 3> centre{};
    double radius = 0;
    std::uint32_t mask = 0xffffffff;
    std::span<const std::uint32_t> ignore;
};

struct Overlap {
    std::uint32_t entity = 0;
    std::uint32_t body = 0;
};

/// Something worth a sound or sparks. docs/guides/client.md says what each kind fills in.
struct Hit {
    /// Later releases may add more.
    enum class Kind : std::uint8_t {
        kContact,
        kBreak,
        kDent,
        kEffect,
        kExplosion,
        kShot,
        kStrain,
        kCrack,
        kShatter,
        kCollapse,
        kLanding,
        kKnockDown,
        kBurst,
        kDetach,
        kOpen,
        kLatch,
        kSnap,
        kJam,
        kEngineStop,
        kEnter,
        kLeave,
        kPickUp,
        kLetGo
    };
    static constexpr std::uint32_t kNoEntity = 0xffffffff;

    struct Cause {
        /// As in the simulation's events, such as "vehicle", "explosion" or "load". Empty if it has none.
        std::string kind;
        std::uint32_t by = kNoEntity;
    };

    Kind kind = Kind::kContact;
    std::int64_t tick = 0;
    std::array<double, 3> position{};
    /// What it happened to, and what that met. Either may be kNoEntity, or have gone.
    std::uint32_t entity = 0;
    std::uint32_t other_entity = 0;
    /// How fast the two were closing, and the name of each one's surface. What is not known is 0 or empty.
    float speed = 0;
    std::array<std::string, 2> surfaces;
    /// For kEffect: the name that a breakable's group has for its collision, break or death.
    std::string effect;
    /// Newton seconds. An explosion's is for each square metre.
    float impulse = 0;
    /// Out of `entity`, toward the other. Zero if it is not known.
    std::array<float, 3> normal{};
    /// Of a breakable.
    std::optional<std::uint16_t> group;
    /// A vehicle's part or wheel, or a character's limb.
    std::string part;
    Cause cause;
    /// Where a shot was fired. For any other kind it is `position`.
    std::array<double, 3> from{};
    /// The kilograms of a break or a collapse, a dent's depth, an explosion's outer radius, a shot's damage, or a
    /// strain's share of the strength.
    float amount = 0;
    /// How many like hits it stands for. It is the loudest of them, with the sum of their impulses and kilograms.
    std::uint32_t count = 1;
    /// It comes from this client's own effects, such as debris and shards.
    bool cosmetic = false;
    /// It comes from this client's prediction, ahead of the server. It is not reported again when that agrees.
    bool predicted = false;
};

/// Cloth that each client simulates for itself.
struct Flag {
    std::uint32_t entity = 0;
    /// Red, green and blue.
    std::array<std::uint8_t, 3> colour{};
    /// Where the top of the pinned edge is in the world. The vertices are relative to it.
    std::array<double, 3> origin{};
    std::span<const ClothVertex> vertices;
    /// Three for each triangle.
    std::span<const std::uint32_t> indices;
};

}  // namespace crumple
