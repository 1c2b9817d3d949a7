#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "crumple/client_types.h"
#include "protocol/bytes.h"
#include "sim/core/breakable_data.h"

namespace crumple::protocol {

/// Something worth a sound or sparks: a crumple::Hit with numbers in place of most of its names.
struct Hit {
    using Kind = crumple::Hit::Kind;
    static constexpr Kind kLastKind = Kind::kLetGo;
    /// A longer name is cut short.
    static constexpr std::size_t kMaxNameBytes = 64;
    /// In one list.
    static constexpr std::size_t kMaxListed = 255;
    /// All that the simulation's events name. It is sent by index, so only append to it.
    static constexpr std::array<std::string_view, 18> kCauses = {
        "",        "object", "vehicle", "character", "ragdoll", "weapon", "explosion", "load", "joint",
        "command", "blow",   "blast",   "fall",      "tumble",  "crush",  "tether",    "lost", "reach"};

    Kind kind = Kind::kContact;
    sim::Tick tick = 0;
    std::array<double, 3> point{};
    /// What it happened to, and what that met. If it has a cause, the second is who caused it.
    std::array<sim::EntityId, 2> entities{sim::EntityId::kNone, sim::EntityId::kNone};
    std::array<std::optional<sim::SurfaceId>, 2> surfaces;
    std::uint8_t cause = 0;
    std::optional<sim::GroupIndex> group;
    /// Of an effect, a part or a limb.
    std::string name;
    float speed = 0;
    float impulse = 0;
    float amount = 0;
    std::array<float, 3> normal{};
    /// Of a shot.
    std::array<double, 3> from{};
    std::uint32_t count = 1;
};

/// `surfaces` are the world's names for them.
crumple::Hit shown_hit(const Hit& hit, const std::vector<std::string>& surfaces);

/// Their ticks are counted back from `frame`. Places are rounded to 1/16 m, normals to a few degrees, and the other
/// numbers to within 5%.
Bytes encode_hits(std::span<const Hit> hits, sim::Tick frame);
/// Throws InputError.
std::vector<Hit> decode_hits(ByteView bytes, sim::Tick frame);

/// The same after the frame's tick, for the reliable channel. It has no envelope.
Bytes encode_hit_message(std::span<const Hit> hits, sim::Tick frame);
/// Throws InputError.
std::vector<Hit> decode_hit_message(ByteView bytes);

}  // namespace crumple::protocol
