#include "content/scene/tables.h"

#include "content/breakables/breakable_table.h"
#include "content/characters/animation_actions.h"
#include "content/characters/character_table.h"
#include "content/effects/effect_tables.h"
#include "content/joints/joint_table.h"
#include "content/scene/actions.h"
#include "content/scene/basic_tables.h"
#include "content/vehicles/vehicle_table.h"
#include "content/vehicles/water_table.h"

namespace crumple::content {

const std::vector<EntityTable>& entity_tables() {
    static const std::vector<EntityTable> tables{
        {"body", body_keys() + attached_effect_keys(), read_body},
        {"breakable", breakable_keys() + attached_effect_keys(), read_breakable},
        {"character", character_keys(), read_character},
        cloth_table(),
        {"flag", {"size", "resolution", "wind", "colour"}, read_flag},
        {"joint", joint_keys(), read_joint},
        pane_table(),
        rope_table(),
        {"vehicle", vehicle_keys() + attached_effect_keys(), read_vehicle},
        {"water", water_keys(), read_water},
    };
    return tables;
}

const std::vector<ActionTable>& action_tables() {
    static const auto tables = [] {
        std::vector<ActionTable> rows{
            {"spawn", {"name", "like", "position", "rotation", "velocity", "angular_velocity", "colour"}, read_spawn},
            {"remove", {"target"}, read_remove},
            {"teleport", {"target", "position", "rotation"}, read_teleport},
            {"set_velocity", {"target", "velocity", "angular_velocity"}, read_set_velocity},
            {"impact", {"target", "point", "direction", "speed", "by"}, read_impact},
            {"explode", {"position", "inner_radius", "outer_radius", "impulse", "by"}, read_explode},
            {"repair", {"target"}, read_repair},
            {"raycast", {"from", "to", "collides_with", "ignore", "id"}, read_raycast},
            {"sweep", {"shape", "from", "to", "rotation", "collides_with", "ignore", "id"}, read_sweep},
            {"overlap", {"shape", "position", "rotation", "collides_with", "ignore", "id"}, read_overlap},
            {"set_body",
             {"target", "mass", "friction", "restitution", "layers", "collides_with", "group"},
             read_set_body},
            {"tune_vehicle", {"target", "power", "grip", "brakes", "steering", "drag"}, read_tune_vehicle},
            {"set_gravity", {"gravity"}, read_set_gravity},
            {"set_data", {"key", "value", "value_base64"}, read_set_data},
        };
        for (const auto rows_of_feature :
             {vehicle_actions, breakable_actions, joint_actions, character_actions, animation_actions}) {
            for (ActionTable& row : rows_of_feature()) rows.push_back(std::move(row));
        }
        return rows;
    }();
    return tables;
}

const Keys& preset_tables() {
    static const Keys names{"preset", "types", "fabric", "glass", "rope_type"};
    return names;
}

}  // namespace crumple::content
