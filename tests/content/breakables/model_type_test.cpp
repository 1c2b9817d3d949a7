// Types that come from models: fractured in a scene, baked to a file, or made of named nodes.
#include <set>

#include <gmock/gmock.h>

#include "content/breakables/baked_file.h"
#include "content/breakables/breakable_table.h"
#include "content/looks/glb_writer.h"
#include "protocol/codec/flat.h"
#include "sim/breakables/breakable_type.h"
#include "tests/content/breakables/site.h"
#include "tests/content/support/meshes.h"

namespace crumple::content {
namespace {

using ::testing::HasSubstr;

class ModelTypes : public ::testing::Test {
protected:
    std::string model(const std::string& text) const { return scratch.write("model é.obj", text).string(); }

    static protocol::TypeFile baked(const std::string& file, const std::string& keys) {
        return bake_model({"request", {}, parse_toml(fmt::format("mesh = '{}'\n{}", file, keys), "request")}).file;
    }
    std::string saved(const protocol::Bytes& bytes, const std::string& name = "arch.crtype") const {
        return scratch.write(name, std::string(bytes.begin(), bytes.end())).string();
    }
    static std::string of_type(const std::string& file) {
        return fmt::format("[[breakable]]\nname = 'wall'\ntype = '{}'\n", file);
    }
    std::string gateway(const std::string& groups) const {
        const std::string file =
            model(as_obj("arch", arch_mesh()) + as_obj("gate", box_mesh({-1.03, 0.1, 0.2}, {1.03, 1.9, 0.3})) +
                  as_obj("lamp.1", box_mesh({-1.8, 3, 0.1}, {-1.6, 3.4, 0.3})) +
                  as_obj("lamp.2", box_mesh({1.6, 3, 0.1}, {1.8, 3.4, 0.3})));
        return of_type("gateway") + fmt::format("[types.gateway]\nshape = {{ mesh = '{}' }}\n{}\n", file, groups);
    }
    static sim::Blueprint blueprint_of(const Site& site) {
        return sim::Blueprint(site.scene.assets.back().content.get<sim::BreakableType>());
    }
    static protocol::Look look_of_scene(const std::string& text) {
        const Document document{"scene", {}, parse_toml(text, "scene")};
        SceneBuilder builder(document);
        read_type(builder.root()["breakable"].items().at(0), builder);
        return protocol::decode<protocol::Look>(content_of(builder.looks().take_for_type("any").blobs.at(0)));
    }

    Scratch scratch;
};

TEST_F(ModelTypes, ABakedFileBreaksAsItsMeshDoesInAScene) {
    const std::string file = model(as_obj("arch", arch_mesh()));
    const std::string in_scene = fmt::format(
        "[[breakable]]\nname = 'wall'\nshape = {{ mesh = '{}' }}\nmaterial = 'wood'\nfracture = {{ pieces = 20 }}\n",
        file);
    const std::string from_file =
        of_type(saved(write_type_file(baked(file, "pieces = 20\nmaterial = 'wood'")), "any name"));
    Site first(in_scene);
    Site second(from_file);
    EXPECT_NEAR(first.mass("wall"), 4 * 600, 5);
    EXPECT_FALSE(first.blocks(0, 1));
    EXPECT_FALSE(second.blocks(0, 1));
    for (Site* site : {&first, &second}) {
        EXPECT_TRUE(site->blocks(1.5, 1));
        site->command(explosion({0, 1, 0}, 3, 4, 5000));
        site->run(0.5);
    }
    EXPECT_GT(first.bodies("wall").size(), 15U);
    EXPECT_EQ(first.world.hash(), second.world.hash());
    EXPECT_EQ(look_of_scene(in_scene), look_of_scene(from_file));

    EXPECT_NEAR(Site(from_file + "material = 'concrete'").mass("wall"), 4 * 2400, 20);
    EXPECT_NEAR(Site(from_file + "[preset.wood]\ndensity = 900").mass("wall"), 4 * 900, 10);
}

TEST_F(ModelTypes, EachOfAModelsMaterialsCanHaveAPreset) {
    scratch.write("kit.mtl", "newmtl stone\nnewmtl plank\n");
    const std::string file = model("mtllib kit.mtl\nusemtl stone\n" + as_obj("hut", box_mesh({0, 0, 0}, {2, 1, 1})) +
                                   "usemtl plank\n" + as_obj("hut", box_mesh({0, 1, 0}, {2, 1.5, 1})));
    const auto hut = [&](std::string_view groups) {
        return of_type("hut") + fmt::format(
                                    "[types.hut]\nshape = {{ mesh = '{}' }}\nmaterial = 'concrete'\n"
                                    "fracture = {{ pieces = 6 }}\ngroup = [{}]\n",
                                    file, groups);
    };
    const std::string planks = "{ materials = 'pl*', material = 'wood', fracture = { pieces = 4 } }";
    Site site(hut(planks));
    EXPECT_NEAR(site.mass("wall"), 2 * 2400 + 600, 50);
    site.command(R"({"delete": {"target": "wall", "group": "plank"}})");
    EXPECT_NEAR(site.mass("wall"), 2 * 2400, 50);
    EXPECT_THAT(refusal_of([&] { Site::load(hut(planks + "," + planks)); }), HasSubstr("which other groups leave"));
}

TEST_F(ModelTypes, AHouseOfOpenShellsHasItsRealVolumeAndShowsOnlyItsModel) {
    // Four walls with no floor or ceiling, under a hollow-curved roof that lacks its underside and one gable.
    std::string text =
        "v -1.5 0 -2\nv 1.5 0 -2\nv 1.5 2.4 -2\nv -1.5 2.4 -2\nv -1.5 0 2\nv 1.5 0 2\nv 1.5 2.4 2\n"
        "v -1.5 2.4 2\nf 4 3 2 1\nf 5 6 7 8\nf 2 3 7 6\nf 4 1 5 8\n";
    for (const double z : {-2.1, 2.1}) {
        for (const char* xy : {"-1.8 2.4", "-1 2.6", "-0.4 3.2", "0 4.2", "0.4 3.2", "1 2.6", "1.8 2.4"})
            text += fmt::format("v {} {}\n", xy, z);
    }
    for (int i = 9; i < 15; ++i) text += fmt::format("f {} {} {} {}\n", i, i + 7, i + 8, i + 1);
    text += "f 9 10 11 12 13 14 15\n";
    const std::string house = fmt::format("[[breakable]]\nname = 'wall'\nshape = {{ mesh = '{}' }}\n", model(text));
    const double gable = 2 * (0.8 * 0.1 + 0.6 * 0.5 + 0.4 * 1.3);
    EXPECT_NEAR(Site(house).mass("wall") / 1800, 3 * 4 * 2.4 + gable * 4.2, 0.3);

    // The model has no material, so all but its one stand-in are for the inside.
    const protocol::Look look = look_of_scene(house);
    std::set<std::uint32_t> shown;
    for (const protocol::LookMesh& mesh : look.meshes) {
        if (!look.materials[mesh.material].interior) shown.insert(mesh.material);
    }
    EXPECT_EQ(shown.size(), 1U);
}

TEST_F(ModelTypes, AFileOfTheFirstFormatStillLoads) {
    const Site site(of_type(CRUMPLE_SOURCE_DIR "/tests/content/breakables/data/format_1.crtype"));
    EXPECT_EQ(blueprint_of(site).size(), 5U);
    EXPECT_NEAR(site.mass("wall"), 2400, 5);
}

TEST_F(ModelTypes, ADamagedFileIsRefusedByName) {
    const std::string file = model(as_obj("cube", box_mesh({}, {1, 1, 1})));
    protocol::TypeFile type = baked(file, "pieces = 2");
    const protocol::Bytes good = write_type_file(type);
    for (std::size_t at = 0; at < good.size(); at += at < 40 ? 1 : 13) {
        protocol::Bytes changed = good;
        changed[at] ^= 0x55;
        EXPECT_THROW(protocol::read_type_file(changed), InputError) << at;
        EXPECT_THROW(protocol::read_type_file(protocol::ByteView(good).first(at)), InputError) << at;
    }
    const auto refusal = [&](const std::string& path) { return refusal_of([&] { Site::load(of_type(path)); }); };
    EXPECT_THAT(refusal(saved({good.begin(), good.end() - 1})), HasSubstr("arch.crtype: is cut short"));
    EXPECT_THAT(refusal(saved({})), HasSubstr("arch.crtype: is not a baked breakable type"));
    protocol::Bytes later = good;
    later[8] = 2;
    EXPECT_THAT(refusal(saved(later)), HasSubstr("has format 2"));
    type.type.bonds[0].b = 77;
    EXPECT_THAT(refusal(saved(write_type_file(type))), HasSubstr("arch.crtype: a bond must"));
    EXPECT_THAT(refusal(file), HasSubstr("is a model"));
}

TEST_F(ModelTypes, TheGlbHasANamedNodeForEachPieceAndAnInteriorMaterial) {
    const std::string texture = scratch.write("inside.png", "\x89PNG and so on").string();
    const protocol::TypeFile file =
        baked(model(as_obj("arch", arch_mesh())),
              fmt::format("pieces = 9\nlevels = 2\ninterior_colour = '#80ff00'\ninterior_texture = '{}'", texture));
    const Model read =
        load_model(scratch.write("out.glb", write_glb(sim::Blueprint(file.type), file.look, "the \"arch\"")));
    ASSERT_EQ(read.nodes.size(), file.type.groups.size());
    EXPECT_EQ(read.nodes[0].name, "the \"arch\"");
    EXPECT_LT(length(read.bounds().min - Vec3d{-2, 0, 0}) + length(read.bounds().max - Vec3d{2, 3, 0.5}), 1e-4);
    for (const ModelNode& node : std::span(read.nodes).subspan(1)) {
        EXPECT_TRUE(node.name.starts_with(node.mesh.triangles.empty() ? "chunk_" : "piece_")) << node.name;
    }
    const auto inside = std::ranges::find(read.materials, "brick interior", &ModelMaterial::name);
    ASSERT_NE(inside, read.materials.end());
    EXPECT_NEAR(inside->colour[0], 0.21586, 1e-4);
    EXPECT_EQ(read.images.at(inside->image.value()).bytes, "\x89PNG and so on");
}

TEST_F(ModelTypes, AChunkComesOffWholeAndBreaksAgain) {
    // Aloft and far from the blast, so that no chunk hits the ground or another.
    Site site(replaced(wall("6, 3, 0.3", 64, 1, "brick", 20), "seed", "levels = 2, seed"));
    site.command(explosion({0, 10, -50}, 60, 70, 500));
    EXPECT_EQ(site.bodies("wall").size(), 8U);
    site.command(explosion({0, 10, -50}, 60, 70, 1500));
    EXPECT_EQ(site.bodies("wall").size(), 64U);
    EXPECT_NEAR(site.mass("wall"), 9720, 10);
}

TEST_F(ModelTypes, NamedNodesAreGroupsThatGoWithTheNearestPiece) {
    const std::string text = gateway(R"(fracture = { pieces = 30 }
        group = [{ nodes = "gate", material = "wood", fracture = { pieces = 5, pattern = "splinter" } },
                 { nodes = "lamp*", mass = 3, strength = 50 }])");
    Site site(text);
    EXPECT_NEAR(site.mass("wall"), 4 * 1800 + 0.37 * 600 + 6, 25);
    EXPECT_TRUE(site.blocks(0, 1));
    site.command(R"({"delete": {"target": "wall", "group": "gate"}})");
    EXPECT_FALSE(site.blocks(0, 1));

    const sim::Blueprint blueprint = blueprint_of(site);
    const sim::GroupIndex under_lamp = blueprint.group(blueprint.find("lamp.2")).parent;
    EXPECT_LT(length(to_double(blueprint.node(under_lamp).moments.centre) - Vec3d{1.7, 3, 0.2}), 0.6);
    site.command(R"({"break_off": {"target": "wall", "group": "lamp.1"}})");
    EXPECT_NEAR(to_double(site.body("wall/lamp.1").mass), 3, 0.001);
    EXPECT_LT(length(site.position("wall/lamp.1") - Vec3d{-1.7, 3.2, 0.2}), 0.02);

    std::set<std::uint32_t> drawn;
    for (const protocol::LookMesh& mesh : look_of_scene(text).meshes) drawn.insert(mesh.part.index);
    for (const sim::GroupIndex group : blueprint.subtree(0))
        EXPECT_EQ(drawn.contains(group), blueprint.node(group).is_solid());
}

TEST_F(ModelTypes, EveryNodeCanBeAGroup) {
    Site site(gateway("group = [{ nodes = '*' }]"));
    EXPECT_EQ(blueprint_of(site).size(), 5U);
    site.command(R"({"break_off": {"target": "wall", "group": "gate"}})");
    site.run(0.5);
    EXPECT_LT(site.position("wall/gate").y, 0.92) << "it overlaps the arch in the model, but does not jam there";
    EXPECT_EQ(site.bodies("wall").size(), 2U);
    EXPECT_GT(site.standing_share("wall"), 0.85);

    const auto refusal = [&](const std::string& groups) { return refusal_of([&] { Site::load(gateway(groups)); }); };
    EXPECT_THAT(refusal("group = [{ nodes = 'gaet' }]"), HasSubstr("the nearest is \"gate\""));
    EXPECT_THAT(refusal("group = [{ nodes = '*' }, { nodes = 'gate' }]"), HasSubstr("fits no node that has triangles"));
    EXPECT_THAT(refusal("fracture = {}\ngroup = [{ nodes = '*' }]"), HasSubstr("has nothing to cut"));
}

TEST_F(ModelTypes, EverySharedPropFracturesAndItsRubbleSettles) {
    const std::filesystem::path folder = CRUMPLE_SOURCE_DIR "/../shared/models/props";
    if (!exists(folder)) GTEST_SKIP() << "no models at " << folder;
    for (const std::filesystem::path& file : std::filesystem::recursive_directory_iterator(folder)) {
        if (file.extension() != ".glb" && file.extension() != ".obj") continue;
        SCOPED_TRACE(file);
        Site site(of_type(saved(write_type_file(baked(file.string(), "pieces = 12\nrecentre = true")))));
        const double mass = site.mass("wall");
        site.command(explosion({0, 0.5, -0.5}, 10, 11, 1000));
        EXPECT_GE(site.bodies("wall").size(), 10U);
        EXPECT_TRUE(site.settles(20));
        EXPECT_NEAR(site.mass("wall"), mass, mass * 0.001);
        for (const sim::BodyRecord& body : site.bodies("wall")) EXPECT_GT(site.position(body).y, 0);
    }
}

}  // namespace
}  // namespace crumple::content
