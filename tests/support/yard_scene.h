#pragma once

#include <string_view>

namespace crumple::testing {

/// A little of everything that is replicated: three cars, a wall, crates that fall, a flag and timed commands.
inline constexpr std::string_view kYardScene = R"(
body = [
  { name = "ground", motion = "static", shape = { box = [600, 1, 600] }, position = [0, -0.5, 0] },
  { name = "crate", shape = { box = [1, 1, 1] }, density = 50, position = [3, 4, 8], rotation = [20, 30, 40] },
  { name = "far crate", shape = { box = [1, 1, 1] }, position = [250, 3, 0], rotation = [40, 0, 10] },
  { name = "doomed", shape = { sphere = 0.5 }, position = [-30, 0.5, -30] },
]
vehicle = [
  { name = "car 1", type = "sedan", position = [-6, 0, -8] },
  { name = "car 2", type = "sedan", position = [0, 0, -8] },
  { name = "car 3", type = "sedan", position = [6, 0, -8] },
]
breakable = [
  { name = "wall", shape = { box = [8, 2, 0.3] }, position = [0, 1, 14], material = "brick", anchor = "bottom", fracture = { pieces = 24 } },
]
flag = [{ name = "flag", position = [10, 5, 10] }]
command = [
  { tick = 90, explode = { position = [2, 1, 13.5], inner_radius = 1, outer_radius = 2.5, impulse = 3000 } },
  { tick = 100, impact = { target = "car 3", point = [6, 0.6, -10.2], direction = [0, 0, 1], speed = 20 } },
  { tick = 150, remove = { target = "doomed" } },
]
)";

}  // namespace crumple::testing
