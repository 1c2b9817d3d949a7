#include "content/vehicles/assumed_doors.h"

namespace crumple::content {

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
