#include "content/scene/bake_cache.h"

#include <thread>

#include "content/text/files.h"
#include "sim/math/random.h"
#include "tests/content/scene/scene_fixture.h"
#include "tests/content/support/grid_files.h"

namespace crumple::content {
namespace {

class BakeCacheTest : public ::testing::Test {
protected:
    static constexpr std::string_view kWedge =
        "mtllib wedge.mtl\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
    static constexpr std::string_view kText = R"(
        rules = { name = "derby", rounds = 2 }
        body = [{ name = "level", motion = "static", shape.mesh = "wedge.obj" },
                { name = "prop", shape = { mesh = "wedge.obj", hulls = 1 }, colour = "#ff0000" },
                { name = "land", motion = "static", shape = { heightfield = "land.r16", size = [4, 1, 4] } }]
        breakable = [{ name = "wall", shape.box = [1, 1, 0.2], fracture.pieces = 3 }]
        command = [{ tick = 3, remove.target = "prop" }])";

    BakeCacheTest() {
        scratch.write("wedge.obj", kWedge);
        scratch.write("land.r16", r16_file(5, hill_share));
    }

    std::vector<std::filesystem::path> entries() const { return {std::filesystem::directory_iterator(folder), {}}; }

    static void expect_same(const LoadedScene& a, const LoadedScene& b) {
        EXPECT_TRUE(a.scene == b.scene && a.looks == b.looks && a.rules == b.rules && a.sources == b.sources);
        EXPECT_EQ(a.warnings, b.warnings);
        EXPECT_EQ(a.notes, b.notes);
        const auto are_equal = [](const LoadedModel& x, const LoadedModel& y) {
            return std::tie(x.file, x.triangles, x.size, x.nodes, x.materials) ==
                   std::tie(y.file, y.triangles, y.size, y.nodes, y.materials);
        };
        EXPECT_TRUE(std::ranges::equal(a.models, b.models, are_equal));
    }

    /// After a change that the cache must notice.
    void expect_baked_again() const {
        EXPECT_FALSE(cache.find(file));
        const LoadedScene loaded = load_scene(file, cache);
        expect_same(loaded, load_scene(file, BakeCache()));
        expect_same(cache.find(file).value(), loaded);
    }

    Scratch scratch;
    std::string file = scratch.write("scene.toml", kText).string();
    std::filesystem::path folder = scratch.folder() / "cache" / "baked";
    BakeCache cache{folder};
};

TEST_F(BakeCacheTest, GivesWhatABakeDoesUntilAnyInputChanges) {
    expect_baked_again();
    EXPECT_THAT(load_scene(file, cache).warnings, ::testing::ElementsAre(::testing::HasSubstr("wedge.mtl")));
    scratch.write("wedge.mtl", "newmtl paint\nKd 1 0 0\n");
    expect_baked_again();
    scratch.write("wedge.mtl", "newmtl paint\nKd 0 1 0\n");
    expect_baked_again();
    scratch.write("land.r16", r16_file(5, [](int x, int z) { return hill_share(z, x); }));
    expect_baked_again();
    scratch.write("scene.toml", replaced(std::string(kText), "pieces = 3", "pieces = 4"));
    expect_baked_again();
    std::filesystem::remove(scratch.folder() / "wedge.mtl");
    expect_baked_again();
    std::filesystem::remove(scratch.folder() / "land.r16");
    EXPECT_THAT(refusal_of([&] { load_scene(file, cache); }), ::testing::HasSubstr("land.r16: no such file"));
}

TEST_F(BakeCacheTest, ASecondLoadBakesNothing) {
    load_scene(file, cache);
    const std::filesystem::path twin = scratch.folder() / "twin";
    create_hard_link(entries().at(0), twin);
    load_scene(file, cache);
    // A bake would have put a new file in the entry's place.
    EXPECT_TRUE(equivalent(entries().at(0), twin));
}

TEST_F(BakeCacheTest, ALinkThatLeadsOutOfTheFolderIsRefusedAsInABake) {
    const Scratch elsewhere;
    const std::filesystem::path library = scratch.write("wedge.mtl", "newmtl paint\n");
    load_scene(file, cache);
    remove(library);
    create_symlink(elsewhere.write("wedge.mtl", "newmtl paint\n"), library);
    EXPECT_FALSE(cache.find(file));
    EXPECT_EQ(refusal_of([&] { load_scene(file, cache); }), refusal_of([&] { load_scene(file, BakeCache()); }));
    EXPECT_FALSE(cache.find(file));
}

TEST_F(BakeCacheTest, ADamagedEntryIsPassedOverAndMended) {
    load_scene(file, cache);
    const std::filesystem::path entry = entries().at(0);
    const std::string whole = read_file(entry, 1 << 20);
    sim::Random random{5};
    for (int trial = 0; trial < 60; ++trial) {
        std::string bytes = whole;
        const std::size_t place = trial == 0 ? 0 : random.below(static_cast<std::uint32_t>(bytes.size()));
        bytes[place] = static_cast<char>(bytes[place] ^ 1 << trial % 7);
        std::ofstream(entry, std::ios::binary) << bytes.substr(0, trial % 2 == 0 ? place : bytes.size());
        EXPECT_FALSE(cache.find(file)) << trial;
    }
    expect_baked_again();
}

TEST_F(BakeCacheTest, AFolderThatCannotBeMadeCostsOnlyTheBake) {
    const BakeCache blocked(scratch.write("plain file", "") / "baked");
    expect_same(load_scene(file, blocked), load_scene(file, BakeCache()));
    EXPECT_FALSE(blocked.find(file));
}

TEST_F(BakeCacheTest, StaysWithinItsLimitAndKeepsNoPlainScene) {
    load_scene(file, cache);
    const BakeCache small(folder, file_size(entries().at(0)) * 5 / 2);
    for (int copy = 0; copy < 4; ++copy) {
        for (const std::filesystem::path& entry : entries())
            last_write_time(entry, last_write_time(entry) - std::chrono::hours(1));
        const std::string other = scratch.write(fmt::format("copy{}.toml", copy), kText).string();
        EXPECT_TRUE(small.find(file));
        load_scene(other, small);
        EXPECT_TRUE(small.find(other));
        EXPECT_EQ(entries().size(), 2U);
    }
    const std::string plain = scratch.write("plain.toml", "body = [{ name = 'a', shape.sphere = 1 }]").string();
    load_scene(plain, cache);
    EXPECT_FALSE(cache.find(plain));
}

TEST_F(BakeCacheTest, ManyCanFillItAtOnce) {
    const LoadedScene fresh = load_scene(file, BakeCache());
    std::vector<std::thread> threads;
    threads.reserve(4);
    for (int count = 0; count < 4; ++count) threads.emplace_back([&] { expect_same(load_scene(file, cache), fresh); });
    for (std::thread& thread : threads) thread.join();
    EXPECT_EQ(entries().size(), 1U);
    expect_same(cache.find(file).value(), fresh);
}

}  // namespace
}  // namespace crumple::content
