// Sleep, events, commands, determinism and snapshots.
#include <gtest/gtest.h>

#include "crumple/error.h"
#include "sim/world/snapshot.h"
#include "tests/sim/support/scene_maker.h"

namespace crumple::sim::test {
namespace {

TEST(Sleep, ASleeperFallsWhenItsSupportIsRemovedOrMoved) {
    for (const Motion motion : {Motion::kStatic, Motion::kKinematic, Motion::kDynamic}) {
        for (int way = 0; way < (motion == Motion::kStatic ? 2 : 3); ++way) {
            SceneMaker maker;
            maker.add_ground();
            const EntityId support = maker.add(cube(2), {.position = {0, 1, 0}, .motion = motion, .friction = 0});
            maker.add(cube(1), {.position = {0, 2.5, 0}});
            const EntityId top = maker.add(cube(0.5), {.position = {0, 3.25, 0}});
            World world(maker.scene);
            run(world, 90);
            ASSERT_TRUE(motion_of(world, top).asleep);
            ASSERT_TRUE(world.moved_bodies().empty());
            const std::vector<Command> ways{{Remove{support}},
                                            {Teleport{support, {exact<Coordinate>({50, 1, 0})}}},
                                            {SetVelocity{support, {20_mps, {}, {}}}}};
            run(world, 120, {ways[way]});
            EXPECT_LT(motion_of(world, top).position.y, 1.3)
                << "motion " << static_cast<int>(motion) << ", way " << way;
        }
    }
}

TEST(Sleep, AHitWakesOnlyItsOwnIsland) {
    SceneMaker maker;
    maker.add_ground();
    const EntityId struck = maker.add(cube(1), {.position = {0, 0.5, 0}});
    const EntityId apart = maker.add(cube(1), {.position = {0, 0.5, 5}});
    maker.add(ball(0.5), {.position = {-20, 0.5, 0}, .velocity = {20, 0, 0}, .friction = 0});
    World world(maker.scene);
    run(world, 50);
    ASSERT_TRUE(motion_of(world, struck).asleep);
    run(world, 15);
    EXPECT_GT(motion_of(world, struck).velocity.x, 3);
    EXPECT_TRUE(motion_of(world, apart).asleep);
}

TEST(Events, AContactSaysWhoWhereHowHardAndWithWhat) {
    for (const double speed : {2.0, 30.0, 300.0}) {
        SceneMaker maker;
        maker.set_gravity({});
        MeshDef floor = flat_grid(20, 1);
        floor.parts = {7, 7};
        floor.materials = {{7, {.surface = SurfaceId{2}}}};
        const EntityId ground = maker.add_static(floor);
        const EntityId dropped = maker.add(
            ball(0.5), {.position = {3, 1.77, 4}, .velocity = {0, -speed, 0}, .mass = 10, .restitution = 0.5});
        maker.traits(dropped).material.surface = SurfaceId{1};
        World world(maker.scene);
        const auto hits = only<ContactEvent>(run(world, 60));
        ASSERT_EQ(hits.size(), 1);
        EXPECT_EQ(std::tie(hits[0].a, hits[0].b), std::tie(ground, dropped));
        EXPECT_EQ(std::pair(hits[0].surface_a, hits[0].surface_b), std::pair(SurfaceId{2}, SurfaceId{1}));
        EXPECT_LT((real(hits[0].point) - Real3{3, 0, 4}).norm(), 0.005);
        EXPECT_GT(real(hits[0].normal.y), 0.9999);
        EXPECT_NEAR(real(hits[0].speed) / speed, 1, 0.001);
        EXPECT_NEAR(real(hits[0].impulse) / (15 * speed), 1, 0.01);
    }
}

TEST(Events, ASensorSeesEvenABulletComeAndGo) {
    for (const double speed : {2.0, 400.0}) {
        SceneMaker maker;
        maker.set_gravity({});
        const EntityId gate = maker.add_static(box({0.1, 4, 4}));
        maker.traits(gate).sensor = true;
        const EntityId visitor = maker.add(ball(0.1), {.position = {-1, 0, 0}, .velocity = {speed, 0, 0}});
        World world(maker.scene);
        const auto changes = only<SensorEvent>(run(world, 90));
        ASSERT_EQ(changes.size(), 2) << speed;
        EXPECT_TRUE(changes[0].entered && !changes[1].entered);
        EXPECT_EQ(std::tie(changes[0].sensor, changes[0].entity), std::tie(gate, visitor));
        EXPECT_EQ(motion_of(world, visitor).velocity.x, speed);
    }
}

TEST(Events, WhatLeavesTheBoundsIsRemoved) {
    SceneMaker maker;
    maker.scene.settings.bounds_low.y = Coordinate::of(-10);
    const EntityId falling = maker.add(cube(1), {});
    const EntityId flying = maker.add(cube(1), {.position = {131'000, 1000, 0}, .velocity = {400, 0, 0}});
    World world(maker.scene);
    const auto gone = only<OutOfBoundsEvent>(run(world, 120));
    ASSERT_EQ(gone.size(), 2);
    EXPECT_EQ(std::tie(gone[0].entity, gone[1].entity), std::tie(flying, falling));
    EXPECT_TRUE(world.structure().entities().empty());
}

TEST(Filters, LayersAndGroupsLetBodiesPass) {
    for (const auto& [filter, lands] : {std::pair{Filter{}, true},
                                        {{.layers = 4}, false},
                                        {{.mask = 2}, false},
                                        {{.group = 9}, false},
                                        {{.group = 8}, true}}) {
        SceneMaker maker;
        maker.traits(maker.add_ground()).filter = {.mask = 3, .group = 9};
        const EntityId body = maker.add(cube(1), {.position = {0, 1, 0}});
        maker.traits(body).filter = filter;
        World world(maker.scene);
        run(world, 60);
        EXPECT_EQ(motion_of(world, body).position.y > 0, lands);
    }
}

TEST(Commands, OnesThatCannotBeDoneAreRefusedAndChangeNothing) {
    SceneMaker maker;
    const EntityId ground = maker.add_ground();
    World world(maker.scene), untouched(maker.scene);
    const WorldPoint beyond{Coordinate::of(200'000), {}, {}};
    const std::vector<Command> commands{{Remove{EntityId{5}}},
                                        {Spawn{maker.scene.entities[0]}},
                                        {Spawn{{"new", {}, BodyDef{AssetId{9}}}}},
                                        {Teleport{ground, {beyond}}},
                                        {SetVelocity{ground}},
                                        {Raycast{{}, beyond}},
                                        {Overlap{ball(0)}},
                                        {Explode{{}, 2_m, 1_m}},
                                        {Impact{ground, {}, {}}},
                                        {SetData{"", "value"}}};
    EXPECT_EQ(only<RefusedEvent>(run(world, 1, commands)).size(), commands.size());
    untouched.step();
    EXPECT_EQ(world.hash(), untouched.hash());
}

TEST(Commands, ABlastPushesByAreaAndDistanceAndSpeedsSaturate) {
    SceneMaker maker;
    maker.set_gravity({});
    const EntityId inner = maker.add(box({1, 2, 1.5}), {.position = {1.5, 0, 0}, .mass = 100});
    const EntityId halfway = maker.add(ball(0.5), {.position = {0, 0, -4.5}, .mass = 100});
    const EntityId outside = maker.add(ball(0.5), {.position = {0, 7, 0}});
    const EntityId feather = maker.add(ball(0.5), {.position = {-1, 0, 0}, .mass = 0.001});
    World world(maker.scene);
    run(world, 1, {{Explode{{}, 2_m, 6_m, ImpulsePerArea::of(1000)}}});
    EXPECT_NEAR(motion_of(world, inner).velocity.x, 30, 0.01);
    EXPECT_NEAR(motion_of(world, halfway).velocity.z, -std::numbers::pi * 0.25 * 5, 0.01);
    EXPECT_EQ(motion_of(world, outside).velocity.norm(), 0);
    EXPECT_NEAR(motion_of(world, feather).velocity.x, -500, 0.01);
    EXPECT_GE(world.statistics().saturations, 1);
}

// A heap of every kind of shape on a mesh, with a plank that carries more contacts than there are colours.
Scene heap(Real3 shift = {}, int count = 150) {
    Dice dice{{7}};
    SceneMaker maker;
    maker.add_static(grid(60, 12, [](double x, double z) { return 0.002 * (x * x + z * z); }), {.position = shift});
    maker.add(box({9, 0.2, 9}), {.position = shift + Real3{0, 0.3, 0}});
    maker.traits(maker.add_static(cube(3), {.position = shift})).sensor = true;
    maker.add(box({1, 1, 6}),
              {.position = shift + Real3{-6, 1, 0}, .velocity = {1, 0, 0}, .motion = Motion::kKinematic});
    for (int i = 0; i < count; ++i) {
        const CompoundDef dumbbell{
            {{ball(0.15), exact<Length>({0.15, 0, 0})}, {cube(0.25), exact<Length>({-0.15, 0, 0})}}};
        const std::vector<ShapeDef> shapes{cube(0.4), ball(0.25), capsule(0.15, 0.3), rock(dice, 0.3), dumbbell};
        const Real3 place{0.8 * (i % 10) - 3.6, 0.8 + 0.006 * i, 0.5 * (i - i % 10) / 10 - 3.6};
        maker.add(shapes[i % 5], {.position = shift + place,
                                  .rotation = dice.rotation(),
                                  .velocity = dice.within(2),
                                  .density = dice.scale(20, 8000),
                                  .restitution = i % 7 == 0 ? 0.5 : 0});
    }
    maker.add(ball(0.2), {.position = shift + Real3{0, 200, 0}, .velocity = {0, -300, 0}});
    return maker.scene;
}

std::vector<std::uint64_t> hashes(const Scene& scene, int ticks, const Execution& execution = {}) {
    World world(scene, execution);
    std::vector<std::uint64_t> all;
    for (int tick = 0; tick < ticks; ++tick) {
        checked_step(world);
        all.push_back(world.hash());
    }
    return all;
}

TEST(DeterminismThreaded, AnIslandInACellOfItsOwnMovesAsItWouldAlone) {
    const auto add_stack = [](SceneMaker& maker, double x) {
        EntityId top{};
        for (int level = 0; level < 4; ++level)
            top = maker.add(cube(1), {.position = {x + 0.3 * level, 0.5 + level, 0}, .velocity = {0, 0, 0.5 * level}});
        return top;
    };
    SceneMaker one;
    one.add_ground();
    const EntityId lone_top = add_stack(one, 0);
    World alone(one.scene);
    run(alone, 15);

    SceneMaker many;
    many.add_ground();
    std::vector<EntityId> tops(400);
    for (std::size_t stack = 0; stack < tops.size(); ++stack)
        tops[stack] = add_stack(many, 4.0 * static_cast<double>(stack));
    World crowd(many.scene, {3});
    run(crowd, 15);
    for (const std::size_t stack : {0U, 130U, 399U}) {
        const Real3 moved = motion_of(crowd, tops[stack]).position - Real3{4.0 * static_cast<double>(stack), 0, 0};
        EXPECT_LT((moved - motion_of(alone, lone_top).position).norm(), 1e-4) << stack;
    }
    EXPECT_EQ(hashes(many.scene, 15, {1, Simd::kScalar}).back(), crowd.hash());
}

TEST(Limits, ASceneOfOverAMillionEntitiesIsRefusedBeforeAnyIsBuilt) {
    Scene scene;
    scene.entities.resize(limits::kBodies + 1);
    try {
        const World world(scene);
        FAIL() << "it was accepted";
    } catch (const InputError& error) {
        EXPECT_STREQ(error.what(), "there are more than 1,000,000 entities");
    }
}

TEST(DeterminismThreaded, NoLaneWidthOrThreadCountChangesAHash) {
    const Scene scene = heap({}, 400);
    const auto expected = hashes(scene, 50, {1, Simd::kScalar});
    for (const Execution execution : {Execution{1}, {2, Simd::kUpTo8Lanes}, {3, Simd::kUpTo4Lanes}, {7}}) {
        EXPECT_EQ(hashes(scene, 50, execution), expected)
            << execution.threads << " threads, " << instruction_set(execution.simd);
    }
}

TEST(Determinism, AMillimetreChangesEveryHash) {
    Scene scene = heap();
    const auto before = hashes(scene, 5);
    scene.entities[40].placement.pose.position.x += Coordinate::of(1, 1000);
    const auto after = hashes(scene, 5);
    for (std::size_t tick = 0; tick < before.size(); ++tick) EXPECT_NE(before[tick], after[tick]);
}

TEST(Determinism, MotionIsTheSameAHundredKilometresOut) {
    const Real3 shift{100'000, -100'000, 99'999.375};
    World near(heap({}, 60)), far(heap(shift, 60));
    run(near, 180);
    run(far, 180);
    for (const auto& [id, body] : near.structure().bodies()) {
        ASSERT_LT((real(far.motion(id).pose.position) - shift - real(near.motion(id).pose.position)).norm(), 0.001);
    }
}

std::vector<Command> churn(const Scene& scene, Tick tick) {
    const auto entity = static_cast<EntityId>(4 + tick % 60);
    EntityDef copy = scene.entities[static_cast<std::size_t>(entity)];
    copy.name = "copy" + std::to_string(tick);
    if (tick % 7 == 0) return {{Remove{entity}}};
    if (tick % 9 == 0) return {{Spawn{copy}}, {SetData{"score", copy.name}}};
    if (tick % 31 == 0)
        return {{Teleport{entity, copy.placement.pose}}, {Explode{{}, 1_m, 3_m, ImpulsePerArea::of(300)}}};
    return {};
}

TEST(Snapshots, RestoredAtAnyTickGiveTheSameFuture) {
    const Scene scene = heap({}, 60);
    World unbroken(scene), restored(scene);
    Structure copy;
    copy.apply(unbroken.structure().whole());
    for (Tick tick = 0; tick < 130; ++tick) {
        restored = World(restored.snapshot());
        ASSERT_EQ(restored.hash(), unbroken.hash()) << "after restoring tick " << tick;
        checked_step(unbroken, churn(scene, tick));
        checked_step(restored, churn(scene, tick));
        ASSERT_EQ(restored.hash(), unbroken.hash()) << "tick " << tick;
        ASSERT_TRUE(restored.events() == unbroken.events()) << "tick " << tick;
        ASSERT_TRUE(restored.structure_changes() == unbroken.structure_changes()) << "tick " << tick;
        copy.apply(unbroken.structure_changes());
        ASSERT_EQ(copy.checksum(), unbroken.structure().checksum());
    }
    EXPECT_TRUE(restored.snapshot() == unbroken.snapshot());
}

TEST(Snapshots, ImpossibleOnesAreRefused) {
    World world(heap({}, 20));
    run(world, 30);
    const std::vector<void (*)(Snapshot&)> faults{
        [](Snapshot& s) { s.settings.tick_rate = 0; },
        [](Snapshot& s) { s.assets.pop_back(); },
        [](Snapshot& s) { s.structure.bodies.pop_back(); },
        [](Snapshot& s) { s.dynamics.bodies[2].id = s.dynamics.bodies[1].id; },
        [](Snapshot& s) { s.dynamics.bodies[1].centre.x.raw = std::numeric_limits<std::int64_t>::min(); },
        [](Snapshot& s) { s.dynamics.bodies[1].rotation.x = 1.9_ratio; },
        [](Snapshot& s) { s.dynamics.bodies[1].mass.mass = {}; },
        [](Snapshot& s) { s.dynamics.bodies[1].links.push_back({s.dynamics.bodies[4].id}); },
        [](Snapshot& s) { s.dynamics.pairs.push_back(s.dynamics.pairs[0]); },
        [](Snapshot& s) { s.dynamics.pairs[0].manifolds.push_back({.point_count = 9}); },
    };
    for (std::size_t fault = 0; fault < faults.size(); ++fault) {
        Snapshot snapshot = world.snapshot();
        faults[fault](snapshot);
        EXPECT_THROW(World{snapshot}, InputError) << "fault " << fault;
    }
}

TEST(Snapshots, TwoRecordsInOneSlotAreRefusedBeforeAnySystemReadsThem) {
    Snapshot snapshot = World(heap({}, 2)).snapshot();
    BodyRecord twin = snapshot.structure.bodies.front();
    twin.id = BodyId{static_cast<std::uint32_t>(twin.id) | 1U << 30};
    snapshot.structure.bodies.push_back(twin);
    try {
        const World world(snapshot);
        FAIL() << "it was accepted";
    } catch (const InputError& error) {
        EXPECT_STREQ(error.what(), "snapshot: a body is repeated, or belongs to no entity");
    }
}

TEST(Ranges, RandomScenesAtTheLimitsStayWithinThemOnEveryPath) {
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
        Dice dice{{seed}};
        SceneMaker maker;
        const Real3 centre = dice.within(100'000);
        maker.scene.settings.tick_rate = static_cast<int>(dice.scale(10, 1000));
        maker.set_gravity(dice.within(dice.scale(1, 1000)));
        maker.add_static(box({4000, dice.scale(0.001, 4000), 4000}), {.position = centre, .rotation = dice.rotation()});
        for (int i = 0; i < 12; ++i) {
            const double size = dice.scale(0.05, 50);
            const std::vector<ShapeDef> shapes{box({size, dice.scale(0.001, 50), dice.scale(0.001, 50)}),
                                               ball(size / 2), capsule(0.002, size), rock(dice, size / 2, 30)};
            maker.add(shapes[i % 4], {centre + dice.within(10), dice.rotation(), dice.direction() * dice.scale(1, 500),
                                      dice.direction() * dice.scale(1, 1000), Motion::kDynamic, dice.scale(1e-3, 1e9),
                                      0, dice.scale(0.01, 100), dice.between(0, 1)});
        }
        World fast(maker.scene), plain(maker.scene, {1, Simd::kScalar});
        run(fast, 30);
        run(plain, 30);
        ASSERT_EQ(fast.hash(), plain.hash()) << "seed " << seed;
        for (const auto& [id, body] : fast.structure().bodies())
            ASSERT_LT(real(fast.motion(id).velocity).norm(), 500.01) << "seed " << seed;
    }
}

}  // namespace
}  // namespace crumple::sim::test
