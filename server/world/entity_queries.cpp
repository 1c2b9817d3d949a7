#include "server/world/entity_queries.h"

#include "content/scene/commands.h"
#include "protocol/replication/real_numbers.h"
#include "server/bindings/to_value.h"
#include "sim/core/world_core.h"
#include "sim/dents/part_names.h"
#include "sim/world/queries.h"
#include "sim/world/systems.h"

namespace crumple::server {
namespace {

using protocol::real;

const char* kind_name_of(const sim::EntityKind& kind) {
    return kind.visit(sim::Overloaded{
        [](const sim::BodyDef&) { return "body"; }, [](const sim::BreakableDef&) { return "breakable"; },
        [](const sim::VehicleDef&) { return "vehicle"; }, [](const sim::FlagDef&) { return "flag"; },
        [](const sim::JointDef&) { return "joint"; }, [](const sim::WaterDef&) { return "water"; },
        [](const sim::CharacterDef&) { return "character"; }, [](const sim::EffectDef&) { return "effect"; }});
}

std::string name_of_entity(const sim::WorldCore& core, sim::EntityId entity) {
    const sim::EntityDef* def = core.find_entity(entity);
    return def != nullptr ? def->name : "";
}

void add_pieces(const sim::World& world, sim::EntityId entity, EntityDetails& details) {
    const sim::BreakableStore& store = world.systems().breakables.store();
    const std::optional<sim::Instance> instance = store.instance(entity);
    if (!instance) return;
    const sim::Blueprint& blueprint = instance->blueprint();
    const sim::BodyId body = world.core().main_body(entity);
    const std::optional<sim::Carrier> main = body != sim::BodyId::kNone ? store.carrier(body) : std::nullopt;
    // One that was anchored, and has come down whole, does not stand either.
    const bool is_up = main && (!instance->anchors.any() || store.standing(entity));
    double whole = 0;
    double left = 0;
    for (std::size_t index = 0; index < blueprint.size(); ++index) {
        const auto group = static_cast<sim::GroupIndex>(index);
        if (!blueprint.node(group).is_solid()) continue;
        ++details.pieces;
        whole += real(blueprint.node(group).moments.mass);
        left += is_up && main->is_attached(group) ? real(blueprint.node(group).moments.mass) : 0;
    }
    details.standing = left / whole;
    details.damage = 1 - details.standing;
}

void add_damage(const sim::World& world, sim::BodyId body, EntityDetails& details) {
    const sim::Dentable* dents = world.systems().dents.dents_of(body);
    if (dents == nullptr) return;
    const sim::DentState& state = dents->state;
    for (const sim::DamageZone& zone : dents->profile().zones) {
        const std::size_t index = details.zones.size();
        const std::int64_t level = index < state.levels.size() ? state.levels[index] : 0;
        const auto levels = std::ssize(zone.levels);
        details.zones.push_back({zone.name, level, levels});
        if (level > 0)
            details.damage = std::max(details.damage, static_cast<double>(level) / static_cast<double>(levels));
    }
    details.engine_stopped = state.engine_stopped;
    for (const sim::WheelPose& wheel : world.motion(body).wheels) {
        const std::size_t index = details.wheels.size();
        details.wheels.push_back({sim::name_of_wheel(index), wheel.contact, (state.burst_tyres >> index & 1) != 0,
                                  (state.lost_wheels >> index & 1) != 0});
    }
}

void add_occupants(const sim::WorldCore& core, sim::EntityId vehicle, EntityDetails& details) {
    for (const auto& [id, record] : core.structure().bodies()) {
        if (record.character && record.character->vehicle == vehicle)
            details.occupants.push_back({name_of_entity(core, record.entity), record.character->place});
    }
    std::ranges::sort(details.occupants, {}, &Occupant::place);
}

void add_character(const sim::WorldCore& core, const sim::CharacterRecord& character, EntityDetails& details) {
    const sim::BodyRecord* load = core.find_record(character.load);
    details.vehicle = name_of_entity(core, character.vehicle);
    details.load = load != nullptr ? name_of_entity(core, load->entity) : "";
    details.down = character.down;
    details.posture = kPostureNames.at(static_cast<std::size_t>(character.posture));
}

void add_joints(const sim::WorldCore& core, sim::EntityId entity, EntityDetails& details) {
    const auto is_own = [&](const sim::JointEndRecord& end) {
        const sim::BodyRecord* body = core.find_record(end.body);
        return body != nullptr && body->entity == entity;
    };
    for (const auto& [id, joint] : core.structure().joints()) {
        if (!joint.cut && std::ranges::any_of(joint.ends, is_own)) details.joints.push_back(name_of_entity(core, id));
        if (id != entity) continue;
        details.broken = joint.cut.has_value();
        details.length = real(joint.length.at(core.tick(), core.settings().tick_rate));
    }
}

/// It names entities as the world has them now.
template <class Query>
Query read_query(const sim::World& world, const Command& query) {
    const auto find = [&](std::string_view name) -> std::optional<sim::EntityRecord> {
        const std::optional<sim::EntityId> id = world.find_entity(name);
        return id ? std::optional(sim::EntityRecord{*id}) : std::nullopt;
    };
    return std::get<Query>(content::read_live_command({"query", {}, query.value()}, find, nullptr).command.action);
}

template <class Answer>
std::optional<RayResult> result_of(const sim::World& world, const Answer& answer) {
    if (answer.hit == sim::EntityId::kNone) return std::nullopt;
    RayResult result{world.core().find_entity(answer.hit)->name, real(answer.point), real(answer.normal),
                     world.structure().name_of(world.core().record_of(answer.body)), real(answer.distance)};
    const std::vector<std::string>& surfaces = world.settings().surfaces;
    if (const auto index = static_cast<std::size_t>(answer.surface); index < surfaces.size())
        result.surface = surfaces[index];
    if constexpr (requires { answer.limb; }) result.limb = answer.limb;
    return result;
}

}  // namespace

std::optional<RayResult> answer_raycast(const sim::World& world, const Command& ray) {
    return result_of(world, answer(world.core(), world.systems(), read_query<sim::Raycast>(world, ray)));
}

std::optional<RayResult> answer_sweep(const sim::World& world, const Command& path) {
    return result_of(world, answer(world.core(), read_query<sim::Sweep>(world, path)));
}

std::vector<std::string> answer_overlap(const sim::World& world, const Command& volume) {
    std::vector<std::string> names;
    for (const sim::EntityId entity : answer(world.core(), read_query<sim::Overlap>(world, volume)).hits)
        names.push_back(name_of_entity(world.core(), entity));
    return names;
}

EntityPose real_pose(const sim::Pose& pose) {
    const sim::Quat& turn = pose.rotation;
    return {real(pose.position), {real(turn.x), real(turn.y), real(turn.z), real(turn.w)}};
}

EntityState state_of(const sim::World& world, sim::EntityId entity) {
    const sim::EntityDef& def = *world.core().find_entity(entity);
    const sim::BodyId body = world.core().main_body(entity);
    const bool has_body = body != sim::BodyId::kNone;
    const sim::BodyMotion motion = has_body ? world.motion(body) : sim::BodyMotion{def.placement.pose};
    return {real_pose(motion.pose),
            real(motion.velocity),
            real(motion.angular_velocity),
            real_pose(def.placement.pose),
            def.name,
            kind_name_of(def.kind),
            def.tags,
            has_body ? real(world.core().record_of(body).mass) : 0,
            motion.asleep};
}

EntityDetails details_of(const sim::World& world, sim::EntityId entity) {
    const sim::WorldCore& core = world.core();
    EntityDetails details;
    for (const sim::BodyId body : core.bodies_of(entity))
        details.bodies.push_back(core.structure().name_of(core.record_of(body)));
    add_pieces(world, entity, details);
    add_joints(core, entity, details);
    const sim::BodyRecord* main = core.find_record(core.main_body(entity));
    if (main == nullptr) return details;
    add_damage(world, main->id, details);
    if (main->character) add_character(core, *main->character, details);
    if (core.find_entity(entity)->kind.holds<sim::VehicleDef>()) add_occupants(core, entity, details);
    return details;
}

}  // namespace crumple::server
