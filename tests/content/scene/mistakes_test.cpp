#include "content/reading/mistakes.h"

#include <cctype>
#include <random>

#include "tests/content/scene/scene_fixture.h"

namespace crumple::content {
namespace {

class MistakesTest : public SceneTest {
protected:
    /// "LINE: KEY" of each.
    std::vector<std::string> places_in(std::string_view text) const {
        Mistakes mistakes;
        try {
            load(text);
        } catch (const InputError& error) {
            mistakes.add(error);
        }
        std::vector<std::string> places;
        for (const std::string& message : mistakes.messages()) {
            const std::string rest = replaced(message, (scratch.folder() / "scene.toml:").string(), "");
            places.push_back(rest.substr(0, rest.find(':', rest.find(':') + 1)));
        }
        return places;
    }

    static constexpr std::string_view kText = R"(wrld = 1
        world = { tick_rate = 0, gravity = [1] }
        body = [{ name = "a", shape.box = [100, 1, 100], motion = "statc", frcition = 1, restitution = 7 },
                { name = "b", shpae.box = [1, 1, 1] },
                { name = "c", shape.box = [1, -1, 1], mass = -5, colour = "red" },
                { name = "d", shape.box = [1, -1, 1] },
                { name = "e", shape.mesh = "gone.glb" }]
        joint = [{ name = "j", type = "hinge", body = "b" }, { name = "k", type = "hinge", body = "nobody" }]
        place = [{ name = "p", prefab = "none", count = 0 }, { name = "q", prefab = "x" }, { name = "r", prefab = "x" }]
        prefab.x.flag = [{ name = "f", size = [1, 99] }]
        command = [{ tick = 1, remove.target = "p.1" }, { tick = 1, remove.target = "e" },
                   { tick = 1, remove.target = "z" },
                   { tick = -1, explode = { position = [0, 0, 0], inner_radius = 5, outer_radius = -9, impulse = "x" } }]
        )";
};

TEST_F(MistakesTest, EachIsReportedOnceAndNothingThatOnlyFollowsFromOne) {
    EXPECT_THAT(places_in(kText),
                ::testing::UnorderedElementsAre(
                    "1: wrld", "2: world.tick_rate", "2: world.gravity", "3: body.motion", "3: body.frcition",
                    "3: body.restitution", "4: body.shpae", "5: body.shape.box[1]", "5: body.mass", "5: body.colour",
                    "6: body.shape.box[1]", "7: body.shape.mesh", "8: joint.body", "9: place.prefab", "9: place.count",
                    "10: prefab.x.flag.size[1]", "12: command.remove.target", "13: command.tick",
                    "13: command.explode.outer_radius", "13: command.explode.impulse"));
}

TEST_F(MistakesTest, ItStopsAtAHundredAndListsTheKeysWhenNoneIsNear) {
    std::string text;
    for (int i = 0; i < 500; ++i) text += fmt::format("[[flag]]\nname = 'f{}'\nxyzzy = 1\n", i);
    EXPECT_EQ(places_in(text).size(), Mistakes::kMost);
    EXPECT_EQ(refusal(text),
              "3: flag.xyzzy: unknown key; the known keys are colour, name, position, resolution, rotation, size, "
              "tags, wind");
}

TEST_F(MistakesTest, ADamagedSceneHasSomeExactlyWhenItIsRefusedAndItsFirstIsAmongThem) {
    const std::string good = R"(world = { tick_rate = 30, seed = 1 }
        prefab.a.body = [{ name = "b", shape.box = [1, 2, 1], mass = 5, tags = ["t"] }, { name = "c", shape.sphere = 1 }]
        prefab.a.joint = [{ name = "j", type = "hinge", body = "b", to = "c", limits = [-9, 9] }]
        place = [{ name = "p", prefab = "a", count = 2, step = [9, 0, 0] }]
        joint = [{ name = "g", type = "hinge", body = "p.1.b", gear.joint = "p.2.j" }]
        rope = [{ name = "r", points = [{ position = [0, 1, 0], on = "p.1.c" }], tail = 1 }]
        command = [{ tick = 1, spawn = { name = "s", like = "p.1.b" } }, { tick = 2, remove.target = "s" }])";
    ASSERT_EQ(refusal(good), "accepted");
    std::mt19937 random(3);
    for (int round = 0; round < 100; ++round) {
        std::string text = good;
        for (int i = 0; i < 3; ++i) {
            char& letter = text[random() % text.size()];
            if (std::isalnum(letter) != 0) letter = std::isdigit(letter) != 0 ? '0' : 'x';
        }
        const std::string first = refusal(text);
        const std::vector<std::string> all = places_in(text);
        ASSERT_EQ(all.empty(), first == "accepted") << text;
        EXPECT_TRUE(all.empty() ||
                    std::ranges::any_of(all, [&](const std::string& place) { return first.starts_with(place); }))
            << first;
    }
}

}  // namespace
}  // namespace crumple::content
