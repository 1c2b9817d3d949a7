// Assertions, and the check of the whole world.
#include <gtest/gtest.h>

#include "crumple/error.h"
#include "sim/breakables/breakable_type.h"
#include "sim/core/world_core.h"
#include "sim/math/assert.h"
#include "sim/math/invariant_error.h"
#include "sim/prediction/partial_world.h"
#include "sim/world/snapshot.h"
#include "tests/sim/support/scene_maker.h"

namespace crumple::sim::test {
namespace {

constexpr BodyId kLowerBox{1};
constexpr BodyId kUpperBox{2};
constexpr BodyId kSignBody{3};
constexpr BodyId kWalkerBody{4};

/// Two boxes on a rope, a sign whose board can break off its post, and a character.
Scene checked_yard() {
    SceneMaker maker;
    maker.add_ground();
    maker.add(cube(1), {.position = {0, 0.5, 0}});
    maker.add(cube(1), {.position = {0, 1.5, 0}});
    const auto block_at = [](double height) {
        return GroupChild{.shape = {.primitives = {{cube(1), exact<Length>({0, height, 0})}}}};
    };
    const BreakableType sign{
        .substances = {{}},
        .groups = {{.children = {block_at(0.5)}}, {.children = {block_at(1.5)}, .strength = Impulse::of(100)}}};
    Scene& scene = maker.scene;
    scene.entities.push_back({"sign", {{exact<Coordinate>({5, 0, 0})}}, BreakableDef{AssetId(scene.assets.size())}});
    scene.assets.push_back({sign});
    scene.entities.push_back({"walker", {{exact<Coordinate>({-5, 0, 0})}}, CharacterDef{}});
    scene.entities.push_back(
        {"rope", {}, JointDef{.body = {"body1"}, .to = {"body2"}, .rules = {.kind = JointKind::kRope}}});
    return scene;
}

World yard_after_a_break() {
    World world(checked_yard());
    run(world, 5, {{BreakableCommand{GroupOperation{.target = *world.find_entity("sign"), .group = "1"}}}});
    return world;
}

Body& body_to_spoil(WorldCore& core, BodyId id) { return const_cast<Body&>(core.dynamics().body(id)); }

template <class Change>
void spoil_record(WorldCore& core, BodyId id, const Change& change) {
    BodyRecord record = core.record_of(id);
    change(record);
    core.update_record(record);
}

TEST(Invariants, EachKindOfDamageIsFoundAndNamed) {
    const std::pair<const char*, void (*)(WorldCore&)> faults[] = {
        {"a body's hash is out of date", [](WorldCore& core) { ++body_to_spoil(core, kUpperBox).velocity.x.raw; }},
        {"past the speed limit", [](WorldCore& core) { body_to_spoil(core, kUpperBox).velocity.x = 501_mps; }},
        {"not a unit quaternion", [](WorldCore& core) { body_to_spoil(core, kUpperBox).rotation.w = 0.99_ratio; }},
        {"frame has not followed", [](WorldCore& core) { ++body_to_spoil(core, kUpperBox).origin.y.raw; }},
        {"a sleeping body moves", [](WorldCore& core) { body_to_spoil(core, kSignBody).velocity.x = 1_mps; }},
        {"a link is listed by only one", [](WorldCore& core) { body_to_spoil(core, kUpperBox).links.clear(); }},
        {"a pair is listed by only one", [](WorldCore& core) { body_to_spoil(core, kUpperBox).neighbours.clear(); }},
        {"proxy is not its own", [](WorldCore& core) { ++body_to_spoil(core, kLowerBox).proxy_box.high[0]; }},
        {"differ in number",
         [](WorldCore& core) { core.dynamics().add_body({core.dynamics().body(kLowerBox).shape, {Motion::kStatic}}); }},
        {"a joint has no link",
         [](WorldCore& core) { core.dynamics().remove_link(kLowerBox, kUpperBox, LinkKind::kJointWithoutContacts); }},
        {"the structure's checksum",
         [](WorldCore& core) {
             const_cast<BodyRecord&>(core.record_of(kLowerBox)).pivot.x = 1_m;
             core.set_data("score", "1");
         }},
        {"in two bodies",
         [](WorldCore& core) { spoil_record(core, kSignBody, [](BodyRecord& record) { record.pieces.reset(); }); }},
        {"a character's record",
         [](WorldCore& core) {
             spoil_record(core, kWalkerBody, [](BodyRecord& record) { record.character->down = true; });
         }},
    };
    for (const auto& [fault, spoil] : faults) {
        const World world = yard_after_a_break();
        spoil(const_cast<WorldCore&>(world.core()));
        try {
            world.check_invariants();
            ADD_FAILURE() << "not found: " << fault;
        } catch (const InvariantError& error) {
            EXPECT_PRED_FORMAT2(::testing::IsSubstring, fault, error.what());
        }
    }
}

Manifold& first_manifold(Snapshot& snapshot) {
    for (Pair& pair : snapshot.dynamics.pairs) {
        if (!pair.manifolds.empty()) return pair.manifolds.front();
    }
    throw std::out_of_range("nothing touches");
}

TEST(Invariants, ASnapshotThatBreaksOneIsRefusedAsInput) {
    const Snapshot sound = yard_after_a_break().snapshot();
    EXPECT_NO_THROW(World{sound});
    const std::vector<void (*)(Snapshot&)> faults{
        [](Snapshot& s) { s.dynamics.bodies[2].velocity.x = 600_mps; },
        [](Snapshot& s) { s.dynamics.bodies[2].centre.x += Coordinate::of(30); },
        [](Snapshot& s) { s.dynamics.bodies[2].mass.mass = Mass::scaled(1, -990); },

        [](Snapshot& s) { s.dynamics.bodies[1].links = s.dynamics.bodies[2].links = {}; },
        [](Snapshot& s) { s.structure.bodies[2].motion = Motion::kStatic; },
        [](Snapshot& s) { s.structure.bodies[2].entity = s.structure.bodies[1].entity; },
        [](Snapshot& s) { s.dynamics.bodies[0].asleep = false; },
        [](Snapshot& s) { s.characters[0].posture = Posture::kProne; },
        [](Snapshot& s) { first_manifold(s).points[0].arm_b.x = 1.9_ratio; },
        [](Snapshot& s) { first_manifold(s).share_a = -0.5_ratio; },
        [](Snapshot& s) { first_manifold(s).inverse_mass_a = InverseMass::of(-1); },
    };
    for (std::size_t fault = 0; fault < faults.size(); ++fault) {
        Snapshot snapshot = sound;
        faults[fault](snapshot);
        EXPECT_THROW(World{snapshot}, InputError) << "fault " << fault;
    }
}

TEST(Invariants, TiesToTheWorldAreCountedAgainFromASnapshotsJoints) {
    Scene scene = checked_yard();
    scene.entities.back().kind.get<JointDef>().to = {};
    const Snapshot sound = World(scene).snapshot();
    ASSERT_EQ(sound.dynamics.bodies[1].world_ties, 1U);
    Snapshot miscounted = sound;
    std::swap(miscounted.dynamics.bodies[1].world_ties, miscounted.dynamics.bodies[2].world_ties);
    EXPECT_TRUE(World(miscounted).snapshot() == sound);
}

TEST(Invariants, APartialWorldLeavesOutAPieceThatTwoRecordsCarry) {
    const World world = yard_after_a_break();
    const BodyId board = world.core().bodies_of(*world.find_entity("sign")).back();
    ASSERT_NE(board, kSignBody);
    for (const bool is_twice : {false, true}) {
        Structure whole = world.structure();
        BodyRecord post = whole.bodies().at(kSignBody);
        if (is_twice) post.pieces.reset();
        whole.put(post);
        PartialWorld partial(world.settings());
        partial.take_assets(world.assets());
        const std::vector<ImportedBody> bodies{{kSignBody}, {board, {{exact<Coordinate>({0, 9, 0})}}}};
        partial.rewind(world.tick(), whole, bodies);
        partial.step({});
        EXPECT_TRUE(partial.motion(kSignBody).has_value());
        EXPECT_EQ(partial.motion(board).has_value(), !is_twice);
    }
}

// Motors here have the strength to tear anything apart. The world must stay whole all the same.
TEST(Ranges, RandomJointsAtTheLimitsStayWithinThem) {
    for (std::uint64_t seed = 0; seed < 300; ++seed) {
        SCOPED_TRACE(seed);
        Dice dice{{seed}};
        SceneMaker maker;
        maker.scene.settings.tick_rate = static_cast<int>(dice.scale(10, 1000));
        maker.set_gravity(dice.within(dice.scale(1, 1000)));
        const double spread = dice.scale(0.1, 280);
        for (int i = 0; i < 4; ++i) {
            maker.add(box({dice.scale(0.02, 60), dice.scale(0.002, 60), dice.scale(0.002, 60)}),
                      {dice.within(spread), dice.rotation(), dice.direction() * dice.scale(0.1, 500),
                       dice.direction() * dice.scale(0.1, 1000), Motion::kDynamic, dice.scale(1e-3, 1e9)});
        }
        for (int i = 0; i < 4; ++i) {
            JointDef joint{.body = {"body" + std::to_string(i)},
                           .to = {i == 0 ? "" : "body" + std::to_string(i - 1)},
                           .rules = {.kind = static_cast<JointKind>((seed + i * (seed / 7)) % 7),
                                     .stiffness = exact<Stiffness>(dice.scale(1, 1e15))},
                           .is_placed = true};
            if (joint.rules.kind == JointKind::kHinge || joint.rules.kind == JointKind::kSlider) {
                joint.rules.motor = {exact<Number>(dice.scale(1, 1e15)), exact<Number>(dice.scale(1, 500))};
            }
            maker.scene.entities.push_back(
                {"joint" + std::to_string(i), {{exact<Coordinate>(dice.within(spread)), dice.rotation()}}, joint});
        }
        World world(maker.scene);
        for (int tick = 0; tick < 10; ++tick) checked_step(world);
        for (const auto& [id, body] : world.structure().bodies())
            ASSERT_LT(real(world.motion(id).velocity).norm(), 500.01);
    }
}

TEST(Assertions, TheirConditionIsEvaluatedOnlyInABuildThatHasThem) {
    int evaluations = 0;
    CRUMPLE_ASSERT(++evaluations > 0);
    EXPECT_EQ(evaluations, kHasAssertions ? 1 : 0);
}

#ifdef CRUMPLE_ASSERTIONS
TEST(AssertionsDeathTest, AFailureAbortsAndSaysWhereAndWhat) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    InlineVector<int, 1> one;
    one.push_back(1);
    EXPECT_DEATH(one.push_back(2), "inline_vector.h:[0-9]+: assertion failed: size_ < Capacity");

    EXPECT_DEATH(dot(Offset{kMaxOffset * 2, {}, {}}, kAxisX), "vec3.h");
}

#endif

TEST(Assertions, TheirTestsOfRangeAreExactAtTheEdge) {
    constexpr std::int64_t kTop = std::int64_t{1} << 62;
    EXPECT_TRUE(product_fits(-kTop, 2));
    EXPECT_FALSE(product_fits(kTop, 2));
    EXPECT_FALSE(product_fits(kTop, kTop));
    EXPECT_TRUE(shift_fits(kTop - 1, 1));
    EXPECT_FALSE(shift_fits(kTop, 1));
    EXPECT_TRUE(fits_64_bits(multiply_exactly(kTop, -kTop), 61));
    EXPECT_FALSE(fits_64_bits(multiply_exactly(kTop, kTop), 61));
}

}  // namespace
}  // namespace crumple::sim::test
