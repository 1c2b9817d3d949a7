#pragma once

#include <vector>

#include "content/geometry/vec3d.h"

namespace crumple::content {

/// What something flat is given, in metres, so that it can collide.
inline constexpr double kSheetThickness = 0.004;

/// The corners of a small cube around each point.
inline std::vector<Vec3d> thickened(std::vector<Vec3d> points, double thickness) {
    const double reach = thickness / 2;
    for (const Vec3d step : {Vec3d{reach, 0, 0}, Vec3d{0, reach, 0}, Vec3d{0, 0, reach}}) {
        for (std::size_t i = 0, count = points.size(); i < count; ++i) {
            points.push_back(points[i] + step);
            points[i] = points[i] - step;
        }
    }
    return points;
}

}  // namespace crumple::content
