#include <numbers>

#include "content/decompose/decompose.h"
#include "content/models/load_model.h"
#include "sim/collision/mass.h"
#include "sim/collision/shape_query.h"
#include "tests/content/scene/scene_fixture.h"

namespace crumple::content {
namespace {

using namespace sim::literals;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::Ge;
using ::testing::HasSubstr;
using ::testing::Le;

std::string obj_box(std::string_view name, std::string_view material, Vec3d low, Vec3d high, bool with_bottom = true) {
    std::string text = fmt::format("g {}\nusemtl {}\n", name, material);
    for (int i = 0; i < 8; ++i) {
        text += fmt::format("v {} {} {}\n", ((i & 1) != 0 ? high : low).x, ((i & 2) != 0 ? high : low).y,
                            ((i & 4) != 0 ? high : low).z);
    }
    text += "f -8 -6 -5 -7\nf -4 -3 -1 -2\nf -6 -2 -1 -5\nf -8 -4 -2 -6\nf -7 -5 -1 -3\n";
    return with_bottom ? text + "f -8 -7 -3 -4\n" : text;
}

/// Radius 1 with a tube of radius 0.25, lying flat.
std::string obj_ring() {
    constexpr int kSteps = 24;
    std::string text;
    const auto index = [](int i, int j) { return 1 + i % kSteps * kSteps + j % kSteps; };
    for (int i = 0; i < kSteps; ++i) {
        for (int j = 0; j < kSteps; ++j) {
            const double around = 2 * std::numbers::pi * i / kSteps;
            const double across = 2 * std::numbers::pi * j / kSteps;
            const double radius = 1 + 0.25 * std::cos(across);
            text += fmt::format("v {} {} {}\nf {} {} {} {}\n", radius * std::cos(around), 0.25 * std::sin(across),
                                radius * std::sin(around), index(i, j), index(i, j + 1), index(i + 1, j + 1),
                                index(i + 1, j));
        }
    }
    return text;
}

sim::Shape shape_of(const std::vector<sim::HullDef>& hulls) {
    sim::CompoundDef compound;
    for (const sim::HullDef& hull : hulls) compound.children.push_back({hull});
    return sim::Shape(compound);
}

/// How far a point is outside the shape.
double distance_to(const sim::Shape& shape, Vec3d point) {
    double nearest = Bounds3d::kFar;
    for (const sim::ShapeChild& child : shape.children()) {
        const sim::ShapeHit hit = sim::nearest_surface(sim::Shape(std::vector{child}), from_double<sim::Length>(point));
        nearest = std::min(nearest, to_double(hit.distance));
    }
    return nearest;
}

void expect_covered(const ModelMesh& mesh, const sim::Shape& shape) {
    const std::size_t step = 1 + mesh.vertices.size() / 200;
    for (std::size_t i = 0; i < mesh.vertices.size(); i += step) {
        ASSERT_LT(distance_to(shape, mesh.vertices[i].position), 0.01 * length(mesh.bounds().size()));
    }
}

class MeshScenes : public SceneTest {
protected:
    sim::Shape decomposed(const std::string& obj, int max_hulls = 32) const {
        const ModelMesh mesh = load_model(scratch.write("m.obj", obj)).merged();
        sim::Shape shape = shape_of(decompose(mesh, max_hulls));
        expect_covered(mesh, shape);
        return shape;
    }

    std::string level(std::string_view picks) const {
        scratch.write("art/level.obj", obj_box("lawn", "grass", {-9, -1, -9}, {9, 0, 9}) +
                                           obj_box("road", "tar", {-1, 0, -9}, {1, 0.1, 9}) + "o house\n" +
                                           obj_box("walls", "brick", {3, 0, 3}, {5, 2, 7}) +
                                           obj_box("roof", "tar", {3, 2, 3}, {5, 3, 7}) + "o gate\n" +
                                           obj_box("volume", "none", {-1, 0, 0}, {1, 4, 1}));
        return fmt::format(
            "[[body]]\nname = \"town\"\nmotion = \"static\"\nshape = {{ mesh = \"art/level.obj\" }}\nposition = [100, "
            "0, 0]\n"
            "rotation = [0, 90, 0]\nrestitution = 0.5\npicks = [{}]",
            picks);
    }
};

TEST_F(MeshScenes, AConvexMeshIsOneHullEvenWithoutItsBottom) {
    for (const bool closed : {true, false}) {
        const sim::Shape box = decomposed(obj_box("a", "m", {0, 0, 0}, {1, 2, 3}, closed));
        EXPECT_EQ(box.children().size(), 1U);
        EXPECT_NEAR(to_double(sim::volume_of(box)), 6, 1e-3);
    }
}

TEST_F(MeshScenes, AnArchKeepsItsOpeningAtAnySize) {
    for (const double unit : {0.02, 1.0, 15.0}) {
        const auto box = [&](Vec3d low, Vec3d high) { return obj_box("a", "m", low * unit, high * unit, false); };
        const sim::Shape arch =
            decomposed(box({0, 0, 0}, {1, 3.5, 1}) + box({3, 0, 0}, {4, 3.5, 1}) + box({0, 3, 0}, {4, 4, 1}));
        EXPECT_THAT(to_double(sim::volume_of(arch)) / (unit * unit * unit), AllOf(Ge(9.5), Le(11)));
        EXPECT_GT(distance_to(arch, Vec3d{2, 1.5, 0.5} * unit), 0.85 * unit);
        EXPECT_LE(arch.children().size(), 8U);
    }
}

TEST_F(MeshScenes, ARingKeepsItsHoleAndACupItsHollow) {
    const sim::Shape ring = decomposed(obj_ring());
    EXPECT_GT(distance_to(ring, {}), 0.6);
    EXPECT_NEAR(to_double(sim::volume_of(ring)), 1.21, 0.2);
    EXPECT_EQ(decomposed(obj_ring(), 3).children().size(), 3U);

    const auto wall = [](Vec3d low, Vec3d high) { return obj_box("a", "m", low, high); };
    const sim::Shape cup =
        decomposed(wall({0, 0, 0}, {2, 0.1, 2}) + wall({0, 0, 0}, {0.1, 2, 2}) + wall({1.9, 0, 0}, {2, 2, 2}) +
                   wall({0, 0, 0}, {2, 2, 0.1}) + wall({0, 0, 1.9}, {2, 2, 2}));
    EXPECT_GT(distance_to(cup, {1, 1, 1}), 0.8);
}

TEST_F(MeshScenes, ASheetIsGivenAThickness) {
    EXPECT_NEAR(to_double(sim::volume_of(decomposed("v 0 0 0\nv 2 0 0\nv 0 0 1\nf 1 2 3"))), 0.004, 0.0005);
}

TEST_F(MeshScenes, ADynamicMeshBecomesHullsAndAStaticOneTriangles) {
    scratch.write("ring é.obj", obj_ring());
    const LoadedScene loaded = load(R"(body = [
        { name = "loose", shape = { mesh = "ring é.obj", scale = 2, up = "z", hulls = 8 } },
        { name = "fixed", shape = { mesh = "ring é.obj", scale = 2, up = "z" }, motion = "static" }])");
    EXPECT_EQ(std::get<sim::CompoundDef>(shape(loaded.scene, "loose")).children.size(), 8U);
    EXPECT_EQ(std::get<sim::MeshDef>(shape(loaded.scene, "fixed")).indices.size(), 3U * 1152);
    ASSERT_EQ(loaded.models.size(), 1U);
    EXPECT_EQ(loaded.models[0].file, "ring é.obj");
    EXPECT_EQ(loaded.models[0].triangles, 1152U);
    EXPECT_LT(length(loaded.models[0].size - Vec3d{5, 5, 1}), 1e-6);
    EXPECT_THAT(refusal(R"(body = [{ name = "a", shape = { mesh = "ring é.obj", scale = 1e5 } }])"),
                HasSubstr("1: body.shape.mesh: "));
}

TEST_F(MeshScenes, PicksSkipPaintAndPlace) {
    const sim::Scene scene = load(level(R"(
        { nodes = "roof", skip = true },
        { nodes = "h*", body = { mass = 5 } },
        { nodes = ["gate"], sensor = true },
        { materials = "tar", surface = "asphalt", friction = 1 })"))
                                 .scene;
    ASSERT_EQ(scene.entities.size(), 3U);

    const auto& mesh = std::get<sim::MeshDef>(shape(scene, "town"));
    ASSERT_EQ(mesh.parts.size(), 24U);
    const sim::Shape town(mesh);
    const sim::Material& road = town.material_of(mesh.parts.back(), {});
    EXPECT_EQ(scene.settings.surfaces.at(static_cast<std::size_t>(road.surface)), "asphalt");
    EXPECT_TRUE(road.friction == 1_tuning && road.restitution == 0.5_tuning);
    EXPECT_EQ(mesh.parts.front(), 0);

    EXPECT_THAT(entity(scene, "town/house").placement.pose.position, is_at(105, 0, -4));
    EXPECT_THAT(sim::rotate(entity(scene, "town/house").placement.pose.rotation, sim::kAxisZ), is_at(1, 0, 0));
    EXPECT_THAT(sim::Shape(shape(scene, "town/house")).bounds().high, is_at(1, 2, 2));
    EXPECT_TRUE(body(scene, "town/house").mass == 5_kg);
    EXPECT_TRUE(body(scene, "town/gate").traits.sensor);
    EXPECT_NEAR(to_double(sim::volume_of(sim::Shape(shape(scene, "town/gate")))), 8, 1e-3);
}

TEST_F(MeshScenes, MistakesInPicksAreNamed) {
    EXPECT_THAT(refusal(level(R"({ nodes = "hose", skip = true })")),
                HasSubstr("8: body.picks.nodes: no node fits \"hose\"; the nearest is \"house\""));
    EXPECT_THAT(refusal(level(R"({ nodes = "*", skip = true })")), HasSubstr("leave no triangles"));
    EXPECT_THAT(refusal(level(R"({ nodes = "road" })")), HasSubstr("needs one of skip, sensor"));
    EXPECT_THAT(refusal(level(R"({ nodes = "road", skip = true, friction = 1 })")),
                HasSubstr("friction: cannot go with skip"));
    EXPECT_THAT(refusal(level(R"({ nodes = "road", body = { mass = -1 } })")),
                HasSubstr("8: body.picks.body.mass: must be"));
    EXPECT_THAT(load(level(R"({ nodes = "road", skip = true }, { nodes = "road", sensor = true })")).warnings,
                ElementsAre(HasSubstr("makes nothing")));
}

TEST_F(MeshScenes, AShapeCanBeOneNodeOfAModel) {
    const std::string text = replaced(level(""), "level.obj\"", "level.obj\", node = \"house\"");
    EXPECT_EQ(std::get<sim::MeshDef>(shape(load(text).scene, "town")).indices.size(), 3U * 24);
    EXPECT_THAT(refusal(replaced(text, "house", "huose")), HasSubstr("the nearest is \"house\""));
}

TEST_F(MeshScenes, EverySharedModelIsALevelAndEveryPropDecomposes) {
    const std::filesystem::path folder = CRUMPLE_SOURCE_DIR "/../shared/models";
    if (!exists(folder)) GTEST_SKIP() << "no models at " << folder;
    for (const std::filesystem::path& file : std::filesystem::recursive_directory_iterator(folder)) {
        if (file.extension() != ".gltf" && file.extension() != ".glb" && file.extension() != ".obj") continue;
        SCOPED_TRACE(file);
        EXPECT_EQ(refusal(fmt::format("[[body]]\nname = \"a\"\nmotion = \"static\"\nshape = {{ mesh = '{}' }}",
                                      file.string())),
                  "accepted");
        if (file.parent_path().parent_path().filename() != "props") continue;
        const ModelMesh mesh = load_model(file).merged();
        expect_covered(mesh, shape_of(decompose(mesh, 32)));
    }
}

}  // namespace
}  // namespace crumple::content
