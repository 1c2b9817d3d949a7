// Models of vehicles, as the text of OBJ files.
#pragma once

#include <cmath>
#include <filesystem>
#include <numbers>
#include <string>

#include <fmt/core.h>

#include "content/scene/load_scene.h"
#include "sim/vehicles/vehicle_type.h"

namespace crumple::content {

inline sim::VehicleType type_in(const sim::Scene& scene) { return scene.assets.at(0).content.get<sim::VehicleType>(); }

/// A prism along X, which with 4 sides is a box on its edge, and with more is a wheel.
inline std::string obj_prism(std::string_view name, Vec3d centre, Vec3d half, int sides) {
    std::string text = fmt::format("o {}\n", name);
    const double stretch = sides == 4 ? std::numbers::sqrt2 : 1;
    for (int corner = 0; corner < 2 * sides; ++corner) {
        const double angle = ((corner % sides) + (sides == 4 ? 0.5 : 0)) * 2 * std::numbers::pi / sides;
        text +=
            fmt::format("v {} {} {}\n", centre.x + (corner < sides ? half.x : -half.x),
                        centre.y + stretch * half.y * std::sin(angle), centre.z + stretch * half.z * std::cos(angle));
    }
    const auto at = [&](int corner, int end) { return corner % sides - (2 - end) * sides; };
    for (int side = 0; side < sides; ++side) {
        text += fmt::format("f {} {} {} {}\n", at(side, 0), at(side + 1, 0), at(side + 1, 1), at(side, 1));
        if (side >= 2)
            text += fmt::format("f {} {} {}\nf {} {} {}\n", at(0, 0), at(side, 0), at(side - 1, 0), at(0, 1),
                                at(side - 1, 1), at(side, 1));
    }
    return text;
}

inline std::string obj_van(std::string_view wheels_at_plus_z, std::string_view wheels_at_minus_z) {
    std::string text = obj_prism("a", {0, 1, 0}, {0.9, 0.7, 2}, 4) + obj_prism("b", {0.9, 1, 0.5}, {0.03, 0.5, 0.4}, 4);
    for (const double x : {0.8, -0.8}) {
        text += obj_prism(wheels_at_plus_z, {x, 0.3, 1.4}, {0.1, 0.3, 0.3}, 12) +
                obj_prism(wheels_at_minus_z, {x, 0.3, -1}, {0.1, 0.3, 0.3}, 12);
    }
    return text;
}

inline std::string with_model(const std::filesystem::path& file, std::string_view more) {
    return fmt::format("[[vehicle]]\nname = 'car'\nmodel = {{ mesh = '{}', {} }}\n", file.string(), more);
}

}  // namespace crumple::content
