#include "content/vehicles/dent_table.h"

#include "content/reading/settings.h"
#include "sim/dents/blocks.h"

namespace crumple::content {
namespace {

using namespace sim::literals;

constexpr sim::PartIndex kRigidLabel = 1;

bool is_off(const Field& field) { return field.is<bool>() && !field.boolean(); }

const Keys& switch_keys() {
    static const Keys keys{"enabled", "collision", "hinges", "part_collision"};
    return keys;
}

void read_switch_table(const Field& table, sim::DentSwitches& switches) {
    table["enabled"].read(switches.dents);
    table["collision"].read(switches.collision);
    table["hinges"].read(switches.hinges);
    table["part_collision"].read(switches.part_collision);
}

void read_item(const Field& table, sim::DamageZone& zone) {
    read_settings(
        table, {},
        {{"min", zone.box.low}, {"max", zone.box.high}, {"levels", zone.levels}, {"hardness", zone.hardness}});
}

void read_item(const Field& table, sim::BodyPart& part) {
    read_settings(table, {"kind", "hinge"},
                  {{"min", part.box.low},
                   {"max", part.box.high},
                   {"mass", part.mass},
                   {"unlatch_depth", part.unlatch_depth},
                   {"tear_depth", part.tear_depth},
                   {"health", part.health}});
    const Field hinge = table["hinge"];
    if (hinge) part.kind = sim::PartKind::kHinged;
    table["kind"].read(part.kind, {"hinged", "bolted", "window", "lamp"});
    read_settings(hinge, {"axis"},
                  {{"position", part.hinge.position},
                   {"limit", part.hinge.limit},
                   {"strength", part.hinge.strength},
                   {"dented_collision", part.hinge.dented_collision},
                   {"latch_speed", part.hinge.latch_speed}});
    if (hinge["axis"]) part.hinge.axis = hinge["axis"].direction();
}

// A table of tables by name, which change the items so named or add to them. False removes one, or all.
template <class Item>
void read_named(const Field& tables, std::vector<Item>& items) {
    if (is_off(tables)) return items.clear();
    for (const auto& [name, table] : tables.members()) {
        auto item = std::ranges::find(items, name, &Item::name);
        if (item == items.end()) item = items.insert(item, Item{name});
        if (is_off(table)) {
            items.erase(item);
        } else {
            read_item(table, *item);
        }
    }
}

void read_rigid(const Field& list, sim::DentProfile& profile, sim::ShapeDef& shape) {
    auto* compound = std::get_if<sim::CompoundDef>(&shape);
    if (compound == nullptr) list.fail("is only for a compound shape");
    for (sim::ChildDef& child : compound->children) child.part = 0;
    for (const Field& number : list.items())
        compound->children[static_cast<std::size_t>(number.integer(1, std::ssize(compound->children)) - 1)].part =
            kRigidLabel;
    profile.rigid = {kRigidLabel};
}

}  // namespace

sim::DentSwitches read_dent_switches(const Field& dents) {
    if (dents.is<bool>()) return {.dents = dents.boolean()};
    sim::DentSwitches switches;
    read_switch_table(dents.allow_keys(switch_keys()), switches);
    return switches;
}

sim::DentProfile default_dents(const sim::Aabb& bounds, sim::Mass mass) {
    const Vec3d size = to_double(bounds.size());
    std::array sides{size.x, size.y, size.z};
    std::ranges::sort(sides);
    const double cell = std::max(sides[2] / 12, sides[1] / 4);
    sim::DentProfile profile;
    for (int axis = 0; axis < 3; ++axis) {
        // An even count puts a node in the middle of each side.
        profile.cells[axis] = static_cast<std::uint8_t>(2 * std::clamp(std::round(size[axis] / cell / 2), 1.0, 8.0));
    }
    if (mass > sim::Mass{}) profile.stiffness = mass / sim::kCrashTime / sim::kCrashTime;
    // The force that a hit at the threshold speed just reaches.
    profile.strength = profile.stiffness * sim::kCrashTime * profile.threshold;
    profile.radius = from_double<sim::Length>(std::max(cell * 1.6, 0.001));
    profile.max_depth = from_double<sim::Length>(std::max(sides[1] * 0.4, 0.001));
    profile.buckling = 0.5_tuning;
    return profile;
}

void read_dents(const Field& dents, sim::DentProfile& profile, sim::ShapeDef& shape) {
    if (dents.is<bool>()) return dents.read(profile.switches.dents);
    read_settings(dents, switch_keys() + Keys{"cells", "max_blocks", "rigid", "zones", "parts"},
                  {{"threshold", profile.threshold},
                   {"strength", profile.strength},
                   {"stiffness", profile.stiffness},
                   {"radius", profile.radius},
                   {"max_depth", profile.max_depth},
                   {"buckling", profile.buckling},
                   {"bending", profile.bending},
                   {"rebound", profile.rebound},
                   {"tolerance", profile.tolerance},
                   {"rebuild_change", profile.rebuild_change},
                   {"rebuild_interval", profile.rebuild_interval},
                   {"rebuild_at_once", profile.rebuild_at_once}});
    read_switch_table(dents, profile.switches);
    if (const Field cells = dents["cells"]) {
        const std::vector<Field> counts = cells.items(3, "[x, y, z]");
        for (int axis = 0; axis < 3; ++axis) counts[axis].read(profile.cells[axis], 1, sim::DentProfile::kMaxCells);
    }
    dents["max_blocks"].read(profile.max_blocks, 1, sim::DentProfile::kMaxBlocks);
    if (dents["rigid"]) read_rigid(dents["rigid"], profile, shape);
    read_named(dents["zones"], profile.zones);
    read_named(dents["parts"], profile.parts);
}

void warn_if_rigid(const Field& about, const sim::DentProfile& profile, const sim::ShapeDef& shape,
                   SceneBuilder& builder) {
    if (!profile.switches.within(builder.settings().dents).collision ||
        sim::can_follow_dents(sim::Shape(shape), profile))
        return;
    builder.warn(about,
                 "no shape of this body can follow its dents, so they will only be drawn: a mesh needs hulls = N, and "
                 "a rigid child keeps its form");
}

void read_body_dents(const Field& table, sim::BodyDef& body, SceneBuilder& builder) {
    const Field dents = table["dents"];
    if (!dents || is_off(dents)) return;
    const sim::Aabb bounds = builder.measure(body.shape, table["shape"]).bounds;
    sim::ShapeDef shape = builder.asset(body.shape).content.get<sim::ShapeDef>();
    body.dents = default_dents(bounds, body.mass);
    read_dents(dents, *body.dents, shape);
    check_settings(dents, [&] { validate(*body.dents, bounds); });
    warn_if_rigid(dents, *body.dents, shape, builder);
    body.shape = builder.add_asset({std::move(shape)});
}

}  // namespace crumple::content
