// Finding things in a view, and meeting them with a ball.
#include <gmock/gmock.h>

#include "client/c_api/bridge.h"
#include "sim/math/random.h"
#include "tests/client/drawing/local_scene.h"

namespace crumple::client {
namespace {

class ViewQueries : public ::testing::Test {
protected:
    static content::LoadedScene yard(const content::Scratch& folder) {
        folder.write("floor.obj", "v -50 0 -50\nv 50 0 -50\nv 50 0 50\nv -50 0 50\nf 1 3 2\nf 1 4 3\n");
        return scene_of(R"(
            vehicle = [{ name = "car", type = "sedan", position = [6, 0, 0] }]
            breakable = [{ name = "wall", shape.box = [4, 2, 0.2], position = [0, 1, 5], fracture.pieces = 12 }]
            character = [{ name = "person", position = [-6, 0, 0] }, { name = "rider", position = [8, 0, 0] }]
            body = [{ name = "floor", motion = "static", shape.mesh = "floor.obj" },
                    { name = "ball", motion = "static", shape.sphere = 1, position = [0, 3, -5] }])",
                        folder);
    }

    std::vector<std::string> touched(const Sphere& sphere) const {
        std::vector<std::string> names;
        for (const Overlap& overlap : local.view.overlap_sphere(sphere))
            names.push_back(local.view.find_entity(overlap.entity)->name);
        return names;
    }

    content::Scratch scratch;
    LocalScene local{yard(scratch)};
    const crumple_view* c_view = bridge::handle_of(local.view);
};

TEST_F(ViewQueries, ABallStopsItsRadiusShort) {
    for (const double radius : {0.01, 0.3, 0.9}) {
        const auto travel = [&](const Ray& path, std::string_view target) {
            const RayHit hit = local.view.sweep_sphere(path, radius).value();
            EXPECT_EQ(hit.entity, local.id_of(target));
            return hit.distance;
        };
        EXPECT_NEAR(travel({{0, 1, 0}, {0, 1, 9}}, "wall"), 4.9 - radius, 0.01);
        EXPECT_NEAR(travel({{20, 9, 20}, {20, -9, 20}}, "floor"), 9 - radius, 0.01);
        EXPECT_NEAR(travel({{0, 3, 0}, {0, 3, -9}}, "ball"), 4 - radius, 0.01);
        EXPECT_NEAR(travel({{-6, 9, 0}, {-6, 0, 0}}, "person"), 9 - 1.8 - radius, 0.06);
    }
    const Ray past_the_ball{{1.4, 3, 0}, {1.4, 3, -9}};
    EXPECT_FALSE(local.view.sweep_sphere(past_the_ball, 0.39));
    EXPECT_TRUE(local.view.sweep_sphere(past_the_ball, 0.41));
    EXPECT_FALSE(local.view.sweep_sphere({{20, 0.2, 20}, {20, 5, 20}}, 0.5)) << "it may leave what it starts in";
    const std::array ignored{local.id_of("wall")};
    EXPECT_FALSE(local.view.sweep_sphere({.from = {0, 1, 0}, .to = {0, 1, 9}, .ignore = ignored}, 0.3));
    for (const double radius : {0.0, -1.0, 33.0, std::nan("")}) {
        EXPECT_THROW(local.view.sweep_sphere(past_the_ball, radius), InputError);
        EXPECT_THROW(local.view.overlap_sphere({.radius = radius}), InputError);
    }
}

TEST_F(ViewQueries, ASweepEndsWhereAnOverlapBeginsAmongRuins) {
    local.run(1, R"({"explode": {"position": [0, 1, 4.5], "outer_radius": 3, "impulse": 4000}})");
    local.run(1, R"({"ragdoll": {"target": "person"}})");
    local.run(20, R"({"remove_part": {"target": "car", "part": "door_front_left"}})");
    ASSERT_TRUE(std::ranges::count(local.view.bodies(), "door_front_left", &Body::part) == 1);
    sim::Random random{5};
    std::set<std::uint32_t> met;
    for (int trial = 0; trial < 300; ++trial) {
        const Place to =
            local.view.bodies()[random.below(static_cast<std::uint32_t>(local.view.bodies().size()))].position;
        const glm::vec3 back{random.below(100) / 10.0 - 5, 20, random.below(100) / 10.0 - 5};
        const double radius = 0.05 + random.below(100) / 100.0;
        const Ray path{moved(to, back), to};
        const std::optional<RayHit> hit = local.view.sweep_sphere(path, radius);
        if (!hit) continue;
        met.insert(hit->entity);
        const Place stop = moved(path.from, -direction_of(back) * static_cast<float>(hit->distance));
        ASSERT_NEAR(length(offset_between(stop, hit->point)), radius, 0.02) << trial;
        ASSERT_THAT(touched({stop, radius - 0.02}), ::testing::IsEmpty()) << trial;
        ASSERT_EQ(std::ranges::count(local.view.overlap_sphere({stop, radius + 0.02}), hit->body, &Overlap::body), 1);
    }
    EXPECT_EQ(met.size(), local.view.entities().size());
}

TEST_F(ViewQueries, ReachC) {
    local.run(2, R"({"enter": {"target": "rider", "vehicle": "car"}})");
    local.run(1, R"({"set_data": {"key": "lap", "value": "3"}})");
    crumple_entity car{};
    ASSERT_EQ(crumple_view_find_entity_named(c_view, "car", &car, sizeof car), 1);
    EXPECT_EQ(car.id, local.id_of("car"));
    EXPECT_EQ(crumple_view_find_entity_named(c_view, "ca", &car, sizeof car), 0);
    EXPECT_EQ(crumple_view_find_entity_named(c_view, nullptr, &car, sizeof car), 0);
    crumple_body chassis{};
    ASSERT_EQ(crumple_view_main_body_of(c_view, car.id, &chassis, sizeof chassis), 1);
    EXPECT_EQ(chassis.id, local.view.vehicles()[0].body);
    EXPECT_EQ(crumple_view_main_body_of(c_view, CRUMPLE_NO_ENTITY, &chassis, sizeof chassis), 0);

    crumple_seating seating{9, 9};
    EXPECT_EQ(crumple_view_seating_of(c_view, local.id_of("person"), &seating, sizeof seating), 0);
    ASSERT_EQ(crumple_view_seating_of(c_view, local.id_of("rider"), &seating, sizeof seating), 1);
    EXPECT_EQ(std::pair(seating.vehicle, seating.place), std::pair(car.id, 0U));

    crumple_data_item item{};
    EXPECT_EQ(crumple_view_find_data(c_view, "la", &item, sizeof item), 0);
    EXPECT_EQ(crumple_view_find_data(c_view, "z", &item, sizeof item), 0);
    ASSERT_EQ(crumple_view_find_data(c_view, "lap", &item, sizeof item), 1);
    EXPECT_STREQ(item.value, "3");

    const crumple_ray path{{0, 1, 0}, {0, 1, 9}};
    crumple_ray_hit hit{};
    ASSERT_EQ(crumple_view_sweep_sphere(c_view, &path, sizeof path, 0.5, &hit, sizeof hit), 1);
    EXPECT_NEAR(hit.distance, 4.4, 0.01);
    EXPECT_EQ(crumple_view_sweep_sphere(c_view, &path, sizeof path, -1, &hit, sizeof hit), 0);
    const std::uint32_t floor = local.id_of("floor");
    crumple_sphere sphere{{0, 0, 5}, 1};
    crumple_overlap overlap{};
    EXPECT_EQ(crumple_view_overlap_sphere(c_view, &sphere, sizeof sphere, nullptr, 0, 0), 2U);
    sphere.ignore = &floor;
    sphere.ignore_count = 1;
    ASSERT_EQ(crumple_view_overlap_sphere(c_view, &sphere, sizeof sphere, &overlap, 1, sizeof overlap), 1U);
    EXPECT_EQ(overlap.entity, local.id_of("wall"));

    std::array<crumple_bone, 200> bones{};
    const std::size_t first = local.view.characters()[0].bones.size();
    EXPECT_EQ(crumple_view_bones(c_view, bones.data(), first + 1, sizeof bones[0]), 2 * first);
    EXPECT_EQ(std::to_array(bones[first].position), local.view.characters()[1].bones[0].position);
    EXPECT_EQ(bones[first + 1].name, nullptr);
}

}  // namespace
}  // namespace crumple::client
