#include "content/breakables/structure_notes.h"

#include <algorithm>

#include <fmt/format.h>

#include "content/geometry/numbers.h"
#include "content/text/text.h"
#include "sim/breakables/breakable_catalogue.h"
#include "sim/breakables/structure_survey.h"

namespace crumple::content {
namespace {

constexpr std::size_t kBondsNoted = 3;

struct AlikeStructures {
    const sim::EntityDef* first;
    /// In the type's frame.
    sim::Vec3<sim::Acceleration> gravity;
    int others = 0;
};

std::string anchored_sides(const sim::Anchors& anchors) {
    constexpr std::array<std::string_view, 6> kSides{"right", "left", "bottom", "top", "back", "front"};
    std::vector<std::string_view> sides;
    for (int side = 0; side < 6; ++side) {
        if (anchors.on(side / 2, side % 2 == 1)) sides.push_back(kSides[side]);
    }
    return fmt::format("{}", fmt::join(sides, " and "));
}

// A piece is told by the named group that it was cut from.
std::string piece_name(const sim::Blueprint& blueprint, sim::GroupIndex group) {
    if (group == sim::kWorld) return "the world";
    sim::GroupIndex named = group;
    while (named != 0 && blueprint.group(named).name.empty()) named = blueprint.group(named).parent;
    const std::string name = printable(blueprint.group(named).name);
    if (name.empty()) return fmt::format("group {}", group);
    return named == group ? name : fmt::format("group {} of {}", group, name);
}

std::string structure_note(const sim::BreakableKind& kind, const AlikeStructures& alike) {
    constexpr std::array<std::string_view, 3> kModes{"tension", "compression", "shear"};
    const sim::Anchors& anchors = alike.first->kind.get<sim::BreakableDef>().anchors;
    const sim::StructureSurvey survey = survey_structure(kind, anchors, alike.gravity, kBondsNoted);
    std::string note = printable(alike.first->name);
    if (alike.others > 0) note += fmt::format(" and {} more like it", alike.others);
    note += fmt::format(": {:.0f} kg, anchored by ", to_double(kind.whole_mass.mass));
    note += survey.footing > sim::Area{}
                ? fmt::format("its {} over {:.3g} m^2", anchored_sides(anchors), to_double(survey.footing))
                : "its root's link";
    for (const sim::BondLoad& bond : survey.most_loaded) {
        const sim::Edge& edge = kind.blueprint.edges()[bond.edge];
        const Vec3d place = to_double(alike.first->placement.pose.to_world(kind.blueprint.section(bond.edge).centre));
        note += fmt::format("; {:.0f}% of its strength in {} between {} and {}, at [{:.2f}, {:.2f}, {:.2f}]",
                            100 * to_double(bond.load), kModes[static_cast<std::size_t>(bond.mode)],
                            piece_name(kind.blueprint, edge.a), piece_name(kind.blueprint, edge.b), place.x, place.y,
                            place.z);
    }
    return note;
}

}  // namespace

std::vector<std::string> structure_notes(const sim::Scene& scene) {
    std::vector<AlikeStructures> structures;
    for (const sim::EntityDef& entity : scene.entities) {
        const auto* def = entity.kind.get_if<sim::BreakableDef>();
        if (def == nullptr || !def->awaits.empty() || !def->anchors.any()) continue;
        const auto gravity = unrotate(sim::basis_of(entity.placement.pose.rotation), scene.settings.gravity);
        const auto alike = std::ranges::find_if(structures, [&](const AlikeStructures& other) {
            const auto& known = other.first->kind.get<sim::BreakableDef>();
            return known.type == def->type && known.anchors == def->anchors &&
                   largest_component(other.gravity - gravity) < sim::Acceleration::of(1, 100);
        });
        if (alike == structures.end()) {
            structures.push_back({&entity, gravity});
        } else {
            ++alike->others;
        }
    }
    std::vector<std::string> notes;
    for (const AlikeStructures& alike : structures) {
        const auto asset = static_cast<std::size_t>(alike.first->kind.get<sim::BreakableDef>().type);
        const sim::BreakableKind kind(scene.assets[asset].content.get<sim::BreakableType>());
        if (kind.blueprint.has_bonds()) notes.push_back(structure_note(kind, alike));
    }
    return notes;
}

}  // namespace crumple::content
