#include <sstream>

#include "client/playback/track_player.h"
#include "crumple/changes.h"
#include "protocol/assets/type_file.h"
#include "protocol/codec/flat.h"
#include "protocol/log/log_writer.h"
#include "sim/breakables/breakable_type.h"
#include "sim/world/snapshot.h"
#include "tests/fuzz/target.h"
#include "tests/support/random_scene.h"
#include "tests/support/scripted_world.h"

namespace crumple::fuzz {
namespace {

using protocol::LogReader;

constexpr sim::Tick kSeedTicks = 6;

std::istringstream stream_of(ByteView bytes) { return std::istringstream({bytes.begin(), bytes.end()}); }

/// What was accepted must be safe to simulate.
void play(const sim::Scene& scene) {
    sim::World world(scene);
    while (world.tick() < 3) world.step(testing::commands_at(scene, world.tick()));
}

bool run_scene(ByteView input) {
    play(testing::load_text({reinterpret_cast<const char*>(input.data()), input.size()}).scene);
    return true;
}

std::vector<Bytes> scene_seeds() {
    std::vector<Bytes> seeds{{kSeedScene.begin(), kSeedScene.end()}};
    const std::string prefabs = R"(prefab.post.body = [{ name = "pole", shape.box = [1, 2, 1], tags = ["a"] }]
        prefab.gate.place = [{ name = "posts", prefab = "post", count = 2, step = [3, 0, 0] }]
        prefab.gate.joint = [{ name = "bar", type = "rod", body = "posts.1", to = "posts.2" }]
        place = [{ name = "gate", prefab = "gate", position = [0, 1, 0], rotation = [0, 30, 0], colour = "#102030" }])";
    for (const std::string& text : {testing::random_scene(0), testing::random_scene(1), prefabs})
        seeds.emplace_back(text.begin(), text.end());
    return seeds;
}

bool run_snapshot(ByteView input) {
    sim::World world(protocol::decode<sim::Snapshot>(input));
    world.step();
    world.step();
    static_cast<void>(protocol::encode(world.snapshot()));
    return true;
}

std::vector<Bytes> snapshot_seeds() {
    const sim::Scene scene = testing::on_terrain(testing::load_text(kSeedScene).scene);
    sim::World world(scene);
    std::vector<Bytes> seeds{protocol::encode(world.snapshot())};
    while (world.tick() < kSeedTicks) world.step(testing::commands_at(scene, world.tick()));
    seeds.push_back(protocol::encode(world.snapshot()));
    return seeds;
}

sim::Scene blasted(const std::string& keys) {
    return testing::load_text("breakable = [{ name = 'it', " + keys + R"( }]
        command = [{ tick = 0, explode = { position = [0, 1, -1], outer_radius = 9, impulse = 9000 } }])")
        .scene;
}

bool run_baked_type(ByteView input) {
    if (protocol::is_type_file(input)) protocol::read_type_file(input);
    static const sim::Scene prototype = blasted("type = 'barrier'");
    sim::Scene scene = prototype;
    protocol::TypeFile file = protocol::read_type_file(write_type_file(protocol::decode<protocol::TypeFile>(input)));
    scene.settings.surfaces = file.surfaces;
    scene.assets.front() = {std::move(file.type)};
    play(scene);
    return true;
}

std::vector<Bytes> baked_type_seeds() {
    std::vector<Bytes> seeds;
    for (const char* keys : {"type = 'gate'", "type = 'barrier'", "type = 'window'",
                             "shape.box = [2, 1, 0.2], fracture = { pieces = 5, levels = 2 }"}) {
        const sim::Scene scene = blasted(keys);
        seeds.push_back(protocol::encode(
            protocol::TypeFile{scene.assets.front().content.get<sim::BreakableType>(), scene.settings.surfaces}));
    }
    return seeds;
}

/// As the viewer does, and then as `replay verify` does.
void read_log(ByteView log) {
    std::istringstream shown = stream_of(log);
    client::TrackPlayer player(shown, true);
    player.play_to(static_cast<double>(player.index().last_tick));
    static_cast<void>(player.view().drawables());
    Changes(player.view()).update();
    static_cast<void>(player.players());

    std::istringstream verified = stream_of(log);
    LogReader reader(verified, LogReader::Track::kFollow);
    sim::World world(reader.snapshot());
    for (int step = 0; step < kSeedTicks && reader.advance(); ++step) world.step(reader.commands());
}

bool run_log(ByteView input) {
    constexpr std::uint8_t kUnframed = 0;
    Bytes log;
    protocol::ChunkWriter writer;
    for (const Record& record : records_of(input)) {
        if (record.kind == kUnframed) {
            protocol::put(log, record.bytes);
        } else {
            writer.append(log, protocol::ChunkKind{record.kind}, record.bytes);
        }
    }
    read_log(log);
    return true;
}

Bytes log_of_players() {
    const protocol::GameRecord game{{{.id = "1", .name = "ann", .seat = "car", .data = "token"}},
                                    {"player:1"},
                                    {{"1", sim::EntityId{0}, {.throttle = 1}, 1}},
                                    {{"key", "value"}}};
    sim::World world(sim::Scene{});
    protocol::LogWriter writer;
    protocol::CapturedWorld first = protocol::capture_world(world);
    first.game = game;
    Bytes log = writer.begin(std::move(first));
    world.step();
    protocol::CapturedStep step = protocol::capture_step(world, {}, 0);
    step.game = game;
    protocol::put(log, writer.add_steps({step}));
    return log;
}

std::vector<Bytes> log_seeds() {
    std::vector<Bytes> seeds;
    // The later ones are far quicker to play.
    for (const Bytes& log :
         {testing::record_log(testing::on_terrain(testing::load_text(kSeedScene).scene), kSeedTicks),
          testing::record_log(blasted("shape.box = [1, 1, 1], fracture.pieces = 2"), kSeedTicks), log_of_players()}) {
        std::istringstream stream = stream_of(log);
        protocol::ChunkReader chunks(stream);
        Bytes& seed = seeds.emplace_back();
        while (const std::optional<protocol::Chunk> chunk = chunks.next())
            put_record(seed, chunk->kind, chunk->content());
    }
    return seeds;
}

}  // namespace

std::vector<Target> file_targets() {
    return {{"scene", run_scene, scene_seeds},
            {"snapshot", run_snapshot, snapshot_seeds},
            {"baked_type", run_baked_type, baked_type_seeds},
            {"log", run_log, log_seeds}};
}

}  // namespace crumple::fuzz
