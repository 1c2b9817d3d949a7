// Loads, hosts, joins and draws the largest height field. With a SCENE, it times only that scene's two loads.

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "content/scene/bake_cache.h"
#include "content/scene/load_scene.h"
#include "protocol/codec/flat.h"
#include "sim/world/snapshot.h"
#include "tests/benchmarks/meters.h"
#include "tests/content/support/grid_files.h"
#include "tests/content/support/scratch.h"
#include "tests/support/fake_game.h"

namespace crumple::testing {
namespace {

constexpr int kSide = 4097;

/// From 0 to 1, and smooth between the points of a lattice.
double value_noise(double x, double z, int octave) {
    const auto at = [&](int dx, int dz) {
        return static_cast<double>(sim::hash_of(static_cast<int>(x) + dx, static_cast<int>(z) + dz, octave) >> 40) /
               (1 << 24);
    };
    const auto eased = [](double v) {
        const double share = v - std::floor(v);
        return share * share * (3 - 2 * share);
    };
    return std::lerp(std::lerp(at(0, 0), at(1, 0), eased(x)), std::lerp(at(0, 1), at(1, 1), eased(x)), eased(z));
}

/// Hills from 1 km down to 4 m across.
double mountain_share(int x, int z) {
    double share = 0;
    double weight = 0.55;
    for (int octave = 0; octave < 9; ++octave, weight *= 0.45) {
        const double cell = 1024 >> octave;
        share += weight * value_noise(x / cell, z / cell, octave);
    }
    return share;
}

std::string write_largest_field(const content::Scratch& scratch) {
    const std::string heights = content::r16_file(kSide, mountain_share);
    scratch.write("land.r16", heights);
    scratch.write(
        "map.png", content::label_file(kSide, kSide, [&](int x, int z) {
            const auto high_byte =
                static_cast<std::uint8_t>(heights[2 * (static_cast<std::size_t>(z) * kSide + x) + 1]);
            return std::abs(x - kSide / 2) < 4 ? 1 : high_byte > 175 ? 2 : std::hypot(x - 2060, z - 2060) < 4 ? 3 : 0;
        }));
    return scratch
        .write("land.toml", fmt::format(R"(
        vehicle = [{{ name = "car", type = "sedan", position = [0, {}, 0] }}]
        [[body]]
        name = "land"
        motion = "static"
        surface = "grass"
        shape = {{ heightfield = "land.r16", size = [4096, 400, 4096], labels = "map.png", surfaces = [
            {{ label = 1, surface = "asphalt" }}, {{ label = 2, surface = "snow", colour = "#f0f0f5" }}, {{ label = 3, hole = true }}] }})",
                                        400 * mountain_share(kSide / 2, kSide / 2) + 0.5))
        .string();
}

/// Prints its time, and the memory that it leaves in use.
template <class Work>
void report(std::string_view what, const Work& work) {
    const auto before = static_cast<double>(bytes_in_use());
    const double took = milliseconds(work);
    fmt::print("| {} | {:.0f} ms | {:+.1f} MB |\n", what, took, (static_cast<double>(bytes_in_use()) - before) / 1e6);
}

content::LoadedScene load_twice(const std::string& file, const content::Scratch& scratch) {
    const content::BakeCache cache(scratch.folder() / "baked");
    content::LoadedScene loaded;
    report("The first load", [&] { loaded = content::load_scene(file, cache); });
    loaded = {};
    report("A load from the cache", [&] { loaded = content::load_scene(file, cache); });
    return loaded;
}

void measure_world(const sim::Scene& scene) {
    std::optional<sim::World> world;
    report("Making a world", [&] { world.emplace(scene); });
    protocol::Bytes snapshot;
    report("Encoding a snapshot", [&] { snapshot = protocol::encode(world->snapshot()); });
    report("Restoring it, in the first's place", [&] { world.emplace(protocol::decode<sim::Snapshot>(snapshot)); });
}

void measure_session(const content::LoadedScene& loaded, const std::filesystem::path& log) {
    std::optional<FakeGame> game;
    report("Starting a session", [&] {
        game.emplace(loaded.scene, log, 1, server::SessionSettings{}, loaded.looks);
        game->run(1);
    });
    FakeGame::Player& player = game->join({.delay = std::chrono::milliseconds(50)}, {"default"}, {});
    player.driver.reset();
    client::Connection& connection = player.connection;
    report("A client that joins and predicts", [&] {
        while (connection.status() < ClientStatus::kPlaying) game->run(0.1);
        connection.set_input({.throttle = 1});
        game->run(2);
    });
    if (connection.status() != ClientStatus::kPlaying) throw InputError(connection.end_reason());
    fmt::print("| Its join at 100 ms, in simulated time | {:.0f} ms | {:.1f} MB sent |\n",
               connection.statistics().join_ms, static_cast<double>(connection.statistics().bytes_to_join) / 1e6);
    const View& view = connection.view();
    report("Its first drawables()", [&] { view.drawables(); });
    std::size_t triangles = 0;
    for (const Drawable& drawable : view.drawables()) triangles += view.find_mesh(drawable.mesh)->indices.size() / 3;
    fmt::print("| They are | {} meshes | {} triangles |\n", view.drawables().size(), triangles);
    std::vector<double> times;
    game->run(20, [&] {
        view.effects().set_viewpoint(Viewpoint{{static_cast<double>(times.size()), 200, 0}});
        times.push_back(milliseconds([&] { view.drawables(); }));
    });
    fmt::print("| drawables() with the eye at 60 m/s | {:.2f} ms on average | {:.1f} ms at most |\n",
               std::accumulate(times.begin(), times.end(), 0.0) / static_cast<double>(times.size()),
               std::ranges::max(times));
    game.reset();
    fmt::print("| The log | | {:.1f} MB |\n", static_cast<double>(file_size(log)) / 1e6);
}

}  // namespace
}  // namespace crumple::testing

int main(int count, char** words) {
    using namespace crumple::testing;
    try {
        const crumple::content::Scratch scratch;
        const crumple::content::LoadedScene loaded =
            load_twice(count > 1 ? words[1] : write_largest_field(scratch), scratch);
        if (count > 1) return 0;
        measure_world(loaded.scene);
        measure_session(loaded, scratch.folder() / "game.crlog");
        return 0;
    } catch (const std::exception& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 2;
    }
}
