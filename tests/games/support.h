#pragma once

#include <gmock/gmock.h>

#include "crumple/playtest.h"
#include "tests/content/support/scratch.h"

namespace crumple::testing {

using content::refusal_of;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::Pair;

inline const std::string lot_scene = R"(
body = [
  { name = "ground", motion = "static", shape.box = [400, 1, 400], position = [0, -0.5, 0] },
  { name = "crate", shape.box = [1, 1, 1], mass = 50, position = [-20, 0.5, 0], tags = ["loot"], colour = "#102030" },
]
vehicle = [{ name = "a", type = "sedan" }, { name = "b", type = "sedan", position = [10, 0, 0] }]
breakable = [{ name = "wall", shape.box = [3, 2, 0.3], position = [30, 1, 0], material = "brick", fracture.pieces = 8 }]
prefab.kart.vehicle = [{ name = "car", type = "sedan", colour = "#405060" }]
)";

inline void step(World& world, int ticks) {
    for (; ticks > 0; --ticks) world.step();
}

/// Those of one type in the next so many ticks.
template <class Event>
std::vector<Event> step_for(World& world, int ticks) {
    std::vector<Event> all;
    for (; ticks > 0; --ticks) {
        world.step();
        for (const GameEvent& event : world.events()) {
            if (std::optional<Event> typed = event.as<Event>()) all.push_back(std::move(*typed));
        }
    }
    return all;
}

/// The lot, played by a script.
class Scripted : public ::testing::Test {
protected:
    std::string write_game(const std::string& script, const std::string& more = "") const {
        scratch.write("game.lua", script);
        return scratch.write("game.toml", lot_scene + "[rules]\nscript = 'game.lua'\n" + more);
    }
    Playtest play(const std::string& script, const std::string& more = "") const {
        return Playtest({.scene = write_game(script, more)});
    }

    content::Scratch scratch;
};

}  // namespace crumple::testing
