// Skinned models on the client: clips, bones, cloth and dangling chains.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/client/drawing/local_scene.h"
#include "tests/content/support/stick_figure.h"

namespace crumple::client {
namespace {

using content::StickFigure;

StickFigure braided_figure() {
    StickFigure figure;
    figure.bones.insert(figure.bones.end(), {{"braid1", "Head", {0, 1.7, -0.15}},
                                             {"braid2", "braid1", {0, 1.5, -0.15}},
                                             {"braid3", "braid2", {0, 1.3, -0.15}}});
    return figure;
}

class Animation : public ::testing::Test {
protected:
    LocalScene scene_with(const std::string& keys) {
        return LocalScene(scene_of(std::string(kFloor) + "[[character]]\nname = 'person'\n" + keys, folder));
    }

    /// Looks at every tick, since a pose moves on only when it is asked for.
    static void watch(LocalScene& local, int ticks, std::string json, const std::function<void()>& look = [] {}) {
        for (int tick = 0; tick < ticks; ++tick) {
            local.run(1, std::exchange(json, {}));
            static_cast<void>(local.view.drawables());
            look();
        }
    }

    static glm::vec3 place_of(const LocalScene& local, std::string_view bone) {
        const auto [x, y, z] =
            std::ranges::find(local.view.characters().front().bones, bone, &BonePose::name)->position;
        return {static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)};
    }

    /// Of the meshes of the node so named.
    static Box box_of_node(const LocalScene& local, std::string_view node) {
        std::vector<Drawable> parts = local.drawn("person");
        std::erase_if(parts, [&](const Drawable& part) { return part.name != node; });
        return Measures(local.view, parts).box;
    }

    static glm::vec3 feet_of(const LocalScene& local) {
        return offset_between({}, local.view.find_body(local.view.characters().front().body)->position);
    }

    content::Scratch folder;
    std::string run_ahead = R"({"walk": {"target": "person", "velocity": [0, 0, 6]}})";
    std::string halt = R"({"walk": {"target": "person"}})";
};

TEST_F(Animation, TheSkinFollowsTheRagdollDown) {
    LocalScene local = scene_with(fmt::format("model = '{}'", braided_figure().write(folder)));
    watch(local, 5, "");
    EXPECT_NEAR(Measures(local.view, local.drawn("person")).box.high[1], 1.8, 0.05);
    watch(local, 20, run_ahead);
    watch(local, 180, R"({"ragdoll": {"target": "person"}})");
    const Box box = Measures(local.view, local.drawn("person")).box;
    EXPECT_LT(box.high[1], 0.7);
    EXPECT_GT(box.low[2], 1);
}

TEST_F(Animation, ADanglingChainSwingsKeepsItsLengthAndComesToRest) {
    const std::string file = braided_figure().write(folder);
    LocalScene stiff = scene_with(fmt::format("model = '{}'", file));
    LocalScene loose = scene_with(fmt::format("model = {{ mesh = '{}', dangling = ['braid1'] }}", file));
    float swing = 0;
    float widest = 0;
    const auto play = [&](int ticks, std::string json) {
        watch(loose, ticks, json, [&] {
            watch(stiff, 1, std::exchange(json, {}));
            swing = length(place_of(loose, "braid3") - place_of(stiff, "braid3"));
            widest = std::max(widest, swing);
            ASSERT_NEAR(length(place_of(loose, "braid3") - place_of(loose, "braid2")), 0.2, 0.005);
        });
    };
    play(5, "");
    play(30, run_ahead);
    EXPECT_GT(widest, 0.05);
    play(180, halt);
    EXPECT_LT(swing, 0.02);
}

TEST_F(Animation, ACapeStreamsBehindARunnerWithinItsRadiusAndHangsAgain) {
    LocalScene local = scene_with("cape = '#b02030'");
    const auto trail = [&] {
        std::vector<Drawable> cape = local.drawn("person");
        std::erase_if(cape,
                      [&](const Drawable& part) { return local.view.find_material(part.material)->name != "cape"; });
        EXPECT_EQ(cape.size(), 1U);
        return place_of(local, "chest")[2] - Measures(local.view, cape).box.low[2];
    };
    watch(local, 90, "");
    const float hanging = trail();
    watch(local, 90, run_ahead, [&] { ASSERT_LT(trail(), hanging + 1.1); });
    EXPECT_GT(trail(), hanging + 0.2);
    watch(local, 240, halt);
    EXPECT_NEAR(trail(), hanging, 0.08);
}

TEST_F(Animation, ARagdollBeginsInThePoseThatWasDrawn) {
    for (const char* how : {R"("velocity": [0, 0, 1.5])", R"("velocity": [0, 0, 5])",
                            R"("velocity": [3, 0, 0], "aim": [0, 30])", R"("velocity": [0, 0, -3], "aim": [0, 0])"}) {
        LocalScene local = scene_with("");
        watch(local, 110, fmt::format(R"({{"walk": {{"target": "person", {}}}}})", how));
        const std::vector<BonePose> drawn(local.view.characters().front().bones.begin(),
                                          local.view.characters().front().bones.end());
        local.run(1, R"({"ragdoll": {"target": "person"}})");
        for (const Body& limb : local.view.bodies()) {
            const auto bone = std::ranges::find(drawn, limb.part, &BonePose::name);
            if (bone == drawn.end()) continue;
            // It has had a tick to move on.
            const glm::vec3 joint = offset_between(bone->position, frame_of(limb).to_world(to_glm(bone->rest)));
            EXPECT_LT(length(joint - to_glm(limb.velocity) / 60.F), 0.1F) << how << " " << limb.part;
        }
        EXPECT_EQ(local.view.bodies().size(), 23U);
    }
}

TEST_F(Animation, ItStrafesWithItsLegsAndLooksWithItsHead) {
    LocalScene local = scene_with("");
    const auto ahead_of = [&](std::string_view bone) {
        return to_rotation(std::ranges::find(local.view.characters().front().bones, bone, &BonePose::name)->rotation) *
               kForward;
    };
    watch(local, 40, R"({"walk": {"target": "person", "velocity": [1.5, 0, 0], "aim": [0, 40]}})");
    Box stride;
    watch(local, 60, "", [&] { stride.include(place_of(local, "left_foot") - feet_of(local)); });
    EXPECT_GT(stride.size().x, 2 * stride.size().z);
    EXPECT_GT(ahead_of("chest").z, 0.98);
    EXPECT_NEAR(ahead_of("head").y, 0.5, 0.1);
}

TEST_F(Animation, ItBendsItsKneesOnLandingByHowFarItFell) {
    float least_before = 1;
    for (const double height : {0.02, 0.6, 2.}) {
        LocalScene local = scene_with(fmt::format("position = [0, {}, 0]", height));
        float least = 1;
        watch(local, 90, "", [&] { least = std::min(least, place_of(local, "pelvis").y); });
        EXPECT_LT(least, least_before - 0.03F) << height;
        EXPECT_NEAR(place_of(local, "pelvis").y, 0.93, 0.02);
        least_before = least;
    }
}

TEST_F(Animation, AGamesClipMovesTheUpperHalfAndWhatIsAttachedForOneWhoJoinsLateToo) {
    StickFigure figure;
    figure.clips = {{"raise", "LeftArm", 1}};
    const content::LoadedScene loaded =
        scene_of(fmt::format("{}[[character]]\nname = 'person'\nmodel = {{ mesh = '{}', extra_clips = ['raise'] }}\n"
                             "[[body]]\nname = 'torch'\nshape.sphere = 0.05\nposition = [3, 1, 0]",
                             kFloor, figure.write(folder)),
                 folder);
    LocalScene local(loaded);
    LocalScene late(loaded);
    for (
        const std::string& json :
        {std::string(R"({"animate": {"target": "person", "clip": "raise", "upper": true, "hold": true}})"),
         std::string(
             R"({"attach_to_bone": {"target": "person", "body": "torch", "bone": "LeftHand", "position": [0.1, 0, 0]}})"),
         run_ahead}) {
        watch(local, 45, json);
        late.run(45, json);
    }
    late.rejoin();
    const glm::vec3 arm = place_of(local, "LeftHand") - place_of(local, "LeftArm");
    EXPECT_NEAR(std::atan2(arm.y, arm.x), 1, 0.02);
    EXPECT_LT(length(offset_between({}, local.drawn("torch").front().position) - place_of(local, "LeftHand") -
                     normalize(arm) * 0.1F),
              0.005);
    EXPECT_LT(length(place_of(late, "LeftHand") - place_of(local, "LeftHand")), 0.1);
    Box stride;
    watch(local, 40, "", [&] { stride.include(place_of(local, "LeftFoot") - feet_of(local)); });
    EXPECT_GT(stride.size().z, 0.5);
    watch(local, 40, R"({"animate": {"target": "person", "upper": true}})");
    EXPECT_LT(place_of(local, "LeftHand").y, place_of(local, "LeftArm").y);
}

TEST_F(Animation, AnArmThatIsHitSwingsBackAndRecovers) {
    LocalScene local = scene_with("");
    watch(local, 10, "");
    const float rest = place_of(local, "left_hand").z;
    watch(local, 8,
          R"({"impact": {"target": "person", "point": [0.27, 1.05, 0.15], "direction": [0, 0, -1], "speed": 0.5}})");
    EXPECT_LT(place_of(local, "left_hand").z, rest - 0.08F);
    watch(local, 40, "");
    EXPECT_NEAR(place_of(local, "left_hand").z, rest, 0.02);
}

TEST_F(Animation, ClothFeelsTheWindByItsFabricAndStopsAtAWall) {
    const auto trail = [&](std::string_view fabric, std::string_view more) {
        LocalScene local = scene_with(fmt::format(
            "cape = {{ colour = '#b02030', fabric = {{ density = {} }} }}\n[world]\nwind = [0, 0, -8]\ngusts = 0\n{}",
            fabric, more));
        watch(local, 70, "");
        return -box_of_node(local, "cape").low.z;
    };
    EXPECT_GT(trail("0.2", ""), 0.7);
    EXPECT_LT(trail("30", ""), 0.4);
    EXPECT_LT(
        trail("0.2", "[[body]]\nname = 'wall'\nmotion = 'static'\nshape.box = [4, 4, 1]\nposition = [0, 2, -0.9]"),
        0.41);
}

TEST_F(Animation, PaintHoldsClothAndACoarseMeshMovesAFineOne) {
    StickFigure figure;
    figure.sheets = {{"coarse", -0.2, 7, 4}, {"fine", -0.2, 13}};
    LocalScene local =
        scene_with(fmt::format("model = {{ mesh = '{}', cloth = [{{ mesh = 'coarse', drawn_mesh = 'fine', reach = 1 "
                               "}}] }}\n[world]\nwind = [0, 0, -20]\ngusts = 0",
                               figure.write(folder)));
    watch(local, 1, "");
    const Box start = box_of_node(local, "fine");
    watch(local, 40, "");
    EXPECT_TRUE(box_of_node(local, "coarse").empty());
    // The upper half is painted black, and the lower streams out from there.
    EXPECT_NEAR(box_of_node(local, "fine").low.z, start.high.z - 0.33F, 0.05);
}

TEST_F(Animation, OuterClothStaysOverInner) {
    StickFigure figure;
    figure.sheets = {{"inner", -0.2}, {"outer", -0.24}};
    // The wind would blow the light one through the heavy one.
    LocalScene local = scene_with(fmt::format(
        "model = {{ mesh = '{}', cloth_slack = 1, cloth = [{{ mesh = 'inner', fabric.density = 90 }}, 'outer'] }}\n"
        "[world]\nwind = [0, 0, 6]\ngusts = 0",
        figure.write(folder)));
    watch(local, 60, "",
          [&] { ASSERT_LT(box_of_node(local, "outer").high.z, box_of_node(local, "inner").high.z + 0.02F); });
}

TEST_F(Animation, DanglingBonesFeelTheWindByTheirSettingsAndStopAtAWall) {
    const std::string file = braided_figure().write(folder);
    const auto trail = [&](std::string_view settings, std::string_view more) {
        LocalScene local =
            scene_with(fmt::format("model = {{ mesh = '{}', dangling = [{{ bone = 'braid1', {} }}] }}\n[world]\nwind = "
                                   "[0, 0, -15]\ngusts = 0\n{}",
                                   file, settings, more));
        watch(local, 60, "");
        return place_of(local, "braid1").z - place_of(local, "braid3").z;
    };
    EXPECT_GT(trail("frequency = 1, drag = 1", ""), 0.35);
    EXPECT_LT(trail("frequency = 1, drag = 0", ""), 0.01);
    EXPECT_LT(trail("frequency = 15, drag = 1", ""), 0.08);
    EXPECT_LT(trail("frequency = 1, drag = 1",
                    "[[body]]\nname = 'wall'\nmotion = 'static'\nshape.box = [4, 4, 1]\nposition = [0, 2, -0.85]"),
              0.22);
}

}  // namespace
}  // namespace crumple::client
