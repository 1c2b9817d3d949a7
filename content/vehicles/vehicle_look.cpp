#include "content/vehicles/vehicle_look.h"

#include <tuple>

#include "content/looks/look_builder.h"

namespace crumple::content {
namespace {

using protocol::LookPart;

/// By the side that it is on, since one mesh may hold both of an axle's wheels.
LookPart wheel_at(const Vec3d& point, const std::vector<FoundAxle>& axles) {
    const auto axle = std::ranges::min_element(
        axles, {}, [&](const FoundAxle& each) { return std::abs(each.bounds.centre().z - point.z); });
    return {LookPart::Kind::kWheel, static_cast<std::uint32_t>(2 * (axle - axles.begin()) + (point.x > 0 ? 0 : 1))};
}

}  // namespace

protocol::Look vehicle_look(const Model& model, const Survey& survey, const FoundPanels& panels,
                            const std::vector<sim::BodyPart>& parts) {
    std::vector<LookPart> part_of(survey.mesh.triangles.size());
    for (const std::uint32_t triangle : survey.wheels)
        part_of[triangle] = wheel_at(survey.middle_of(triangle), survey.axles);
    for (const FoundPanel& panel : panels) {
        const auto part = std::ranges::find(parts, panel.name, &sim::BodyPart::name);
        if (part == parts.end()) continue;
        for (const std::uint32_t triangle : panel.triangles)
            part_of[triangle] = {LookPart::Kind::kPart, static_cast<std::uint32_t>(part - parts.begin())};
    }
    std::map<std::tuple<std::size_t, LookPart::Kind, std::uint32_t>, std::vector<ModelTriangle>> sorted;
    for (std::size_t triangle = 0; triangle < part_of.size(); ++triangle)
        sorted[{survey.node_of[triangle], part_of[triangle].kind, part_of[triangle].index}].push_back(
            survey.mesh.triangles[triangle]);
    LookBuilder builder(model);
    ModelMesh mesh{survey.mesh.vertices};
    for (auto& [key, triangles] : sorted) {
        const auto [node, kind, index] = key;
        mesh.triangles = std::move(triangles);
        builder.add({kind, index}, model.nodes[node].name, mesh);
    }
    return builder.take();
}

}  // namespace crumple::content
