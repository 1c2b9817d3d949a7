#include <map>
#include <utility>

#include "content/vehicles/model_panels.h"

namespace crumple::content {
namespace {

class PanelNames {
public:
    PanelNames(const Model& model, const Survey& survey)
        : model_(model), survey_(survey), body_(bounds_of(survey.mesh, survey.bodywork)), free_(survey.bodywork) {}

    FoundPanels find(const SurveyHints& hints) && {
        const NamePatterns lids{"*bonnet*", "*hood*", "*boot*", "*trunk*", "*tailgate*"};
        // Not "*light*", which would take in "light_grey".
        const NamePatterns lamps{"*lamp*",       "*headl*",     "*taill*",    "*head?l*", "*tail?li*",
                                 "*brakel*",     "*brake?l*",   "*light",     "*lights*", "*light.0*",
                                 "light?front*", "light?rear*", "light?back*"};
        const NamePatterns windows{"*window*", "*windscreen*", "*windshield*", "*glass*"};
        add_nodes(PanelKind::kDoor, hints.doors.value_or(NamePatterns{"*door*"}), hints.doors.has_value());
        const bool seeks_doors = panels_.empty() && !hints.doors;
        add_nodes(PanelKind::kLid, lids);
        add_nodes(PanelKind::kBumper, {"*bumper*"});
        add_nodes(PanelKind::kGrille, {"*grill*"});
        if (seeks_doors) add_materials(PanelKind::kDoor, {"*door*"});
        add_materials(PanelKind::kLid, lids);
        add_materials(PanelKind::kBumper, {"*bumper*"});

        const auto lamp_nodes = nodes_named(model_, lamps);
        const std::vector<bool> lamp_materials = materials_named(model_, lamps);
        const auto glass_nodes = nodes_named(model_, windows);
        const std::vector<bool> glass_materials =
            materials_named(model_, windows, {"*trim*", "*frame*", "*seal*", "*fib*"});
        const auto is_glass = [&](std::uint32_t triangle) {
            return glass_nodes[survey_.node_of[triangle]] || glass_materials[material_of(triangle)] ||
                   model_.materials[material_of(triangle)].transparent;
        };
        const auto is_low = [&](std::uint32_t triangle) {
            return survey_.middle_of(triangle).y < body_.min.y + 0.5 * body_.size().y;
        };
        add_lamps(take_if([&](std::uint32_t triangle) {
            return std::abs(survey_.middle_of(triangle).z - body_.centre().z) > 0.32 * body_.size().z &&
                   (lamp_nodes[survey_.node_of[triangle]] || lamp_materials[material_of(triangle)] ||
                    (is_glass(triangle) && is_low(triangle) && !glass_nodes[survey_.node_of[triangle]]));
        }));
        add_nodes(PanelKind::kWindow, windows);
        if (seeks_doors && std::ranges::count(panels_, PanelKind::kDoor, &FoundPanel::kind) == 0) add_thin_side_nodes();
        add_windows(take_if([&](std::uint32_t triangle) { return is_glass(triangle) && !is_low(triangle); }));
        return std::move(panels_);
    }

private:
    std::uint32_t material_of(std::uint32_t triangle) const { return survey_.mesh.triangles[triangle].material; }

    template <class Test>
    TriangleList take_if(const Test& test) {
        const auto taken =
            std::ranges::stable_partition(free_, [&](std::uint32_t triangle) { return !test(triangle); });
        TriangleList list(taken.begin(), taken.end());
        free_.erase(taken.begin(), taken.end());
        return list;
    }

    void give_back(const TriangleList& triangles) { free_.insert(free_.end(), triangles.begin(), triangles.end()); }

    Vec3d facing_of(PanelKind kind, const Bounds3d& bounds) const {
        const Vec3d size = bounds.size();
        const Vec3d from_middle = bounds.centre() - body_.centre();
        if (kind == PanelKind::kLid && size.z > size.y) return {0, 1, 0};
        if (kind != PanelKind::kLamp && size.x < size.z) return {std::copysign(1.0, from_middle.x), 0, 0};
        return {0, 0, std::copysign(1.0, from_middle.z)};
    }

    /// Not so a group of doors, a body called "4door", a handle, or all of a car's glass.
    bool has_size_of(PanelKind kind, const Bounds3d& bounds) const {
        const Vec3d size = bounds.size();
        const Vec3d whole = body_.size();
        const bool spans_width = size.x > 0.5 * whole.x;
        if (kind == PanelKind::kWindow) return !spans_width || size.z < 0.3 * whole.z;
        if (size.z > 0.6 * whole.z || (kind == PanelKind::kDoor && spans_width && size.z > 0.15 * whole.z))
            return false;
        return kind == PanelKind::kLamp || largest_component(size) > 0.07 * whole.z;
    }

    void add(std::string name, PanelKind kind, TriangleList triangles, bool is_chosen = false) {
        const Bounds3d bounds = bounds_of(survey_.mesh, triangles);
        const bool is_small = largest_component(bounds.size()) < 0.15 * body_.size().z;
        if (!has_size_of(kind, bounds) && !(is_chosen && is_small)) return give_back(triangles);
        panels_.push_back({std::move(name), kind, bounds, facing_of(kind, bounds), std::move(triangles)});
    }

    /// Each node with a fitting name, with all under it that no other panel has taken, is one panel.
    void add_nodes(PanelKind kind, const NamePatterns& patterns, bool is_chosen = false) {
        const auto named = nodes_named(model_, patterns);
        std::map<std::size_t, TriangleList> found;
        for (const std::uint32_t triangle :
             take_if([&](std::uint32_t each) { return named[survey_.node_of[each]].has_value(); }))
            found[*named[survey_.node_of[triangle]]].push_back(triangle);
        for (auto& [node, triangles] : found) add(model_.nodes[node].name, kind, std::move(triangles), is_chosen);
    }

    /// A material makes a panel on each side, or at each end.
    void add_materials(PanelKind kind, const NamePatterns& patterns) {
        if (std::ranges::count(panels_, kind, &FoundPanel::kind) != 0) return;
        const std::vector<bool> named = materials_named(model_, patterns, {"*handle*", "*inner*", "*interior*"});
        std::map<std::string, TriangleList> found;
        for (const std::uint32_t triangle : take_if([&](std::uint32_t each) { return named[material_of(each)]; })) {
            const Vec3d place = survey_.middle_of(triangle) - body_.centre();
            const char* lid = place.z > 0 ? "bonnet" : "boot_lid";
            const char* bumper = place.z > 0 ? "bumper_front" : "bumper_rear";
            found[kind == PanelKind::kDoor  ? "door_" + side_name(place.x)
                  : kind == PanelKind::kLid ? lid
                                            : bumper]
                .push_back(triangle);
        }
        for (auto& [name, triangles] : found) add(name, kind, std::move(triangles));
    }

    void add_lamps(const TriangleList& triangles) {
        std::map<std::string, TriangleList> found;
        for (const std::uint32_t triangle : triangles)
            found[lamp_name(survey_.middle_of(triangle) - body_.centre())].push_back(triangle);
        for (auto& [name, corner] : found) add(name, PanelKind::kLamp, std::move(corner));
    }

    /// Glass in one piece is parted by the way that it faces. A sun roof stays in the body.
    void add_windows(const TriangleList& triangles) {
        const double middle = std::min(bounds_of(survey_.mesh, triangles).centre().z,
                                       bounds_of(survey_.mesh, triangles).max.z - 0.1 * body_.size().z);
        std::map<Vec3d, TriangleList> found;
        for (const std::uint32_t triangle : triangles) {
            const Vec3d normal = normalised(area_vector(survey_.mesh, triangle));
            const Vec3d place = survey_.middle_of(triangle);
            // Glass may have an inner face too, so a normal tells only the slope.
            const double end = std::abs(normal.y) > 0.15 ? normal.z * normal.y : place.z - middle;
            if (std::abs(normal.x) > 0.7) {
                found[{std::copysign(1.0, place.x - body_.centre().x), 0, 0}].push_back(triangle);
            } else if (std::abs(normal.z) > 0.2) {
                found[{0, 0, std::copysign(1.0, end)}].push_back(triangle);
            }
        }
        for (auto& [outward, pane] : found)
            panels_.push_back(
                {window_name(outward), PanelKind::kWindow, bounds_of(survey_.mesh, pane), outward, std::move(pane)});
    }

    void add_thin_side_nodes() {
        const Vec3d whole = body_.size();
        std::vector<bool> is_door;
        is_door.reserve(model_.nodes.size());
        for (const ModelNode& node : model_.nodes) {
            const Bounds3d bounds = node.mesh.bounds();
            const Vec3d size = bounds.size();
            is_door.push_back(size.x < 0.2 * whole.x &&
                              std::abs(bounds.centre().x - body_.centre().x) > 0.33 * whole.x &&
                              size.y > 0.3 * whole.y && size.z > 0.12 * whole.z && size.z < 0.45 * whole.z);
        }
        std::map<std::size_t, TriangleList> found;
        for (const std::uint32_t triangle :
             take_if([&](std::uint32_t each) { return bool{is_door[survey_.node_of[each]]}; }))
            found[survey_.node_of[triangle]].push_back(triangle);
        for (auto& [node, triangles] : found) add(model_.nodes[node].name, PanelKind::kDoor, std::move(triangles));
    }

    const Model& model_;
    const Survey& survey_;
    Bounds3d body_;
    /// What no panel has taken.
    TriangleList free_;
    FoundPanels panels_;
};

}  // namespace

std::string window_name(Vec3d outward) {
    return outward.x != 0 ? "window_" + side_name(outward.x) : outward.z > 0 ? "windscreen" : "window_rear";
}

std::string lamp_name(Vec3d place) { return (place.z > 0 ? "headlamp_" : "tail_lamp_") + side_name(place.x); }

FoundPanels find_named_panels(const Model& model, const Survey& survey, const SurveyHints& hints) {
    return PanelNames(model, survey).find(hints);
}

}  // namespace crumple::content
