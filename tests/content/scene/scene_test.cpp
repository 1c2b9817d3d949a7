#include <random>

#include "content/scene/commands.h"
#include "tests/content/scene/scene_fixture.h"

namespace crumple::content {
namespace {

using namespace sim::literals;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

/// Three lines, after which a test adds its own.
constexpr std::string_view kCrate = "[[body]]\nname = \"crate\"\nshape = { box = [1, 1, 1] }\n";

std::string crate_with(std::string_view more) { return std::string(kCrate) + std::string(more); }

/// A table of every kind.
std::vector<std::string> sample_tables() {
    return {
        "[world]\ngravity = [0, -10, 0]\nseed = 7\nbounds = { min = [-99, -9, -99], max = [99, 99, 99] }\n",
        crate_with("surface = \"wood\"\nposition = [0, 0.5, 0]\n"),
        "[[body]]\nname = \"béton\"\nmotion = \"static\"\nshape = { box = [9, 1, 9] }\nsurface = \"stone\"\n",
        "[[body]]\nname = \"ball\"\nshape = { sphere = 0.5 }\nmass = 2\n",
        "[[flag]]\nname = \"flag\"\n",
        "[[command]]\ntick = 3\nspawn = { name = \"z\", like = \"ball\" }\n",
        "[[command]]\ntick = 3\nspawn = { name = \"a\", like = \"crate\", velocity = [1, 0, 0] }\n",
        "[[command]]\ntick = 3\nset_velocity = { target = \"z\", velocity = [1, 0, 0] }\n",
        "[[command]]\ntick = 3\nset_velocity = { target = \"z\", velocity = [2, 0, 0] }\n",
        "[[command]]\ntick = 3\nraycast = { from = [2, 5, 0], to = [0, 0, 0] }\n",
        "[[command]]\ntick = 3\nraycast = { from = [1, 5, 0], to = [0, 0, 0] }\n",
        "[[command]]\ntick = 1\nremove = { target = \"flag\" }\n",
    };
}

std::string joined(const std::vector<std::string>& tables) {
    std::string text;
    for (const std::string& table : tables) text += table + "\n";
    return text;
}

TEST_F(SceneTest, WrittenDefaultsEqualOmittedOnes) {
    const sim::Scene spelt = load(crate_with(R"(motion = "dynamic"
        position = [0, 0, 0]
        rotation = [0, 0, 0]
        density = 1000
        friction = 0.6
        restitution = 0
        velocity = [0, 0, 0]
        angular_velocity = [0.0, -0.0, 0e3]
        linear_damping = 0
        angular_damping = 0
        [world]
        gravity = [0, -9.81, 0]
        tick_rate = 60
        sleep = true
        seed = 0
        debris_size = 0)"))
                                 .scene;
    EXPECT_TRUE(spelt == load(kCrate).scene);
    EXPECT_NEAR(to_double(body(spelt, "crate").mass), 1000, 1e-3);
}

TEST_F(SceneTest, EveryKeyOfABodyArrives) {
    const sim::Scene scene = load(crate_with(R"(position = [100000.001, 2, 3]
        rotation = [90, 90, 0]
        mass = 12.5
        friction = 0.25
        restitution = 0.5
        surface = "ice"
        velocity = [400, 0, 0]
        angular_velocity = [0, 3, 0]
        linear_damping = 2
        angular_damping = 4
        layers = [1, 31]
        collides_with = []
        group = 9
        sensor = true
        source = "weapon")"))
                                 .scene;
    const sim::Placement& placement = entity(scene, "crate").placement;
    EXPECT_THAT(placement.pose.position, is_at(100000.001, 2, 3));
    EXPECT_THAT(sim::rotate(placement.pose.rotation, sim::kAxisY), is_at(1, 0, 0));
    EXPECT_THAT(placement.velocity, is_at(400, 0, 0));
    EXPECT_THAT(placement.angular_velocity, is_at(0, 3, 0));
    const sim::BodyTraits expected{.material = {0.25_tuning, 0.5_tuning, sim::SurfaceId{1}},
                                   .linear_damping = 2_tuning,
                                   .angular_damping = 4_tuning,
                                   .filter = {0x80000002, 0, 9},
                                   .sensor = true,
                                   .source = sim::Source::kWeapon};
    EXPECT_TRUE(body(scene, "crate").traits == expected);
    EXPECT_TRUE(body(scene, "crate").mass == 12.5_kg);
    EXPECT_THAT(scene.settings.surfaces, ElementsAre("default", "ice"));
}

TEST_F(SceneTest, MassFollowsFromShapeAndDensity) {
    const auto mass_of = [&](std::string_view shape) {
        return to_double(
            body(load(fmt::format("[[body]]\nname = \"b\"\ndensity = 10\nshape = {{ {} }}", shape)).scene, "b").mass);
    };
    EXPECT_NEAR(mass_of("sphere = 2"), 335.103, 0.01);
    EXPECT_NEAR(mass_of("capsule = [1, 2]"), 104.720, 0.01);
    EXPECT_NEAR(mass_of("hull = [[0, 0, 0], [3, 0, 0], [0, 2, 0], [0, 0, 1]]"), 10, 0.01);
    EXPECT_NEAR(
        mass_of(
            "compound = [{ box = [1, 2, 3] }, { box = [1, 1, 1], position = [5, 0, 0], rotation = [0, 0, 0.6, 0.8] }]"),
        70, 0.01);
}

TEST_F(SceneTest, TheStatedLimitsThemselvesAreAllowed) {
    EXPECT_TRUE(body(load(crate_with("mass = 0.001")).scene, "crate").mass == sim::limits::kMinMass);
    EXPECT_TRUE(body(load(crate_with("mass = 1e9")).scene, "crate").mass == sim::limits::kMaxMass);
    EXPECT_EQ(refusal(replaced(crate_with("density = 125"), "1, 1, 1", "0.02, 0.02, 0.02")), "accepted");
    EXPECT_EQ(refusal(replaced(crate_with(""), "1, 1, 1", "64, 0.001, 64")), "accepted");
    EXPECT_EQ(refusal(replaced(crate_with("motion = \"static\""), "1, 1, 1", "4096, 4096, 4096")), "accepted");
}

TEST_F(SceneTest, FlagsAreRead) {
    const sim::Scene scene =
        load("[[flag]]\nname = \"f\"\nsize = [3, 2]\nresolution = [8, 6]\nwind = [0, 0, 2]\ncolour = \"#0a80FF\"")
            .scene;
    EXPECT_TRUE(scene.entities.at(0).kind.get<sim::FlagDef>() ==
                (sim::FlagDef{3_m, 2_m, 8, 6, {{}, {}, 2_mps}, {10, 128, 255}}));
}

TEST_F(SceneTest, TheOrderOfTablesChangesNothing) {
    std::vector<std::string> tables = sample_tables();
    const sim::Scene first = load(joined(tables)).scene;
    std::mt19937 random(1);
    for (int round = 0; round < 30; ++round) {
        std::ranges::shuffle(tables, random);
        ASSERT_TRUE(load(joined(tables)).scene == first);
    }
    ASSERT_EQ(first.commands.size(), 7U);
    EXPECT_EQ(std::get<sim::Remove>(first.commands[0].command.action).target, sim::EntityId{3});
    EXPECT_EQ(std::get<sim::Spawn>(first.commands[1].command.action).entity.name, "a");
    EXPECT_EQ(std::get<sim::SetVelocity>(first.commands[3].command.action).target, sim::EntityId{5});
    EXPECT_THAT(std::get<sim::Raycast>(first.commands[5].command.action).from, is_at(1, 5, 0));
}

TEST_F(SceneTest, HowTheFileWasSavedChangesNothing) {
    const std::string text = joined(sample_tables());
    const sim::Scene plain = load(text).scene;
    EXPECT_TRUE(load("\xEF\xBB\xBF" + replaced(text, "\n", "\r\n")).scene == plain);
    EXPECT_TRUE(
        load(replaced(text, "shape = { sphere = 0.5 }", "shape.sphere = 5e-1 # it's a.b.c.d.e.f.g.h.i.j.k.l.m.n.o.p.q"))
            .scene == plain);
}

TEST_F(SceneTest, EqualShapesShareOneAsset) {
    std::string text;
    for (int i = 0; i < 2000; ++i)
        text += fmt::format("[[body]]\nname = \"b{}\"\nshape = {{ box = [1, {}, 1] }}\n", i,
                            i % 2 == 0 ? "1" : "1.00000001");
    const sim::Scene scene = load(text).scene;
    EXPECT_EQ(scene.entities.size(), 2000U);
    EXPECT_EQ(scene.assets.size(), 1U);
}

TEST_F(SceneTest, MistakesInABodyAreNamedByLineAndKey) {
    const std::vector<std::pair<std::string_view, std::string_view>> cases{
        {"frcition = 1", "4: body.frcition: unknown key; the nearest known key is \"friction\""},
        {"mass = \"5\"", "4: body.mass: must be a number from 0.001 to 1000000000 kg, not the text \"5\""},
        {"mass = -1", "4: body.mass: must be a number from 0.001 to 1000000000 kg, not -1"},
        {"mass = 0", "4: body.mass: must be"},
        {"mass = nan", "4: body.mass: must be"},
        {"mass = 2e9", "4: body.mass: must be"},
        {"density = -inf", "4: body.density: must be"},
        {"mass = 1\ndensity = 1", "4: body.mass: cannot go with density"},
        {"position = [0,\n1e6, 0]", "5: body.position[1]: must be a number from -131072 to 131072 m"},
        {"position = [0, 0]", "4: body.position: must be three numbers, [x, y, z], not a list of 2"},
        {"velocity = [400, 400, 0]", "4: body.velocity: must have a size from 0 to 500 m/s"},
        {"velocity = [inf, 0, 0]", "4: body.velocity[0]: must be a finite number"},
        {"rotation = [0, 0, 0, 0]", "4: body.rotation: is a quaternion of length zero"},
        {"motion = \"fixed\"", "4: body.motion: must be one of \"static\", \"kinematic\", \"dynamic\""},
        {"motion = \"static\"\nvelocity = [1, 0, 0]", "5: body.velocity: a static body cannot move"},
        {"layers = [32]", "4: body.layers[0]: must be a whole number from 0 to 31"},
        {"sensor = 1", "4: body.sensor: must be true or false, not 1"},
        {"\"a\\nb\" = 1", "4: body.a\\x0ab: unknown key"},
        {"[[flag]]\nname = \"crate\"", "5: flag.name: \"crate\" is repeated: line 2 has it too"},
        {"[[body]]\nshape = { sphere = 1 }", "4: body.name: is missing"},
        {"[[body]]\nname = \"\"", "5: body.name: must not be empty"},
        {"[[body]]\nname = \"b\"", "4: body.shape: is missing"},
        {"[[body]]\nname = \"b\"\nshpae = 1", "6: body.shpae: unknown key; the nearest known key is \"shape\""},
        {"[[bodies]]", "4: bodies: unknown key; the nearest known key is \"body\""},
        {"[flag]\nname = \"f\"", "4: flag: must be a list (write [[flag]] for each table)"},
        {"[world]\ntick_rate = 0", "5: world.tick_rate: must be a whole number from 10 to 1000"},
        {"[world]\nbounds = { min = [1, 1, 1], max = [2, 1, 2] }", "5: world.bounds: min must be below max"},
        {"# caf\xE9", "4: is not UTF-8 text"},
        {"mass = 1,5", "4: Error while parsing"},
    };
    for (const auto& [text, message] : cases) EXPECT_THAT(refusal(crate_with(text)), StartsWith(std::string(message)));
}

TEST_F(SceneTest, MistakesInAShapeAreNamedByLineAndKey) {
    const auto with_shape = [&](std::string_view shape) {
        return refusal(replaced(crate_with(""), "box = [1, 1, 1]", shape));
    };
    EXPECT_THAT(with_shape("hull = [[0, 0, 0], [1, 0, 0], [0, 0, 1], [1, 0, 1]]"),
                AllOf(StartsWith("3: body.shape.hull:"), HasSubstr("flat")));
    EXPECT_THAT(with_shape("hull = []"), StartsWith("3: body.shape.hull:"));
    EXPECT_THAT(with_shape("box = [1, -1, 1]"),
                StartsWith("3: body.shape.box[1]: must be a number from 0.001 to 4096 m"));
    EXPECT_THAT(with_shape("box = [100, 1, 1]"), StartsWith("3: body.shape: is 100 m long"));
    EXPECT_THAT(with_shape("box = [0.02, 0.001, 0.001]"),
                StartsWith("1: body.density: 1000 kg/m^3 gives this shape a mass of"));
    EXPECT_THAT(with_shape("compound = [{ sphere = 1, position = [300, 0, 0] }]"),
                AllOf(StartsWith("3: body.shape:"), HasSubstr("256 m")));
    EXPECT_THAT(with_shape("sphere = 0.005"), StartsWith("3: body.shape: is 0.01"));
    EXPECT_THAT(with_shape("sphere = 1, box = [1, 1, 1]"), StartsWith("3: body.shape.sphere: cannot go with box"));
    EXPECT_THAT(with_shape("sphere = 1, scale = 2"), StartsWith("3: body.shape.scale: is only for a mesh"));
    EXPECT_THAT(with_shape("spere = 1"), HasSubstr("nearest known key is \"sphere\""));
    EXPECT_THAT(with_shape("compound = []"), StartsWith("3: body.shape: a compound must have"));
    EXPECT_THAT(with_shape("mesh = \"gone.glb\""),
                AllOf(StartsWith("3: body.shape.mesh:"), HasSubstr("gone.glb: no such file")));
}

TEST_F(SceneTest, MistakesInACommandAreNamedByLineAndKey) {
    const auto with_action = [&](std::string_view action) {
        return refusal(crate_with(fmt::format("[[flag]]\nname = \"flag\"\n[[command]]\ntick = 0\n{}", action)));
    };
    EXPECT_THAT(with_action("remove = { target = \"crat\" }"),
                StartsWith("8: command.remove.target: nothing is named \"crat\""));
    EXPECT_THAT(with_action("repair = { target = \"flag\" }"),
                StartsWith("8: command.repair.target: \"flag\" is a flag, but this needs a body"));
    EXPECT_THAT(with_action("remove = { target = \"crate\" }\nrepair = { target = \"crate\" }"),
                StartsWith("9: command.repair: cannot go with remove"));
    EXPECT_THAT(with_action(""), StartsWith("6: command: needs one of"));
    EXPECT_THAT(with_action("remove = {}"), StartsWith("8: command.remove.target: is missing"));
    EXPECT_THAT(with_action("remove = \"crate\""), StartsWith("8: command.remove: must be a table"));
    EXPECT_THAT(with_action("spawn = { name = \"flag\", like = \"crate\" }"), HasSubstr("already in use"));
    EXPECT_THAT(with_action("explode = { position = [0, 0, 0], inner_radius = 5, outer_radius = 4, impulse = 1 }"),
                StartsWith("8: command.explode.inner_radius:"));
    EXPECT_THAT(refusal(crate_with("[[command]]\nremove = { target = \"crate\" }")),
                StartsWith("4: command.tick: is missing"));
    EXPECT_THAT(refusal(crate_with("[[command]]\ntick = 1.5")), StartsWith("5: command.tick: must be a whole number"));
}

TEST_F(SceneTest, WhatIsNotASceneIsNamed) {
    EXPECT_THAT(refusal_of([&] { load_scene(scratch.folder().string()); }), HasSubstr("is a folder"));
    EXPECT_THAT(refusal_of([] { load_scene("derbyy"); }),
                AllOf(HasSubstr("\"derbyy\" is neither a file nor"), HasSubstr(": derby")));
    EXPECT_THAT(refusal_of([] { load_scene("gone.toml"); }), HasSubstr("gone.toml: no such file"));
    std::string deep_key;
    for (int i = 0; i < 200'000; ++i) deep_key += "\",\".";
    EXPECT_THAT(refusal(deep_key + "a = 1"), HasSubstr("limit of 16 parts"));
    EXPECT_THAT(refusal("a = " + std::string(100'000, '[')), HasSubstr("depth"));
    EXPECT_THAT(load("").warnings, ElementsAre(HasSubstr("empty")));
}

TEST_F(SceneTest, DamagedTextLoadsOrIsRefusedWithItsLine) {
    constexpr std::string_view kLetters = "[]{}=.,\"'\n#-+e019 \\";
    std::mt19937 random(2);
    for (int round = 0; round < 1500; ++round) {
        std::string text = joined(sample_tables());
        text[random() % text.size()] = kLetters[random() % kLetters.size()];
        if (round % 4 == 0) text.resize(random() % text.size());
        ASSERT_THAT(refusal(text), ::testing::ContainsRegex("^(accepted|[0-9]+: )")) << text;
    }
}

TEST_F(SceneTest, JsonCommandsEqualThoseOfScenes) {
    const sim::Scene scene = load(kCrate).scene;
    const FindEntity find = [&](std::string_view name) {
        return name == "crate" ? std::optional(sim::EntityRecord{sim::EntityId{0}, scene.entities[0]}) : std::nullopt;
    };
    const sim::WorldPoint point{sim::Coordinate::of(1), sim::Coordinate::of(2), sim::Coordinate::of(3)};
    const sim::EntityId crate{0};
    const std::vector<std::pair<std::string, sim::Command>> cases{
        {R"("teleport": {"target": "crate", "position": [1, 2, 3]})", {sim::Teleport{crate, {point}}}},
        {R"("impact": {"target": "crate", "point": [1, 2, 3], "direction": [5, 0, 0], "speed": 20})",
         {sim::Impact{crate, point, sim::kAxisX, 20_mps}}},
        {R"("explode": {"position": [1, 2, 3], "inner_radius": 1, "outer_radius": 4, "impulse": 2e4})",
         {sim::Explode{point, 1_m, 4_m, sim::ImpulsePerArea::of(20'000)}}},
        {R"("repair": {"target": "crate"})", {sim::Repair{crate}}},
        {R"("raycast": {"from": [0, 0, 0], "to": [1, 2, 3], "collides_with": [2]})", {sim::Raycast{{}, point, 4}}},
        {R"("sweep": {"shape": {"sphere": 1}, "from": [1, 2, 3], "to": [0, 0, 0]})",
         {sim::Sweep{sim::SphereDef{1_m}, {point}, {}}}},
        {R"("overlap": {"shape": {"capsule": [1, 2]}, "position": [1, 2, 3]})",
         {sim::Overlap{sim::CapsuleDef{1_m, 2_m}, {point}}}},
        {R"("set_data": {"key": "round", "value": "2"})", {sim::SetData{"round", "2"}}},
        {R"("set_data": {"key": "raw", "value_base64": "/wDp"})", {sim::SetData{"raw", std::string("\xFF\0\xE9", 3)}}},
    };
    for (const auto& [json, command] : cases) {
        EXPECT_TRUE(parse_command("{" + json + "}", find) == command) << json;
        EXPECT_TRUE(
            load(crate_with("[[command]]\ntick = 0\n" + replaced(json, ":", " ="))).scene.commands.at(0).command ==
            command)
            << json;
    }

    const auto refused = [&](std::string_view json) { return refusal_of([&] { parse_command(json, find); }); };
    EXPECT_EQ(refused(R"({"repair": {"target": "car"}})"), "command: repair.target: nothing is named \"car\"");
    EXPECT_THAT(refused(R"({"repair": {"target": null}})"), HasSubstr("not null"));
    EXPECT_THAT(refused(R"({"remove": {}, "remove": {}})"), HasSubstr("given twice"));
    EXPECT_THAT(refused(R"({"tick": 1})"), HasSubstr("tick: is not allowed"));
    EXPECT_THAT(refused(R"({"set_data": {"key": "k", "value_base64": "?"}})"),
                HasSubstr("value_base64: must be Base64"));
    EXPECT_THAT(refused(R"({"set_data": {"key": "k", "value": "", "value_base64": ""}})"), HasSubstr("only one"));
    EXPECT_THAT(refused("[1]"), HasSubstr("must be a table"));
    EXPECT_THAT(refused("{\"\xFF"), HasSubstr("not valid JSON"));
}

}  // namespace
}  // namespace crumple::content
