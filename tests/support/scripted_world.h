#pragma once

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "content/reading/document.h"
#include "content/scene/load_scene.h"
#include "protocol/log/log_writer.h"
#include "protocol/transport/wire.h"
#include "sim/collision/packed_grid.h"
#include "sim/world/world.h"
#include "tests/support/random_scene.h"

namespace crumple::testing {

inline content::LoadedScene load_text(std::string_view toml) {
    return content::load_scene(content::Document{"scene", {}, content::parse_toml(toml, "scene")});
}

/// With rough terrain, which has a hole and two surfaces, in place of the upper half of the box named "ground". A
/// scene's text can only name a height field's file.
inline sim::Scene on_terrain(sim::Scene scene) {
    constexpr std::uint32_t kCells = 12;
    sim::BodyDef& ground = std::ranges::find(scene.entities, "ground", &sim::EntityDef::name)->kind.get<sim::BodyDef>();
    sim::Offset size =
        std::get<sim::BoxDef>(scene.assets[static_cast<std::size_t>(ground.shape)].content.get<sim::ShapeDef>()).size;
    size.y = size.y / 2;
    std::vector<std::uint16_t> samples(std::size_t{kCells + 1} * (kCells + 1));
    for (std::size_t at = 0; at < samples.size(); ++at) samples[at] = static_cast<std::uint16_t>(255 - at * at % 97);
    std::vector<std::uint16_t> parts(std::size_t{kCells} * kCells);
    for (std::size_t at = 0; at < parts.size(); ++at) parts[at] = at % 2;
    parts[kCells * kCells / 2 - kCells / 2 - 1] = sim::HeightFieldDef::kHole;
    ground.shape = static_cast<sim::AssetId>(scene.assets.size());
    scene.assets.push_back({sim::ShapeDef{sim::HeightFieldDef{kCells + 1,
                                                              kCells + 1,
                                                              size,
                                                              255,
                                                              sim::pack_grid(samples, kCells + 1),
                                                              sim::pack_grid(parts, kCells),
                                                              {{1, {sim::Tuning::one()}}}}}});
    return scene;
}

/// A third of the seeds have terrain.
inline sim::Scene load_random_scene(std::uint64_t seed) {
    const sim::Scene scene = load_text(random_scene(seed)).scene;
    return seed % 3 == 0 ? on_terrain(scene) : scene;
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
