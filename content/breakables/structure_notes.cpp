#include "content/breakables/structure_notes.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <fmt/format.h>

#include "content/geometry/numbers.h"
#include "content/text/text.h"
#include "sim/breakables/footings.h"
#include "sim/breakables/structure_survey.h"
#include "sim/world/systems.h"
#include "sim/world/world.h"

namespace crumple::content {
namespace {

constexpr std::size_t kBondsNoted = 3;
constexpr std::size_t kNamesNoted = 5;

struct AlikeStructures {
    sim::Carrier first;
    /// In the type's frame.
    sim::Vec3<sim::Acceleration> gravity;
    int others = 0;
};

std::vector<std::string_view> names_of_sides(const sim::Anchors& anchors) {
    constexpr std::array<std::string_view, 6> kSides{"right", "left", "bottom", "top", "back", "front"};
    std::vector<std::string_view> sides;
    for (int side = 0; side < 6; ++side) {
        if (anchors.on(side / 2, side % 2 == 1)) sides.push_back(kSides[side]);
    }
    return sides;
}

std::string entity_name(const sim::BreakableStore& store, sim::EntityId entity) {
    return printable(store.core.find_entity(entity)->name);
}

std::string some_names(const sim::BreakableStore& store, std::span<const sim::EntityId> entities) {
    std::vector<std::string> names;
    for (const sim::EntityId entity : entities.first(std::min(entities.size(), kNamesNoted)))
        names.push_back(entity_name(store, entity));
    const std::string list = fmt::format("{}", fmt::join(names, ", "));
    return names.size() == entities.size() ? list : fmt::format("{} and {} more", list, entities.size() - names.size());
}

// A piece is told by the named group that it was cut from.
std::string piece_name(const sim::Blueprint& blueprint, sim::GroupIndex group) {
    sim::GroupIndex named = group;
    while (named != 0 && blueprint.group(named).name.empty()) named = blueprint.group(named).parent;
    const std::string name = printable(blueprint.group(named).name);
    if (name.empty()) return fmt::format("group {}", group);
    return named == group ? name : fmt::format("group {} of {}", group, name);
}

std::string structure_note(const sim::BreakableStore& store, const AlikeStructures& alike,
                           const sim::StructureSurvey& survey) {
    constexpr std::array<std::string_view, 3> kModes{"tension", "compression", "shear"};
    const bool is_alone = survey.entities.size() == 1;
    std::string note = some_names(store, survey.entities);
    if (!is_alone) note += ", bonded together";
    if (alike.others > 0) note += fmt::format(" and {} more like it", alike.others);
    note += fmt::format(": {:.0f} kg, anchored ", to_double(survey.mass));
    if (survey.footing == sim::Area{}) {
        note += is_alone ? "by its root's link" : "by a root's link";
    } else {
        if (is_alone) note += fmt::format("by its {} ", fmt::join(names_of_sides(alike.first.anchors), " and "));
        note += fmt::format("over {:.3g} m^2", to_double(survey.footing));
    }
    const auto end_name = [&](sim::EntityId entity, sim::GroupIndex group) -> std::string {
        if (group == sim::kWorld) return "the world";
        std::string piece = piece_name(store.instance(entity)->blueprint(), group);
        const std::string owner = entity_name(store, entity);
        if (!is_alone && piece != owner) piece += " of " + owner;
        return piece;
    };
    for (const sim::SurveyedBond& bond : std::span(survey.bonds).first(std::min(survey.bonds.size(), kBondsNoted))) {
        const Vec3d place = to_double(bond.point);
        note += fmt::format("; {:.0f}% of its strength in {} between {} and {}, at [{:.2f}, {:.2f}, {:.2f}]",
                            100 * to_double(bond.load), kModes[static_cast<std::size_t>(bond.mode)],
                            end_name(bond.entity, bond.group), end_name(bond.other_entity, bond.other_group), place.x,
                            place.y, place.z);
    }
    return note;
}

// Whether only their types, anchors and gravity decide their stress.
bool stands_plainly(const sim::BreakableStore& store, sim::EntityId entity) {
    const sim::Anchorage* anchorage = store.anchorages.find(entity);
    return anchorage == nullptr || (anchorage->sides.empty() && anchorage->state.footings.empty());
}

}  // namespace

std::vector<std::string> structure_notes(const sim::World& world) {
    const sim::BreakableStore& store = world.systems().breakables.store();
    std::vector<AlikeStructures> structures;
    std::map<std::string_view, std::vector<sim::EntityId>> in_the_air;
    for (const auto& [entity, record] : world.structure().entities()) {
        const std::optional<sim::Carrier> carrier = store.standing(entity);
        if (!carrier) continue;
        for (const std::string_view side : names_of_sides(sides_in_the_air(store, *carrier)))
            in_the_air[side].push_back(entity);
        const auto gravity = unrotate(sim::basis_of(record.def.placement.pose.rotation), world.settings().gravity);
        const auto is_alike = [&](const AlikeStructures& other) {
            return &other.first.kind == &carrier->kind && other.first.anchors == carrier->anchors &&
                   largest_component(other.gravity - gravity) < sim::Acceleration::of(1, 100) &&
                   stands_plainly(store, other.first.entity);
        };
        const auto alike =
            stands_plainly(store, entity) ? std::ranges::find_if(structures, is_alike) : structures.end();
        if (alike == structures.end()) {
            structures.push_back({*carrier, gravity});
        } else {
            ++alike->others;
        }
    }
    std::vector<std::string> notes;
    std::set<sim::EntityId> noted;
    for (const AlikeStructures& alike : structures) {
        if (noted.contains(alike.first.entity)) continue;
        const sim::StructureSurvey survey = survey_structure(store, alike.first);
        noted.insert(survey.entities.begin(), survey.entities.end());
        if (alike.first.blueprint().has_bonds() || survey.entities.size() > 1)
            notes.push_back(structure_note(store, alike, survey));
    }
    for (const auto& [side, entities] : in_the_air) {
        notes.push_back(fmt::format("{}: the anchored {} side touches nothing, so it is fixed to the world",
                                    some_names(store, entities), side));
    }
    return notes;
}

}  // namespace crumple::content
