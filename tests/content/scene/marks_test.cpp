// data/yard.glb is what Blender 3.4 exports from data/yard.py.
#include "content/text/files.h"
#include "sim/breakables/breakable_type.h"
#include "tests/content/scene/scene_fixture.h"

namespace crumple::content {
namespace {

class MarksTest : public SceneTest {
protected:
    /// The edit must keep the file's length.
    std::string yard(std::string_view keys = "", std::string_view from = "glTF", std::string_view to = "glTF") const {
        scratch.write("yard.glb",
                      replaced(read_file(CRUMPLE_SOURCE_DIR "/tests/content/scene/data/yard.glb", 1 << 20), from, to));
        return fmt::format(
            "prefab.post.body = [{{ name = 'pole', shape.box = [0.2, 2, 0.2], position = [0, 1, 0] }}]\n"
            "[[body]]\nname = 'yard'\nmotion = 'static'\nshape.mesh = 'yard.glb'\n{}",
            keys);
    }
};

TEST_F(MarksTest, ABlenderLevelSaysWhatItsNodesAre) {
    const LoadedScene loaded = load(yard());
    const sim::Scene& scene = loaded.scene;
    const auto pose_of = [&](std::string_view name) { return entity(scene, name).placement.pose; };
    EXPECT_EQ(scene.entities.size(), 10U);
    EXPECT_TRUE(scene.seats.empty());
    EXPECT_THAT(loaded.warnings, ::testing::ElementsAre(::testing::HasSubstr("node \"Safe\": lod: is ignored")));

    const auto& level = std::get<sim::MeshDef>(shape(scene, "yard"));
    EXPECT_EQ(level.indices.size(), 2U * 12 * 3);
    EXPECT_EQ(std::ranges::count(level.parts, level.materials.at(0).part), 12);
    EXPECT_NEAR(to_double(level.materials[0].material.friction), 0.05, 1e-4);

    EXPECT_NEAR(to_double(body(scene, "safe").mass), 400, 1e-3);
    EXPECT_THAT(entity(scene, "safe").tags, ::testing::ElementsAre("loot", "heavy"));
    EXPECT_TRUE(body(scene, "yard/Exit").traits.sensor);
    EXPECT_EQ(body(scene, "yard/Exit").traits.filter.layers, 6U);
    EXPECT_EQ(body(scene, "yard/Door").traits.locked_position.bits, 2);
    EXPECT_THAT(pose_of("yard/Hinge").position, is_at(0, 1.1, 5));
    EXPECT_TRUE(entity(scene, "yard/Hinge").kind.get<sim::JointDef>().is_placed);
    EXPECT_THAT(sim::rotate(pose_of("yard/Car").rotation, sim::kAxisZ), is_at(1, 0, 0));
    EXPECT_THAT(pose_of("yard/Posts.3").position, is_at(-1, 1, 5));

    // The wall is turned by 30 degrees, and is straight in its own frame.
    EXPECT_THAT(pose_of("yard/Wall").position, is_at(0, 0, -10));
    EXPECT_THAT(sim::rotate(pose_of("yard/Wall").rotation, sim::kAxisZ), is_at(0.5, 0, std::sqrt(0.75)));
    const auto wall = static_cast<std::size_t>(entity(scene, "yard/Wall").kind.get<sim::BreakableDef>().type);
    EXPECT_NEAR(to_double(scene.assets[wall].content.get<sim::BreakableType>().bounds.size().z), 0.3, 0.01);
}

TEST_F(MarksTest, MarksMoveWithTheirLevelAndGiveWayToPicks) {
    const sim::Scene scene =
        load(yard("position = [0, 7, 0]\nrotation = [0, 90, 0]\npicks = [{ nodes = 'Wall', skip = true }]")).scene;
    EXPECT_EQ(scene.entities.size(), 9U);
    EXPECT_THAT(entity(scene, "safe").placement.pose.position, is_at(0, 7, -5));
    EXPECT_THAT(entity(scene, "yard/Posts.3").placement.pose.position, is_at(5, 8, 1));
}

TEST_F(MarksTest, AMistakeNamesTheFileNodeAndProperty) {
    using ::testing::HasSubstr;
    EXPECT_THAT(refusal(yard("", "\"mass\"", "\"mast\"")),
                HasSubstr("yard.glb: node \"Safe\": mast: unknown key; the nearest"));
    EXPECT_THAT(refusal(yard("", "400.0", "-40.0")), HasSubstr("node \"Safe\": mass: must be a number"));
    EXPECT_THAT(refusal(yard("", "\"skip\"", "\"skop\"")), HasSubstr("node \"Guide\": crumple: must be one of"));
    EXPECT_THAT(refusal(yard("", "\"post\"", "\"past\"")), HasSubstr("node \"Posts\": prefab: no prefab is named"));
    EXPECT_THAT(refusal(yard("", "yard/Door", "yard/Deer")), HasSubstr("node \"Hinge\": body: nothing is named"));
    EXPECT_THAT(refusal(yard("", "\"van\"", "\"../\"")), HasSubstr("node \"Car\": type: \"../\" is not built in"));
}

}  // namespace
}  // namespace crumple::content
