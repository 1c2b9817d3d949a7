#include "content/breakables/breakable_table.h"

#include "content/breakables/authored_type.h"
#include "content/breakables/baked_file.h"
#include "content/breakables/fractured_type.h"
#include "content/breakables/group_keys.h"
#include "content/breakables/presets.h"
#include "content/scene/common_keys.h"
#include "sim/breakables/blueprint.h"

namespace crumple::content {
namespace {

BakedType bake_type(const Field& table, SceneBuilder& builder) {
    const Field material = table["material"];
    if (table.one_of({"shape", "type"}) == 0)
        return read_fractured_type(table, read_substance(material, builder), builder);
    if (table["fracture"]) table["fracture"].fail("is only for a `shape`; a type says how it breaks");
    const Field type = table["type"];
    if (type.is<Value::Table>()) return read_authored_type(type, material, builder);
    if (const Field own = builder.root()["types"][type.text()]) return read_authored_type(own, material, builder);
    if (std::optional<BakedType> baked = read_baked_type(type, material, builder)) return std::move(*baked);
    const Document document = type.open("breakables");
    return read_authored_type(Field(document), material, builder);
}

}  // namespace

const Keys& breakable_keys() {
    static const Keys keys{"shape",  "type",  "awaits",   "material",        "fracture",
                           "anchor", "flags", "velocity", "angular_velocity"};
    return keys;
}

sim::BreakableType read_type(const Field& table, SceneBuilder& builder) {
    BakedType baked = bake_type(table, builder);
    if (!baked.look.meshes.empty()) builder.looks().give(std::move(baked.look));
    return std::move(baked.type);
}

sim::BreakableDef read_instance_keys(const Field& table) {
    sim::BreakableDef breakable;
    if (const Field anchor = table["anchor"]) {
        sim::Anchors& on = breakable.anchors = {};
        bool none = false;
        read_switches(anchor, {"bottom", "top", "right", "left", "back", "front", "none"},
                      {&on.bottom, &on.top, &on.right, &on.left, &on.back, &on.front, &none});
        if (none && on.any()) anchor.fail(R"(cannot have both "none" and a side)");
    }
    sim::BreakableFlags& flags = breakable.flags;
    read_switches(
        table["flags"], {"no_activation", "no_breaking", "no_damage", "owned", "sustained_contacts"},
        {&flags.no_activation, &flags.no_breaking, &flags.no_damage, &flags.owned, &flags.sustained_contacts});
    if (const Field awaits = table["awaits"]) breakable.awaits = awaits.name();
    const sim::Placement placement = read_placement(table);
    if (breakable.anchors.any() && placement != sim::Placement{placement.pose}) {
        table["anchor"].fail(R"(must be "none" for a breakable that has a velocity)");
    }
    return breakable;
}

sim::EntityKind read_breakable(const Field& table, SceneBuilder& builder) {
    sim::BreakableDef breakable = read_instance_keys(table);
    const Keys sources{"shape", "type", "awaits"};
    const Field source = table[sources[table.one_of(sources)]];
    if (!breakable.awaits.empty()) {
        for (const char* key : {"material", "fracture"}) {
            if (table[key]) table[key].fail("belongs with the type that this awaits");
        }
        return breakable;
    }
    std::string key = breakable.anchors.any() ? "anchored breakable" : "free breakable";
    for (const char* name : {"shape", "type", "material", "fracture"}) key += table[name].fingerprint();
    breakable.type = builder.asset_for(key, [&] {
        sim::BreakableType type = read_type(table, builder);
        source.blame([&] { sim::Blueprint(type).require_fit(breakable.anchors); });
        return sim::Asset{std::move(type)};
    });
    return breakable;
}

}  // namespace crumple::content
