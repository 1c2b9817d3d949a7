#pragma once

#include <string>

#include <fmt/core.h>

namespace crumple::content {

/// The walls and floors of a house, 12 m along X by 8 m, of brick and concrete, with a door and windows in its long
/// walls. They are north0, south0, east0, west0, floor0, north1 and so on, each under `header` and in `pieces` pieces.
inline std::string house_parts(std::string_view header, int storeys, int pieces) {
    std::string text;
    for (int storey = 0; storey < storeys; ++storey) {
        const auto add = [&](const char* name, const char* material, const char* shape, double x, double y, double z) {
            text += fmt::format(
                "{}\nname = '{}{}'\nmaterial = '{}'\nshape.{}\nposition = [{}, {}, {}]\nfracture.pieces = {}\n", header,
                name, storey, material, shape, x, 3.25 * storey + y, z, pieces);
        };
        const char* front =
            "compound = [{ box = [3, 3, 0.3], position = [-4.5, 0, 0] }, { box = [4.8, 3, 0.3], position = [0.6, 0, 0] "
            "}, "
            "{ box = [1.5, 3, 0.3], position = [5.25, 0, 0] }, { box = [1.2, 0.8, 0.3], position = [-2.4, 1.1, 0] }, "
            "{ box = [1.5, 0.8, 0.3], position = [3.75, 1.1, 0] }, { box = [1.5, 1, 0.3], position = [3.75, -1, 0] }]";
        add("north", "brick", front, 0, 1.5, 3.85);
        add("south", "brick", front, 0, 1.5, -3.85);
        add("east", "brick", "box = [0.3, 3, 7.4]", 5.85, 1.5, 0);
        add("west", "brick", "box = [0.3, 3, 7.4]", -5.85, 1.5, 0);
        add("floor", "concrete", "box = [12, 0.25, 8]", 0, 3.125, 0);
    }
    return text;
}

/// As the groups of one breakable, called "house".
inline std::string house(int storeys, int pieces) {
    return "[types.house]\nmaterial = 'concrete'\nshape.box = [12, 0.2, 8]\nposition = [0, -0.1, 0]\n" +
           house_parts("[[types.house.group]]", storeys, pieces) + "[[breakable]]\nname = 'house'\ntype = 'house'\n";
}

/// As a breakable each.
inline std::string house_of_entities(int storeys, int pieces) { return house_parts("[[breakable]]", storeys, pieces); }

}  // namespace crumple::content
