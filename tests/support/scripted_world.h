#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "content/reading/document.h"
#include "content/scene/load_scene.h"
#include "protocol/log/log_writer.h"
#include "protocol/transport/wire.h"
#include "sim/world/world.h"

namespace crumple::testing {

inline content::LoadedScene load_text(std::string_view toml) {
    return content::load_scene(content::Document{"scene", {}, content::parse_toml(toml, "scene")});
}

/// Those of the step that leads from `tick`.
inline std::vector<sim::Command> commands_at(const sim::Scene& scene, sim::Tick tick) {
    std::vector<sim::Command> commands;
    for (const sim::TimedCommand& timed : scene.commands) {
        if (timed.tick == tick) commands.push_back(timed.command);
    }
    return commands;
}

/// The log of a scene that runs by its own commands. It needs no file and no thread.
inline protocol::Bytes record_log(const sim::Scene& scene, sim::Tick ticks) {
    sim::World world(scene);
    protocol::LogWriter writer;
    protocol::Bytes log = writer.begin(protocol::capture_world(world));
    std::vector<protocol::CapturedStep> steps;
    while (world.tick() < ticks) {
        const std::vector<sim::Command> commands = commands_at(scene, world.tick());
        const std::size_t old_assets = world.assets().size();
        world.step(commands);
        steps.push_back(protocol::capture_step(world, commands, old_assets));
        if (steps.size() == 256 || world.tick() == ticks)
            protocol::put(log, writer.add_steps(std::exchange(steps, {})));
    }
    protocol::put(log, writer.add_checkpoint(protocol::capture_world(world)));
    protocol::put(log, writer.end());
    return log;
}

}  // namespace crumple::testing
