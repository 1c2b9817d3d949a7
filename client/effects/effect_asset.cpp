#include "client/effects/effect_asset.h"

#include <utility>

#include "client/effects/common/require_within.h"

namespace crumple::client {
namespace {

Surface surface_from(const protocol::SurfaceDef& def) {
    Surface surface{.indices = def.indices};
    for (const sim::Offset& point : def.points) surface.points.push_back(vec3_of(point));
    for (std::size_t i = 0; i + 1 < def.uvs.size(); i += 2)
        surface.uvs.push_back(float_array(def.uvs[i], def.uvs[i + 1]));
    return surface;
}

ClothDesc cloth_desc_of(const protocol::ClothDef& def) {
    ClothDesc desc{.settings = cloth_settings_of(def.fabric),
                   .grid = {float_of(def.width), float_of(def.height), def.columns, def.rows, ClothGrid::Pins::kNone},
                   .smoothing = def.smoothing,
                   .pins = def.pins,
                   .slack = float_of(def.slack)};
    if (def.mesh) desc.mesh = surface_from(*def.mesh);
    if (def.drawn) desc.drawn = surface_from(*def.drawn);
    for (const sim::Length radius : def.radii)
        desc.radii.push_back(radius.raw < 0 ? DistanceLimits::kLoose : float_of(radius));
    for (const protocol::ClothEdgeDef& edge : def.edges) {
        desc.edges.push_back({edge.a, edge.b, float_of(edge.length), float_of(edge.compliance)});
    }
    return desc;
}

GlassType glass_type_of(const protocol::GlassDef& def) {
    require_within("a shard's size", protocol::real(def.shard_size), 0, 10);
    require_within("a frame's hold", protocol::real(def.hold), 0, 10);
    return {sim::glass::rules_of(def.cracking()), {def.colour[0], def.colour[1], def.colour[2], def.opacity}};
}

}  // namespace

ClothSettings cloth_settings_of(const protocol::FabricDef& fabric) {
    return {.density = float_of(fabric.density),
            .stretch_compliance = float_of(fabric.stretch_compliance),
            .shear_compliance = float_of(fabric.shear_compliance),
            .bend_compliance = float_of(fabric.bend_compliance),
            .damping = float_of(fabric.damping),
            .drag = float_of(fabric.drag),
            .skin_drag = float_of(fabric.skin_drag),
            .substeps = fabric.substeps,
            .over_relaxation = float_of(fabric.over_relaxation),
            .max_speed = float_of(fabric.max_speed),
            .thickness = float_of(fabric.thickness),
            .friction = float_of(fabric.friction),
            .self_collision = fabric.self_collision};
}

RopeType rope_type_of(const protocol::RopeTypeDef& def) {
    const RopeType type{float_of(def.radius),  float_of(def.mass),     float_of(def.bend_compliance),
                        float_of(def.damping), float_of(def.friction), float_of(def.segment),
                        opaque(def.colour)};
    validate(type);
    return type;
}

EffectAsset::EffectAsset(protocol::EffectSet given) : set(std::move(given)) {
    for (const protocol::ClothDef& cloth : set.cloths)
        cloths.push_back(std::make_shared<ClothModel>(cloth_desc_of(cloth)));
    for (const protocol::RopeDef& rope : set.ropes) rope_type_of(rope.type);
    for (const protocol::GlassDef& glass : set.glass) glass_type_of(glass);
    if (set.tether) rope_type_of(*set.tether);
}

GlassType EffectAsset::glass_for(std::string_view pane, const protocol::GlassDef& otherwise) const {
    const protocol::GlassDef* chosen = &otherwise;
    for (const protocol::GlassDef& glass : set.glass) {
        if (glass.pane == pane) return glass_type_of(glass);
        if (glass.pane.empty()) chosen = &glass;
    }
    return glass_type_of(*chosen);
}

}  // namespace crumple::client
