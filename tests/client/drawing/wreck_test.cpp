// How a view draws a damaged vehicle.
#include <algorithm>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include <gmock/gmock.h>

#include "client/c_api/bridge.h"
#include "sim/world/snapshot.h"
#include "tests/client/drawing/local_scene.h"

namespace crumple::client {
namespace {

using ::testing::Contains;
using ::testing::Not;

std::string sedan_at_a_wall(int speed) {
    return "vehicle = [{ name = 'car', type = 'sedan', velocity = [0, 0, " + std::to_string(speed) + "] }]" +
           std::string(kFloor) +
           "[[body]]\nname = 'wall'\nmotion = 'static'\nshape.box = [8, 4, 2]\nposition = [0, 2, 3.6]";
}

std::vector<Drawable> part_of_car(const LocalScene& local, std::string_view name) {
    std::vector<Drawable> part = local.drawn("car");
    std::erase_if(part, [name](const Drawable& drawable) { return drawable.name != name; });
    return part;
}

PaneState::State state_named(std::span<const PaneState> panes, std::string_view name) {
    const auto found = std::ranges::find(panes, name, &PaneState::name);
    return found == panes.end() ? throw std::out_of_range(std::string(name)) : found->state;
}

/// Every number of every vertex, by part and material.
auto numbers_of_car(const LocalScene& local) {
    std::map<std::pair<std::string, std::string>, std::vector<float>> all;
    for (const Drawable& drawable : local.drawn("car")) {
        const RenderMesh& mesh = *local.view.find_mesh(drawable.mesh);
        std::vector<float>& numbers =
            all[{std::string(drawable.name), std::string(local.view.find_material(drawable.material)->name)}];
        for (const RenderVertex& vertex : mesh.vertices) {
            numbers.insert(numbers.end(), vertex.position.begin(), vertex.position.end());
            numbers.insert(numbers.end(), vertex.normal.begin(), vertex.normal.end());
        }
        for (const VertexDamage& damage : mesh.damage) numbers.insert(numbers.end(), {damage.crease, damage.scrape});
    }
    return all;
}

TEST(Wreck, AWallScrapesTheNoseAndBreaksItsLampsButLeavesTheTail) {
    LocalScene local(sedan_at_a_wall(17));
    EXPECT_TRUE(local.view.find_mesh(local.drawn("car").at(0).mesh)->damage.empty());
    local.run(45);
    float nose = 0;
    float tail = 0;
    for (const Drawable& drawable : local.drawn("car", Drawable::Kind::kBody)) {
        const RenderMesh& mesh = *local.view.find_mesh(drawable.mesh);
        ASSERT_EQ(mesh.damage.size(), mesh.vertices.size());
        for (std::size_t i = 0; i < mesh.damage.size(); ++i) {
            float& most = mesh.vertices[i].position[2] > -1 ? nose : tail;
            most = std::max(most, mesh.damage[i].scrape);
        }
        crumple_mesh from_c;
        crumple_view_find_mesh(bridge::handle_of(local.view), mesh.id, &from_c, sizeof from_c);
        EXPECT_EQ(static_cast<const void*>(from_c.damage), mesh.damage.data());
    }
    EXPECT_GT(nose, 0.6);
    EXPECT_EQ(tail, 0);

    EXPECT_EQ(state_named(local.view.lamps(), "headlamp_left"), PaneState::State::kOpen);
    EXPECT_EQ(state_named(local.view.lamps(), "tail_lamp_left"), PaneState::State::kIntact);
    EXPECT_EQ(crumple_view_lamps(bridge::handle_of(local.view), nullptr, 0, 0), 4U);
    EXPECT_TRUE(part_of_car(local, "headlamp_left").at(0).damaged);
    EXPECT_THAT(Measures(local.view, part_of_car(local, "headlamp_left")).materials, Contains("crack"));
    EXPECT_THAT(Measures(local.view, part_of_car(local, "tail_lamp_left")).materials, Not(Contains("crack")));

    local.run(1, R"({"repair": {"target": "car"}})");
    EXPECT_THAT(Measures(local.view, local.drawn("car")).materials, Not(Contains("crack")));
}

TEST(Wreck, IsTheSameForOneWhoWatchedAndOneWhoJoinsLate) {
    LocalScene watcher(sedan_at_a_wall(25));
    LocalScene late(sedan_at_a_wall(25));
    for (LocalScene* local : {&watcher, &late}) {
        local->run(3, R"({"burst_tyre": {"target": "car", "part": "wheel_2_left"}})");
        for (int look = 0; look < 4; ++look) {
            local->run(10);
            if (local == &watcher) watcher.view.drawables();
        }
    }
    late.rejoin();
    EXPECT_THAT(Measures(late.view, late.drawn("car")).materials, Contains("crack"));
    EXPECT_TRUE(numbers_of_car(watcher) == numbers_of_car(late));
    EXPECT_EQ(watcher.view.lattices()[0].seed, late.view.lattices()[0].seed);
}

TEST(Wreck, AShotWindowIsCrazedAndThenGone) {
    LocalScene local(sedan_at_a_wall(0));
    const std::string shot = R"({"shot": {"from": [3, 1.15, 0.2], "to": [0, 1.15, 0.2], "damage": 10}})";
    local.run(2, shot);
    ASSERT_EQ(state_named(local.view.panes(), "window_left"), PaneState::State::kCracked);
    std::vector<Drawable> glass = part_of_car(local, "window_left");
    const Measures cracked(local.view, glass);
    EXPECT_THAT(cracked.materials, ::testing::ElementsAre("crack", "glass"));
    std::erase_if(glass,
                  [&](const Drawable& part) { return local.view.find_material(part.material)->name != "glass"; });
    EXPECT_LT(distance(cracked.box.size(), Measures(local.view, glass).box.size()), 0.01F);

    for (int more = 0; more < 20 && !part_of_car(local, "window_left").empty(); ++more) local.run(2, shot);
    EXPECT_EQ(state_named(local.view.panes(), "window_left"), PaneState::State::kOpen);
    EXPECT_TRUE(part_of_car(local, "window_left").empty());
}

TEST(Wreck, ABurstTyreIsFlatWhereItMeetsTheGroundAsItRolls) {
    LocalScene local("vehicle = [{ name = 'car', type = 'sedan', velocity = [0, 0, 3] }]" + std::string(kFloor));
    const float round_width = Measures(local.view, part_of_car(local, "wheel_1_left")).box.size().x;
    local.run(40, R"({"burst_tyre": {"target": "car", "part": "wheel_1_left"}})");
    for (int look = 0; look < 4; ++look) {
        local.run(7);
        const WheelView wheel = local.view.vehicles()[0].wheels[0];
        const Box box = Measures(local.view, part_of_car(local, "wheel_1_left")).box;
        EXPECT_TRUE(wheel.burst);
        EXPECT_GT(wheel.spin, 1);
        EXPECT_NEAR(wheel.position[1], 0.8 * wheel.radius, 0.015);
        EXPECT_NEAR(box.low.y, 0, 0.015);
        EXPECT_NEAR(box.high.y, 1.8 * wheel.radius, 0.02);
        EXPECT_GT(box.size().x, 1.2F * round_width);
    }
    EXPECT_FALSE(local.view.vehicles()[0].wheels[1].burst);

    local.run(1, R"({"stop_engine": {"target": "car"}})");
    crumple_vehicle vehicle;
    crumple_wheel wheel;
    crumple_view_vehicles(bridge::handle_of(local.view), &vehicle, 1, sizeof vehicle);
    crumple_view_wheels(bridge::handle_of(local.view), &wheel, 1, sizeof wheel);
    EXPECT_EQ(std::tuple(vehicle.engine_stopped, vehicle.engine_rpm, wheel.burst), std::tuple(1, 0.0F, 1));
}

TEST(Wreck, AWheelIsDrawnWhereTheCrashHasPushedItsMount) {
    LocalScene local(sedan_at_a_wall(26));
    const auto wheelbase = [&] {
        return Measures(local.view, part_of_car(local, "wheel_1_left")).box.centre().z -
               Measures(local.view, part_of_car(local, "wheel_2_left")).box.centre().z;
    };
    const float before = wheelbase();
    local.run(60);
    ASSERT_TRUE(local.view.vehicles()[0].wheels[0].attached);
    const sim::VehicleState exact = local.world.snapshot().vehicles.at(0);
    const float pushed = float_of(exact.wheels[2].shift.z - exact.wheels[0].shift.z);
    EXPECT_GT(pushed, 0.05);
    EXPECT_NEAR(before - wheelbase(), pushed, 0.03);
}

TEST(Tracks, RunUnderEachRoadWheelAsOneOfThemRidesOverABlock) {
    LocalScene local(
        "vehicle = [{ name = 'tank', type = 'tank', position = [0, 0.1, 0] }]" + std::string(kFloor) +
        "[[body]]\nname = 'block'\nmotion = 'static'\nshape.box = [0.6, 0.2, 0.2]\nposition = [1.35, 0.1, 2.1]");
    local.view.drawables();
    local.run(60);
    const std::span wheels = local.view.vehicles()[0].wheels;
    ASSERT_GT(wheels[2].position[1] - wheels[4].position[1], 0.15);
    const std::vector<Drawable> hull = local.drawn("tank", Drawable::Kind::kBody);
    for (const WheelView& wheel : wheels.subspan(2, wheels.size() - 4)) {
        float lowest = 0;
        for (const Drawable& drawable : hull) {
            const Frame frame{drawable.position, to_rotation(drawable.rotation)};
            for (const RenderVertex& vertex : local.view.find_mesh(drawable.mesh)->vertices) {
                const glm::vec3 arm = offset_between(wheel.position, frame.to_world(to_glm(vertex.position)));
                if (std::abs(arm.x) < wheel.width && std::abs(arm.z) < 0.05F) lowest = std::min(lowest, arm.y);
            }
        }
        // The track is a twelfth of a radius thick.
        EXPECT_NEAR(lowest, -wheel.radius * 13 / 12, 0.02) << wheel.index;
    }
}

}  // namespace
}  // namespace crumple::client
