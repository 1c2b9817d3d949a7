#include <random>

#include "content/text/value.h"
#include "crumple/world_c.h"
#include "server/replay/log_file.h"
#include "server/replay/verify.h"
#include "tests/games/support.h"

namespace crumple::testing {
namespace {

double height_of(const World& world, const char* entity) { return world.find(entity)->pose.position[1]; }

TEST(WorldLibrary, OneThatIsBuiltIsTheSameAsOneThatIsRead) {
    World built =
        World::build({.world = {{.tick_rate = 120}},
                      .body = {{.name = "ball", .position = {0, 100, 0}, .shape = {.sphere = 0.5}, .friction = 0}}});
    World read = World::parse(
        "world.tick_rate = 120\nbody = [{ name = 'ball', position = [0, 100, 0], shape.sphere = 0.5, friction = 0 }]");
    step(built, 120);
    step(read, 120);
    EXPECT_EQ(built.hash(), read.hash());
    EXPECT_NEAR(height_of(built, "ball"), 100 - 9.81 / 2, 0.02);
    EXPECT_THAT(refusal_of([] { World::build({.body = {{.name = "x", .shape = {.sphere = -1}}}}); }),
                HasSubstr("shape.sphere"));
}

TEST(WorldLibrary, QueriesAnswerAtOnceAndHeedTheirFilters) {
    World world = World::parse(lot_scene);
    commands::Raycast ray{.from = {-20, 5, 0}, .to = {-20, -5, 0}};
    EXPECT_NEAR(world.raycast(ray)->distance, 4, 0.01);
    EXPECT_NEAR(world.sweep({.shape = {.sphere = 0.5}, .from = ray.from, .to = ray.to})->distance, 3.5, 0.01);
    EXPECT_THAT(world.overlap({.shape = {.box = {2, 2, 2}}, .position = {-20, 0, 0}, .ignore = "ground"}),
                ElementsAre("crate"));
    world.command(commands::SetBody{.target = "crate", .layers = {{3}}});
    world.step();
    ray.collides_with = {{0}};
    EXPECT_EQ(world.raycast(ray)->entity, "ground");
    EXPECT_THAT(world.entities("loot"), ElementsAre("crate"));
    EXPECT_EQ(world.find("a")->kind, "vehicle");
    EXPECT_THROW(world.raycast({.to = {1e9, 0, 0}}), InputError);
}

TEST(WorldLibrary, AnAnswerOrARefusalRepeatsItsQuestionsId) {
    World world = World::parse(lot_scene);
    for (const int id : {5, 6})
        world.command(commands::Raycast{.from = {id * 10.0 - 50, 5, 0}, .to = {id * 10.0 - 50, -5, 0}, .id = id});
    const auto answers = step_for<events::Raycast>(world, 1);
    EXPECT_EQ(
        answers.at(0).hit + std::to_string(answers.at(0).id) + answers.at(1).hit + std::to_string(answers.at(1).id),
        "a5b6");
    world.command(commands::BurstTyre{"a", "nose"});
    const events::Refused refused = step_for<events::Refused>(world, 1).at(0);
    EXPECT_EQ(refused.action + " " + refused.sender, "burst_tyre rules");
    EXPECT_THAT(refusal_of([&] { world.command(commands::Drive{.target = "wall"}); }), HasSubstr("drive.target"));
}

TEST(WorldLibrary, EventsNameWhoCausedThemAndReadTheSameAsTheirJson) {
    World world = World::parse(lot_scene + "character = [{ name = 'ann', position = [12, 0, 1] }]");
    world.command(commands::Explode{.position = {30, 1, -1}, .outer_radius = 4, .impulse = 9'000, .by = "a"});
    world.command(commands::Explode{.position = {11.5, 0.6, 0}, .outer_radius = 4, .impulse = 9'000, .by = "a"});
    world.command(commands::Shot{.from = {-5, 0.6, 0}, .to = {0, 0.6, 0}, .impulse = 20'000, .by = "b"});
    world.step();
    const std::vector<GameEvent> kept(world.events().begin(), world.events().end());
    world.remove("a");
    step(world, 70);
    std::map<std::string, std::string> causes;
    for (const GameEvent& event : kept) {
        causes.emplace(event.type() + " " + event.text("entity"), event.text("by") + event.text("cause.by"));
        const GameEvent parsed(event.type(), event.json());
        for (const auto& [key, value] : *event.value().as<content::Value::Table>()) {
            EXPECT_EQ(event.text(key), parsed.text(key));
            EXPECT_NEAR(event.number(key), parsed.number(key), 1e-6 * (1 + std::abs(event.number(key))));
        }
    }
    EXPECT_THAT(causes, ::testing::IsSupersetOf({Pair("explosion ", "a"), Pair("break wall", "a"), Pair("dent b", "a"),
                                                 Pair("ragdoll ann", "a"), Pair("shot ", "b"), Pair("dent a", "b")}));
    EXPECT_LT(world.inspect("wall")->standing, 0.5);
    EXPECT_GT(world.inspect("b")->damage, 0);
}

TEST(WorldLibrary, ARoofThatFallsIsBlamedOnWhoeverBlewUpItsPillar) {
    World world = World::parse(R"(
        body = [{ name = "ground", motion = "static", shape.box = [40, 1, 40], position = [0, -0.5, 0] }]
        character = [{ name = "ann", position = [15, 0, 0] }]
        breakable = [
          { name = "pillar", shape.box = [0.6, 6, 0.6], position = [0, 3, 0], material = "brick", fracture.pieces = 10 },
          { name = "roof", shape.box = [1, 0.3, 1], position = [0, 6.15, 0], material = "concrete", fracture.pieces = 3 },
        ])");
    world.command(commands::Explode{
        .position = {0, 0.6, -0.5}, .inner_radius = 1.5, .outer_radius = 2, .impulse = 40'000, .by = "ann"});
    const auto falls = step_for<events::RootBreak>(world, 30);
    const auto roof = std::ranges::find(falls, "roof", &events::RootBreak::entity);
    ASSERT_NE(roof, falls.end());
    EXPECT_EQ(roof->cause.kind + " " + roof->cause.by, "load ann");
}

TEST(WorldLibrary, ItTellsOfWheelsOccupantsAndJoints) {
    World world = World::parse(lot_scene + "character = [{ name = 'ann', position = [2, 0, 0] }]");
    world.command(commands::Enter{.target = "ann", .vehicle = "a", .place = 1});
    world.command(commands::BurstTyre{"a", "wheel_1_left"});
    world.command(commands::Attach{.name = "tow", .body = "b", .to = "a"});
    step(world, 5);
    const EntityDetails car = world.inspect("a").value();
    EXPECT_EQ(car.occupants.at(0).entity + std::to_string(car.occupants.at(0).place), "ann1");
    EXPECT_TRUE(car.wheels.at(0).burst && !car.wheels.at(1).burst && car.wheels.at(3).contact);
    EXPECT_THAT(car.joints, ElementsAre("tow"));
    EXPECT_NEAR(world.inspect("tow")->length, 10, 0.01);
    EXPECT_EQ(world.inspect("ann")->vehicle, "a");
    EXPECT_EQ(world.inspect("wall")->pieces, 8);
}

TEST(WorldLibrary, AChangeOfMassFrictionOrGravityActsAsIfTheSceneHadSaidSo) {
    for (const auto [mass, friction, gravity] : {std::array{5.0, 0.1, 9.81}, {500.0, 0.6, 3.0}, {50.0, 1.5, 20.0}}) {
        World world = World::parse(lot_scene);
        step(world, 90);
        ASSERT_TRUE(world.find("crate")->asleep);
        world.command(commands::SetBody{.target = "crate", .mass = mass, .friction = friction});
        world.command(commands::SetGravity{{0, -gravity, 0}});
        step(world, 20);
        world.restore(world.save());
        world.command(commands::Push{.target = "crate", .impulse = {{0, 0, 2 * mass}}});
        step(world, 120);
        const double slide = 2.0 * 2 / (2 * std::sqrt(friction * 0.6) * gravity);
        EXPECT_NEAR(world.find("crate")->pose.position[2], slide, 0.03 + slide * 0.03) << mass;
    }
}

TEST(WorldLibrary, GravityWakesWhatSleepsAndWeighsOnWhatStands) {
    World world = World::parse(lot_scene + "character = [{ name = 'ann', position = [5, 0, 5] }]");
    step(world, 90);
    world.command(commands::SetGravity{{0, 2, 0}});
    step(world, 60);
    EXPECT_NEAR(height_of(world, "crate"), 1.5, 0.05);
    EXPECT_NEAR(height_of(world, "ann"), 1, 0.1);
    World shelf = World::parse(
        R"(breakable = [{ name = "shelf", shape.box = [1, 0.3, 0.5], material = "concrete", anchor = "left", fracture.pieces = 6 }])");
    EXPECT_THAT(step_for<events::Break>(shelf, 30), IsEmpty());
    shelf.command(commands::SetGravity{{0, -1000, 0}});
    EXPECT_THAT(step_for<events::Break>(shelf, 60), Not(IsEmpty()));
}

TEST(WorldLibrary, ATunedOrLadenCarStaysSoThroughARepairAndARestore) {
    World world = World::parse(lot_scene);
    world.command(commands::TuneVehicle{.target = "b", .power = 0.4});
    world.command(commands::SetBody{.target = "b", .mass = 2'500});
    world.command(commands::Impact{.target = "b", .point = {11, 0.6, 0}, .direction = {-1, 0, 0}, .speed = 15});
    step(world, 30);
    world.repair("b");
    world.step();
    world.restore(world.save());
    for (const char* car : {"a", "b"}) world.command(commands::Drive{.target = car, .throttle = 1});
    step(world, 120);
    EXPECT_NEAR(world.find("b")->mass, 2'500, 0.1);
    EXPECT_NEAR(height_of(world, "b"), height_of(world, "a"), 0.03);
    EXPECT_LT(world.find("b")->velocity[2], 0.4 * world.find("a")->velocity[2]);
    EXPECT_GT(world.find("b")->velocity[2], 0.1 * world.find("a")->velocity[2]);
}

void meddle(World& world, std::mt19937& random, int ticks = 3) {
    const double x = static_cast<double>(random() % 50) - 20;
    const std::string name = "new " + std::to_string(random() % 4);
    const std::array<Command, 9> all{commands::Explode{.position = {x, 1, -1}, .outer_radius = 6, .impulse = 4'000},
                                     commands::Spawn{.name = name, .like = "crate", .position = {x, 3, 9}},
                                     commands::Place{.name = name, .prefab = "kart", .position = {x, 1, -9}},
                                     commands::Remove{random() % 2 == 0 ? "crate" : "ground"},
                                     commands::SetBody{.target = "crate", .mass = 7},
                                     commands::TuneVehicle{.target = "a", .grip = 0.2},
                                     commands::SetGravity{{0.5, -4, 0}},
                                     commands::TunePreset{.name = "brick", .toughness = 1e7},
                                     commands::Teleport{.target = "wall", .position = {x, 1, 20}}};
    refusal_of([&] { world.command(all.at(random() % all.size())); });
    step(world, ticks);
}

TEST(WorldLibrary, ASavedWorldGoesOnTheSameElsewhereAndItsLogVerifies) {
    const content::Scratch scratch;
    for (const unsigned seed : {1, 2, 3}) {
        std::mt19937 random(seed);
        World world = World::parse(lot_scene);
        world.record(scratch.folder() / "a.crlog");
        for (int i = 0; i < 12; ++i) meddle(world, random);
        World other = World::parse(lot_scene, {}, {.threads = 2});
        other.restore(world.save());
        for (World* each : {&world, &other}) {
            std::mt19937 same = random;
            for (int i = 0; i < 12; ++i) meddle(*each, same);
        }
        EXPECT_EQ(world.hash(), other.hash()) << seed;
        world.stop_recording();
        EXPECT_TRUE(server::verify_log(scratch.folder() / "a.crlog").ok());
        EXPECT_THAT(refusal_of([&] { World::build({}).restore(world.save()); }), HasSubstr("another scene"));
    }
}

TEST(WorldLibrary, ResettingTheSceneUndoesEverything) {
    for (const unsigned seed : {4, 5, 6, 7}) {
        std::mt19937 random(seed);
        World world = World::parse(lot_scene);
        World fresh = World::parse(lot_scene);
        for (int i = 0; i < 25; ++i) meddle(world, random);
        for (unsigned i = 0; i < seed % 2 * 20; ++i) meddle(world, random, 0);
        world.reset_scene();
        for (const auto& refused : step_for<events::Refused>(world, 30)) EXPECT_NE(refused.action, "reset");
        step(fresh, 30);
        EXPECT_THAT(world.entities(), ::testing::UnorderedElementsAreArray(fresh.entities()));
        EXPECT_EQ(world.gravity(), fresh.gravity());
        for (const std::string& name : fresh.entities()) {
            const EntityState is = world.find(name).value();
            const EntityState should = fresh.find(name).value();
            EXPECT_EQ(is.mass, should.mass) << seed << name;
            EXPECT_THAT(is.pose.position, ::testing::Pointwise(::testing::DoubleNear(0.02), should.pose.position))
                << seed << name;
        }
        world.command(commands::Explode{.position = {30, 1, -1}, .outer_radius = 4, .impulse = 9'000});
        EXPECT_THAT(step_for<events::Break>(world, 2), Not(IsEmpty())) << seed;
    }
}

TEST(WorldLibrary, AResetKeepsTheJointsOfWhatWasTunedAndMendsOneThatIsAboutToBeCut) {
    World world = World::parse(lot_scene + "joint = [{ name = 'tow', type = 'rope', body = 'crate', to = 'a' }]");
    world.command(commands::SetBody{.target = "crate", .mass = 9});
    world.command(commands::TuneVehicle{.target = "a", .power = 2});
    world.step();
    EXPECT_TRUE(world.reset("crate") && world.reset("a"));
    step(world, 2);
    EXPECT_NEAR(world.find("crate")->mass, 50, 0.001);
    EXPECT_THAT(world.inspect("a")->joints, ElementsAre("tow"));
    for (const Command& harm : {Command(commands::Cut{"tow"}), Command(commands::Remove{"crate"})}) {
        world.command(harm);
        world.reset_all();
        step(world, 2);
        EXPECT_THAT(world.inspect("crate")->joints, ElementsAre("tow"));
    }
}

TEST(WorldLibrary, WhatIsSpawnedHasItsLooksAndCanBeNamedAtOnce) {
    const content::Scratch scratch;
    World world = World::parse(lot_scene + R"(command = [
        { tick = 2, spawn = { name = "late", like = "crate", position = [0, 50, 0] } },
        { tick = 3, set_velocity = { target = "late", velocity = [7, 0, 0] } }])");
    world.record(scratch.folder() / "a.crlog");
    world.spawn("copy", "crate", {{0, 20, 0}});
    world.command(commands::Place{.name = "kart", .prefab = "kart", .position = {0, 30, 0}, .tags = {"new"}});
    world.command(commands::Spawn{.name = "twin", .like = "kart", .position = {0, 40, 0}});
    world.command(commands::SetVelocity{.target = "twin", .velocity = {0, 0, 5}});
    step(world, 4);
    world.stop_recording();
    EXPECT_NEAR(world.find("twin")->velocity[2], 5, 0.1);
    EXPECT_NEAR(world.find("late")->velocity[0] + world.find("copy")->velocity[0] * 9, 7, 0.01);
    EXPECT_THAT(world.entities("new"), ElementsAre("kart", "twin"));

    server::LogFile log(scratch.folder() / "a.crlog", protocol::LogReader::Track::kFollow);
    while (log.reader.advance()) continue;
    std::map<std::string, int> reds;
    for (const protocol::LookBinding& binding : log.reader.looks().bindings) {
        const auto* entity = std::get_if<sim::EntityId>(&binding.subject);
        if (entity != nullptr && binding.colour)
            reds[log.reader.structure().entities().at(*entity).def.name] = binding.colour->front();
    }
    EXPECT_THAT(reds, ::testing::IsSupersetOf(
                          {Pair("copy", 0x10), Pair("late", 0x10), Pair("kart", 0x40), Pair("twin", 0x40)}));
}

TEST(WorldInC, ItGivesTheSameHashesAndLetsNoMistakeOut) {
    std::array<char, 20> error{};
    EXPECT_EQ(crumple_world_parse("body = 1", nullptr, 1, error.data(), error.size()), nullptr);
    EXPECT_EQ(std::string(error.data()).size(), 19U);
    const std::unique_ptr<crumple_world, decltype(&crumple_world_destroy)> owner(
        crumple_world_parse(lot_scene.c_str(), nullptr, 0, nullptr, 0), crumple_world_destroy);
    crumple_world* world = owner.get();
    World twin = World::parse(lot_scene);
    const std::array<double, 3> impulse{0, 300, 40};
    const crumple_push_command push{.target = "crate", .impulse = impulse.data()};
    EXPECT_EQ(crumple_command_push(world, &push), 1);
    twin.command(commands::Push{.target = "crate", .impulse = impulse});
    const crumple_overlap_command volume{.shape = {.sphere = 1}, .id = 9};
    crumple_command_overlap(world, &volume);
    crumple_world_step(world);
    twin.step();
    EXPECT_EQ(crumple_world_hash(world), twin.hash());
    const crumple_overlap_event* answer = crumple_event_as_overlap(world, 0);
    EXPECT_EQ(std::string(answer->hits.items[0]) + answer->hits.items[1] + std::to_string(answer->id), "aground9");
    EXPECT_EQ(crumple_event_as_break(world, 0), nullptr);
    EXPECT_EQ(crumple_world_overlap(world, &volume)->count, 2U);
    EXPECT_STREQ(crumple_world_find(world, crumple_world_entities(world, "loot")->items[0])->tags.items[0], "loot");
    EXPECT_EQ(crumple_world_inspect(world, "a")->wheels.count, 4U);

    std::size_t size = 0;
    const std::uint8_t* saved = crumple_world_save(world, &size);
    crumple_world_step(world);
    EXPECT_EQ(crumple_world_restore(world, saved, size), 1);
    EXPECT_EQ(crumple_world_tick(world), 1);
    EXPECT_EQ(crumple_world_restore(world, saved, size / 2) + crumple_command_push(world, nullptr) +
                  crumple_world_step(nullptr),
              0);
    const crumple_remove_command remove{"nothing"};
    EXPECT_EQ(crumple_command_remove(world, &remove), 0);
    EXPECT_THAT(crumple_world_error(world), HasSubstr("remove.target"));
    EXPECT_STREQ(crumple_world_event_type(world, 99), "");
}

}  // namespace
}  // namespace crumple::testing
