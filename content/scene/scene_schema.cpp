#include "content/scene/scene_schema.h"

#include <utility>

#include "content/breakables/fractured_type.h"
#include "content/built_in/built_in.h"
#include "content/reading/shapes.h"
#include "content/scene/entities.h"
#include "content/scene/load_scene.h"
#include "content/scene/tables.h"
#include "content/scene/terrain.h"
#include "content/scene/world_table.h"

namespace crumple::content {
namespace {

Value schema_of(Value::Table members) { return {std::move(members)}; }

class SchemaWriter {
public:
    Value write() const {
        Value definitions = schema_of({{"command", command()}});
        for (const EntityTable& kind : entity_tables())
            definitions.set(std::string(kind.name), table(kind.name, keys_of(kind)));
        for (const auto& [name, keys] : {std::pair{"place", place_keys()},
                                         {"prefab", prefab_keys()},
                                         {"world", world_keys()},
                                         {"shape", shape_keys() + terrain_keys()},
                                         {"fracture", fracture_keys()}}) {
            definitions.set(name, table(name, keys));
        }
        if (const Value* shared = commands_.find("$defs")) {
            for (const Value::Member& member : *shared->as<Value::Table>()) definitions.set(member.key, member.value);
        }
        Value scene = table("scene", scene_keys());
        scene.set("$schema", {"http://json-schema.org/draft-07/schema#"});
        scene.set("$comment", {"Printed by `crumple schema --scenes`. Do not edit it."});
        scene.set("title", {"Crumple scene"});
        scene.set("$defs", std::move(definitions));
        return scene;
    }

private:
    Value type(std::string_view name) const {
        if (name.ends_with("[]"))
            return schema_of({{"type", {"array"}}, {"items", type(name.substr(0, name.size() - 2))}});
        if (const Value* plain = words_.find("types")->find(name)) return *plain;
        // In this draft, whatever stands beside a reference is ignored.
        return schema_of({{"allOf", {Value::List{schema_of({{"$ref", {"#/$defs/" + std::string(name)}}})}}}});
    }

    Value key(std::string_view table, std::string_view name) const {
        for (const std::string_view section : Keys{table, table == "scene" ? "prefab" : "any"}) {
            const Value* keys = words_.find("keys")->find(section);
            const Value* entry = keys != nullptr ? keys->find(name) : nullptr;
            if (entry == nullptr) continue;
            Value schema = type(entry->as<Value::List>()->at(0).text());
            schema.set("description", entry->as<Value::List>()->at(1));
            return schema;
        }
        return schema_of({});
    }

    static Value closed_table(Value properties, const Value* required) {
        Value schema =
            schema_of({{"type", {"object"}}, {"additionalProperties", {false}}, {"properties", std::move(properties)}});
        if (required != nullptr) schema.set("required", *required);
        return schema;
    }

    Value table(std::string_view name, const Keys& keys) const {
        Value properties = schema_of({});
        for (const std::string_view each : keys) properties.set(std::string(each), key(name, each));
        return closed_table(std::move(properties), words_.find("required")->find(name));
    }

    Value command() const {
        Value tick = type("whole");
        tick.set("description", {"It is applied in the step that leads from this tick to the next."});
        Value properties = schema_of({{"tick", std::move(tick)}});
        for (const ActionTable& action : action_tables()) {
            const Value* typed = commands_.find("properties")->find(action.name);
            properties.set(std::string(action.name), typed != nullptr ? *typed : table(action.name, action.keys));
        }
        const Value required{Value::List(1, {"tick"})};
        return closed_table(std::move(properties), &required);
    }

    Value words_ = parse_toml(built_in_text("api", "scene_keys").value(), "built-in scene_keys");
    Value commands_ = parse_json(built_in_text("api", "commands").value(), "built-in commands");
};

}  // namespace

std::string scene_schema() { return to_json(SchemaWriter().write(), 1) + '\n'; }

}  // namespace crumple::content
