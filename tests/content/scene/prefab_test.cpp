// Includes, prefabs, places and tags.
#include <random>

#include "content/breakables/structure_notes.h"
#include "content/scene/bake_cache.h"
#include "content/text/file_confinement.h"
#include "protocol/effects/effect_set.h"
#include "sim/world/snapshot.h"
#include "sim/world/world.h"
#include "tests/content/scene/scene_fixture.h"

namespace crumple::content {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class PrefabTest : public SceneTest {
protected:
    static constexpr std::string_view kKit = R"(
        prefab.post.body = [{ name = "pole", motion = "static", shape.box = [0.2, 2, 0.2], position = [0, 1, 0] }]
        [prefab.gate]
        place = [{ name = "post", prefab = "post" }]
        body = [{ name = "door", shape.box = [1, 1, 0.1], position = [0.7, 1, 0], velocity = [0, 0, 1], tags = ["door"] }]
        joint = [{ name = "a_hinge", type = "hinge", body = "door", to = "post", position = [0.15, 1, 0] }]
        cloth = [{ name = "banner", on = "post", position = [0, 2, 0] }]
        )";
    static constexpr std::string_view kWedge =
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

    LoadedScene with_kit(std::string_view text) const { return load(fmt::format("{}\n{}", text, kKit)); }

    static std::vector<std::string> names_in(const sim::Scene& scene) {
        std::vector<std::string> names;
        names.reserve(scene.entities.size());
        for (const sim::EntityDef& def : scene.entities) names.push_back(def.name);
        return names;
    }
    static sim::WorldPoint place_of(const sim::Scene& scene, std::string_view name) {
        return entity(scene, name).placement.pose.position;
    }
};

TEST_F(PrefabTest, PlacesNameMoveAndTagTheirEntities) {
    const sim::Scene scene = with_kit(R"(place = [
        { name = "lone", prefab = "post", position = [1, 0, 0] },
        { name = "row", prefab = "post", position = [5, 0, 0], rotation = [0, 90, 0], count = 2, step = [0, 0, 3] },
        { name = "way", prefab = "gate", position = [0, 0, 9], rotation = [0, 90, 0], tags = ["red", "door"] }])")
                                 .scene;
    EXPECT_THAT(names_in(scene),
                ElementsAre("lone", "row.1", "row.2", "way.a_hinge", "way.banner", "way.door", "way.post"));
    EXPECT_THAT(place_of(scene, "lone"), is_at(1, 1, 0));
    EXPECT_THAT(place_of(scene, "row.2"), is_at(5, 1, 3));
    EXPECT_THAT(place_of(scene, "way.door"), is_at(0, 1, 8.3));
    EXPECT_THAT(entity(scene, "way.door").placement.velocity, is_at(1, 0, 0));
    EXPECT_THAT(entity(scene, "way.door").tags, ElementsAre("door", "red"));
    EXPECT_THAT(entity(scene, "way.a_hinge").tags, ElementsAre("red", "door"));
    EXPECT_EQ(entity(scene, "way.a_hinge").kind.get<sim::JointDef>().to.entity, "way.post");

    const auto banner = static_cast<std::size_t>(entity(scene, "way.banner").effects.value());
    const protocol::EffectSet effects =
        protocol::decode_effects(scene.assets[banner].content.get<sim::EffectsAsset>().encoded);
    EXPECT_EQ(effects.cloths.at(0).holder.entity_beside("way.banner"), "way.post");
}

TEST_F(PrefabTest, AGateSpawnedAnywhereAtRunTimeSwingsOnItsHinge) {
    const LoadedScene loaded = with_kit("");
    ASSERT_EQ(loaded.prefabs.at(0).name, "gate");
    std::mt19937 random(1);
    std::uniform_real_distribution<double> any(-1, 1);
    for (int round = 0; round < 8; ++round) {
        const sim::Pose pose{
            from_double<sim::Coordinate>(Vec3d{any(random), any(random), any(random)} * 1e5),
            sim::rotation_from_euler(from_double<sim::Angle>(Vec3d{any(random), any(random), any(random)} * 3))};
        std::vector<sim::Command> spawns;
        for (const PrefabEntity& placed : place_prefab(loaded.prefabs[0], "g", pose))
            spawns.push_back({sim::Spawn{placed.def}});
        EXPECT_EQ(std::get<sim::Spawn>(spawns.back().action).entity.name, "g.a_hinge");
        sim::World first(loaded.scene);
        first.step(spawns);
        sim::World world(first.snapshot());
        while (world.tick() < 30) world.step();
        const auto door = std::ranges::find(world.structure().bodies(), world.find_entity("g.door").value(),
                                            [](const auto& entry) { return entry.second.entity; });
        const Vec3d local = to_double(pose.to_local(world.motion(door->first).pose.position));
        EXPECT_NEAR(local.y, 1, 0.01);
        EXPECT_NEAR(std::hypot(local.x - 0.15, local.z), 0.55, 0.01);
    }
}

TEST_F(PrefabTest, ABuildingOfPrefabsBondsAsAPlainOneDoesHoweverItIsTurned) {
    const std::string ground =
        R"(body = [{ name = "ground", motion = "static", shape.box = [99, 1, 99], position = [0, -0.5, 0] }])";
    const auto structures_in = [](const sim::Scene& scene) { return structure_notes(sim::World(scene)); };
    const auto block = [](std::string_view name, double height) {
        return fmt::format(R"({{ name = "{}", shape.box = [2, 1, 1], fracture.pieces = 3, position = [0, {}, 0] }})",
                           name, height);
    };
    const sim::Scene plain =
        load(fmt::format("{}\nbreakable = [{}, {}]", ground, block("t.1", 0.5), block("t.2", 1.5))).scene;
    const auto placed = [&](double turn) {
        return load(fmt::format(
                        "{}\nprefab.b.breakable = [{}]\n"
                        "place = [{{ name = 't', prefab = 'b', count = 2, step = [0, 1, 0], rotation = [0, {}, 0] }}]",
                        ground, block("block", 0.5), turn))
            .scene;
    };
    EXPECT_EQ(structures_in(placed(0)), structures_in(plain));
    const std::string structure = structures_in(plain).at(0);
    for (const double turn : {37.0, 90.0, 180.0}) {
        const std::vector<std::string> notes = structures_in(placed(turn));
        EXPECT_EQ(notes.size(), structures_in(plain).size());
        EXPECT_THAT(notes.at(0), StartsWith(structure.substr(0, structure.find(';'))));
    }
}

TEST_F(PrefabTest, SeatsLooksAndColoursGoWithEachCopy) {
    scratch.write("wedge.obj", kWedge);
    const LoadedScene loaded = load(R"(
        prefab.car.vehicle = [{ name = "car", type = "sedan" }]
        prefab.unplaced.body = [{ name = "prop", shape = { mesh = "wedge.obj", hulls = 1 }, colour = "#0000ff" }]
        place = [{ name = "a", prefab = "car", count = 2, step = [5, 0, 0] },
                 { name = "b", prefab = "car", position = [0, 0, 9], colour = "#ff0000" }])");
    EXPECT_EQ(loaded.scene.seats.size(), 3U);
    std::vector<protocol::Rgb> colours;
    for (const protocol::LookBinding& binding : loaded.looks.bindings) {
        if (binding.colour) colours.push_back(*binding.colour);
    }
    EXPECT_THAT(colours, ElementsAre(protocol::seat_colour(0), protocol::seat_colour(1), protocol::Rgb{255, 0, 0}));
    const PrefabEntity& prop = loaded.prefabs.at(1).entities.at(0);
    EXPECT_EQ(prop.colour, (protocol::Rgb{0, 0, 255}));
    EXPECT_EQ(std::ranges::count(loaded.looks.blobs, prop.look.value(), &protocol::Blob::digest), 1);
}

TEST_F(PrefabTest, MistakesAndLimitsAreNamed) {
    const auto with_place = [&](std::string_view keys) {
        return refusal(fmt::format("place = [{{ name = 'p', {} }}]\n{}", keys, kKit));
    };
    EXPECT_THAT(with_place("prefab = 'pots'"),
                StartsWith("1: place.prefab: no prefab is named \"pots\"; the nearest is \"post\""));
    EXPECT_THAT(with_place("prefab = 'post', count = 2"), StartsWith("1: place.step: is missing"));
    EXPECT_THAT(with_place("prefab = 'post', count = 3, step = [1e5, 0, 0]"), HasSubstr("puts \"p.3\" too far out"));
    EXPECT_THAT(with_place("prefab = 'gate', count = 1000000, step = [0, 0, 0]"),
                HasSubstr("limit of 1000000 entities"));
    EXPECT_THAT(with_place("prefab = 'gate' }, { name = 'p.door', prefab = 'post'"),
                HasSubstr("\"p.door\" is repeated"));
    EXPECT_THAT(refusal("prefab.a.joint = [{ name = 'j', type = 'fixed', body = 'outside' }]\n"
                        "body = [{ name = 'outside', shape.sphere = 1 }]"),
                StartsWith("1: prefab.a.joint.body: nothing is named"));
    EXPECT_THAT(
        refusal("prefab.a.place = [{ name = 'b', prefab = 'b' }]\nprefab.b.place = [{ name = 'a', prefab = 'a' }]"),
        StartsWith("2: prefab.b.place.prefab: makes a prefab hold itself: a > b > a"));
    // Prefabs are baked in order of name, so a chain is met from its top or from its bottom.
    const auto chain = [&](int levels, int count, int way) {
        std::string text = "prefab.p500.flag = [{ name = 'f' }]\n";
        for (int i = 1; i < levels; ++i) {
            text += fmt::format("prefab.p{}.place = [{{ name = 'x', prefab = 'p{}', count = {}, step = [0, 0, 0] }}]\n",
                                500 + way * i, 500 + way * (i - 1), count);
        }
        return refusal(text);
    };
    for (const int way : {1, -1}) {
        EXPECT_EQ(chain(16, 1, way), "accepted");
        EXPECT_THAT(chain(17, 1, way), HasSubstr("limit of 16 levels"));
        EXPECT_THAT(chain(9, 1000, way), HasSubstr("limit of 100000 entities in all prefabs"));
    }
}

TEST_F(PrefabTest, AnIncludedFileJoinsOnceAndNamesFilesFromItsOwnFolder) {
    scratch.write("wedge.obj", kWedge);
    scratch.write("kit/wedge.obj", replaced(std::string(kWedge), "v 1 0 0", "v 2 0 0"));
    scratch.write("shared.toml", "flag = [{ name = 'flag' }]\npreset.foam.density = 30");
    scratch.write("kit/kit.toml", R"(include = ["../shared.toml"]
        world = { tick_rate = 30, seed = 4 }
        rules = { name = "derby", rounds = 2 }
        body = [{ name = "theirs", shape = { mesh = "wedge.obj", hulls = 1 } }])");
    const LoadedScene loaded = load(R"(include = ["kit/kit.toml", "./shared.toml"]
        world.tick_rate = 50
        rules.name = "hill"
        body = [{ name = "ours", shape = { mesh = "wedge.obj", hulls = 1 } }]
        breakable = [{ name = "wall", shape.box = [1, 1, 1], material = "foam", fracture.pieces = 2 }]
        command = [{ tick = 1, remove.target = "theirs" }])");
    EXPECT_THAT(names_in(loaded.scene), ElementsAre("flag", "ours", "theirs", "wall"));
    EXPECT_NEAR(to_double(body(loaded.scene, "theirs").mass / body(loaded.scene, "ours").mass), 2, 0.01);
    EXPECT_EQ(loaded.scene.settings.tick_rate, 50);
    EXPECT_EQ(loaded.scene.settings.seed, 4U);
    EXPECT_EQ(loaded.rules.name, "hill");
    EXPECT_TRUE(loaded.rules.settings.empty());
}

TEST_F(PrefabTest, AMistakeInAnIncludeNamesThatFile) {
    const auto including = [&](std::string_view kit, std::string_view own = "") {
        scratch.write("kit.toml", kit);
        return replaced(refusal(fmt::format("include = ['kit.toml']\n{}", own)), (scratch.folder() / "").string(), "");
    };
    EXPECT_THAT(including("\nflag = [{ name = 'f', size = 1 }]"), StartsWith("kit.toml:2: flag.size: must be"));
    EXPECT_THAT(including("flag = [{ name = 'f' }]", "flag = [{ name = 'f' }]"),
                StartsWith("2: flag.name: \"f\" is repeated: kit.toml:1 has"));
    EXPECT_THAT(including("preset.a.density = 1", "preset.a.density = 2"),
                StartsWith("kit.toml:1: preset.a: is repeated"));
    EXPECT_THAT(including("include = ['scene.toml']"),
                AllOf(StartsWith("kit.toml:1: include[0]"), HasSubstr("without end")));
    EXPECT_THAT(including("include = ['gone.toml']"), HasSubstr("gone.toml: no such file"));
    EXPECT_THAT(including("flag = 1", "flag = []"), StartsWith("kit.toml:1: flag: is repeated"));
    for (int i = 0; i < 20; ++i) scratch.write(fmt::format("{}.toml", i), fmt::format("include = ['{}.toml']", i + 1));
    EXPECT_THAT(including("include = ['0.toml']"), HasSubstr("limit of 16 levels"));

    const Scratch elsewhere;
    const std::string outside = fmt::format("include = ['{}']", elsewhere.write("a.toml", "").string());
    EXPECT_EQ(including(outside), "accepted");
    const FileConfinement confined({scratch.folder()});
    EXPECT_THAT(including(outside), HasSubstr("in the folder of the server's scenes"));
}

TEST_F(PrefabTest, TheBakeCacheKeepsPrefabsAndNoticesAnIncludedFile) {
    scratch.write("kit.toml", kKit);
    const std::string file = scratch.write("scene.toml", "include = ['kit.toml']").string();
    const BakeCache cache(scratch.folder() / "cache");
    const LoadedScene loaded = load_scene(file, cache);
    EXPECT_TRUE(cache.find(file).value().prefabs == loaded.prefabs);
    EXPECT_EQ(loaded.sources.size(), 2U);
    scratch.write("kit.toml", "");
    EXPECT_FALSE(cache.find(file));
}

}  // namespace
}  // namespace crumple::content
