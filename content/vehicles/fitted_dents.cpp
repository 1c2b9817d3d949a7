#include "content/vehicles/fitted_dents.h"

#include <cctype>
#include <ranges>
#include <utility>

#include <fmt/core.h>

#include "content/reading/settings.h"
#include "content/text/text.h"
#include "content/vehicles/dent_table.h"

namespace crumple::content {
namespace {

constexpr std::size_t kMaxParts = 32;

void scale_depth(sim::Length& depth, double factor) { scale_setting(depth, factor, 0.0011, 64); }

/// The type's own part of this kind, whose strength a panel takes after; or else one for a car of the type's mass.
sim::BodyPart pattern_for(const FoundPanel& panel, const std::vector<sim::BodyPart>& parts, double type_mass) {
    struct Usual {
        sim::PartKind kind;
        std::string_view word;
        double tear_depth;
    };
    // In the order of PanelKind.
    const std::array<Usual, 6> usuals{{{sim::PartKind::kHinged, "door", 0.55},
                                       {sim::PartKind::kHinged, panel.bounds.centre().z > 0 ? "bonnet" : "boot", 0.8},
                                       {sim::PartKind::kBolted, "bumper", 0.55},
                                       {sim::PartKind::kWindow, "", 0.08},
                                       {sim::PartKind::kLamp, "", 0.05},
                                       {sim::PartKind::kBolted, "grille", 0.4}}};
    const Usual& usual = usuals.at(static_cast<std::size_t>(panel.kind));
    const auto own = std::ranges::find_if(
        parts, [&](const sim::BodyPart& part) { return part.kind == usual.kind && part.name.starts_with(usual.word); });
    if (own != parts.end()) return *own;
    return {.kind = usual.kind,
            .mass = from_double<sim::Mass>(type_mass / (panel.kind == PanelKind::kGrille ? 400 : 80)),
            .unlatch_depth = from_double<sim::Length>(0.2),
            .tear_depth = from_double<sim::Length>(usual.tear_depth)};
}

/// From the middle of a door or lid to its hinge, twice over.
Vec3d way_to_hinge(const FoundPanel& panel, const Bounds3d& body) {
    const Vec3d size = panel.bounds.size();
    const Vec3d from_middle = panel.bounds.centre() - body.centre();
    // A flat lid hangs from its edge by the cabin. An upright one lifts if it reaches high, and else drops.
    if (panel.outward.y != 0) return {0, size.y, -std::copysign(size.z, from_middle.z)};
    if (panel.kind == PanelKind::kLid)
        return {0, panel.bounds.max.y > 0.75 * body.max.y || from_middle.z > 0 ? size.y : -size.y, 0};
    // A side door hangs from its front edge, and an end door from its outer one.
    return panel.outward.x != 0 ? Vec3d{0, 0, size.z} : Vec3d{std::copysign(size.x, from_middle.x), 0, 0};
}

void place_part(const FoundPanel& panel, const Bounds3d& body, sim::BodyPart& part) {
    const double unit = body.size().z / kFamilyCarLength;
    const Vec3d centre = panel.bounds.centre();
    // The box takes in the collision's skin, which may be a little outside the mesh.
    Bounds3d box = panel.bounds;
    box.add(centre + panel.outward * (std::abs(dot(box.size(), panel.outward)) / 2 + 0.15 * unit));
    box.add(centre - panel.outward * (0.06 * unit));
    // The collision ends above the ground, and a low bumper needs some of it to become a body.
    box.max.y = std::max(box.max.y, body.min.y + 0.06 * unit);
    const Vec3d margin = Vec3d{1, 1, 1} * (0.002 * unit);
    part.box = {from_double<sim::Length>(box.min - margin), from_double<sim::Length>(box.max + margin)};
    if (part.kind != sim::PartKind::kHinged) return;
    const Vec3d to_hinge = way_to_hinge(panel, body);
    part.hinge.position = from_double<sim::Length>(centre + to_hinge / 2);
    if (const Vec3d axis = cross(panel.outward, to_hinge); axis != Vec3d{})
        part.hinge.axis = from_double<sim::Ratio>(normalised(axis));
}

std::string unused_part_name(const std::string& wanted, const std::vector<sim::BodyPart>& parts) {
    std::string name;
    for (const char letter : wanted.substr(0, 48))
        name += std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '-' ? letter : '_';
    while (name.empty() || std::ranges::count(parts, name, &sim::BodyPart::name) != 0)
        name += std::to_string(parts.size() + 1);
    return name;
}

/// The names in a table of parts that change a part which is not there, and so give no box.
Keys unknown_parts(const Field& tables, const std::vector<std::pair<std::string, Field>>& members,
                   const std::vector<sim::BodyPart>& parts, SceneBuilder& builder) {
    Keys unknown;
    for (const auto& [name, table] : members) {
        if (std::ranges::count(parts, name, &sim::BodyPart::name) != 0 ||
            (table.is<Value::Table>() && table["min"] && table["max"]))
            continue;
        unknown.emplace_back(name);
        builder.warn(
            tables[name],
            fmt::format("is left out, since the model has no such part; it has {}, and a new one needs min and max",
                        parts.empty() ? "none" : joined(names_of(parts), ", ")));
    }
    return unknown;
}

}  // namespace

void fit_dents(FoundPanels& panels, const Bounds3d& body, const PlaceMap& map, const Growth& growth,
               sim::VehicleType& type) {
    sim::DentProfile& dents = type.dents;
    for (sim::DamageZone& zone : dents.zones) {
        for (sim::Offset* corner : {&zone.box.low, &zone.box.high})
            *corner = from_double<sim::Length>(map(to_double(*corner)));
        for (sim::Length& level : zone.levels) scale_depth(level, growth.depth());
    }
    scale_depth(dents.radius, growth.size.z);
    scale_depth(dents.max_depth, growth.depth());
    scale_depth(type.damage.wheel_depth, growth.depth());
    dents.rigid.clear();
    const std::vector<sim::BodyPart> patterns = std::exchange(dents.parts, {});
    if (panels.size() > kMaxParts) panels.resize(kMaxParts);
    for (FoundPanel& panel : panels) {
        sim::BodyPart part = pattern_for(panel, patterns, to_double(type.mass) / growth.mass);
        part.name = panel.name = unused_part_name(panel.name, dents.parts);
        place_part(panel, body, part);
        scale_setting(part.mass, growth.mass, 0.0101, 99'000);
        scale_setting(part.hinge.strength, growth.mass / std::min(growth.depth(), 1.0), 1, 1e9);
        for (sim::Length* depth : {&part.unlatch_depth, &part.tear_depth}) scale_depth(*depth, growth.depth());
        dents.parts.push_back(std::move(part));
    }
}

void read_own_dents(const TypeLayers& layers, const FoundPanels& panels, sim::VehicleType& type,
                    SceneBuilder& builder) {
    std::vector<sim::BodyPart>& parts = type.dents.parts;
    for (const Field& table : layers.shapeless()) {
        read_setting(table["damage"]["wheel_depth"], type.damage.wheel_depth);
        const Field dents = table["dents"];
        if (!dents.is<Value::Table>()) continue;
        if (dents["rigid"])
            builder.warn(dents["rigid"], "is left out, since the model replaces the shape whose children it names");
        Document own = without_keys(dents, {"rigid", "parts"});
        if (const Field tables = dents["parts"]) {
            const auto members = tables.is<bool>() ? decltype(tables.members()){} : tables.members();
            own.root.set("parts", without_keys(tables, unknown_parts(tables, members, parts, builder)).root);
        }
        read_dents(Field(own), type.dents, type.shape);
    }

    const auto is_found = [&](const sim::BodyPart& part) {
        return std::ranges::count(panels, part.name, &FoundPanel::name) != 0;
    };
    for (const FoundPanel& panel : std::views::reverse(panels)) {
        if (!panel.is_guess || is_given(layers.shapeless(), {"dents", "parts", panel.name})) continue;
        const auto middle = from_double<sim::Length>(panel.bounds.centre());
        const auto covers = [&](const sim::BodyPart& part) {
            return !is_found(part) && part.box.contains({middle, middle});
        };
        if (parts.size() > kMaxParts || std::ranges::any_of(parts, covers))
            std::erase_if(parts, [&](const sim::BodyPart& part) { return part.name == panel.name; });
    }
}

}  // namespace crumple::content
