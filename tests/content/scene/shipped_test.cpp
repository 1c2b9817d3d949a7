// The scenes that ship with the program, stepped as a user would step them.
#include <set>

#include "content/geometry/numbers.h"
#include "content/reading/document.h"
#include "content/text/files.h"
#include "sim/breakables/breakable_type.h"
#include "sim/world/world.h"
#include "tests/content/scene/scene_fixture.h"
#include "tests/support/scripted_world.h"

namespace crumple::content {
namespace {

using ::testing::Contains;
using ::testing::IsSupersetOf;
using ::testing::Not;

using EventTypes = std::set<std::string>;

template <class What>
std::string_view type_of(const What& what) {
    if constexpr (requires { What::kEventType; }) {
        return What::kEventType;
    } else {
        return std::visit([](const auto& inner) { return type_of(inner); }, what);
    }
}

/// Steps for up to `seconds`, or until there has been an event of each of the `enough` types.
EventTypes play(const sim::Scene& scene, int seconds, const EventTypes& enough = {}) {
    sim::World world(scene);
    EventTypes seen;
    while (world.tick() < seconds * scene.settings.tick_rate &&
           (enough.empty() || !std::ranges::includes(seen, enough))) {
        world.step(testing::commands_at(scene, world.tick()));
        for (const sim::Event& event : world.events()) seen.emplace(type_of(event.what));
    }
    return seen;
}

sim::Scene shipped(const std::string& name) {
    const LoadedScene loaded = load_scene(name);
    EXPECT_THAT(loaded.warnings, ::testing::IsEmpty());
    return loaded.scene;
}

std::size_t count_pieces(const sim::Scene& scene) {
    std::size_t pieces = 0;
    for (const sim::EntityDef& entity : scene.entities) {
        const auto* breakable = entity.kind.get_if<sim::BreakableDef>();
        if (breakable == nullptr) continue;
        const auto& type = scene.assets[static_cast<std::size_t>(breakable->type)].content.get<sim::BreakableType>();
        pieces += std::ranges::count_if(type.groups, [](const sim::Group& group) { return !group.children.empty(); });
    }
    return pieces;
}

TEST(ShippedScenes, TheDerbyStandsUntilItsCarsDrive) {
    sim::Scene derby = shipped("derby");
    EXPECT_EQ(derby.seats.size(), 16U);
    EXPECT_GE(count_pieces(derby), 1500U);
    EXPECT_THAT(play(derby, 3), ::testing::Each("contact"));

    for (const sim::EntityId seat : derby.seats) {
        derby.commands.push_back({0, {sim::VehicleCommand(sim::Drive{seat, {.throttle = sim::Tuning::one()}})}});
    }
    const EventTypes wanted{"break", "dent"};
    EXPECT_THAT(play(derby, 8, wanted), IsSupersetOf(wanted));
}

TEST(ShippedScenes, TheSandboxShowsEachKindOfEvent) {
    const EventTypes seen = play(shipped("sandbox"), 11);
    EXPECT_THAT(seen,
                IsSupersetOf({"contact", "sensor", "out_of_bounds", "raycast", "sweep", "overlap", "break", "dent"}));
    EXPECT_THAT(seen, IsSupersetOf({"joint_break", "winch", "unlatch", "ragdoll", "retire"}));
    EXPECT_THAT(seen, Not(Contains("refused")));
}

TEST(ShippedScenes, TheSandboxsWallsBreakMoreCoarselyTheFartherTheyAreFromAPlayer) {
    sim::Scene sandbox = shipped("sandbox");
    sandbox.commands.insert(sandbox.commands.begin(), {0, {sim::SetPlayers{{sandbox.seats.at(0)}}}});
    sim::World world(sandbox);
    while (world.tick() < 515) world.step(testing::commands_at(sandbox, world.tick()));
    const auto bodies_of = [&](std::string_view name) {
        return std::ranges::count_if(world.structure().bodies(),
                                     [&](const auto& body) { return body.second.entity == world.find_entity(name); });
    };
    EXPECT_LT(bodies_of("far wall"), 24) << "of 32 pieces";
    EXPECT_LT(bodies_of("farther wall"), bodies_of("far wall"));
    EXPECT_GT(bodies_of("farther wall"), 1);
}

TEST(ShippedScenes, TheExamplesDoWhatTheySay) {
    EXPECT_THAT(play(shipped(CRUMPLE_SOURCE_DIR "/examples/crash_test.toml"), 3), IsSupersetOf({"break", "dent"}));
    EXPECT_THAT(play(shipped(CRUMPLE_SOURCE_DIR "/examples/level.toml"), 10), IsSupersetOf({"break", "sensor"}));
}

TEST(ShippedScenes, TheHouseStandsAGrenadeAndFallsToItsCharges) {
    const sim::Scene scene = shipped(CRUMPLE_SOURCE_DIR "/examples/house.toml");
    sim::World world(scene);
    const auto standing_after = [&](sim::Tick tick) {
        while (world.tick() < tick) world.step(testing::commands_at(scene, world.tick()));
        double mass = 0;
        for (const auto& [id, body] : world.structure().bodies())
            mass += body.motion == sim::Motion::kStatic ? to_double(body.mass) : 0;
        return mass;
    };
    const double whole = standing_after(0);
    EXPECT_THAT(standing_after(180) / whole, ::testing::AllOf(::testing::Gt(0.95), ::testing::Lt(0.999)));
    EXPECT_LT(standing_after(240) / whole, 0.2);
}

TEST_F(SceneTest, TheTutorialsCarBreaksItsWall) {
    const std::string manual = read_file(CRUMPLE_SOURCE_DIR "/docs/guides/tutorial.md", kMaxDocumentBytes);
    constexpr std::string_view kFence = "```toml\n";
    std::string text;
    for (std::size_t at = manual.find(kFence); at != std::string::npos; at = manual.find(kFence, at)) {
        at += kFence.size();
        text += manual.substr(at, manual.find("```", at) - at);
    }
    const sim::Scene scene = load(text.substr(0, text.find("[rules]"))).scene;
    EXPECT_EQ(scene.seats.size(), 2U);
    EXPECT_THAT(play(scene, 5), IsSupersetOf({"break", "dent"}));
}

TEST_F(SceneTest, TheManualsPicksWorkOnTruckTown) {
    const std::filesystem::path levels = CRUMPLE_SOURCE_DIR "/../shared/models/levels";
    if (!exists(levels)) GTEST_SKIP() << "no models at " << levels;
    const std::string manual = read_file(CRUMPLE_SOURCE_DIR "/docs/guides/models.md", kMaxDocumentBytes);
    const std::size_t start = manual.find("[[body]]\nname = \"town\"");
    const std::string example = manual.substr(start, manual.find("```", start) - start);
    const sim::Scene scene = load(replaced(example, "truck_town/", (levels / "truck_town/").string())).scene;

    ASSERT_EQ(scene.seats.size(), 1U);
    EXPECT_THAT(entity(scene, "town/InstancePos").placement.pose.position, is_at(35.48, 8.72405, 14.335));
    EXPECT_TRUE(entity(scene, "town/House03").kind.holds<sim::BreakableDef>());
    EXPECT_TRUE(body(scene, "town/House10").traits.sensor);
    EXPECT_THAT(scene.settings.surfaces, IsSupersetOf({"grass", "road"}));
    EXPECT_THAT(play(scene, 2), Not(Contains("break")));
}

}  // namespace
}  // namespace crumple::content
