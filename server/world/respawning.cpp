#include "server/world/respawning.h"

#include <algorithm>

#include "sim/breakables/breakable_state.h"
#include "sim/core/world_core.h"

namespace crumple::server {
namespace {

constexpr sim::QueryFilter kEveryLayer{{.layers = 0xffffffff, .mask = 0xffffffff}};

/// Tries places for one entity's main body, by the box around it.
class Clearance {
public:
    Clearance(const sim::World& world, sim::EntityId entity, std::span<const sim::Command> earlier)
        : core_(world.core()),
          entity_(entity),
          body_(core_.dynamics().body(core_.main_body(entity))),
          earlier_(earlier) {}

    sim::Offset size() const { return body_.shape->bounds().size(); }

    bool is_clear(const sim::Pose& pose) const {
        const auto is_sent_there = [&](const sim::Command& command) {
            const auto* teleport = std::get_if<sim::Teleport>(&command.action);
            const sim::Body* other = teleport ? core_.dynamics().find(core_.main_body(teleport->target)) : nullptr;
            return other != nullptr && other != &body_ &&
                   world_box(*other, teleport->pose).overlaps(world_box(body_, pose));
        };
        const auto is_in_the_way = [&](const sim::Body& other) {
            // It pushes small debris aside.
            const bool is_debris = !core_.record_of(other.id).part.empty() && other.mass.mass * 20 < body_.mass.mass;
            return !other.is_static() && !is_debris;
        };
        return std::ranges::none_of(earlier_, is_sent_there) && !meets(pose, is_in_the_way);
    }

    /// For a place that the scene's author did not choose.
    bool is_open_ground(const sim::Pose& pose) const {
        const sim::Length reach = size().y + sim::Length::of(1, 2);
        const auto ground = core_.dynamics().cast_ray(centre_at(pose), -sim::kAxisY, reach, kEveryLayer);
        return ground && !meets(pose, [](const sim::Body&) { return true; });
    }

private:
    static sim::Aabb world_box(const sim::Body& body, const sim::Pose& pose) {
        return body.shape->bounds().transformed({basis_of(pose.rotation), sim::to<sim::Length>(pose.position)});
    }

    sim::WorldPoint centre_at(const sim::Pose& pose) const { return pose.to_world(body_.shape->bounds().centre()); }

    template <class Test>
    bool meets(const sim::Pose& pose, const Test& counts) const {
        // With room to either side, and short of whatever it stands on.
        const sim::Offset wanted{size().x + size().x / 4, size().y - size().y / 8, size().z + size().z / 4};
        constexpr sim::Length kLeast = sim::Length::of(1, 10);
        constexpr sim::Length kMost = sim::limits::kMaxMovingSize;
        const sim::BoxDef box{lowest(highest(wanted, {kLeast, kLeast, kLeast}), {kMost, kMost, kMost})};
        const std::vector<sim::BodyId> found =
            core_.dynamics().overlapping(*sim::make_convex(box), {centre_at(pose), pose.rotation}, kEveryLayer);
        return std::ranges::any_of(found, [&](sim::BodyId other) {
            return core_.entity_of(other) != entity_ && counts(core_.dynamics().body(other));
        });
    }

    const sim::WorldCore& core_;
    sim::EntityId entity_;
    const sim::Body& body_;
    std::span<const sim::Command> earlier_;
};

/// Its main body has gone and left parts behind, or commands have changed what it is. Only a new spawn undoes those.
bool is_beyond_repair(const sim::World& world, sim::EntityId entity) {
    const sim::WorldCore& core = world.core();
    const sim::EntityDef& def = *core.find_entity(entity);
    if (def.kind.holds<sim::BreakableDef>()) return std::ranges::count(world.breakables_setup().flags, entity, &sim::SetBreakableFlags::target) != 0;
    const sim::BodyRecord* main = core.find_record(core.main_body(entity));
    return main != nullptr ? main->changes.has_value() : !core.bodies_of(entity).empty();
}

bool has_joint_changed(const sim::World& world, sim::EntityId joint) {
    const auto& records = world.structure().joints();
    const auto found = records.find(joint);
    if (found == records.end()) return false;
    const sim::TetherLength& length = found->second.length;
    return found->second.cut || length.since != 0 || length.start != length.goal;
}

/// Whether resetting what the joint holds may take away a body that it is fixed to.
bool holds_what_is_rebuilt(const sim::World& world, sim::EntityId joint) {
    const sim::WorldCore& core = world.core();
    const auto found = world.structure().joints().find(joint);
    return found != world.structure().joints().end() &&
           std::ranges::any_of(found->second.ends, [&](const sim::JointEndRecord& end) {
               const sim::BodyRecord* body = core.find_record(end.body);
               return body != nullptr && (!body->part.empty() || is_beyond_repair(world, body->entity));
           });
}

void add_body_reset(const sim::WorldCore& core, sim::EntityId entity, std::vector<sim::Command>& commands) {
    const sim::EntityDef& def = *core.find_entity(entity);
    const sim::Placement& origin = def.placement;
    const sim::Body* body = core.dynamics().find(core.main_body(entity));
    const bool moves = body != nullptr && !body->is_static();
    // A breakable is rebuilt around its main body, and may be static again afterwards. So that moves first.
    const bool repairs_last = def.kind.holds<sim::BreakableDef>();
    const auto* plain = def.kind.get_if<sim::BodyDef>();
    if (!repairs_last && (plain == nullptr || plain->dents)) commands.push_back({sim::Repair{entity}});
    if (moves || (body != nullptr && body->pose() != origin.pose)) {
        commands.push_back({sim::Teleport{entity, origin.pose}});
    }
    if (moves) commands.push_back({sim::SetVelocity{entity, origin.velocity, origin.angular_velocity}});
    if (repairs_last) commands.push_back({sim::Repair{entity}});
}

}  // namespace

sim::Pose clear_start(const sim::World& world, sim::EntityId entity, std::span<const sim::EntityId> seats,
                      std::span<const sim::Command> earlier) {
    constexpr int kMostStoreys = 32;
    const sim::EntityDef& def = *world.core().find_entity(entity);
    const sim::Pose& own = def.placement.pose;
    const Clearance clearance(world, entity, earlier);
    if (clearance.is_clear(own)) return own;
    for (const sim::EntityId seat : seats) {
        const sim::EntityDef* other = world.core().find_entity(seat);
        if (other != nullptr && other->kind == def.kind && clearance.is_clear(other->placement.pose)) {
            return other->placement.pose;
        }
    }
    const sim::Offset size = clearance.size();
    const sim::Length none{};
    for (const int steps : {3, -3, 6, -6}) {
        for (const sim::Offset& shift :
             {sim::Offset{size.x * steps / 2, none, none}, {none, none, size.z * steps / 2}}) {
            const sim::Pose beside{own.to_world(shift), own.rotation};
            if (clearance.is_clear(beside) && clearance.is_open_ground(beside)) return beside;
        }
    }
    sim::Pose above = own;
    for (int storey = 0; storey < kMostStoreys && !clearance.is_clear(above); ++storey) {
        above.position = above.position + sim::Offset{none, size.y, none};
    }
    return above;
}

bool add_reset(const sim::World& world, const SceneEntities& scene, std::string_view name,
               std::vector<sim::Command>& commands) {
    const std::optional<sim::EntityId> entity = world.find_entity(name);
    const sim::EntityRecord* record = entity ? &world.structure().entities().at(*entity) : scene.find(name);
    if (record == nullptr) return false;
    if (!entity || is_beyond_repair(world, *entity) || has_joint_changed(world, *entity)) {
        if (entity) commands.push_back({sim::Remove{*entity}});
        commands.push_back({sim::Spawn{record->def, record->id}});
    } else if (!world.core().bodies_of(*entity).empty()) {
        add_body_reset(world.core(), *entity, commands);
    }
    return true;
}

std::vector<sim::Command> reset_all(const sim::World& world, const SceneEntities& scene, const std::set<sim::EntityId>& doomed) {
    std::vector<sim::Command> commands;
    // A joint holds its bodies as they stand when it is made. So it goes before they move, and is made after.
    std::vector<sim::Command> bodies;
    std::vector<sim::Command> joints;
    for (const auto& [id, record] : world.structure().entities()) {
        if (doomed.contains(id)) {
            commands.push_back({sim::Remove{id}});
        } else if (!record.def.kind.holds<sim::JointDef>()) {
            add_reset(world, scene, record.def.name, bodies);
        } else if (has_joint_changed(world, id) || holds_what_is_rebuilt(world, id)) {
            commands.push_back({sim::Remove{id}});
            joints.push_back({sim::Spawn{record.def, record.id}});
        }
    }
    std::vector<sim::Command> lost;
    for (const auto& [name, record] : scene.records()) {
        if (world.find_entity(name)) continue;
        (record.def.kind.holds<sim::JointDef>() ? joints : lost).push_back({sim::Spawn{record.def, record.id}});
    }
    for (const auto* part : {&bodies, &lost, &joints}) commands.insert(commands.end(), part->begin(), part->end());
    return commands;
}

std::vector<sim::Command> reset_settings(const sim::World& world) {
    std::vector<sim::Command> commands;
    const sim::WorldSettings& first = world.settings();
    if (world.core().gravity() != first.gravity) commands.push_back({sim::SetGravity{first.gravity}});
    if (world.breakables_setup().tuning != first.breaking.tuning)
        commands.push_back({sim::BreakableCommand{sim::TuneBreaking{first.breaking.tuning}}});
    for (const sim::TunePreset& preset : world.breakables_setup().presets)
        commands.push_back({sim::BreakableCommand{sim::ResetPreset{preset.name}}});
    return commands;
}

}  // namespace crumple::server
