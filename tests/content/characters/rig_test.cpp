// Skeletons in each exporter's convention, facing each way.
#include <regex>

#include <gmock/gmock.h>

#include "content/geometry/numbers.h"
#include "content/scene/load_scene.h"
#include "crumple/error.h"
#include "sim/characters/limb_clips.h"
#include "tests/content/support/stick_figure.h"

namespace crumple::content {
namespace {

const Naming kNameless{{"a", "b", "c", "d", "e", "f#", "g#", "h#", "i#", "k#", "m#", "n#", "o#"}, {"1", "2"}};

class Rigs : public ::testing::Test {
protected:
    sim::RagdollType ragdoll_of(const StickFigure& figure, std::string_view keys = "") {
        const std::string toml =
            fmt::format("[[character]]\nname = 'c'\nmodel = {{ mesh = '{}'{} }}", figure.write(folder), keys);
        const sim::Scene scene = load_scene(folder.write("scene.toml", toml).string()).scene;
        const auto& def = scene.entities.front().kind.get<sim::CharacterDef>();
        return scene.assets[static_cast<std::size_t>(*def.ragdoll)].content.get<sim::RagdollType>();
    }

    /// Each limb has the name and the joint that it has in the other.
    static void expect_alike(const sim::RagdollType& found, const sim::RagdollType& wanted) {
        ASSERT_EQ(found.limbs.size(), wanted.limbs.size());
        for (std::size_t limb = 0; limb < found.limbs.size(); ++limb) {
            EXPECT_EQ(found.limbs[limb].name, wanted.limbs[limb].name);
            EXPECT_LT(length(to_double(found.limbs[limb].joint - wanted.limbs[limb].joint)), 0.01)
                << found.limbs[limb].name;
        }
    }

    static StickFigure turned(StickFigure figure, int quarters) {
        for (; quarters > 0; --quarters) {
            for (StickFigure::Bone& bone : figure.bones) bone.place = {bone.place.z, bone.place.y, -bone.place.x};
        }
        return figure;
    }

    static Vec3d joint_of(const sim::RagdollType& type, std::string_view limb) {
        return to_double(type.limbs[type.find(limb).value()].joint);
    }

    Scratch folder;
};

TEST_F(Rigs, EachConventionGivesTheSameLimbsWhicheverWayItFaces) {
    const sim::RagdollType wanted = ragdoll_of(StickFigure());
    ASSERT_EQ(wanted.limbs.size(), 21U);
    EXPECT_GT(joint_of(wanted, "left_hand").x, 0.7);
    EXPECT_GT(joint_of(wanted, "right_toes").z, joint_of(wanted, "right_foot").z + 0.1);
    Naming mixamo;
    mixamo.bones[2] = "Spine2";
    for (std::string& name : mixamo.bones) name.insert(0, "mixamorig:");
    const std::vector<Naming> namings{
        mixamo,
        {{"J_Bip_C_Hips", "J_Bip_C_Spine", "J_Bip_C_UpperChest", "J_Bip_C_Neck", "J_Bip_C_Head", "J_Bip_#_Shoulder",
          "J_Bip_#_UpperArm", "J_Bip_#_LowerArm", "J_Bip_#_Hand", "J_Bip_#_UpperLeg", "J_Bip_#_LowerLeg",
          "J_Bip_#_Foot", "J_Bip_#_ToeBase"},
         {"L", "R"}},
        {{"DEF-spine", "DEF-spine.001", "DEF-spine.003", "DEF-spine.004", "DEF-spine.006", "DEF-shoulder.#",
          "DEF-upper_arm.#", "DEF-forearm.#", "DEF-hand.#", "DEF-thigh.#", "DEF-shin.#", "DEF-foot.#", "DEF-toe.#"},
         {"L", "R"}},
        {{"pelvis", "spine_01", "spine_03", "neck_01", "head", "clavicle_#", "upperarm_#", "lowerarm_#", "hand_#",
          "thigh_#", "calf_#", "foot_#", "ball_#"},
         {"l", "r"}},
        {{"Hips", "Spine", "Chest", "Neck", "Head", "#Shoulder", "#UpperArm", "#LowerArm", "#Hand", "#UpperLeg",
          "#LowerLeg", "#Foot", "#Toes"}},
        // Its sides are named as one who faces it sees them.
        {.sides = {"Right", "Left"}},
        kNameless};
    for (const Naming& naming : namings) {
        for (int quarters = 0; quarters < 4; ++quarters) {
            SCOPED_TRACE(fmt::format("{}, turned {} times", naming.bones[6], quarters));
            StickFigure figure(naming);
            // Horns that reach past the hands would mislead a search by form.
            for (const double side : {1, -1}) {
                if (naming.bones != kNameless.bones)
                    figure.bones.push_back({fmt::format("horn{}", side), naming.bones[4], {0.9 * side, 1.7, 0}});
            }
            expect_alike(ragdoll_of(turned(figure, quarters)), wanted);
        }
    }
}

TEST_F(Rigs, WithoutToesItsNamesTellItsFrontUnlessTheSceneDoes) {
    Naming toeless;
    toeless.bones[12] = "";
    const auto left_of = [&](int quarters, std::string_view keys) {
        const sim::RagdollType type = ragdoll_of(turned(StickFigure(toeless), quarters), keys);
        return to_double(std::ranges::find(type.sockets, "LeftHand", &sim::LimbSocket::name)->origin.x);
    };
    for (int quarters = 0; quarters < 4; ++quarters) EXPECT_GT(left_of(quarters, ""), 0.7);
    EXPECT_LT(left_of(0, ", forward = '-z'"), -0.7);

    StickFigure lying;
    for (StickFigure::Bone& bone : lying.bones) bone.place = {bone.place.x, -bone.place.z, bone.place.y};
    expect_alike(ragdoll_of(lying), ragdoll_of(StickFigure()));
}

TEST_F(Rigs, FeetThatHangFromTheRootJoinTheLegsAndKeepTheirClips) {
    const sim::RagdollType wanted = ragdoll_of(StickFigure());
    for (const Naming& naming : {Naming{}, kNameless}) {
        StickFigure figure(naming);
        figure.bones.front().parent = "root";
        for (StickFigure::Bone& bone : figure.bones) {
            if (bone.place.y == 0.1) bone.parent = "root";
        }
        figure.clips = {{"sway", figure.bones.front().name, 0.5}};
        figure.bones.insert(figure.bones.begin(), {"root", "", {}, false});
        const sim::RagdollType type = ragdoll_of(figure, ", extra_clips = ['sway']");
        expect_alike(type, wanted);
        const auto rotations =
            rotations_of(type, sample_clip(type, *find_clip(type, "sway"), sim::Tuning::one()).turns);
        EXPECT_NEAR(to_double(rotations[*type.find("left_shin")].z), std::sin(0.25), 0.001);
        EXPECT_NEAR(to_double(rotations[*type.find("left_foot")].z), 0, 0.001);
    }
}

TEST_F(Rigs, AWalkIsKeptInPlaceAndASitterIsPutOnTheSeat) {
    StickFigure figure;
    figure.clips = {{"Walk", "Hips", 0, {0.2, 0, 1.5}}, {"Sitting", "Hips"}};
    const sim::RagdollType type = ragdoll_of(figure);
    for (const sim::Tuning phase : {sim::Tuning{}, sim::Tuning::of(1, 3), sim::Tuning::one()}) {
        EXPECT_LT(length(to_double(sample_clip(type, clip_of(sim::Gait::kWalk), phase).shift)), 0.001);
        const Vec3d pelvis =
            joint_of(type, "pelvis") + to_double(sample_clip(type, clip_of(sim::Gait::kRide), phase).shift);
        EXPECT_LT(length(pelvis - Vec3d{0, 0.09 * 1.8, 0}), 0.001);
    }
}

TEST_F(Rigs, LimbsMayBeOfOneBone) {
    for (const Naming& naming : {Naming{{"torso", "", "", "", "head", "", "arm-#", "", "", "leg-#"}, {"left", "right"}},
                                 Naming{{"a", "", "", "", "b", "", "d#", "", "", "e#"}, {"1", "2"}}}) {
        StickFigure figure(naming);
        for (StickFigure::Bone& bone : figure.bones) {
            if (bone.place.y < 1) bone.parent = "root";
        }
        figure.bones.insert(figure.bones.begin(), {"root", "", {}, false});
        const sim::RagdollType type = ragdoll_of(figure);
        EXPECT_EQ(type.limbs.size(), 6U);
        EXPECT_GT(joint_of(type, "pelvis").y, joint_of(type, "left_thigh").y);
        EXPECT_GT(joint_of(type, "head").y, joint_of(type, "right_upper_arm").y);
    }
}

TEST_F(Rigs, AdviceWorksWhenItIsFollowed) {
    // Its arms are crossed, and its bones' names say nothing.
    StickFigure figure(kNameless);
    for (StickFigure::Bone& bone : figure.bones) {
        if (bone.place.y == 1.45) bone.place = {0, bone.place.y, std::abs(bone.place.x) / 4};
    }
    std::string message;
    try {
        ragdoll_of(figure);
    } catch (const InputError& error) {
        message = error.what();
    }
    EXPECT_THAT(message, ::testing::AllOf(::testing::HasSubstr("character.model"), ::testing::HasSubstr("\"g1\"")));
    std::smatch advice;
    ASSERT_TRUE(std::regex_search(message, advice, std::regex(R"(, bones = \{.*?\})"))) << message;
    std::string keys = advice.str();
    for (const char* bone : {"g1", "g2"}) keys.replace(keys.find("BONE"), 4, bone);
    const sim::RagdollType type = ragdoll_of(figure, keys);
    for (const char* limb : {"left_upper_arm", "right_upper_arm", "left_foot"}) EXPECT_TRUE(type.find(limb)) << limb;
}

}  // namespace
}  // namespace crumple::content
