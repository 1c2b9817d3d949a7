// What shelters from a blast, and what it goes through.
#include <gtest/gtest.h>

#include "tests/content/breakables/site.h"

namespace crumple::content {
namespace {

std::string fixed_box(std::string_view name, std::string_view size, std::string_view position) {
    return fmt::format("[[body]]\nname = '{}'\nmotion = 'static'\nshape = {{ box = [{}] }}\nposition = [{}]\n", name,
                       size, position);
}

std::string crate_at(std::string_view name, double x, double y, double z) {
    return fmt::format("[[body]]\nname = '{}'\nshape = {{ box = [1, 1, 1] }}\nmass = 50\nposition = [{}, {}, {}]\n",
                       name, x, y, z);
}

std::string wall_at(std::string_view name, double x, double z, std::string_view material = "brick") {
    return fmt::format(
        "[[breakable]]\nname = '{}'\nshape = {{ box = [4, 3, 0.3] }}\nposition = [{}, 1.5, {}]\nmaterial = '{}'\n",
        name, x, z, material);
}

const std::string kWeightless = "[world]\ngravity = [0, 0, 0]\n";

TEST(Cover, AStaticWallSheltersEveryKindOfThing) {
    const std::string things = crate_at("crate", 3, 0.5, 1.5) + wall_at("inner", -4, 1.5) + R"(
        [[character]]
        name = "man"
        position = [0, 0, 1.5]
        [[vehicle]]
        name = "car"
        type = "sedan"
        position = [0.5, 0.7, 5]
        )";
    for (const bool has_wall : {true, false}) {
        Site site(things + (has_wall ? fixed_box("vault", "30, 10, 1", "0, 5, 0") : ""));
        site.run(0.5);
        site.command(explosion({0, 1, -1.5}, 6, 10, 3000));
        site.run(0.3);
        EXPECT_EQ(length(site.velocity("crate")) < 0.01, has_wall);
        EXPECT_EQ(site.all<sim::BreakEvent>().empty(), has_wall);
        EXPECT_EQ(site.bodies("man").size() == 1, has_wall);
        EXPECT_EQ(!site.body("car").dents, has_wall);
    }
}

TEST(Cover, ABlastOnOrJustInsideASurfaceActsOnThatSideAlone) {
    // A slab from z = -0.5 to 0.5 with its faces turned outwards.
    const Scratch scratch;
    const std::string slab = scratch
                                 .write("slab.obj",
                                        "v -9 0 -.5\nv 9 0 -.5\nv 9 9 -.5\nv -9 9 -.5\nv -9 0 .5\nv 9 0 .5\nv 9 9 .5\n"
                                        "v -9 9 .5\nf 4 3 2 1\nf 5 6 7 8\n")
                                 .string();
    for (const std::string& shelter :
         {fixed_box("slab", "18, 9, 1", "0, 4.5, 0"),
          fmt::format("[[body]]\nname = 'slab'\nmotion = 'static'\nshape = {{ mesh = '{}' }}\n", slab),
          wall("18, 9, 1", 40, 1, "concrete", 9) + "flags = 'no_breaking'\n"}) {
        for (const double depth : {-1.0, -0.01, 0.0, 0.01, 0.1}) {
            for (const double height : {0.0, 1.0}) {
                Site site(kWeightless + shelter + crate_at("before", 2, 1, -2) + crate_at("behind", 2, 1, 2));
                site.command(explosion({0.3, height, depth - 0.5}, 5, 8, 300));
                EXPECT_GT(length(site.velocity("before")), 5) << shelter << depth << " " << height;
                EXPECT_EQ(length(site.velocity("behind")), 0) << shelter << depth << " " << height;
            }
        }
    }
}

TEST(Cover, ARidgeOfTerrainSheltersAndItsFloorDoesNot) {
    // Level at y = 1, with a ridge 4 m high along x = 0.
    std::string samples(9 * 9 * 2, '\0');
    for (std::size_t row = 0; row < 9; ++row) samples.replace((row * 9 + 4) * 2, 2, "\xff\xff");
    const Scratch scratch;
    const std::string land = fmt::format(
        "[[body]]\nname = 'land'\nmotion = 'static'\nposition = [0, 1, 0]\n"
        "shape = {{ heightfield = '{}', size = [16, 4, 16] }}\n",
        scratch.write("land.r16", samples).string());
    for (const double height : {2.0, 1.0, 0.9}) {
        Site site(kWeightless + land + crate_at("before", -4, 1.6, 3) + crate_at("behind", 4, 1.6, 0));
        site.command(explosion({-4, height, 0}, 10, 12, 300));
        EXPECT_GT(length(site.velocity("before")), 5) << height;
        EXPECT_EQ(length(site.velocity("behind")), 0) << height;
    }
}

TEST(Cover, ABlastGoesThroughAnOpeningAndOverALowWall) {
    const auto speed_behind = [](const std::string& shelter) {
        Site site(kWeightless + shelter + crate_at("crate", 0, 1, 2));
        site.command(explosion({0, 1, -2}, 6, 8, 300));
        return site.velocity("crate").z;
    };
    // 300 N s on each square metre of a crate of 50 kg.
    EXPECT_NEAR(speed_behind(""), 6, 0.01);
    EXPECT_NEAR(speed_behind(fixed_box("a", "4, 4, 0.3", "-2.5, 2, 0") + fixed_box("b", "4, 4, 0.3", "2.5, 2, 0")), 6,
                0.01);
    EXPECT_NEAR(speed_behind(fixed_box("low", "9, 1.05, 0.3", "0, 0.525, 0")), 3, 0.5);
    // What is loose shelters only if it is too heavy to throw.
    const std::string block = "[[body]]\nname = 'block'\nshape = { box = [3, 3, 1] }\nposition = [0, 1.6, 0]\nmass = ";
    EXPECT_EQ(speed_behind(block + "20000\n"), 0);
    EXPECT_NEAR(speed_behind(block + "500\n"), 6, 0.01);
}

TEST(Cover, ABlastGoesOnThroughWhatItBreaksAndNoFurther) {
    // Listed from the back, so that the order of the bodies does not help.
    Site site("[preset.armour]\ntoughness = 1e6\n" + wall_at("fourth", 0, 3) + wall_at("third", 0, 2, "armour") +
              wall_at("second", 0, 1) + wall_at("first", 0, 0));
    site.command(explosion({0, 1.5, -1}, 7, 8, 3000));
    EXPECT_EQ(site.standing_share("first"), 0);
    EXPECT_EQ(site.standing_share("second"), 0);
    EXPECT_EQ(site.standing_share("third"), 1);
    EXPECT_EQ(site.standing_share("fourth"), 1);
}

TEST(Cover, ABlastBreaksItsWayOutOfAThickBlock) {
    Site site(wall("3, 3, 3", 60) + crate_at("crate", 0, 0.5, 3));
    site.command(explosion({0, 1.5, 0}, 5, 8, 3000));
    EXPECT_EQ(site.bodies("wall").size(), 60U);
    EXPECT_GT(site.velocity("crate").z, 5);
}

TEST(Pool, OneBlastBreaksEverythingInReachThoughItIsFull) {
    for (const char* flags : {"", "flags = 'owned'\n"}) {
        std::string text = "[world.breaking]\npool = 2\n";
        for (int i = 0; i < 5; ++i) text += wall_at(fmt::format("w{}", i), 5 * i - 10, 0) + flags;
        Site site(text);
        site.command(explosion({0, 1.5, -5}, 15, 20, 3000));
        for (int i = 0; i < 5; ++i) EXPECT_EQ(site.mass(fmt::format("w{}", i), sim::Motion::kStatic), 0) << i;
        EXPECT_EQ(site.all<sim::RetireEvent>().size(), *flags == 0 ? 4U : 0U);
        EXPECT_EQ(sim::World(site.world.snapshot()).hash(), site.world.hash());
    }
}

}  // namespace
}  // namespace crumple::content
