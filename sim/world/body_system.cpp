#include "sim/world/body_system.h"

#include "sim/dynamics/validation.h"
#include "sim/math/checks.h"

namespace crumple::sim {

void BodySystem::add_asset(AssetId id, const Asset& asset) {
    const auto* def = asset.content.get_if<ShapeDef>();
    if (def == nullptr) return;
    const auto lent = lent_.extract(id);
    const SharedShape shape = lent ? lent.mapped() : std::make_shared<const Shape>(*def);
    shapes_[id] = {shape, shape->is_mesh() ? MassProperties{} : properties_of(*shape, 1_kg)};
}

void BodySystem::check_spawn(const EntityDef& def) const {
    const auto& body = def.kind.get<BodyDef>();
    const auto built = shapes_.find(body.shape);
    if (built == shapes_.end()) refuse_input("its asset is not a shape");
    validate(body.traits);
    validate_shape_for(*built->second.shape, body.traits.motion);
    if (body.traits.motion == Motion::kDynamic) validate_mass(body.mass);
}

void BodySystem::spawn(EntityId entity, const EntityDef& def) {
    const auto& body = def.kind.get<BodyDef>();
    const BuiltShape& built = shapes_.at(body.shape);
    core_.add_body({built.shape, body.traits, def.placement, built.mass.with_mass(body.mass)}, {.entity = entity});
}

SharedShape BodySystem::shape_of(BodyId body) const {
    const auto* def = core_.find_entity(core_.record_of(body).entity)->kind.get_if<BodyDef>();
    return def == nullptr ? nullptr : shapes_.at(def->shape).shape;
}

}  // namespace crumple::sim
