#include <fmt/core.h>
#include <gmock/gmock.h>
#include <meshoptimizer.h>

#include "content/looks/look_builder.h"
#include "content/models/load_model.h"
#include "tests/content/scene/scene_fixture.h"
#include "tests/content/support/gltf.h"
#include "tests/content/support/meshes.h"

namespace crumple::content {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class ModelLooks : public SceneTest {
protected:
    void SetUp() override { scratch.write("a.png", "\x89PNG pretend"); }

    Model glb(const Gltf& gltf) const { return load_model(scratch.write("m.glb", gltf.glb())); }

    Model textured(std::string_view material, std::string_view sampler = "") const {
        Gltf gltf;
        gltf.primitive = R"("attributes": {"POSITION": 0, "TEXCOORD_0": 0}, "material": 0)";
        gltf.rest +=
            fmt::format(R"(, "materials": [{{"pbrMetallicRoughness": {{"baseColorTexture": {{"index": 0}}}}, {}}}],
            "textures": [{{"source": 0, "sampler": 0}}], "samplers": [{{{}}}], "images": [{{"uri": "a.png"}}])",
                        material, sampler);
        return glb(gltf);
    }

    Model obj(std::string_view library, std::string_view statements = "usemtl m") const {
        scratch.write("m.mtl", library);
        return load_model(scratch.write(
            "m.obj", fmt::format("mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 1 1\n{}\nf 1/1 2/1 3/1\n", statements)));
    }

    static ModelMaterial used(const Model& model) {
        return model.materials.at(model.merged().triangles.at(0).material);
    }
};

TEST_F(ModelLooks, AlphaModeAndSamplerDecideAndSidesDoNot) {
    for (const std::string sides : {R"("doubleSided": true)", R"("doubleSided": false)"}) {
        EXPECT_EQ(used(textured(sides + R"(, "alphaCutoff": 0.25)")).alpha_cutoff, 0);
        EXPECT_EQ(used(textured(sides + R"(, "alphaMode": "MASK")")).alpha_cutoff, 0.5);
        EXPECT_EQ(used(textured(sides + R"(, "alphaMode": "MASK", "alphaCutoff": 0.25)")).alpha_cutoff, 0.25);
    }
    EXPECT_EQ(look_of(textured(R"("doubleSided": true)")).materials.at(0).alpha_cutoff, 0);
    const protocol::LookMaterial baked =
        look_of(textured(R"("alphaMode": "MASK")", R"("wrapS": 33071, "wrapT": 33648)")).materials.at(0);
    EXPECT_EQ(baked.alpha_cutoff, 32'768);
    EXPECT_EQ(baked.wrap_u, protocol::LookWrap::kClamp);
    EXPECT_EQ(baked.wrap_v, protocol::LookWrap::kMirror);
    EXPECT_FALSE(used(textured(R"("extensions": {"KHR_materials_transmission": {}})")).transparent);
    EXPECT_LT(used(textured(R"("extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}})")).colour[3],
              0.5);
}

TEST_F(ModelLooks, WhatIsDroppedIsNamedWithItsFile) {
    EXPECT_THAT(textured(R"("normalTexture": {"index": 0}, "emissiveFactor": [1, 0, 0])").warnings,
                ElementsAre(AllOf(HasSubstr("m.glb: left out"), HasSubstr("emission, normal maps"))));
    EXPECT_THAT(textured(R"("alphaMode": "mask")").warnings, ElementsAre(HasSubstr("materials[0].alphaMode")));
    EXPECT_THAT(textured(R"("name": "")", R"("wrapT": 7)").warnings, ElementsAre(HasSubstr("samplers[0].wrapT")));
    EXPECT_THAT(obj("newmtl m\nKd red").warnings, ElementsAre(HasSubstr("m.mtl:2: \"red\" is not a number")));
    EXPECT_THAT(obj("newmtl m\nKd 1 0").warnings, ElementsAre(HasSubstr("m.mtl:2")));
    EXPECT_THAT(obj("newmtl m\nmap_Bump a.png", "l 1 2\nusemtl m").warnings,
                ElementsAre(HasSubstr("bump maps, lines")));
    EXPECT_THAT(obj("newmtl m", "vt 0,5 0,5").warnings, ElementsAre(HasSubstr("m.obj: line 6")));
    EXPECT_THAT(obj("newmtl red", "usemtl Red").warnings,
                ElementsAre(AllOf(HasSubstr("m.obj: line 6"), HasSubstr("the nearest is \"red\""))));
}

TEST_F(ModelLooks, MtlIsReadAsExportersMeanIt) {
    for (const char* lines : {"Kd 0 0 0\nmap_Kd a.png", "map_Kd a.png #old\nKd 0 0 0"}) {
        const ModelMaterial maya = used(obj(fmt::format("newmtl m\n{}", lines)));
        EXPECT_THAT(maya.colour, ElementsAre(1, 1, 1, 1));
        EXPECT_EQ(maya.image, 0U);
    }
    EXPECT_THAT(used(obj("newmtl m\nd 0,75\nKd 0,5 0,25 0")).colour, ElementsAre(0.5, 0.25, 0, 0.75));
    EXPECT_THAT(used(obj("newmtl m\nKd 0\nTr 0.75")).colour, ElementsAre(0, 0, 0, 0.25));
    EXPECT_FALSE(used(obj("newmtl m\nd 1\nTr 0.75")).transparent);
    const Model leaf = obj("newmtl m\nmap_Kd -clamp on -s 2 3 1 -o 0.5 0 0 a.png\nmap_d a.png");
    EXPECT_THAT(leaf.warnings, IsEmpty());
    EXPECT_EQ(used(leaf).alpha_cutoff, 0.5);
    EXPECT_EQ(used(leaf).wrap_v, TextureWrap::kClamp);
    EXPECT_THAT(leaf.merged().vertices[0].uv, ElementsAre(2.5, 1 - 3));
}

TEST_F(ModelLooks, AHashBelongsToANameUnlessItBeginsAComment) {
    const std::string library =
        "newmtl Material #1\nKd 1 0 0 #red\nnewmtl Material #2 # green\nKd 0 1 0\nnewmtl #00f\nKd 0 0 1\nnewmtl a "
        "#old\nKd 0\nnewmtl b\nKd 0.5";
    EXPECT_THAT(used(obj(library, "usemtl Material #1")).colour, ElementsAre(1, 0, 0, 1));
    EXPECT_THAT(used(obj(library, "usemtl Material #2")).colour, ElementsAre(0, 1, 0, 1));
    EXPECT_THAT(used(obj(library, "usemtl #00f")).colour, ElementsAre(0, 0, 1, 1));
    EXPECT_THAT(used(obj(library, "usemtl a")).colour, ElementsAre(0, 0, 0, 1));
    EXPECT_THAT(used(obj(library, "usemtl b #grey")).colour, ElementsAre(0.5, 0.5, 0.5, 1));
    EXPECT_EQ(obj(library, "o Box #7 # a crate").nodes.at(0).name, "Box #7");
}

TEST_F(ModelLooks, MorphWeightsOfANodeOrElseItsMeshAreApplied) {
    Gltf gltf;
    gltf.add(packed_bytes<float>({0, 0, 0, 0, 0, 0, 0, 4, 0}), R"("componentType": 5126, "type": "VEC3", "count": 3)");
    gltf.primitive += R"(, "targets": [{"POSITION": 2}, {"POSITION": 0}])";
    gltf.nodes = R"({"mesh": 0}, {"mesh": 0, "weights": [1, 1]})";
    gltf.rest = R"("extras": 0)";
    const std::string json = replaced(gltf.json(""), R"({"primitives")", R"({"weights": [0.5, 0], "primitives")");
    const Model model = load_model(scratch.write("m.glb", glb_of(json, gltf.data)));
    EXPECT_EQ(model.nodes.at(0).mesh.bounds().max.y, 2 + 0.5 * 4);
    EXPECT_EQ(model.nodes.at(1).mesh.bounds().max.y, 2 + 4 + 2);
}

TEST_F(ModelLooks, MeshoptIsDecodedOrRefused) {
    // With the exponential filter, a word is an exponent of 8 bits and a mantissa of 24.
    constexpr std::array<std::uint32_t, 9> kCorners{0, 0, 0, 3, 0, 0, 0, 0x02000001, 0};
    constexpr std::array<unsigned, 3> kIndices{0, 1, 2};
    std::string vertices(meshopt_encodeVertexBufferBound(3, 12), '\0');
    vertices.resize(meshopt_encodeVertexBuffer(reinterpret_cast<unsigned char*>(vertices.data()), vertices.size(),
                                               kCorners.data(), 3, 12));
    for (const bool is_sequence : {false, true}) {
        std::string indices(256, '\0');
        auto* into = reinterpret_cast<unsigned char*>(indices.data());
        indices.resize(is_sequence ? meshopt_encodeIndexSequence(into, indices.size(), kIndices.data(), 3)
                                   : meshopt_encodeIndexBuffer(into, indices.size(), kIndices.data(), 3));
        Gltf gltf;
        gltf.data = vertices + indices;
        gltf.views = fmt::format(R"({{"buffer": 1, "byteLength": 36, "extensions": {{"EXT_meshopt_compression":
            {{"buffer": 0, "byteLength": {0}, "byteStride": 12, "count": 3, "mode": "ATTRIBUTES", "filter": "EXPONENTIAL"}}}}}},
            {{"buffer": 1, "byteOffset": 36, "byteLength": 6, "extensions": {{"EXT_meshopt_compression":
            {{"buffer": 0, "byteOffset": {0}, "byteLength": {1}, "byteStride": 2, "count": 3, "mode": "{2}"}}}}}})",
                                 vertices.size(), indices.size(), is_sequence ? "INDICES" : "TRIANGLES");
        gltf.rest += R"(, "extensionsRequired": ["EXT_meshopt_compression"])";
        EXPECT_TRUE(glb(gltf).bounds().size() == (Vec3d{3, 4, 0}));

        const auto with = [&](std::string_view from, std::string_view to) {
            Gltf changed = gltf;
            changed.views = replaced(changed.views, from, to);
            return refusal_of([&] { glb(changed); });
        };
        EXPECT_THAT(with(R"("byteStride": 12)", R"("byteStride": 6)"),
                    HasSubstr("bufferViews[0].extensions.EXT_meshopt_compression.byteStride"));
        EXPECT_THAT(with(R"("byteStride": 2)", R"("byteStride": 1)"), HasSubstr("2 or 4"));
        EXPECT_THAT(with(R"(12, "count": 3)", R"(12, "count": 2000000000)"),
                    HasSubstr("do not make the view's 36 bytes"));
        EXPECT_THAT(with("EXPONENTIAL", "QUATERNION"), HasSubstr("needs a byteStride of 8"));
        EXPECT_THAT(with(R"("byteLength": 36)", R"("byteLength": 2000000000)"), HasSubstr("limit of 512 MiB"));
        for (std::size_t at = 0; at < gltf.data.size(); ++at) {
            Gltf damaged = gltf;
            damaged.data[at] = '\xFF';
            const std::string outcome = refusal_of([&] { glb(damaged); });
            EXPECT_THAT(outcome,
                        at == 0 ? HasSubstr("damaged") : HasSubstr(outcome == "accepted" ? outcome : "m.glb: "));
        }
    }
}

TEST_F(ModelLooks, APropWeighsWhatItsMeshEnclosesHoweverThinOrTwoSided) {
    const auto kilograms = [&](const ModelMesh& mesh, std::string_view more) {
        scratch.write("prop.obj", as_obj("prop", mesh));
        return to_double(
            body(load(fmt::format("[[body]]\nname = 'prop'\nshape = {{ mesh = 'prop.obj'{} }}", more)).scene, "prop")
                .mass);
    };
    for (const double thick : {0.004, 0.02}) {
        // A seat, a back, and four legs that run into the seat.
        ModelMesh chair = box_mesh({0, 0.45, 0}, {0.5, 0.45 + thick, 0.5}) +
                          box_mesh({0, 0.45 + thick, 0}, {0.5, 0.85 + thick, thick});
        for (const double x : {0.05, 0.4}) {
            for (const double z : {0.05, 0.4})
                chair.append(box_mesh({x, 0, z}, {x + 0.02, 0.45 + thick / 2, z + 0.02}));
        }
        const double expected = 1000 * (0.5 * 0.9 * thick + 4 * 0.45 * 0.02 * 0.02);
        for (const char* hulls : {"", ", hulls = 1"})
            EXPECT_NEAR(kilograms(chair, hulls), expected, 0.02 * expected) << thick;
    }
    ModelMesh backs = box_mesh({}, {1, 1, 1});
    for (ModelTriangle& triangle : backs.triangles) std::swap(triangle.vertices[0], triangle.vertices[1]);
    EXPECT_NEAR(kilograms(box_mesh({}, {1, 1, 1}) + backs, ""), 1000, 0.1);
}

TEST_F(ModelLooks, CommonMistakesAreToldHowToMend) {
    scratch.write("big.obj", as_obj("big", box_mesh({}, {50'000, 10, 20})));
    for (const char* table : {"[[body]]\nmotion = 'static'", "[[body]]", "[[breakable]]"}) {
        EXPECT_THAT(refusal(fmt::format("{}\nname = 'm'\nshape.mesh = 'big.obj'", table)),
                    AllOf(HasSubstr("\"big.obj\" is 50000 x 10 x 20 m"), HasSubstr("scale = 0.01")));
    }
    for (const char* table : {"{\n  box = [1, 1, 1]\n}", "{\r\n  box = [1, 1, 1]\r\n}", "{ box = [1, 1, 1], }",
                              "{ box = [1, 1, 1]\n}", "{ # a crate\n}"}) {
        EXPECT_THAT(refusal(fmt::format("[[body]]\nshape = {}", table)),
                    AllOf(HasSubstr("TOML 1.0"), HasSubstr("on one line")))
            << table;
    }
}

TEST_F(ModelLooks, SharedCasesComeOutRight) {
    const std::filesystem::path cases = CRUMPLE_SOURCE_DIR "/../shared/cases/models";
    if (!exists(cases)) GTEST_SKIP() << "no cases beside the project";
    const auto material = [&](const char* name) { return used(load_model(cases / name)); };
    EXPECT_EQ(material("opaque_alpha.gltf").alpha_cutoff, 0);
    EXPECT_GT(material("mask_single_sided.gltf").alpha_cutoff, 0);
    EXPECT_EQ(material("clamp.gltf").wrap_u, TextureWrap::kClamp);
    EXPECT_THAT(material("maya.obj").colour, ElementsAre(1, 1, 1, 1));
    EXPECT_TRUE(material("maya.obj").image);
    EXPECT_LT(material("comma.obj").colour[1], 1);
    EXPECT_THAT(load_model(cases / "unknown_material.obj").warnings,
                ElementsAre(HasSubstr("unknown_material.obj: line")));
    const auto refused = [&](const char* name) { return refusal_of([&] { load_scene((cases / name).string()); }); };
    EXPECT_THAT(refused("centimetres.toml"), AllOf(HasSubstr("centimetres.obj"), HasSubstr("scale = 0.01")));
    EXPECT_THAT(refused("toml_1_1.toml"), HasSubstr("TOML 1.0"));
}

}  // namespace
}  // namespace crumple::content
