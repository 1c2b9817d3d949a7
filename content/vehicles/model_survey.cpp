#include "content/vehicles/model_survey.h"

#include <map>

#include "content/text/text.h"

namespace crumple::content {
namespace {

using Patterns = std::vector<std::string>;

bool fits(const std::string& name, const Patterns& patterns) {
    return std::ranges::any_of(
        patterns, [&](const std::string& pattern) { return matches_pattern(lower_case(pattern), lower_case(name)); });
}

// For each node, the highest node at or above it whose name fits.
std::vector<std::optional<std::size_t>> nodes_named(const Model& model, const Patterns& patterns,
                                                    const Patterns& except = {}) {
    std::vector<std::optional<std::size_t>> matches(model.nodes.size());
    for (std::size_t index = 0; index < matches.size(); ++index) {
        const ModelNode& node = model.nodes[index];
        if (fits(node.name, except)) continue;
        if (node.parent) matches[index] = matches[*node.parent];
        if (!matches[index] && fits(node.name, patterns)) matches[index] = index;
    }
    return matches;
}

void add_components(const ModelMesh& mesh, std::size_t node, std::vector<MeshComponent>& components) {
    std::vector<std::uint32_t> leaders(mesh.vertices.size());
    std::map<Vec3d, std::uint32_t> first_at;
    for (std::uint32_t index = 0; index < leaders.size(); ++index) {
        leaders[index] = first_at.emplace(mesh.vertices[index].position, index).first->second;
    }
    const auto leader_of = [&](std::uint32_t vertex) {
        while (leaders[vertex] != vertex) vertex = leaders[vertex] = leaders[leaders[vertex]];
        return vertex;
    };
    for (const ModelTriangle& triangle : mesh.triangles) {
        for (const int corner : {1, 2}) leaders[leader_of(triangle.vertices[corner])] = leader_of(triangle.vertices[0]);
    }
    std::map<std::uint32_t, std::size_t> component_of;
    for (const ModelTriangle& triangle : mesh.triangles) {
        const auto [entry, is_new] = component_of.emplace(leader_of(triangle.vertices[0]), components.size());
        if (is_new) components.push_back({node});
        MeshComponent& component = components[entry->second];
        component.triangles.push_back(triangle);
        for (const std::uint32_t vertex : triangle.vertices) component.bounds.add(mesh.vertices[vertex].position);
    }
}

void widen(Bounds3d& bounds, const Bounds3d& more) {
    if (more.empty()) return;
    bounds.add(more.min);
    bounds.add(more.max);
}

// Round from the side, of a wheel's size, and standing on the ground.
bool looks_like_wheel(const Bounds3d& bounds, const Bounds3d& whole) {
    const Vec3d size = bounds.size();
    return std::abs(size.y - size.z) < 0.2 * size.y && size.z > 0.04 * whole.size().z &&
           size.z < 0.45 * whole.size().z && bounds.min.y < whole.min.y + 0.15 * size.y;
}

bool looks_like_door(const Bounds3d& bounds, const Bounds3d& body) {
    const Vec3d size = bounds.size();
    const Vec3d whole = body.size();
    return size.x < 0.2 * whole.x && std::abs(bounds.centre().x - body.centre().x) > 0.33 * whole.x &&
           size.y > 0.3 * whole.y && size.z > 0.12 * whole.z && size.z < 0.45 * whole.z;
}

class Surveyor {
public:
    Surveyor(const Model& model, const SurveyHints& hints) : model_(model), hints_(hints), whole_(model.bounds()) {
        for (std::size_t node = 0; node < model.nodes.size(); ++node)
            add_components(model.nodes[node].mesh, node, components_);
        // A tyre comes before its hub and nuts, which then join its axle.
        std::ranges::stable_sort(components_, std::greater{},
                                 [](const MeshComponent& component) { return component.bounds.size().z; });
    }

    Survey run() && {
        const auto named = hints_.wheels ? nodes_named(model_, *hints_.wheels)
                                         : nodes_named(model_, {"*wheel*", "*tire*", "*tyre*"},
                                                       {"*steer*", "*spare*", "*arch*", "*well*", "*body*"});
        find_axles([&](const MeshComponent& component) { return named[component.node].has_value(); });
        survey_.wheels_are_named = survey_.axles.size() >= 2 || hints_.wheels;
        if (!survey_.wheels_are_named)
            find_axles([&](const MeshComponent& component) { return looks_like_wheel(component.bounds, whole_); });
        find_front();
        find_body();
        find_panels();
        survey_.components = std::move(components_);
        return std::move(survey_);
    }

private:
    template <class IsCandidate>
    void find_axles(IsCandidate is_candidate) {
        std::vector<FoundAxle>& axles = survey_.axles;
        axles.clear();
        const auto axle_of = [&](const MeshComponent& component) {
            return std::ranges::find_if(axles, [z = component.bounds.centre().z](const FoundAxle& axle) {
                return z >= axle.bounds.min.z && z <= axle.bounds.max.z;
            });
        };
        for (MeshComponent& component : components_) {
            if (!is_candidate(component)) continue;
            if (const auto axle = axle_of(component); axle != axles.end()) {
                if (component.bounds.centre().y < axle->bounds.max.y) widen(axle->bounds, component.bounds);
            } else if (component.bounds.min.y < whole_.min.y + 0.25 * component.bounds.size().y &&
                       component.bounds.size().z < 0.5 * whole_.size().z) {
                const Vec3d size = component.bounds.size();
                axles.push_back({component.bounds, size.x < size.y ? size.x : size.y / 3});
            }
        }
        for (MeshComponent& component : components_) {
            const auto axle = axle_of(component);
            component.is_wheel =
                is_candidate(component) && axle != axles.end() && component.bounds.centre().y < axle->bounds.max.y;
        }
        std::ranges::stable_sort(axles, std::greater{}, [](const FoundAxle& axle) { return axle.bounds.centre().z; });
    }

    void find_front() {
        const auto front = nodes_named(model_, {"*front*", "*_fl", "*_fr", "*.fl", "*.fr", "*-fl", "*-fr"});
        Bounds3d front_wheels;
        Bounds3d all_wheels;
        for (const MeshComponent& component : components_) {
            if (component.is_wheel) widen(all_wheels, component.bounds);
            if (component.is_wheel && front[component.node]) widen(front_wheels, component.bounds);
        }
        if (!front_wheels.empty()) {
            survey_.faces_backward = front_wheels.max.z < all_wheels.centre().z;
            return;
        }
        // Otherwise each other piece that is named for one end has a vote, which counts more the further out it is.
        const auto nose = nodes_named(model_, {"*front*", "*headl*", "*head_l*", "*bonnet*", "*hood*", "*grill*"});
        const auto tail = nodes_named(model_, {"*rear*", "*tail*", "*trunk*", "*boot*", "*exhaust*", "*spoiler*"},
                                      {"*detail*", "*view*"});
        double vote = 0;
        for (std::size_t node = 0; node < model_.nodes.size(); ++node) {
            const Bounds3d bounds = model_.nodes[node].mesh.bounds();
            if (bounds.empty() || nose[node].has_value() == tail[node].has_value()) continue;
            vote += (bounds.centre().z - whole_.centre().z) * (nose[node] ? 1 : -1);
        }
        survey_.faces_backward = vote < -0.2 * whole_.size().z;
    }

    void find_body() {
        const auto named = nodes_named(model_, hints_.body.value_or(Patterns{"*"}));
        const auto doors = nodes_named(model_, hints_.doors.value_or(Patterns{}));
        for (const MeshComponent& component : components_) {
            if (component.is_wheel || (!named[component.node] && !doors[component.node])) continue;
            for (ModelTriangle triangle : component.triangles) {
                for (std::uint32_t& vertex : triangle.vertices) {
                    survey_.body.vertices.push_back(model_.nodes[component.node].mesh.vertices[vertex]);
                    vertex = static_cast<std::uint32_t>(survey_.body.vertices.size() - 1);
                }
                survey_.body.triangles.push_back(triangle);
            }
        }
    }

    // Each node with a fitting name, with all under it that no other panel has taken, is one panel.
    void add_panels(PanelKind kind, const Patterns& patterns) {
        const auto named = nodes_named(model_, patterns);
        std::map<std::size_t, Bounds3d> found;
        std::map<std::size_t, std::vector<std::size_t>> members;
        for (std::size_t node = 0; node < named.size(); ++node) {
            if (!named[node] || taken_[node]) continue;
            taken_[node] = true;
            members[*named[node]].push_back(node);
            widen(found[*named[node]], model_.nodes[node].mesh.bounds());
        }
        const Vec3d whole = whole_.size();
        for (const auto& [node, bounds] : found) {
            // A group of doors, or a body called "4door", is no panel.
            const bool is_too_large =
                bounds.size().z > 0.6 * whole.z ||
                (kind == PanelKind::kDoor && bounds.size().x > 0.5 * whole.x && bounds.size().z > 0.15 * whole.z);
            if (!bounds.empty() && (kind == PanelKind::kWindow || !is_too_large))
                survey_.panels.push_back({model_.nodes[node].name, kind, bounds, members[node]});
        }
    }

    void find_panels() {
        taken_.resize(model_.nodes.size());
        for (const MeshComponent& component : components_)
            taken_[component.node] = taken_[component.node] || component.is_wheel;
        add_panels(PanelKind::kDoor, hints_.doors.value_or(Patterns{"*door*"}));
        const bool guess_doors = survey_.panels.empty() && !hints_.doors;
        add_panels(PanelKind::kLid, {"*bonnet*", "*hood*", "*boot*", "*trunk*", "*tailgate*"});
        add_panels(PanelKind::kBumper, {"*bumper*"});
        add_panels(PanelKind::kWindow, {"*window*", "*windscreen*", "*windshield*", "*glass*"});
        const Bounds3d body = survey_.body.bounds();
        for (std::size_t node = 0; guess_doors && node < model_.nodes.size(); ++node) {
            const Bounds3d bounds = model_.nodes[node].mesh.bounds();
            if (!taken_[node] && looks_like_door(bounds, body))
                survey_.panels.push_back({model_.nodes[node].name, PanelKind::kDoor, bounds, {node}});
        }
    }

    const Model& model_;
    const SurveyHints& hints_;
    Bounds3d whole_;
    std::vector<MeshComponent> components_;
    std::vector<bool> taken_;
    Survey survey_;
};

}  // namespace

Survey survey_vehicle(const Model& model, const SurveyHints& hints) { return Surveyor(model, hints).run(); }

bool has_node_like(const Model& model, const std::string& pattern) {
    return std::ranges::any_of(model.nodes, [&](const ModelNode& node) { return fits(node.name, {pattern}); });
}

void assume_doors(Survey& survey) {
    if (survey.axles.size() < 2 || std::ranges::count(survey.panels, PanelKind::kDoor, &FoundPanel::kind) != 0) return;
    const Bounds3d body = survey.body.bounds();
    const Bounds3d& front_wheels = survey.axles[0].bounds;
    const double length = body.size().z;
    const double front = front_wheels.min.z - 0.02 * length;
    const double back = std::max(survey.axles[1].bounds.max.z + 0.02 * length, front - 0.22 * length);
    const double sill = std::max(body.min.y, front_wheels.centre().y);
    const double waist = (sill + body.max.y) / 2;
    // Mirrors are higher, and would put the door outside the body.
    Bounds3d lower_body;
    for (const ModelVertex& vertex : survey.body.vertices) {
        if (vertex.position.y < waist) lower_body.add(vertex.position);
    }
    if (front - back < 0.1 * length || waist <= sill || lower_body.size().x <= 0) return;
    const double depth = std::min(0.16 * lower_body.size().x, (front - back) / 2);
    const double left = lower_body.max.x;
    const double right = lower_body.min.x;
    survey.panels.push_back({"door_left", PanelKind::kDoor, {{left - depth, sill, back}, {left, waist, front}}});
    survey.panels.push_back({"door_right", PanelKind::kDoor, {{right, sill, back}, {right + depth, waist, front}}});
}

}  // namespace crumple::content
