// Telling the wheels from the body in someone's model of a vehicle.
#pragma once

#include <optional>
#include <vector>

#include "content/models/mesh_pieces.h"
#include "content/models/model.h"
#include "content/vehicles/model_names.h"

namespace crumple::content {

/// Patterns of node names. A node matches if it or any node above it does. Without a list, the survey guesses.
struct SurveyHints {
    std::optional<NamePatterns> wheels;
    std::optional<NamePatterns> doors;
    std::optional<NamePatterns> body;
};

struct FoundAxle {
    /// Around both of its wheels.
    Bounds3d bounds;
    /// Of one tyre.
    double width = 0;
};

enum class WheelEvidence : std::uint8_t { kNone, kNames, kShapes, kNamesAndShapes };

struct Survey {
    /// All of the model, and the node of each of its triangles.
    ModelMesh mesh;
    std::vector<std::size_t> node_of;
    /// Each triangle is in one of these.
    TriangleList wheels;
    TriangleList bodywork;
    /// What of the bodywork collides.
    ModelMesh body;
    /// From +Z to -Z: two or more, or none.
    std::vector<FoundAxle> axles;
    WheelEvidence evidence = WheelEvidence::kNone;

    Vec3d middle_of(std::uint32_t triangle) const {
        const auto [a, b, c] = mesh.corners(mesh.triangles[triangle]);
        return (a + b + c) / 3;
    }
};

/// The model's length is along Z, and +Y is up.
Survey survey_vehicle(const Model& model, const SurveyHints& hints);

}  // namespace crumple::content
