#include "sim/world/body_system.h"

#include <algorithm>
#include <tuple>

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

void BodySystem::apply(const Command& command) {
    const auto* change = std::get_if<ChangeBody>(&command.action);
    if (change == nullptr) return;
    const EntityKind& kind = core_.find_entity(change->target)->kind;
    require(kind.holds<BodyDef>() || kind.holds<VehicleDef>(), "the target must be a plain body or a vehicle");
    require(!change->changes.tuning || kind.holds<VehicleDef>(), "the target must be a vehicle");
    change_body(core_.main_body(change->target), change->changes);
}

void BodySystem::import_records(EntityId entity, std::span<const BodyRecord> records) {
    const auto record = std::ranges::find(records, std::string{}, &BodyRecord::part);
    const BodyId body = core_.main_body(entity);
    if (record != records.end() && record->changes && body != BodyId::kNone) change_body(body, *record->changes);
}

void BodySystem::change_body(BodyId id, const BodyChanges& changes) {
    const Body& body = core_.dynamics().body(id);
    BodyTraits traits = body.traits;
    traits.material.friction = changes.friction.value_or(traits.material.friction);
    traits.material.restitution = changes.restitution.value_or(traits.material.restitution);
    traits.filter = {changes.layers.value_or(traits.filter.layers), changes.collides_with.value_or(traits.filter.mask),
                     changes.group.value_or(traits.filter.group)};
    validate(traits);
    validate(changes);
    require(!changes.mass || body.is_dynamic(), "only a dynamic body has a mass");

    BodyRecord record = core_.record_of(id);
    BodyChanges& all = record.changes ? *record.changes : record.changes.emplace();
    const auto take = [&]<class T>(std::optional<T> BodyChanges::* field) {
        if (changes.*field) all.*field = changes.*field;
    };
    std::apply([&](auto... fields) { (take(fields), ...); },
               std::tuple(&BodyChanges::mass, &BodyChanges::friction, &BodyChanges::restitution, &BodyChanges::layers,
                          &BodyChanges::collides_with, &BodyChanges::group, &BodyChanges::tuning));
    core_.dynamics().reshape(id, body.shape, traits, changes.mass ? body.mass.with_mass(*changes.mass) : body.mass);
    if (body.is_dynamic()) core_.dynamics().keep_awake(id);
    core_.update_record(std::move(record));
}

SharedShape BodySystem::shape_of(BodyId body) const {
    const auto* def = core_.find_entity(core_.record_of(body).entity)->kind.get_if<BodyDef>();
    return def == nullptr ? nullptr : shapes_.at(def->shape).shape;
}

}  // namespace crumple::sim
