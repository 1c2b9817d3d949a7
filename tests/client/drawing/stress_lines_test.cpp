#include <algorithm>
#include <string>
#include <tuple>

#include <gmock/gmock.h>

#include "client/c_api/bridge.h"
#include "sim/breakables/breakable_type.h"
#include "tests/client/drawing/local_scene.h"

namespace crumple::client {
namespace {

/// Its root is at x = 0, and it reaches out toward +X.
std::string cantilever(const std::string& name, int metres, int z = 0) {
    return "[[breakable]]\nname = '" + name + "'\nshape.box = [" + std::to_string(metres) +
           ", 0.4, 0.4]\nposition = [" + std::to_string(metres / 2.0) + ", 5, " + std::to_string(z) +
           "]\nmaterial = 'beam'\nanchor = 'right'\nfracture.pieces = 24\n";
}

constexpr std::string_view kBeamPreset = "[preset.beam]\nlike = 'concrete'\ndensity = 2400\nstrength = 6_000_000\n";

StressLine most_loaded(const LocalScene& local, std::string_view entity) {
    StressLine most;
    for (const StressLine& line : local.view.stresses()) {
        if (line.entities[0] == local.id_of(entity) && line.load > most.load) most = line;
    }
    return most;
}

TEST(StressLines, GiveACantileversRootWhatBeamTheoryDoes) {
    const LocalScene local(std::string(kBeamPreset) + cantilever("short", 2) + cantilever("long", 4, 9));
    for (const auto& [name, metres, z] : {std::tuple{"short", 2, 0}, std::tuple{"long", 4, 9}}) {
        // The moment w L^2 / 2 over the section's modulus b h^2 / 6.
        const double load = 3 * 2400 * 9.81 * metres * metres / 0.4 / 6e6;
        const StressLine root = most_loaded(local, name);
        EXPECT_NEAR(root.load, load, 0.25 * load) << name;
        EXPECT_EQ(root.mode, StressLine::Mode::kTension);
        for (const Place& end : root.ends) EXPECT_LT(length(offset_between(end, {0, 5, 1.0 * z})), metres / 4.0);
    }

    crumple_stress first;
    ASSERT_EQ(crumple_view_stresses(bridge::handle_of(local.view), &first, 1, sizeof first),
              local.view.stresses().size());
    EXPECT_EQ(first.load, local.view.stresses()[0].load);
    EXPECT_EQ(std::to_array(first.to), local.view.stresses()[0].ends[1]);
}

TEST(StressLines, FollowABreakARejoinARepairARemovalAndAChangeOfScene) {
    LocalScene local(std::string(kBeamPreset) + cantilever("beam", 4));
    const float whole = most_loaded(local, "beam").load;
    local.run(30,
              R"({"explode": {"position": [3.8, 5.3, 0], "inner_radius": 0.7, "outer_radius": 0.8, "impulse": 6000}})");
    const float shortened = most_loaded(local, "beam").load;
    EXPECT_THAT(shortened, ::testing::AllOf(::testing::Gt(0), ::testing::Lt(0.9 * whole)));
    local.rejoin();
    EXPECT_EQ(most_loaded(local, "beam").load, shortened);

    local.run(1, R"({"repair": {"target": "beam"}})");
    EXPECT_EQ(most_loaded(local, "beam").load, whole);
    const sim::StructureDelta records = local.world.structure().whole();
    local.run(1, R"({"remove": {"target": "beam"}})");
    EXPECT_TRUE(local.view.stresses().empty());

    // The next scene has the records, but an asset that makes no sense.
    ShownScene& other = local.presentation.begin_scene({}, {{sim::BreakableType{}}});
    for (const sim::EntityRecord& record : records.entities) other.put(record);
    for (const sim::BodyRecord& record : records.bodies) other.put(record);
    EXPECT_TRUE(local.view.stresses().empty());
}

}  // namespace
}  // namespace crumple::client
