// Finding the wheels, doors and body in someone's model of a vehicle.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "content/models/model.h"
#include "content/vehicles/model_survey.h"

namespace crumple::content {

/// Patterns of node names. A node matches if it or any node above it does. Without a list, the survey guesses.
struct SurveyHints {
    std::optional<std::vector<std::string>> wheels;
    std::optional<std::vector<std::string>> doors;
    std::optional<std::vector<std::string>> body;
};

struct FoundAxle {
    /// Around both of its wheels.
    Bounds3d bounds;
    /// Of one tyre.
    double width = 0;
};

enum class PanelKind : std::uint8_t { kDoor, kLid, kBumper, kWindow };

struct FoundPanel {
    std::string name;
    PanelKind kind = PanelKind::kDoor;
    Bounds3d bounds;
    /// Whose triangles it is drawn with. With none, a client cuts it out of the body.
    std::vector<std::size_t> nodes;
};

/// Triangles of one node that hang together.
struct MeshComponent {
    std::size_t node = 0;
    std::vector<ModelTriangle> triangles;
    Bounds3d bounds;
    bool is_wheel = false;
};

struct Survey {
    /// From +Z to -Z.
    std::vector<FoundAxle> axles;
    bool wheels_are_named = false;
    /// What is named for the front is toward -Z.
    bool faces_backward = false;
    std::vector<FoundPanel> panels;
    /// With the panels, and without the wheels.
    ModelMesh body;
    /// All of the model.
    std::vector<MeshComponent> components;
};

/// The model's length is along Z, and +Y is up.
Survey survey_vehicle(const Model& model, const SurveyHints& hints);

/// Whether any node's name fits the pattern, in any case.
bool has_node_like(const Model& model, const std::string& pattern);

/// For a model without doors, adds one on each side behind the front wheels, if there is room between two axles.
/// They have no nodes, so a client cuts them out of the body.
void assume_doors(Survey& survey);

}  // namespace crumple::content
