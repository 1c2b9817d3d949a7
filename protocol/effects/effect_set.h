// The cloth, rope and glass of an entity, as content bakes them and clients read them. The world holds them only as
// the bytes of an EffectsAsset. Every place is in the frame of that entity.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/bytes.h"
#include "protocol/codec/type.h"
#include "sim/core/breakable_data.h"
#include "sim/math/fields.h"
#include "sim/math/rotation.h"

namespace crumple::protocol {

using namespace sim::literals;

/// What something hangs from.
struct HolderDef {
    /// A name. If it is empty, it is the entity that has the effect, or the world if that has no body.
    std::string entity;
    /// A breakable's group, or a part that can come off a dentable body. If it is empty, it is the nearest group.
    std::string part;
    /// In a prefab: the name there of the entity that has the effect. What placing it puts before that name goes before
    /// `entity` too.
    std::string owner;

    /// The holder's name in a world in which the effect's entity has this one.
    std::string entity_beside(std::string_view own_name) const {
        if (owner.empty() || !own_name.ends_with(owner)) return entity;
        return std::string(own_name.substr(0, own_name.size() - owner.size())) + entity;
    }

    CRUMPLE_FIELDS(HolderDef, entity, part, owner)
};

/// As ClothSettings has them.
struct FabricDef {
    sim::Number density = 0.12_number;
    sim::Number stretch_compliance;
    sim::Number shear_compliance = 0.2_number;
    sim::Number bend_compliance = 5_number;
    sim::Number damping = 0.5_number;
    sim::Number drag = 1.2_number;
    sim::Number skin_drag = 0.12_number;
    std::uint8_t substeps = 6;
    sim::Number over_relaxation = 1.55_number;
    sim::Number max_speed = 100_number;
    sim::Number thickness = 0.02_number;
    sim::Number friction = 0.5_number;
    bool self_collision = false;

    CRUMPLE_FIELDS(FabricDef, density, stretch_compliance, shear_compliance, bend_compliance, damping, drag, skin_drag,
                   substeps, over_relaxation, max_speed, thickness, friction, self_collision)
};

struct SurfaceDef {
    static constexpr std::size_t kMaxPoints = 16'384;

    std::vector<sim::Offset> points;
    /// Two for each point.
    std::vector<sim::Tuning> uvs;
    /// Three for each triangle.
    std::vector<std::uint32_t> indices;

    CRUMPLE_FIELDS(SurfaceDef, points, uvs, indices)
};

struct ClothEdgeDef {
    std::uint32_t a = 0;
    std::uint32_t b = 0;
    /// 0 stands for the distance at rest.
    sim::Length length;
    sim::Number compliance;

    CRUMPLE_FIELDS(ClothEdgeDef, a, b, length, compliance)
};

struct ClothDef {
    static constexpr std::size_t kMaxParticles = 4'096;

    HolderDef holder;
    /// Of the cloth's own frame, which its grid and meshes are in.
    sim::Offset position;
    sim::Quat rotation;
    FabricDef fabric;
    /// A ClothGrid, unless there is a mesh.
    sim::Length width = 1.5_m;
    sim::Length height = 1_m;
    std::uint16_t columns = 16;
    std::uint16_t rows = 12;
    std::uint8_t smoothing = 1;
    std::optional<SurfaceDef> mesh;
    std::optional<SurfaceDef> drawn;
    std::vector<std::uint32_t> pins;
    /// How far each particle may stray from its place; a negative one may go anywhere. Empty if all may.
    std::vector<sim::Length> radii;
    std::vector<ClothEdgeDef> edges;
    sim::Number slack;
    std::array<std::uint8_t, 3> colour = {200, 40, 40};

    CRUMPLE_FIELDS(ClothDef, holder, position, rotation, fabric, width, height, columns, rows, smoothing, mesh, drawn,
                   pins, radii, edges, slack, colour)
};

struct RopeTypeDef {
    sim::Number radius = 0.015_number;
    /// For each metre.
    sim::Number mass = 0.4_number;
    sim::Number bend_compliance = 1_number;
    sim::Number damping = 0.6_number;
    sim::Number friction = 0.6_number;
    sim::Number segment = 0.25_number;
    std::array<std::uint8_t, 3> colour = {176, 148, 100};

    CRUMPLE_FIELDS(RopeTypeDef, radius, mass, bend_compliance, damping, friction, segment, colour)
};

struct RopePointDef {
    HolderDef holder;
    sim::Offset position;
    /// Of the rope from here to the next point. From the last, this much hangs free.
    sim::Length length;

    CRUMPLE_FIELDS(RopePointDef, holder, position, length)
};

struct RopeDef {
    static constexpr std::size_t kMaxPoints = 16;

    RopeTypeDef type;
    std::vector<RopePointDef> points;

    CRUMPLE_FIELDS(RopeDef, type, points)
};

struct GlassDef {
    enum class Pattern : std::uint8_t { kWeb, kBlocks };

    /// The name of a group or a window. If it is empty, it is for all that have no other.
    std::string pane;
    Pattern pattern = Pattern::kWeb;
    sim::Length shard_size = 0.3_m;
    sim::Length hold = 0.3_m;
    bool reinforced = false;
    std::array<std::uint8_t, 3> colour = {190, 215, 220};
    std::uint8_t opacity = 70;

    sim::PaneGlass cracking() const { return {pane, pattern == Pattern::kWeb, shard_size, hold, reinforced}; }

    CRUMPLE_FIELDS(GlassDef, pane, pattern, shard_size, hold, reinforced, colour, opacity)
};
constexpr GlassDef::Pattern last_value(GlassDef::Pattern) { return GlassDef::Pattern::kBlocks; }

struct EffectSet {
    /// Of cloths, and of ropes.
    static constexpr std::size_t kMaxOfEach = 32;

    /// In the world's frame.
    sim::Velocity wind;
    sim::Number gusts = 0.4_number;
    std::vector<ClothDef> cloths;
    std::vector<RopeDef> ropes;
    std::vector<GlassDef> glass;
    /// For an entity that is a tether.
    std::optional<RopeTypeDef> tether;

    CRUMPLE_FIELDS(EffectSet, wind, gusts, cloths, ropes, glass, tether)
};

Bytes encode_effects(const EffectSet& effects);
/// Throws InputError, also for too many of anything. The ranges of numbers are the caller's to check.
EffectSet decode_effects(ByteView bytes);

}  // namespace crumple::protocol

CRUMPLE_DECLARE_TYPE(crumple::protocol::EffectSet);
