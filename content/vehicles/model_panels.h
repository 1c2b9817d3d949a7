// Finding the doors, lids, bumpers, grille, lamps and windows of someone's model, which stands in the vehicle's frame.
#pragma once

#include <string>
#include <vector>

#include "content/vehicles/model_survey.h"

namespace crumple::content {

enum class PanelKind : std::uint8_t { kDoor, kLid, kBumper, kWindow, kLamp, kGrille };

struct FoundPanel {
    std::string name;
    PanelKind kind = PanelKind::kDoor;
    Bounds3d bounds;
    /// The axis that it faces along.
    Vec3d outward;
    /// Of the survey's mesh. With none, a client cuts it out of the body.
    TriangleList triangles;
    /// It comes from the shape alone.
    bool is_guess = false;
};

using FoundPanels = std::vector<FoundPanel>;

/// The length of a family car. Sizes in this folder are for one, and are scaled by a model's length over this.
inline constexpr double kFamilyCarLength = 4.5;

/// "left" for a positive X, else "right".
inline std::string side_name(double x) { return x > 0 ? "left" : "right"; }
/// The names that the built-in types use, by a direction or a place.
std::string window_name(Vec3d outward);
std::string lamp_name(Vec3d place);

/// Those that the model has as nodes or materials.
FoundPanels find_named_panels(const Model& model, const Survey& survey, const SurveyHints& hints);

/// Adds what a car has and the list lacks, from the model's shape. The survey has axles.
void guess_panels(const Survey& survey, bool with_doors, FoundPanels& panels);

}  // namespace crumple::content
