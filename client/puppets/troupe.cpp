#include "client/puppets/troupe.h"

#include <utility>

#include "client/view/floats.h"
#include "client/view/shown_world.h"
#include "sim/characters/ragdoll_type.h"

namespace crumple::client::drawing {

void Troupe::clear() {
    views_.clear();
    puppets_.clear();
    costumes_.clear();
}

const Costume* Troupe::costume_for(const sim::EntityRecord& entity, Cast& cast) {
    const auto* def = entity.def.kind.get_if<sim::CharacterDef>();
    if (def == nullptr || !def->ragdoll || static_cast<std::size_t>(*def->ragdoll) >= world_.assets().size())
        return nullptr;
    const auto* ragdoll = world_.assets()[static_cast<std::size_t>(*def->ragdoll)].content.get_if<sim::RagdollType>();
    const std::optional<protocol::Digest> look = cast.looks.look_for(entity.id, *def->ragdoll, {});
    const auto [entry, is_new] = costumes_.try_emplace({*def->ragdoll, look});
    if (!is_new || ragdoll == nullptr) return entry->second.get();
    try {
        validate(def->type);
        protocol::Rig rig;
        Patches patches = look ? cast.looks.unpack(*look, cast.store, &rig) : Patches{};
        entry->second =
            std::make_unique<Costume>(*ragdoll, float_array(def->type.height)[0], rig, std::move(patches), cast.store);
    } catch (const InputError&) {
        return nullptr;
    }
    return entry->second.get();
}

CharacterView Troupe::describe(const sim::BodyRecord& record) const {
    const sim::CharacterRecord& state = *record.character;
    CharacterView view{.entity = static_cast<std::uint32_t>(record.entity),
                       .body = static_cast<std::uint32_t>(record.id),
                       .posture = static_cast<Posture>(state.posture),
                       .footing = static_cast<CharacterView::Footing>(state.footing),
                       .down = state.down};
    const Body& capsule = *world_.bodies().find(view.body);
    Float3 velocity = capsule.velocity;
    if (const Body* carrier = world_.bodies().find(static_cast<std::uint32_t>(state.carrier))) {
        Float3 arm{};
        for (std::size_t axis = 0; axis < 3; ++axis)
            arm[axis] = static_cast<float>(capsule.position[axis] - carrier->position[axis]);
        velocity = velocity - carrier->velocity - cross(carrier->angular_velocity, arm);
    }
    if (state.vehicle == sim::EntityId::kNone) {
        view.speed = std::hypot(velocity[0], velocity[2]);
    } else {
        view.vehicle = static_cast<std::uint32_t>(state.vehicle);
    }
    return view;
}

void Troupe::update(Cast& cast) {
    const auto seconds =
        static_cast<float>((world_.tick() - std::exchange(tick_, world_.tick())) / world_.settings().tick_rate);
    const sim::Structure& structure = world_.structure();
    std::map<sim::EntityId, std::unique_ptr<Puppet>> known = std::exchange(puppets_, {});
    std::map<sim::EntityId, std::vector<const Body*>> limbs;
    views_.clear();
    for (const auto& [id, record] : structure.bodies()) {
        const auto entity = record.character ? structure.entities().find(record.entity) : structure.entities().end();
        if (entity == structure.entities().end() || puppets_.contains(record.entity)) continue;
        views_.push_back(describe(record));
        const Costume* costume = costume_for(entity->second, cast);
        if (costume == nullptr) continue;
        std::unique_ptr<Puppet>& puppet = puppets_[record.entity] = std::move(known[record.entity]);
        if (!puppet || &puppet->costume() != costume) puppet = std::make_unique<Puppet>(*costume, cast.store);
        if (record.character->down) limbs[record.entity].resize(costume->skeleton.ragdoll.limbs.size());
    }
    for (const Body& body : limbs.empty() ? std::span<const Body>{} : world_.view().bodies()) {
        const auto fallen = limbs.find(static_cast<sim::EntityId>(body.entity));
        if (fallen == limbs.end()) continue;
        if (const auto limb = puppets_.at(fallen->first)->costume().skeleton.ragdoll.find(body.part))
            fallen->second[*limb] = &body;
    }
    for (CharacterView& view : views_) {
        const auto puppet = puppets_.find(static_cast<sim::EntityId>(view.entity));
        if (puppet != puppets_.end())
            puppet->second->update(seconds, *world_.bodies().find(view.body), limbs[puppet->first], view);
    }
}

void Troupe::draw(const Store& store, std::vector<Drawable>& drawables) const {
    for (const CharacterView& view : views_) {
        const auto puppet = puppets_.find(static_cast<sim::EntityId>(view.entity));
        if (puppet == puppets_.end()) continue;
        const Body& capsule = *world_.bodies().find(view.body);
        const auto& colour = world_.entities().find(view.entity)->colour;
        puppet->second->draw({.entity = view.entity,
                              .body = view.body,
                              .tint = colour ? linear_from_srgb(*colour) : Float3{1, 1, 1},
                              .position = capsule.position,
                              .rotation = capsule.rotation},
                             store, drawables);
    }
}

}  // namespace crumple::client::drawing
