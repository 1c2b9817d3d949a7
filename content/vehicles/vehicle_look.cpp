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

protocol::Look vehicle_look(const Model& model, const Survey& survey, std::size_t part_count) {
    std::vector<LookPart> part_of_node(model.nodes.size());
    for (std::uint32_t panel = 0; panel < std::min(part_count, survey.panels.size()); ++panel) {
        for (const std::size_t node : survey.panels[panel].nodes) part_of_node[node] = {LookPart::Kind::kPart, panel};
    }
    std::map<std::tuple<std::size_t, LookPart::Kind, std::uint32_t>, std::vector<ModelTriangle>> sorted;
    for (const MeshComponent& component : survey.components) {
        const std::vector<ModelVertex>& vertices = model.nodes[component.node].mesh.vertices;
        for (const ModelTriangle& triangle : component.triangles) {
            const auto [a, b, c] = triangle.vertices;
            const Vec3d middle = (vertices[a].position + vertices[b].position + vertices[c].position) / 3;
            const LookPart part = component.is_wheel ? wheel_at(middle, survey.axles) : part_of_node[component.node];
            sorted[{component.node, part.kind, part.index}].push_back(triangle);
        }
    }
    LookBuilder builder(model);
    for (auto& [key, triangles] : sorted) {
        const auto [node, kind, index] = key;
        builder.add({kind, index}, model.nodes[node].name, {model.nodes[node].mesh.vertices, std::move(triangles)});
    }
    return builder.take();
}

}  // namespace crumple::content
