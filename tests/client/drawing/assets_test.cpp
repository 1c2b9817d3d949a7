#include <fmt/core.h>
#include <gmock/gmock.h>

#include "protocol/log/log_reader.h"
#include "protocol/replication/asset_sender.h"
#include "server/replay/cut.h"
#include "tests/client/drawing/local_scene.h"
#include "tests/support/fake_game.h"
#include "tests/support/process.h"

namespace crumple::client {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using crumple::testing::FakeGame;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr int kSide = 64;
constexpr std::size_t kTextureBytes = 150'000;

/// A level that is too large for the Welcome, and a crate, both with one texture that does not compress.
class Assets : public ::testing::Test {
protected:
    Assets() {
        std::string level = "mtllib paint.mtl\no hills\nusemtl turf\nvt 0.25 0.75\n";
        for (int i = 0; i < kSide * kSide; ++i) {
            const auto noise = [i](int axis) { return static_cast<double>(sim::hash_of(i, axis) % 100'000) / 400'000; };
            const int row = i / kSide;
            level += fmt::format("v {} {} {}\n", i % kSide + noise(0), noise(1), row + noise(2));
            if (i % kSide != 0 && i >= kSide) {
                level += fmt::format("f {}/1 {}/1 {}/1 {}/1\n", i + 1, i + 1 - kSide, i - kSide, i);
            }
        }
        std::string texture = "\x89PNG\r\n\x1a\n";
        while (texture.size() < kTextureBytes) texture += static_cast<char>(sim::hash_of(texture.size()));
        scratch.write("hills.obj", level);
        scratch.write("turf.png", texture);
        scratch.write("paint.mtl", "newmtl turf\nmap_Kd turf.png\nnewmtl red\nKd 1 0 0\n");
        scratch.write("spike.obj", "mtllib paint.mtl\no spike\n" + std::string(kSpike));
        scratch.write("red.obj", "mtllib paint.mtl\n" + content::replaced(std::string(kSpike), "turf", "red"));
        loaded = scene_of(R"(body = [
            { name = "level", motion = "static", shape.mesh = "hills.obj" },
            { name = "one", shape.mesh = "spike.obj", position = [5, 1, 5] },
            { name = "two", shape.mesh = "red.obj", position = [9, 1, 9] },
        ])",
                          scratch);
    }

    FakeGame& game() {
        if (!game_) game_.emplace(loaded.scene, log, 1, server::SessionSettings{}, loaded.looks);
        return *game_;
    }

    Connection& join(const AssetOptions& options = {}, double loss = 0) {
        FakeGame::Player& player = game().join({.delay = 30ms, .loss = loss}, {"default", protocol::Role::kSpectator});
        Connection& connection = player.connection;
        connection.configure(options);
        progress.clear();
        for (int frame = 0; frame < 600 && connection.status() < ClientStatus::kPlaying; ++frame) {
            game().run(1.0 / 60, [&] { progress.push_back(connection.join_progress()); });
        }
        EXPECT_EQ(connection.status(), ClientStatus::kPlaying) << connection.end_reason();
        EXPECT_TRUE(connection.assets() == game().world().assets());
        return connection;
    }

    static Measures measure(const View& view, std::string_view name) {
        std::vector<Drawable> own;
        std::ranges::copy_if(view.drawables(), std::back_inserter(own),
                             [&](const Drawable& drawable) { return view.find_entity(drawable.entity)->name == name; });
        return {view, own};
    }

    static void expect_looks(const View& view) {
        const Measures level = measure(view, "level");
        EXPECT_EQ(level.triangles, 2U * (kSide - 1) * (kSide - 1));
        EXPECT_THAT(level.nodes, ElementsAre("hills"));
        EXPECT_THAT(measure(view, "one").materials, ElementsAre("turf"));
        EXPECT_THAT(measure(view, "two").materials, ElementsAre("red"));
        ASSERT_NE(view.find_image(1), nullptr);
        EXPECT_EQ(view.find_image(1)->bytes.size(), kTextureBytes);
        EXPECT_EQ(view.find_image(2), nullptr) << "two looks share it";
    }

    static constexpr std::string_view kSpike =
        "usemtl turf\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
    static constexpr std::uint64_t kBareJoin = 5'000;

    content::Scratch scratch;
    content::LoadedScene loaded;
    fs::path log = scratch.folder() / "game.crlog";
    fs::path cache = scratch.folder() / "my cache";
    std::vector<double> progress;

private:
    std::optional<FakeGame> game_;
};

TEST_F(Assets, ComeThroughLossWithProgressAndThenFromTheCache) {
    Connection& first = join({.cache_folder = cache}, 0.1);
    expect_looks(first.view());
    EXPECT_GT(std::ranges::count_if(progress, [](double share) { return share > 0.1 && share < 0.9; }), 3);
    EXPECT_TRUE(std::ranges::is_sorted(progress));
    EXPECT_LT(first.statistics().join_ms, 3'000) << "a budget of 124 kbit/s would take 20 s";

    Connection& second = join({.cache_folder = cache});
    expect_looks(second.view());
    EXPECT_LT(second.statistics().bytes_to_join, kBareJoin);
}

TEST_F(Assets, ADamagedOrUnusableCacheCostsOnlyADownload) {
    const std::uint64_t whole = join({.cache_folder = cache}).statistics().bytes_to_join;
    const std::vector<fs::path> files{fs::directory_iterator(cache), {}};
    ASSERT_EQ(files.size(), 5U) << "the level's shape, three looks and an image";
    fs::copy_file(files[1], files[0], fs::copy_options::overwrite_existing);
    fs::resize_file(files[1], fs::file_size(files[1]) / 2);
    fs::resize_file(files[2], 0);
    std::fstream(files[3], std::ios::in | std::ios::out).seekp(30) << "junk";
    fs::resize_file(files[4], fs::file_size(files[4]) + 1);
    Connection& second = join({.cache_folder = cache});
    expect_looks(second.view());
    EXPECT_NEAR(static_cast<double>(second.statistics().bytes_to_join), static_cast<double>(whole), 2'000);
    EXPECT_LT(join({.cache_folder = cache}).statistics().bytes_to_join, kBareJoin) << "it was mended";

    expect_looks(join({.cache_folder = scratch.write("a file", "") / "cache"}).view());
    const fs::path own = scratch.write("small/save.txt", std::string(9'000, 'x'));
    join({.cache_folder = own.parent_path(), .cache_limit_bytes = 1});
    EXPECT_THAT((std::vector<fs::path>{fs::directory_iterator(own.parent_path()), {}}), ElementsAre(own));
}

TEST_F(Assets, AGameCanSkipTheLooksOrShipAPack) {
    Connection& bare = join({.load_looks = false});
    EXPECT_LT(bare.statistics().bytes_to_join, kTextureBytes);
    EXPECT_EQ(measure(bare.view(), "level").triangles, 2U * (kSide - 1) * (kSide - 1));
    EXPECT_THAT(measure(bare.view(), "two").materials, ElementsAre("default"));

    const std::string pack = scratch.folder() / "game.crpack";
    const std::string scene = scratch.folder() / "scene.toml";
    const auto bake = [&](const std::string& output) {
        return crumple::testing::Process({CRUMPLE_PROGRAM, "bake", scene, "-o", output}).wait().exit_code;
    };
    ASSERT_EQ(bake(pack), 0);
    EXPECT_EQ(bake(scene), 2);
    Connection& shipped = join({.packs = {pack}});
    expect_looks(shipped.view());
    EXPECT_LT(shipped.statistics().bytes_to_join, kBareJoin);

    fs::resize_file(pack, 1'000);
    for (const std::string& bad : {pack, scene, pack + "x"}) {
        EXPECT_THAT(content::refusal_of([&] { return AssetCache({.packs = {bad}}); }), HasSubstr(bad));
    }
}

TEST_F(Assets, LooksNeverChangeTheWorld) {
    const sim::World before(loaded.scene);
    scratch.write("paint.mtl", "newmtl turf\nnewmtl red\n");
    const content::LoadedScene plain = scene_of(R"(body = [
        { name = "level", motion = "static", shape.mesh = "hills.obj", colour = "#102030" },
        { name = "one", shape.mesh = "red.obj", position = [5, 1, 5] },
        { name = "two", shape.mesh = "red.obj", position = [9, 1, 9] },
    ])",
                                                scratch);
    EXPECT_FALSE(plain.looks == loaded.looks);
    EXPECT_TRUE(plain.scene == loaded.scene);
    EXPECT_EQ(sim::World(plain.scene).hash(), before.hash());
}

TEST_F(Assets, ATypeAddedLaterReachesClientsAndTheLogWithItsLook) {
    Connection& early = join();
    const auto submit = [&](const std::string& json) {
        protocol::LookSet looks;
        const sim::Command command =
            content::parse_command(json, [](std::string_view) { return std::nullopt; }, &looks);
        game().session().submit(command, looks);
    };
    submit(R"({"spawn_breakable": {"name": "late", "type": "shard", "position": [20, 0.3, 20], "anchor": "none"}})");
    game().run(0.5);
    EXPECT_EQ(measure(early.view(), "late").triangles, 0U);
    submit(R"({"add_type": {"name": "shard", "fracture": {"pieces": 3}, "shape": {"mesh": ")" +
           (scratch.folder() / "red.obj").string() + "\"}}}");
    game().run(1);
    EXPECT_THAT(measure(early.view(), "late").materials, ::testing::Contains("red"));
    EXPECT_THAT(measure(join().view(), "late").materials, ::testing::Contains("red"));

    const sim::Tick last = game().session().close().tick;
    const fs::path cut = scratch.folder() / "cut.crlog";
    server::cut_log(log, cut, {2, last});
    for (const fs::path& file : {log, cut}) {
        std::ifstream stream(file, std::ios::binary);
        protocol::LogReader reader(stream, protocol::LogReader::Track::kFollow);
        EXPECT_TRUE(reader.looks() == loaded.looks);
        while (reader.advance()) {
        }
        Presentation presentation(false);
        ShownScene& shown = presentation.begin_scene({}, reader.assets());
        shown.add_looks(reader.looks());
        for (const auto& [id, record] : reader.structure().entities()) shown.put(record);
        for (const auto& [id, record] : reader.structure().bodies()) shown.put(record);
        expect_looks(presentation.view());
        EXPECT_THAT(measure(presentation.view(), "late").materials, ::testing::Contains("red"));
    }
}

TEST(AssetTransfer, NeitherEndTakesWhatWasNotAgreed) {
    protocol::AssetSender sender;
    EXPECT_THROW(sender.receive({1, {1}}), InputError);

    const protocol::Blob blob = protocol::make_blob(protocol::Bytes(50, 1));
    const protocol::OfferedBlob offered{blob.digest, static_cast<std::uint32_t>(blob.compressed.size())};
    Presentation presentation(false);
    AssetReceiver receiver(presentation);
    EXPECT_THROW(receiver.receive(protocol::BlobPart{{1}}), InputError);
    const auto requests = receiver.receive(protocol::AssetOffer{std::vector(5'000, offered)});
    ASSERT_EQ(requests.size(), 2U);
    EXPECT_LE(write_message(protocol::ClientMessage{requests[0]}).size(), protocol::kMaxClientMessageBytes);
    EXPECT_THROW(receiver.receive(protocol::BlobPart{protocol::make_blob(protocol::Bytes(50, 2)).compressed}),
                 InputError);
}

TEST(AssetTransfer, TheDerbyIsJoinedInUnder60KilobytesAndEachSeatHasItsColour) {
    const content::Scratch scratch;
    const content::LoadedScene derby = content::load_scene("derby");
    FakeGame game(derby.scene, scratch.folder() / "derby.crlog", 1, {}, derby.looks);
    Connection& connection = game.join().connection;
    game.run(0.4);
    ASSERT_EQ(connection.status(), ClientStatus::kPlaying);
    EXPECT_LT(connection.statistics().bytes_to_join, 60'000U);
    const View& view = connection.view();
    std::set<protocol::Rgb> colours;
    for (const VehicleView& car : view.vehicles()) colours.insert(view.find_entity(car.entity)->colour.value());
    EXPECT_EQ(colours.size(), 16U);
    EXPECT_THAT(Measures(view, view.drawables()).materials,
                ::testing::IsSupersetOf({"asphalt", "brick", "concrete", "glass", "wood"}));
}

}  // namespace
}  // namespace crumple::client
