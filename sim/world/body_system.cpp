#include "sim/world/body_system.h"

#include "crumple/error.h"
#include "sim/dynamics/validation.h"

namespace crumple::sim {
namespace {

void check_flag(const FlagDef& flag) {
    for (const Length side : {flag.width, flag.height}) {
        if (side <= Length{} || side > limits::kMaxStaticSize)
            throw InputError("a flag's sides must be above 0, and at most 4,096 m");
    }
    for (const std::uint16_t particles : {flag.columns, flag.rows}) {
        if (particles < 2 || particles > 256) throw InputError("a flag must have from 2 to 256 particles on each side");
    }
}

}  // namespace

void BodySystem::add_asset(AssetId id, const Asset& asset) {
    const auto* def = std::get_if<ShapeDef>(&asset.content);
    if (def == nullptr) return;
    auto shape = std::make_shared<const Shape>(*def);
    shapes_[id] = {shape, shape->is_mesh() ? MassProperties{} : properties_of(*shape, 1_kg)};
}

void BodySystem::check_spawn(const EntityDef& def) const {
    if (const auto* flag = def.kind.get_if<FlagDef>()) check_flag(*flag);
    const auto* body = def.kind.get_if<BodyDef>();
    if (body == nullptr) return;
    const auto built = shapes_.find(body->shape);
    if (built == shapes_.end()) throw InputError("its asset is not a shape");
    validate(body->traits);
    validate_shape_for(*built->second.shape, body->traits.motion);
    if (body->traits.motion == Motion::kDynamic) validate_mass(body->mass);
}

void BodySystem::spawn(EntityId entity, const EntityDef& def) {
    const auto* body = def.kind.get_if<BodyDef>();
    if (body == nullptr) return;
    const BuiltShape& built = shapes_.at(body->shape);
    core_.add_body({built.shape, body->traits, def.placement, built.mass.with_mass(body->mass)}, {.entity = entity});
}

SharedShape BodySystem::shape_of(BodyId body) const {
    const auto* def = core_.find_entity(core_.record_of(body).entity)->kind.get_if<BodyDef>();
    return def == nullptr ? nullptr : shapes_.at(def->shape).shape;
}

}  // namespace crumple::sim
