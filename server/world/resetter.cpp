#include "server/world/resetter.h"

#include "server/world/world_commands.h"
#include "sim/breakables/breakable_state.h"
#include "sim/core/world_core.h"
#include "sim/vehicles/vehicle_type.h"

namespace crumple::server {
namespace {

sim::BodyChanges as_they_were(const sim::Material& material, const sim::Filter& filter) {
    return {std::nullopt, material.friction, material.restitution, filter.layers, filter.mask, filter.group};
}

template <class Visitor>
void visit_action(const auto& action, const Visitor& visit) {
    if constexpr (requires { action.valueless_by_exception(); }) {
        std::visit([&](const auto& inner) { visit_action(inner, visit); }, action);
    } else {
        visit(action);
    }
}

}  // namespace

Resetter::Resetter(GameWorld& game, std::string sender)
    : game_(game), core_(game.world().core()), sender_(std::move(sender)) {
    require_room_for_rules(game);
    for (const sim::Command& command : game.queue()) note_queued(command);
}

void Resetter::note_queued(const sim::Command& command) {
    note_moved(command);
    visit_action(command.action, [this]<class Action>(const Action& action) {
        if constexpr (requires { action.target; }) targeted_.insert(action.target);
        if constexpr (std::same_as<Action, sim::TunePreset>) presets_.insert(action.name);
        are_settings_queued_ |= std::same_as<Action, sim::SetGravity> || std::same_as<Action, sim::TuneBreaking>;
    });
}

void Resetter::submit(sim::Command command) {
    note_moved(command);
    game_.submit(std::move(command), {sender_, "reset"});
}

void Resetter::note_moved(const sim::Command& command) {
    if (const auto* teleport = std::get_if<sim::Teleport>(&command.action)) moved_.insert(teleport->target);
    if (const auto* remove = std::get_if<sim::Remove>(&command.action)) moved_.insert(remove->target);
}

bool Resetter::is_beyond_repair(const sim::EntityRecord& entity) const {
    if (core_.find_entity(entity.id) == nullptr) return targeted_.contains(entity.id);
    if (const auto joint = core_.structure().joints().find(entity.id); entity.def.kind.holds<sim::JointDef>()) {
        if (targeted_.contains(entity.id) || joint == core_.structure().joints().end())
            return targeted_.contains(entity.id);
        const sim::TetherLength& length = joint->second.length;
        return joint->second.cut || length.since != 0 || length.start != length.goal;
    }
    // Its main body has gone, and left parts behind.
    return core_.main_body(entity.id) == sim::BodyId::kNone && !core_.bodies_of(entity.id).empty() &&
           !entity.def.kind.holds<sim::BreakableDef>();
}

bool Resetter::holds_what_is_rebuilt(sim::EntityId joint) const {
    const auto found = core_.structure().joints().find(joint);
    return found != core_.structure().joints().end() &&
           std::ranges::any_of(found->second.ends, [&](const sim::JointEndRecord& end) {
               const sim::BodyRecord* body = core_.find_record(end.body);
               return body != nullptr &&
                      (!body->part.empty() || game_.find_id(core_.find_entity(body->entity)->name) != body->entity);
           });
}

bool Resetter::reset(std::string_view name) {
    const std::optional<sim::EntityRecord> present = game_.find_record(name);
    const sim::EntityRecord* record = present ? &*present : game_.find_kept(name);
    if (record == nullptr) return false;
    if (!present || is_beyond_repair(*present)) {
        if (present) submit({sim::Remove{present->id}});
        submit({sim::Spawn{record->def, record->id}});
    } else if (!core_.bodies_of(present->id).empty()) {
        release(present->id);
        reset_animation(present->id);
        reset_tuning(*present);
        reset_bodies(*present);
    }
    return true;
}

void Resetter::release(sim::EntityId entity) {
    const sim::BodyRecord* main = core_.find_record(core_.main_body(entity));
    if (main == nullptr || !main->character) return;
    // Unless an earlier command has taken it from them.
    if (const sim::BodyRecord* load = core_.find_record(main->character->load);
        load != nullptr && !moved_.contains(load->entity))
        submit({sim::CharacterCommand{sim::Drop{entity}}});
    const auto is_own = [&](const sim::JointEndRecord& end) {
        return core_.find_record(end.body) != nullptr && core_.entity_of(end.body) == entity;
    };
    for (const auto& [id, joint] : core_.structure().joints()) {
        const sim::EntityRecord& record = core_.structure().entities().at(id);
        const bool holds =
            !joint.cut && game_.find_id(record.def.name) == id && std::ranges::any_of(joint.ends, is_own);
        if (holds && !game_.is_of_scene(record)) submit({sim::JointCommand{sim::Cut{id}}});
    }
}

void Resetter::reset_animation(sim::EntityId entity) {
    const sim::BodyRecord* main = core_.find_record(core_.main_body(entity));
    if (main == nullptr || !main->animation) return;
    for (const bool upper : {false, true})
        submit({sim::AnimationCommand{sim::Animate{.target = entity, .upper = upper}}});
    for (const sim::BoneAttachment& worn : main->animation->attachments) {
        if (!moved_.contains(worn.body)) submit({sim::AnimationCommand{sim::DetachFromBone{entity, worn.body}}});
    }
}

void Resetter::reset_tuning(const sim::EntityRecord& entity) {
    const sim::BodyRecord* main = core_.find_record(core_.main_body(entity.id));
    const bool is_targeted = targeted_.contains(entity.id);
    const bool may_be_changed = main != nullptr && (is_targeted || main->changes);
    const sim::EntityKind& kind = entity.def.kind;
    if (const auto* body = kind.get_if<sim::BodyDef>(); body != nullptr && may_be_changed) {
        sim::BodyChanges first = as_they_were(body->traits.material, body->traits.filter);
        if (body->traits.motion == sim::Motion::kDynamic) first.mass = body->mass;
        submit({sim::ChangeBody{entity.id, first}});
    } else if (const auto* vehicle = kind.get_if<sim::VehicleDef>(); vehicle != nullptr && may_be_changed) {
        const auto& type = *core_.find_asset<sim::VehicleType>(vehicle->type);
        sim::BodyChanges first = as_they_were(type.material, vehicle->filter);
        first.mass = type.mass;
        first.tuning.emplace();
        submit({sim::ChangeBody{entity.id, first}});
    } else if (const auto* character = kind.get_if<sim::CharacterDef>()) {
        const sim::CharacterType& type = character->type;
        submit({sim::CharacterCommand{
            sim::TuneCharacter{entity.id, type.run_speed, type.sprint_speed, type.jump_height}}});
    } else if (const auto* breakable = kind.get_if<sim::BreakableDef>()) {
        const auto& flags = game_.world().breakables_setup().flags;
        if (is_targeted || std::ranges::binary_search(flags, entity.id, {}, &sim::SetBreakableFlags::target))
            submit({sim::BreakableCommand{sim::SetBreakableFlags{entity.id, breakable->flags}}});
    }
}

void Resetter::reset_bodies(const sim::EntityRecord& entity) {
    const auto& [id, def] = entity;
    const sim::Placement& origin = def.placement;
    const sim::Body* body = core_.dynamics().find(core_.main_body(id));
    const bool moves = body != nullptr && !body->is_static();
    // A breakable is rebuilt around its main body, and may be static again afterwards. So that moves first.
    const bool repairs_last = def.kind.holds<sim::BreakableDef>();
    const auto* plain = def.kind.get_if<sim::BodyDef>();
    if (!repairs_last && (plain == nullptr || plain->dents)) submit({sim::Repair{id}});
    if (moves || (body != nullptr && (body->pose() != origin.pose || targeted_.contains(id))))
        submit({sim::Teleport{id, origin.pose}});
    if (moves) submit({sim::SetVelocity{id, origin.velocity, origin.angular_velocity}});
    if (repairs_last) submit({sim::Repair{id}});
}

void Resetter::reset_entities(const std::function<bool(const sim::EntityRecord&)>& stays, bool remakes_every_joint) {
    std::vector<std::string> bodies;
    // A joint holds its bodies as they stand when it is made. So it goes before they move, and is made after.
    std::vector<sim::EntityRecord> joints;
    for (const std::string& name : game_.names_present_or_kept()) {
        const std::optional<sim::EntityRecord> present = game_.find_record(name);
        const sim::EntityRecord& record = present ? *present : *game_.find_kept(name);
        if (!stays(record)) {
            if (present) submit({sim::Remove{record.id}});
        } else if (!record.def.kind.holds<sim::JointDef>()) {
            bodies.push_back(name);
        } else if (!present || remakes_every_joint || is_beyond_repair(record) || holds_what_is_rebuilt(record.id)) {
            if (present) submit({sim::Remove{record.id}});
            joints.push_back(record);
        }
    }
    for (const std::string& name : bodies) reset(name);
    for (sim::EntityRecord& joint : joints) submit({sim::Spawn{std::move(joint.def), joint.id}});
}

void Resetter::reset_all() {
    reset_entities([](const sim::EntityRecord&) { return true; }, false);
}

void Resetter::reset_scene(const std::vector<std::string>& seats) {
    reset_settings();
    const std::set<std::string> spared = with_their_prefabs(seats);
    // Nothing shows whether a joint's motor has been changed.
    reset_entities(
        [&](const sim::EntityRecord& entity) { return game_.is_of_scene(entity) || spared.contains(entity.def.name); },
        true);
}

std::set<std::string> Resetter::with_their_prefabs(const std::vector<std::string>& seats) const {
    std::set<std::string> names(seats.begin(), seats.end());
    for (const content::Prefab& prefab : game_.prefabs()) {
        for (const content::PrefabEntity& entity : prefab.entities) {
            for (const std::string& seat : seats) {
                if (!seat.ends_with("." + entity.def.name)) continue;
                const std::string place = seat.substr(0, seat.size() - entity.def.name.size());
                for (const content::PrefabEntity& other : prefab.entities) names.insert(place + other.def.name);
            }
        }
    }
    return names;
}

void Resetter::reset_settings() {
    const sim::WorldSettings& first = core_.settings();
    const sim::BreakablesSetup& breaking = game_.world().breakables_setup();
    if (are_settings_queued_ || core_.gravity() != first.gravity) submit({sim::SetGravity{first.gravity}});
    if (are_settings_queued_ || breaking.tuning != first.breaking.tuning)
        submit({sim::BreakableCommand{sim::TuneBreaking{first.breaking.tuning}}});
    for (const sim::TunePreset& preset : breaking.presets) presets_.insert(preset.name);
    for (const std::string& preset : presets_) submit({sim::BreakableCommand{sim::ResetPreset{preset}}});
}

}  // namespace crumple::server
