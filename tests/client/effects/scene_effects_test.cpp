// Effects as scenes set them up, run from a real world.
#include <map>
#include <thread>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "client/effects/scene_debris.h"
#include "client/effects/scene_glass.h"
#include "content/scene/load_scene.h"
#include "crumple/c_effects.h"
#include "crumple/playback.h"
#include "sim/math/random.h"
#include "tests/client/effects/test_obstacles.h"
#include "tests/content/support/scratch.h"
#include "tests/support/allocations.h"
#include "tests/support/fake_game.h"
#include "tests/support/local_show.h"

namespace crumple::client {
namespace {

using ::testing::HasSubstr;
using testing::LocalShow;
using enum EffectMaterial;

sim::Scene scene_on_ground(const std::string& text, const content::Scratch& scratch = {}) {
    const std::string ground = R"(
        [[body]]
        name = "ground"
        motion = "static"
        shape = { box = [400, 2, 400] }
        position = [0, -1, 0]
        )";
    return content::load_scene(scratch.write("scene.toml", text + ground).string()).scene;
}

glm::vec3 place_of(const LocalShow& show, std::string_view name, glm::vec3 point = glm::vec3{}) {
    for (const Body& body : show.view().bodies()) {
        if (show.view().find_entity(body.entity)->name + (body.part.empty() ? "" : "/" + body.part) != name) continue;
        return offset_between({}, body.position) + to_rotation(body.rotation) * (point - to_glm(body.pivot));
    }
    ADD_FAILURE() << "no body is named " << name;
    return glm::vec3{};
}

/// The vertices of one material, in the world.
std::vector<glm::vec3> points_of(const EffectsFrame& frame, EffectMaterial material) {
    std::vector<glm::vec3> points;
    for (const EffectMesh& mesh : frame.meshes) {
        for (std::uint32_t i = 0; mesh.material == material && i < mesh.vertex_count; ++i) {
            points.push_back(offset_between({}, mesh.origin) + to_glm(frame.vertices[mesh.first_vertex + i].position));
        }
    }
    return points;
}

float distance_to(const EffectsFrame& frame, EffectMaterial material, glm::vec3 place) {
    float least = 1e9F;
    for (const glm::vec3 point : points_of(frame, material)) least = std::min(least, length(point - place));
    return least;
}

float furthest_apart(const std::vector<glm::vec3>& a, const std::vector<glm::vec3>& b) {
    EXPECT_EQ(a.size(), b.size());
    float most = 0;
    for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) most = std::max(most, length(a[i] - b[i]));
    return most;
}

TEST(SceneCloth, GoesWithItsGroupAndTearsFromAnotherUntilARepair) {
    LocalShow show(scene_on_ground(R"(
        command = [{ tick = 10, break_off = { target = "stall", group = "beam" } }, { tick = 130, repair = { target = "stall" } }]
        breakable = [{ name = "stall", type = "stall" }]
        [types.stall]
        shape = { box = [0.2, 4, 0.2] }
        position = [-0.1, 2, 0]
        group = [{ name = "beam", shape = { box = [1.5, 0.1, 0.1] }, position = [1.2, 4.05, 0], strength = 1000 }]
        cloth = [{ size = [1.8, 1], resolution = [10, 6], position = [0, 4, 0], pins = [[0, 0], [4, 0], [6, 0], [9, 0]] }]
        )"));
    const glm::vec3 last_pin = {1.8F, 4, 0};
    EXPECT_LT(length(points_of(show.run(9), kCloth)[9] - last_pin), 1e-3F);
    const std::vector<glm::vec3> fallen = points_of(show.run(110), kCloth);
    EXPECT_LT(length(fallen[9] - place_of(show, "stall/beam", last_pin)), 1e-3F);
    EXPECT_LT(fallen[0][1], 1);
    const std::vector<glm::vec3> mended = points_of(show.run(20), kCloth);
    EXPECT_LT(length(mended[0] - glm::vec3{0, 4, 0}) + length(mended[9] - last_pin), 1e-3F);
}

constexpr const char* kTarpaulin = R"(
    [[vehicle]]
    name = "car"
    type = "sedan"
    [[vehicle.cloth]]
    size = [1.2, 1.2]
    resolution = [9, 9]
    position = [-0.6, 1.45, 0.3]
    rotation = [90, 0, 0]
    fabric = "canvas"
    )";

TEST(SceneCloth, ATarpaulinLiesOnItsCarAndFeelsItsMotionAndItsDents) {
    LocalShow show(scene_on_ground(std::string(kTarpaulin) + R"(
        [[command]]
        tick = 60
        impact = { target = "car", point = [0, 1.42, 0.3], direction = [0, -1, 0], speed = 8 }
        [[command]]
        tick = 120
        set_velocity = { target = "car", velocity = [0, 0, -20] }
        )"));
    const auto heights = [&](int ticks) {
        const std::vector<glm::vec3> points = points_of(show.run(ticks), kCloth);
        const glm::vec3 origin = place_of(show, "car");
        return std::array{points[4] - origin, points[13] - origin, points[76] - origin};
    };
    const auto [pin, next, hem] = heights(59);
    EXPECT_NEAR(hem[1], 1.44F, 0.015F);
    const auto [dented_pin, dented_next, dented_hem] = heights(60);
    EXPECT_LT(dented_pin[1], pin[1] - 0.05F);
    EXPECT_LT(dented_next[1], next[1] - 0.05F);
    // Thrown into reverse, the car flips it forwards.
    EXPECT_GT(heights(60)[2][2], 0.8F);
}

TEST(SceneCloth, IsMadeFromAPaintedMesh) {
    const content::Scratch scratch;
    // A level strip: black holds, grey may stray, and white is free.
    std::string mesh;
    for (int row = 0; row < 5; ++row) {
        const double weight = row == 0 ? 0 : row == 1 ? 0.5 : 1;
        mesh += fmt::format("v 0 0 {0} {1} {1} {1}\nv 0.25 0 {0} {1} {1} {1}\n", row * 0.25, weight);
        if (row > 0) mesh += fmt::format("f {} {} {} {}\n", 2 * row - 1, 2 * row + 1, 2 * row + 2, 2 * row);
    }
    scratch.write("strip.obj", mesh);
    LocalShow show(scene_on_ground(
        R"(cloth = [{ name = "strip", mesh = "strip.obj", reach = 0.1, position = [0, 3, 0], fabric = { like = "silk", damping = 4 } }])",
        scratch));
    const EffectsFrame& frame = show.run(180);
    EXPECT_LT(distance_to(frame, kCloth, glm::vec3{0, 3, 0}), 1e-3F);
    EXPECT_LT(distance_to(frame, kCloth, glm::vec3{0, 3, 0.25F}), 0.052F);
    EXPECT_LT(drawn_bounds(frame, kCloth).low[1], 2.3F);
}

TEST(SceneCloth, SleepsOutOfSight) {
    LocalShow show(scene_on_ground(R"(flag = [{ name = "flag", position = [0, 5, 20] }])"));
    const auto motion = [&](const Viewpoint& viewpoint) {
        show.effects().set_viewpoint(viewpoint);
        const std::vector<glm::vec3> before = points_of(show.run(1), kCloth);
        return furthest_apart(before, points_of(show.run(10), kCloth));
    };
    EXPECT_GT(motion({{0, 2, 0}, {0, 0, 1}}), 0.01F);
    EXPECT_EQ(motion({{0, 2, 0}, {0, 0, -1}}), 0);
    EXPECT_EQ(motion({{0, 2, -2000}, {0, 0, 1}}), 0);
    EXPECT_GT(motion({{0, 2, -100}}), 0.01F);
}

TEST(SceneCloth, StretchesLittleAfterATeleportALongFrameOrASeek) {
    LocalShow show(scene_on_ground(std::string(kTarpaulin) + R"(
        [[command]]
        tick = 0
        drive = { target = "car", throttle = 1 }
        [[command]]
        tick = 60
        teleport = { target = "car", position = [50, 0, -80], rotation = [0, 130, 0] }
        )"));
    for (int frame = 0; frame < 150; ++frame) {
        if (frame == 90) show.rejoin();
        for (int i = frame == 120 ? 90 : frame % 50 == 49 ? 0 : 1; i > 0; --i) show.step();
        show.show();
        const std::vector<glm::vec3> points = points_of(show.run(), kCloth);
        for (std::size_t i = 9; i < points.size(); ++i)
            ASSERT_LT(length(points[i] - points[i - 9]), 0.15F * 1.1F) << frame;
    }
}

TEST(SceneGlass, APaneFollowsItsFrameWhichLetsGoOfASideThatBreaksAway) {
    LocalShow show(scene_on_ground(R"(
        breakable = [{ name = "shop", type = "shop_window", anchor = "none" }]
        command = [
          { tick = 1, shot = { from = [0.2, 1, -3], to = [0.2, 1, 3], damage = 5, radius = 0.1 } },
          { tick = 10, damage = { target = "shop", group = "pane", amount = 100 } },
          { tick = 20, delete = { target = "shop", group = "top" } },
          { tick = 31, teleport = { target = "shop", position = [30, 0, 0] } },
          { tick = 40, repair = { target = "shop" } },
        ])"));
    const float whole = drawn_area(show.run(9), kGlass);
    EXPECT_NEAR(whole + drawn_area(show.run(), kShard), 2.4F * 1.8F, 0.01F);
    EXPECT_EQ(show.run().cracked_panes.size(), 1U);
    EXPECT_LT(distance_to(show.run(), kCrack, glm::vec3{0.2F, 1, 0}), 0.1F);
    EXPECT_GT(drawn_bounds(show.run(), kShard).low[2], 0);

    const float framed = drawn_area(show.run(10), kGlass);
    EXPECT_LT(framed, whole / 2);
    EXPECT_TRUE(show.run().cracked_panes.empty());
    const float topless = drawn_area(show.run(10), kGlass);
    EXPECT_LT(topless, framed - 0.02F);
    EXPECT_GT(topless, framed / 3);
    EXPECT_NEAR(drawn_bounds(show.run(10), kGlass).centre()[0], 30, 0.2F);
    EXPECT_EQ(drawn_area(show.run(5), kGlass), 0);
}

TEST(SceneGlass, ABlastBreaksThePanesWithinItsSphere) {
    LocalShow show(scene_on_ground(R"(
        pane = [{ name = "near", size = [2, 2], position = [0, 1, 2], glass = "tempered" }, { name = "far", size = [2, 2], position = [0, 1, -9] }]
        command = [{ tick = 1, explode = { position = [0, 1, 0], inner_radius = 2, outer_radius = 5, impulse = 500 } }]
        )"));
    const EffectsFrame& frame = show.run(20);
    EXPECT_GT(drawn_area(frame, kShard), 3.5F);
    EXPECT_GT(drawn_bounds(frame, kShard).low[2], 2.3F);
    for (const EffectMesh& mesh : frame.meshes) EXPECT_EQ(show.view().find_entity(mesh.entity)->name, "near");
}

TEST(SceneGlass, AWindowInADoorGoesWithIt) {
    LocalShow show(scene_on_ground(R"(
        [[vehicle]]
        name = "truck"
        panes.side = "reinforced"
        type = { based_on = "truck", dents.parts.side = { kind = "window", min = [1.1, 1.8, 2.1], max = [1.3, 2.3, 2.9], tear_depth = 0.05 } }
        [[command]]
        tick = 1
        impact = { target = "truck", point = [1.2, 1.9, 2.5], direction = [-1, 0, 0], speed = 60 }
        [[command]]
        tick = 40
        push = { target = "truck", part = "door_left", impulse = [3000, 0, 0] }
        )"));
    const EffectsFrame& frame = show.run(150);
    const glm::vec3 door = place_of(show, "truck/door_left", glm::vec3{1.18F, 2.05F, 2.5F});
    ASSERT_GT(length(door - place_of(show, "truck")), 6);
    EXPECT_LT(distance_to(frame, kGlass, door), 1.2F);
}

TEST(SceneGlass, AWindowThatIsSetIntoTheHullShattersInItsOwnBox) {
    using namespace sim::literals;
    const sim::Shape hull(sim::ShapeDef{sim::BoxDef{{2_m, 2_m, 2_m}}});
    for (const auto& [box, normal] :
         {std::pair{sim::Aabb{{-0.5_m, 0_m, 0.6_m}, {0.5_m, 0.4_m, 0.9_m}}, glm::vec3{0, 0.6F, 0.8F}},
          std::pair{sim::Aabb{{-0.9_m, 0_m, -0.5_m}, {-0.6_m, 0.4_m, 0.5_m}}, glm::vec3{-0.8F, 0.6F, 0}}}) {
        const FlatPane pane = pane_of_window(hull, box).value();
        EXPECT_LT(distance(vec3_of(pane.origin), box_of(box).centre()), 1e-3F);
        EXPECT_LT(distance(vec3_of(pane.axes.z), normal), 1e-3F);
        EXPECT_NEAR(static_cast<double>(area_of(pane.outline)) / kPaneUnitsPerMetre / kPaneUnitsPerMetre, 0.5, 0.01);
    }
}

TEST(SceneRope, ATetherWindsFollowsAPieceThatBreaksOffAndIsCut) {
    LocalShow show(scene_on_ground(R"(
        joint = [{ name = "line", type = "rope", body = "sign", body_point = [0, 4.9, 1], position = [0, 12, 1], length = 8, rope = "cord" }]
        breakable = [{ name = "sign", type = "lamp_post" }]
        command = [
          { tick = 30, break_off = { target = "sign", group = "arm" } },
          { tick = 60, wind = { target = "line", length = 4, speed = 4 } },
          { tick = 180, cut = { target = "line", at = 0.25 } },
        ])"));
    const glm::vec3 end = {0, 4.9F, 1};
    EXPECT_LT(distance_to(show.run(20), kRope, end), 0.006F);
    show.run(20);
    for (int i = 0; i < 135; ++i) {
        const EffectsFrame& frame = show.run(1);
        ASSERT_LT(distance_to(frame, kRope, place_of(show, "sign/arm", end)), 0.006F);
    }
    EXPECT_NEAR(drawn_bounds(show.run(), kRope).low[1], 8, 0.2F);
    const EffectsFrame& cut = show.run(240);
    EXPECT_LT(distance_to(cut, kRope, glm::vec3{0, 11, 1}), 0.2F);
    EXPECT_GT(distance_to(cut, kRope, glm::vec3{0, 6, 1}), 4);
}

TEST(SceneRope, AFreeRopeHangsThroughItsPointsAndDropsFromOneThatGoes) {
    LocalShow show(scene_on_ground(R"(
        command = [{ tick = 30, remove = { target = "post" } }]
        [[body]]
        name = "post"
        motion = "static"
        shape = { box = [0.1, 2, 0.1] }
        position = [0, 1, 0]
        [[rope]]
        name = "line"
        points = [{ on = "post", position = [0, 2, 0] }, [3, 2, 0], [5, 3, 0], [7, 2, 1], [9, 2, 0], [11, 3, 0]]
        tail = 2
        type = { damping = 3 }
        )"));
    for (const glm::vec3 point : {glm::vec3{0, 2, 0}, glm::vec3{3, 2, 0}, glm::vec3{5, 3, 0}, glm::vec3{7, 2, 1},
                                  glm::vec3{9, 2, 0}, glm::vec3{11, 1, 0}}) {
        EXPECT_LT(distance_to(show.run(4), kRope, point), 0.04F);
    }
    EXPECT_NEAR(drawn_bounds(show.run(180), kRope).low[1], 0, 0.01F);
}

/// A wall that sheds debris, a pane that takes more hits than the server keeps, cloth and rope.
std::string busy_scene() {
    std::string text = R"(
        world = { debris_size = 1, wind = [4, 0, 0] }
        pane = [{ name = "pane", size = [2, 2], position = [9, 1, 0], health = 1000 }]
        breakable = [{ name = "wall", shape = { box = [2, 1, 0.2] }, position = [0, 0.5, 0], fracture = { pieces = 12 } }]
        cloth = [{ name = "sheet", position = [-5, 1, 0], resolution = [8, 8] }]
        joint = [{ name = "line", type = "rope", body = "wall", position = [0, 5, 0], length = 7 }]
        [[command]]
        tick = 70
        explode = { position = [0, 0.5, -1], inner_radius = 1, outer_radius = 3, impulse = 4000 }
        )";
    for (int i = 0; i < 10; ++i) {
        text += fmt::format("[[command]]\ntick = {0}\nshot = {{ from = [{1}, 1, -3], to = [{1}, 1, 3], damage = 1 }}\n",
                            40 + i, 8.2 + 0.17 * i);
    }
    return text;
}

TEST(SceneDebris, FliesLandsAndRaisesDustAndThenNothingIsAllocated) {
    LocalShow show(scene_on_ground(busy_scene()));
    EXPECT_FALSE(show.run(80).dust.empty());
    const Box flying = drawn_bounds(show.run(), kDebris);
    ASSERT_FALSE(flying.empty());
    const Box lying = drawn_bounds(show.run(200), kDebris);
    EXPECT_GT(lying.high[2], flying.high[2] + 1);
    EXPECT_GT(lying.low[1], -0.01F);
    EXPECT_LT(lying.high[1], 0.6F);
    for (int i = 0; i < 20; ++i) {
        show.step();
        const std::size_t before = testing::allocations();
        show.show();
        ASSERT_EQ(testing::allocations(), before);
    }
}

TEST(SceneDebris, ReportsItsContactsWithinTheirLimitAndAllocatesNothingForThem) {
    std::string text = R"(
        world = { debris_size = 1 }
        breakable = [{ name = "wall", material = "brick", shape.box = [2, 1, 0.2], position = [-9, 1.5, 0], fracture = { pieces = 12 } }]
        command = [{ tick = 1, explode = { position = [-9, 1.5, -1], inner_radius = 1, outer_radius = 3, impulse = 4000 } })";
    for (int i = 0; i < 20; ++i) {
        text +=
            fmt::format(", {{ tick = 1, shot = {{ from = [{0}, 3, -3], to = [{0}, 3, 3], damage = 100 }} }}", 3 * i);
    }
    text += R"(]
        [[body]]
        name = "deck"
        motion = "static"
        shape.box = [200, 1, 60]
        position = [0, 0.5, 0]
        surface = "wood"
        )";
    for (int i = 0; i < 20; ++i)
        text += fmt::format("[[pane]]\nname = 'pane{}'\nsize = [0.6, 0.6]\nposition = [{}, 3, 0]\n", i, 3 * i);
    LocalShow show(scene_on_ground(text));
    std::map<std::string, float> impulses;
    std::size_t most = 0;
    for (int frame = 0; frame < 70; ++frame) {
        show.step();
        const std::size_t before = testing::allocations();
        show.show();
        const std::span<const Hit> hits = show.view().hits();
        // Only a list that is longer than any before it may need more room.
        EXPECT_TRUE(frame < 15 || hits.size() > most || testing::allocations() == before) << frame;
        most = std::max(most, hits.size());
        for (const Hit& hit : hits) {
            ASSERT_TRUE(hit.cosmetic && hit.kind == Hit::Kind::kContact);
            if (show.view().find_entity(hit.other_entity)->name != "deck") continue;
            EXPECT_EQ(hit.surfaces[1], "wood");
            EXPECT_EQ(hit.group.has_value(), hit.surfaces[0] == "brick");
            EXPECT_NEAR(hit.position[1], 1, 1e-3);
            EXPECT_NEAR(hit.normal[1], -1, 1e-5);
            EXPECT_GT(hit.speed, 1);
            impulses[hit.surfaces[0]] += hit.impulse;
        }
    }
    EXPECT_EQ(most, SceneDebris::kMostContactsInAFrame);
    EXPECT_GT(impulses["brick"], 50);
    // All the glass is 180 kg, and would land at 6.3 m/s.
    EXPECT_GT(impulses["glass"], 100);
    EXPECT_LT(impulses["glass"], 180 * 6.3 * 1.6);
}

TEST(SceneEffects, WhatIsFarShedsNothingAndHasItsCracksOnceItIsNear) {
    LocalShow show(scene_on_ground(busy_scene()));
    show.effects().set_viewpoint(Viewpoint{{0, 2, -1500}, {0, 0, 1}});
    const EffectsFrame& frame = show.run(80);
    for (const EffectMaterial material : {kShard, kCrack, kDebris}) EXPECT_EQ(drawn_area(frame, material), 0);
    EXPECT_NEAR(drawn_area(frame, kGlass), 4, 0.01);
    EXPECT_FALSE(frame.dust.empty());
    show.effects().set_viewpoint(Viewpoint{{9, 1, -4}, {0, 0, 1}});
    EXPECT_GT(points_of(show.run(2), kCrack).size(), 1000U);
    EXPECT_EQ(drawn_area(show.run(), kShard), 0);
}

TEST(FrameBuilders, OneThatKeepsRevisionsGivesWhatANewOneDoes) {
    struct Thing {
        Revision revision;
        std::size_t corners = 3;
        float height = 0;
    };
    std::vector<Thing> things(6);
    int draws = 0;
    const auto fill = [&](FrameBuilder& builder, const FrameBuilder* last) {
        builder.clear(last);
        for (std::uint32_t i = 0; i < things.size(); ++i) {
            builder.begin_mesh(kGlass, i / 2, {});
            builder.add_revision(things[i].revision, [&] {
                ++draws;
                for (EffectVertex& vertex : builder.add_polygon(things[i].corners)) vertex = {{0, things[i].height, 0}};
            });
        }
        const EffectsFrame frame = builder.frame();
        return std::pair(points_of(frame, kGlass), std::vector(frame.indices.begin(), frame.indices.end()));
    };
    std::array<FrameBuilder, 3> kept;
    sim::Random random{1};
    for (int round = 0; round < 300; ++round) {
        Thing& thing = things[random.below(static_cast<std::uint32_t>(things.size()))];
        thing.height = static_cast<float>(round);
        thing.revision.move();
        if (round % 3 == 0) thing = {.corners = 3 + random.below(3), .height = thing.height};
        if (round % 7 == 0) std::swap(thing, things.back());
        if (round % 11 == 0) things.resize(3 + random.below(6));
        FrameBuilder fresh;
        ASSERT_EQ(fill(kept[round % 3], &kept[(round + 2) % 3]), fill(fresh, nullptr)) << round;
    }
    draws = 0;
    fill(kept[2], nullptr);
    things.erase(things.begin(), things.begin() + 2);
    fill(kept[0], &kept[2]);
    EXPECT_EQ(draws, 0);
}

TEST(SharedEffects, ClientsAndLateJoinersSeeTheSameCracksAndTheServerIsUntouched) {
    const content::Scratch scratch;
    const sim::Scene scene = scene_on_ground(busy_scene());
    const protocol::Ticket spectator{"default", protocol::Role::kSpectator};
    std::array<std::vector<std::uint64_t>, 2> hashes;
    std::vector<glm::vec3> cracks;
    for (const bool with_effects : {false, true}) {
        testing::FakeGame game(scene, scratch.folder() / fmt::format("{}.crlog", with_effects));
        game.on_tick = [&] { hashes[with_effects].push_back(game.world().hash()); };
        const auto join = [&](const protocol::PathConditions& path) {
            return game.join(path, spectator, {.simulate_cloth = with_effects}).connection.view().effects();
        };
        std::vector clients = {join({}), join({.delay = std::chrono::milliseconds(40), .loss = 0.05})};
        game.run(1.5);
        clients.push_back(join({}));
        game.run(0.7);
        if (!with_effects) continue;
        cracks = points_of(clients[0].latest(), kCrack);
        EXPECT_GT(cracks.size(), 1000U);
        for (Effects& client : clients) {
            EXPECT_EQ(furthest_apart(points_of(client.latest(), kCrack), cracks), 0);
            EXPECT_GT(drawn_area(client.latest(), kRope), 0.3F);
            EXPECT_GT(drawn_area(client.latest(), kCloth), 1.4F);
        }
        EXPECT_GT(drawn_area(clients[1].latest(), kDebris), 0);
        EXPECT_EQ(drawn_area(clients[2].latest(), kShard), 0);
    }
    EXPECT_EQ(hashes[0], hashes[1]);

    Playback playback((scratch.folder() / "true.crlog").string());
    Effects replayed = playback.view().effects();
    for (int i = 0; i < 90; ++i) playback.update(kFrame);
    EXPECT_GT(drawn_area(replayed.latest(), kDebris), 0);
    playback.seek(100);
    EXPECT_EQ(furthest_apart(points_of(replayed.latest(), kCrack), cracks), 0);
    EXPECT_GT(drawn_area(replayed.latest(), kRope), 0.3F);
}

TEST(EffectsInC, GiveTheSameFrameAndOutliveTheView) {
    std::optional<LocalShow> show(scene_on_ground(busy_scene()));
    crumple_effects* effects = crumple_effects_create(reinterpret_cast<const crumple_view*>(&show->view()));
    const crumple_effects_settings too_few{.broken_panes = 9};
    EXPECT_EQ(crumple_effects_set_settings(effects, &too_few, sizeof too_few), 0);
    EXPECT_EQ(crumple_effects_set_settings(effects, nullptr, 0), 1);
    const EffectsFrame wanted = show->run(75);
    show.reset();

    crumple_effects_frame frame{};
    ASSERT_EQ(crumple_effects_latest(effects, &frame, sizeof frame), 1);
    ASSERT_EQ(frame.vertex_count, wanted.vertices.size());
    EXPECT_EQ(frame.vertices[9].normal[2], wanted.vertices[9].normal[2]);
    std::vector<crumple_effect_mesh> meshes(crumple_effects_meshes(effects, nullptr, 0, 0));
    ASSERT_EQ(crumple_effects_meshes(effects, meshes.data(), meshes.size(), sizeof meshes[0]), wanted.meshes.size());
    EXPECT_EQ(meshes.front().material, CRUMPLE_EFFECT_CLOTH);
    EXPECT_EQ(meshes.back().first_index + meshes.back().index_count, frame.index_count);
    EXPECT_EQ(crumple_effects_dust(effects, nullptr, 0, 0), wanted.dust.size());
    EXPECT_EQ(crumple_effects_cracked_panes(effects, nullptr, 0, 0), 1U);
    crumple_effects_destroy(effects);
    EXPECT_EQ(crumple_effects_latest(nullptr, &frame, sizeof frame), 0);
}

TEST(EffectsThreaded, AFinishedFrameStaysAsItIsWhileTheNextAreComputed) {
    LocalShow show(scene_on_ground(R"(flag = [{ name = "flag", position = [0, 5, 0] }])"));
    constexpr std::uint64_t kFrames = 200;
    std::thread reader([effects = show.effects()]() mutable {
        for (std::uint64_t last = 0; last < kFrames;) {
            const EffectsFrame& frame = effects.latest();
            const std::vector<glm::vec3> first_look = points_of(frame, kCloth);
            effects.set_viewpoint(Viewpoint{});
            std::this_thread::yield();
            EXPECT_EQ(furthest_apart(points_of(frame, kCloth), first_look), 0);
            EXPECT_GE(frame.number, last);
            last = frame.number;
        }
    });
    for (std::uint64_t i = 0; i < kFrames; ++i) {
        show.step();
        show.show();
    }
    reader.join();
}

TEST(SceneEffects, TheBuiltInScenesShowThem) {
    LocalShow derby(content::load_scene("derby").scene);
    for (const EffectMaterial material : {kCloth, kRope}) EXPECT_GT(drawn_area(derby.run(), material), 1);
    LocalShow sandbox(content::load_scene("sandbox").scene);
    for (int i = 0; i < 235; ++i) sandbox.step();
    const EffectsFrame& frame = sandbox.run(15);
    for (const EffectMaterial material : {kCloth, kGlass, kCrack, kShard, kRope, kDebris}) {
        EXPECT_GT(drawn_area(frame, material), 0) << static_cast<int>(material);
    }
}

TEST(SceneEffects, MistakesAreNamed) {
    const std::vector<std::pair<const char*, const char*>> cases = {
        {R"(cloth = [{ name = "a", fabric = "canvass" }])", "canvas"},
        {R"(cloth = [{ name = "a", on = "pole" }])", "nothing is named"},
        {R"(cloth = [{ name = "a", on = "ground", part = "top" }])", "no named groups"},
        {R"(cloth = [{ name = "a", pins = [[16, 0]] }])", "pins"},
        {R"(fabric.thin = { density = 0 })", "density"},
        {R"(rope = [{ name = "a", points = [[0, 1, 0]] }])", "tail"},
        {R"(vehicle = [{ name = "a", type = "sedan", panes.bonnet = "plate" }])", "not a glass group"},
        {R"(pane = [{ name = "a" }])", "size"}};
    for (const auto& [text, cause] : cases) {
        EXPECT_THAT(content::refusal_of([scene = text] { scene_on_ground(scene); }),
                    ::testing::AllOf(HasSubstr("scene.toml:1"), HasSubstr(cause)));
    }
}

TEST(SceneEffects, ADamagedDefinitionIsLeftOutOrStaysFinite) {
    const sim::Scene whole = scene_on_ground(R"(
        [[body]]
        name = "box"
        shape = { box = [1, 1, 1] }
        cloth = [{ resolution = [4, 4], slack = 0.1, edges = [{ from = [0, 3], to = [3, 3], length = 1 }] }]
        rope = [{ points = [[0, 2, 0], { position = [2, 2, 0], on = "ground" }], tail = 1 }]
        )");
    sim::Random random{1};
    for (int round = 0; round < 150; ++round) {
        sim::Scene scene = whole;
        std::vector<std::uint8_t>& bytes = scene.assets.back().content.get<sim::EffectsAsset>().encoded;
        bytes[random.below(static_cast<std::uint32_t>(bytes.size()))] ^=
            static_cast<std::uint8_t>(1U << random.below(8));
        LocalShow show(scene);
        for (const EffectVertex& vertex : show.run(3).vertices) {
            ASSERT_TRUE(std::isfinite(vertex.position[0] + vertex.position[1] + vertex.position[2])) << round;
        }
    }
}

}  // namespace
}  // namespace crumple::client
