#include <random>

#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "content/models/load_model.h"
#include "content/models/polygons.h"
#include "content/text/text.h"
#include "content/text/value.h"
#include "tests/content/support/gltf.h"
#include "tests/content/support/scratch.h"

namespace crumple::content {

void PrintTo(const Vec3d& v, std::ostream* out) { *out << fmt::format("({}, {}, {})", v.x, v.y, v.z); }

namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

MATCHER_P3(is_near, x, y, z, "") { return length(arg - Vec3d{1.0 * x, 1.0 * y, 1.0 * z}) < 1e-3; }

constexpr std::string_view kPng = "\x89PNG pretend";

/// Twice the area of all triangles, as a vector along their normal.
Vec3d area_of(const ModelMesh& mesh) {
    Vec3d sum;
    for (const auto& [corners, material] : mesh.triangles) {
        const Vec3d first = mesh.vertices[corners[0]].position;
        sum = sum + cross(mesh.vertices[corners[1]].position - first, mesh.vertices[corners[2]].position - first);
    }
    return sum;
}

class Models : public ::testing::Test {
protected:
    Model load(const std::string& name, std::string_view bytes, const ModelOptions& options = {}) const {
        return load_model(scratch.write(name, bytes), options);
    }
    Model load(const Gltf& gltf, const ModelOptions& options = {}) const { return load("m.glb", gltf.glb(), options); }
    std::string refusal(const std::string& name, std::string_view bytes) const {
        return refusal_of([&] { load(name, bytes); });
    }
    std::string refusal(const Gltf& gltf) const { return refusal("m.glb", gltf.glb()); }

    Scratch scratch;
};

TEST_F(Models, GltfFindsItsBufferHoweverTheUriIsWritten) {
    const Gltf gltf;
    scratch.write("sub dir/a+b ❤.bin", gltf.data);
    scratch.write("100%25.bin", gltf.data);
    for (const std::string_view uri :
         {"sub%20dir%2Fa+b%20%E2%9D%A4.bin", "sub dir/a+b ❤.bin", "sub dir\\\\a+b ❤.bin", "100%25.bin",
          "data:application/gltf-buffer;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAAEAAAAAAAAABAAIA"}) {
        const Model model = load("m.GLTF", "\xEF\xBB\xBF" + replaced(gltf.json(uri), "\n", "\r\n"));
        EXPECT_THAT(model.bounds().size(), is_near(1, 2, 0)) << uri;
    }
    EXPECT_THAT(refusal("m.gltf", gltf.json("gone.bin")),
                AllOf(HasSubstr("m.gltf: "), HasSubstr("gone.bin: no such file")));
    EXPECT_THAT(refusal("m.gltf", gltf.json("https://example.invalid/a.bin")), HasSubstr("not a path relative"));
}

TEST_F(Models, NodeTreesPlaceInstancesAndMirroringKeepsThemFacingOut) {
    Gltf gltf;
    gltf.nodes =
        R"({"name": "root", "translation": [10, 0, 0], "rotation": [0, 0.70710678, 0, 0.70710678], "children": [1, 2]},
                    {"name": "big", "mesh": 0, "scale": [3, 1, 1]},
                    {"name": "mirrored", "mesh": 0, "matrix": [-1,0,0,0, 0,1,0,0, 0,0,1,0, 0,5,0,1]})";
    const Model model = load(gltf);
    ASSERT_EQ(model.nodes.size(), 3U);
    EXPECT_EQ(model.nodes[2].name, "mirrored");
    EXPECT_EQ(model.nodes[2].parent, 0U);
    EXPECT_THAT(model.nodes[2].frame.origin, is_near(10, 5, 0));
    EXPECT_THAT(model.bounds().min, is_near(10, 0, -3));
    EXPECT_THAT(model.bounds().max, is_near(10, 7, 1));
    EXPECT_THAT(area_of(model.nodes[1].mesh), is_near(6, 0, 0));
    EXPECT_THAT(area_of(model.nodes[2].mesh), is_near(2, 0, 0));
    EXPECT_THAT(model.nodes[2].mesh.vertices[0].normal, is_near(1, 0, 0));
}

TEST_F(Models, AVeryDeepTreeLoads) {
    constexpr int kDepth = 20'000;
    Gltf gltf;
    gltf.nodes.clear();
    for (int i = 1; i <= kDepth; ++i)
        gltf.nodes += fmt::format(R"({{"translation": [1, 0, 0], "children": [{}]}},)", i);
    gltf.nodes += R"({"mesh": 0})";
    EXPECT_THAT(load(gltf).bounds().min, is_near(kDepth, 0, 0));
}

TEST_F(Models, OnlyTheChosenSceneIsLoaded) {
    Gltf gltf;
    gltf.nodes = R"({"mesh": 0}, {"mesh": 0, "scale": [5, 5, 5]})";
    gltf.rest = R"("scene": 1, "scenes": [{"name": "small", "nodes": [0]}, {"nodes": [1]}])";
    EXPECT_THAT(load(gltf).bounds().size(), is_near(5, 10, 0));
    EXPECT_THAT(load(gltf, {.scene = "small"}).bounds().size(), is_near(1, 2, 0));
    EXPECT_THAT(refusal_of([&] { load(gltf, {.scene = "smal"}); }), HasSubstr("the nearest is \"small\""));
    gltf.rest = R"("extras": 0)";
    EXPECT_EQ(load(gltf).triangle_count(), 2U);
}

TEST_F(Models, StripsAndFansKeepOneWinding) {
    const std::string square = packed_bytes<float>({0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0});
    Gltf strip(square);
    strip.primitive = R"("attributes": {"POSITION": 0}, "mode": 5)";
    EXPECT_THAT(area_of(load(strip).merged()), is_near(0, 0, 2));
    Gltf fan(square, packed_bytes<std::uint16_t>({0, 1, 3, 2}));
    fan.primitive += R"(, "mode": 6)";
    EXPECT_THAT(area_of(load(fan).merged()), is_near(0, 0, 2));
}

TEST_F(Models, InterleavedQuantisedAndSparseDataAreRead) {
    Gltf gltf;
    gltf.add(packed_bytes<std::int16_t>({7, 0, 0, 0, 7, 32767, 0, 0, 7, 0, -32768, 0}),
             R"("componentType": 5122, "normalized": true, "type": "VEC3", "count": 3, "byteOffset": 2)", 8);
    gltf.primitive = R"("attributes": {"POSITION": 2})";
    EXPECT_THAT(load(gltf).bounds().min, is_near(0, -1, 0));
    EXPECT_THAT(load(gltf).bounds().max, is_near(1, 0, 0));

    gltf.accessors += R"(, {"componentType": 5126, "type": "VEC3", "count": 3, "sparse": {"count": 2,
        "indices": {"bufferView": 1, "byteOffset": 2, "componentType": 5123}, "values": {"bufferView": 0, "byteOffset": 12}}})";
    gltf.primitive = R"("attributes": {"POSITION": 3})";
    EXPECT_THAT(area_of(load(gltf).merged()), is_near(0, 0, 2));
}

TEST_F(Models, JointsPlaceASkinnedMeshAndItsNodeDoesNot) {
    Gltf gltf;
    gltf.add(packed_bytes<std::uint8_t>({0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0}),
             R"("componentType": 5121, "type": "VEC4", "count": 3)");
    gltf.add(packed_bytes<float>({1, 0, 0, 0, 0, 1, 0, 0, 0.5, 0.5, 0, 0}),
             R"("componentType": 5126, "type": "VEC4", "count": 3)");
    const std::string unbind = packed_bytes<float>({1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, -1, 1});
    gltf.add(unbind + unbind, R"("componentType": 5126, "type": "MAT4", "count": 2)");
    gltf.primitive = R"("attributes": {"POSITION": 0, "JOINTS_0": 2, "WEIGHTS_0": 3})";
    gltf.nodes =
        R"({"mesh": 0, "skin": 0, "translation": [99, 0, 0]}, {"translation": [0, 0, 1]}, {"translation": [0, 0, 5]})";
    gltf.rest += R"(, "skins": [{"joints": [1, 2], "inverseBindMatrices": 4}])";
    const ModelMesh mesh = load(gltf).merged();
    EXPECT_THAT(mesh.vertices[0].position, is_near(0, 0, 0));
    EXPECT_THAT(mesh.vertices[1].position, is_near(1, 0, 4));
    EXPECT_THAT(mesh.vertices[2].position, is_near(0, 2, 2));
}

TEST_F(Models, GpuInstancesAreEachAdded) {
    Gltf gltf;
    gltf.nodes = R"({"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}}})";
    EXPECT_EQ(load(gltf).triangle_count(), 3U);
    EXPECT_THAT(load(gltf).bounds().size(), is_near(2, 4, 0));
}

TEST_F(Models, DracoIsDecodedOrRefused) {
    draco::TriangleSoupMeshBuilder soup;
    soup.Start(1);
    const int attribute = soup.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
    const std::array<float, 9> corners{0, 0, 0, 3, 0, 0, 0, 4, 0};
    soup.SetAttributeValuesForFace(attribute, draco::FaceIndex(0), corners.data(), &corners[3], &corners[6]);
    draco::EncoderBuffer encoded;
    ASSERT_TRUE(draco::Encoder().EncodeMeshToBuffer(*soup.Finalize(), &encoded).ok());

    const auto compressed = [&](std::size_t size) {
        Gltf gltf;
        gltf.add(std::string(encoded.data(), size), R"("count": 0)");
        gltf.primitive +=
            R"(, "extensions": {"KHR_draco_mesh_compression": {"bufferView": 2, "attributes": {"POSITION": 0}}})";
        gltf.rest += R"(, "extensionsRequired": ["KHR_draco_mesh_compression"])";
        return gltf;
    };
    EXPECT_THAT(area_of(load(compressed(encoded.size())).merged()), is_near(0, 0, 12));
    EXPECT_THAT(refusal(compressed(encoded.size() / 2)), HasSubstr("Draco data is damaged"));
}

TEST_F(Models, LooksAreKeptAndNeverBlockGeometry) {
    Gltf gltf;
    gltf.add(packed_bytes<float>({0, 0, 1, 0, 0, 1}), R"("componentType": 5126, "type": "VEC2", "count": 3)");
    gltf.primitive = R"("attributes": {"POSITION": 0, "TEXCOORD_1": 2}, "material": 0)";
    gltf.rest += R"(, "extensionsRequired": ["KHR_texture_transform", "ACME_materials_fur"], "animations": [{}],
        "materials": [{"name": "paint", "alphaMode": "BLEND", "pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 0, 0.25],
            "baseColorTexture": {"index": 0, "texCoord": 1, "extensions": {"KHR_texture_transform":
                {"offset": [0, 5], "scale": [2, 2], "rotation": 1.5707963267948966}}}}}],
        "textures": [{"source": 0}], "images": [{"uri": "paint.png"}])";
    EXPECT_THAT(load(gltf).warnings,
                ElementsAre(HasSubstr("\"ACME_materials_fur\" is ignored"), HasSubstr("paint.png: no such file")));
    scratch.write("paint.png", "a secret, not an image");
    EXPECT_TRUE(load(gltf).images.empty());

    scratch.write("paint.png", kPng);
    const Model model = load(gltf);
    const ModelMaterial& material = model.materials.at(model.nodes[0].mesh.triangles[0].material);
    EXPECT_EQ(material.name, "paint");
    EXPECT_TRUE(material.transparent);
    EXPECT_THAT(material.colour, ElementsAre(1, 0.5, 0, 0.25));
    EXPECT_EQ(model.images.at(material.image.value()).bytes, kPng);
    EXPECT_THAT(model.nodes[0].mesh.vertices[1].uv, ElementsAre(::testing::FloatNear(0, 1e-6F), 3));
}

TEST_F(Models, GltfFaultsAreRefusedByName) {
    const auto with = [&](std::string Gltf::* part, std::string_view from, std::string_view to) {
        Gltf gltf;
        gltf.*part = replaced(gltf.*part, from, to);
        return refusal(gltf);
    };
    EXPECT_THAT(refusal(Gltf(packed_bytes<float>({0, 0, 0, 1, NAN, 0, 0, 2, 0}))),
                HasSubstr("m.glb: accessors[0]: position 1 is NaN"));
    EXPECT_THAT(refusal(Gltf(packed_bytes<float>({0, 0, 0, 1, 0, 0}))),
                HasSubstr("accessors[1]: index 2 is out of range"));
    EXPECT_THAT(with(&Gltf::nodes, "0}", "7}"), HasSubstr("nodes[0].mesh: index 7 is out of range"));
    EXPECT_THAT(with(&Gltf::nodes, "0}", R"(0, "children": [1]}, {"children": [0]})"), HasSubstr("cycle"));
    EXPECT_THAT(with(&Gltf::nodes, "0}", R"(0, "scale": [1, null, 1]})"), HasSubstr("NaN"));
    EXPECT_THAT(with(&Gltf::nodes, "0}", R"(0, "scale": [1, 1e308, 1]})"), HasSubstr("NaN or infinite"));
    EXPECT_THAT(with(&Gltf::accessors, "\"count\": 3", "\"count\": 4"), HasSubstr("accessors[0]: is out of range"));
    EXPECT_THAT(with(&Gltf::accessors, "VEC3", "VEC2"), HasSubstr("where 3 are needed"));
    EXPECT_THAT(with(&Gltf::views, "\"byteLength\": 6", "\"byteLength\": 7"),
                HasSubstr("bufferViews[1]: is out of range"));
    EXPECT_THAT(with(&Gltf::primitive, "1", "1, \"mode\": 1"), HasSubstr("has no triangles"));
    EXPECT_THAT(with(&Gltf::rest, "}]", R"(}], "extensionsRequired": ["ACME_mesh_packing"])"),
                HasSubstr("\"ACME_mesh_packing\" is not supported"));
    EXPECT_THAT(with(&Gltf::rest, "}]", "}], \"extras\": " + std::string(100'000, '[')), HasSubstr("nests deeper"));

    Gltf huge;
    huge.accessors += R"(, {"componentType": 5126, "type": "VEC3", "count": 2000000000})";
    huge.primitive = R"("attributes": {"POSITION": 2})";
    EXPECT_THAT(refusal(huge), HasSubstr("limit of 4000000 triangles"));
}

TEST_F(Models, EveryTruncationOfAGlbIsRefused) {
    const std::string whole = Gltf().glb();
    for (std::size_t size = 4; size < whole.size(); ++size) {
        ASSERT_THAT(refusal("m.glb", whole.substr(0, size)), HasSubstr("truncated")) << size;
    }
}

TEST_F(Models, OtherFilesAreNamedForWhatTheyAre) {
    EXPECT_THAT(refusal("m.fbx", "Kaydara"), HasSubstr("is not a .gltf, .glb or .obj file"));
    EXPECT_THAT(refusal("m.glb", "version https://git-lfs.github.com/spec/v1"), HasSubstr("Git LFS pointer"));
    EXPECT_THAT(refusal("m.gltf", R"({"asset": {"version": "1.0"}})"), HasSubstr("only 2.0"));
    EXPECT_THAT(refusal("m.obj", ""), HasSubstr("is empty"));
    EXPECT_THAT(refusal_of([&] { load_model(scratch.folder()); }), HasSubstr("is a folder"));
}

constexpr std::string_view kObj = R"(# An L, which is concave, and a triangle
mtllib my materials.mtl
o Floor plan
v 2 1 0
v 1 1 0
v 1 2 0
v 0 2 0
v 0 0 0
v +2 0 0e0 # the last corner
vt 0.25 0.25
usemtl red brick
f 1/1 2/1 3/1 \
  4/1 5/1 6/1
g roof
usemtl unlisted
v 0 0 3
f -1 -2 -3
)";

TEST_F(Models, ObjIsReadHoweverItWasSaved) {
    scratch.write("my materials.mtl", "newmtl red brick\r\nKd 1 0 0\r\nmap_Kd -s 1 1 1 C:\\art\\old brick.png\r\n");
    scratch.write("old brick.png", kPng);
    const std::string text(kObj);
    for (const std::string& saved : {text, "\xEF\xBB\xBF" + replaced(text, "\n", "\r\n"), replaced(text, "\n", "\r")}) {
        const Model model = load("m.obj", saved);
        ASSERT_EQ(model.nodes.size(), 2U);
        EXPECT_EQ(model.nodes[0].name, "Floor plan");
        EXPECT_EQ(model.nodes[1].parent, 0U);
        EXPECT_EQ(model.triangle_count(), 5U);
        EXPECT_THAT(model.bounds().size(), is_near(2, 2, 3));
        EXPECT_THAT(model.nodes[0].mesh.vertices[0].uv, ElementsAre(0.25, 0.75));
        for (const ModelVertex& vertex : model.nodes[0].mesh.vertices) EXPECT_THAT(vertex.normal, is_near(0, 0, 1));
        EXPECT_THAT(model.materials.at(0).colour, ElementsAre(1, 0, 0, 1));
        EXPECT_EQ(model.materials.at(0).image, 0U);
        EXPECT_EQ(model.materials.at(1).name, "unlisted");
    }
}

TEST_F(Models, ObjWithoutItsMaterialsKeepsTheirNames) {
    const Model model = load("m.obj", replaced(std::string(kObj), "red brick", "b\xE9ton"));
    EXPECT_EQ(model.materials.at(0).name, "b\uFFFDton");
    EXPECT_THAT(model.warnings, ElementsAre(HasSubstr("my materials.mtl: no such file")));
    scratch.write("my materials.mtl", "");
    EXPECT_THAT(load("m.obj", kObj).warnings, ElementsAre(HasSubstr("my materials.mtl: is empty")));
}

TEST_F(Models, NamesThatDifferOnlyInAStrayByteStayApart) {
    scratch.write("m\xFC.mtl", "\xEF\xBB\xBFnewmtl T\xFCr\nKd 1 0 0\nnewmtl T\xE4r\nKd 0 1 0\n");
    const Model model = load("m.obj",
                             "# \xA9\nmtllib m\xFC.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\n"
                             "o caf\xE9\nusemtl T\xE4r\nf 1 2 3\no caf\xE8\nusemtl T\xFCr\nf 1 2 3\n");
    ASSERT_EQ(model.nodes.size(), 2U);
    EXPECT_EQ(model.nodes[0].name, "caf\uFFFD");
    EXPECT_THAT(model.materials.at(model.nodes[0].mesh.triangles.at(0).material).colour, ElementsAre(0, 1, 0, 1));
    EXPECT_THAT(model.materials.at(model.nodes[1].mesh.triangles.at(0).material).colour, ElementsAre(1, 0, 0, 1));
    EXPECT_TRUE(model.warnings.empty());
}

TEST_F(Models, Utf16IsRefusedAsNotUtf8) {
    for (const std::string mark : {"\xFF\xFE", ""}) {
        const auto as_utf16 = [&](std::string_view text) {
            std::string bytes = mark;
            for (const char letter : text) bytes += {letter, '\0'};
            return bytes;
        };
        const auto says = [](const std::string& place) {
            return AllOf(HasSubstr(place + ": is not UTF-8 text"), HasSubstr("save the file as UTF-8"));
        };
        EXPECT_THAT(refusal("m.obj", as_utf16(kObj)), says("m.obj: line 1"));
        EXPECT_THAT(refusal("m.gltf", as_utf16(Gltf().json("m.bin"))), says("m.gltf: line 1"));
        EXPECT_THAT(refusal_of([&] { parse_toml(as_utf16("a = 1"), "a.toml"); }), says("a.toml:1"));
        scratch.write("my materials.mtl", as_utf16("newmtl red brick\nKd 1 0 0\n"));
        EXPECT_THAT(load("m.obj", kObj).warnings, ElementsAre(says("my materials.mtl:1")));
    }
}

TEST_F(Models, ObjFaultsAreRefusedByLine) {
    const std::string start = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
    EXPECT_THAT(refusal("m.obj", start + "f 1 2 4"), HasSubstr("m.obj: line 4: vertex index 4 is out of range"));
    EXPECT_THAT(refusal("m.obj", start + "f 1 2 -4"), HasSubstr("line 4: vertex index -4 is out of range"));
    EXPECT_THAT(refusal("m.obj", start + "f 0 1 2"), HasSubstr("vertex index 0 is out of range"));
    EXPECT_THAT(refusal("m.obj", start + "f 1 2"), HasSubstr("truncated"));
    EXPECT_THAT(refusal("m.obj", start + "v 1 nan 0"), HasSubstr("line 4: a vertex is NaN"));
    EXPECT_THAT(refusal("m.obj", start + "v 1,5 0 0"), HasSubstr("\"1,5\" is not a number"));
    EXPECT_THAT(refusal("m.obj", start), HasSubstr("has no triangles"));
}

TEST_F(Models, ScaleAndAxesTurnTheModelWithoutMirroringIt) {
    const std::string obj = "v 0 0 0\nv 1 0 0\nv 0 2 3\nf 1 2 3\n";
    const auto corner = [&](const ModelOptions& options) {
        return load("m.obj", obj, options).merged().vertices[2].position;
    };
    EXPECT_THAT(corner({.scale = 2, .up = *parse_axis("Z")}), is_near(0, 6, -4));
    EXPECT_THAT(corner({.forward = parse_axis("-z")}), is_near(0, 2, -3));
    EXPECT_THAT(corner({.forward = parse_axis("+x")}), is_near(-3, 2, 0));
    EXPECT_THAT(refusal_of([&] { corner({.forward = parse_axis("-y")}); }), HasSubstr("right angles"));
    EXPECT_THAT(refusal_of([&] { corner({.scale = 0}); }), HasSubstr("positive"));
}

TEST_F(Models, DamagedBytesLoadOrAreRefused) {
    std::mt19937 random(1);
    int refused = 0;
    for (int round = 0; round < 1000; ++round) {
        std::string bytes = round % 2 == 0 ? Gltf().glb() : std::string(kObj);
        bytes[random() % bytes.size()] = "0123456789-e \xFF"[random() % 14];
        refused += refusal(round % 2 == 0 ? "m.glb" : "m.obj", bytes) != "accepted" ? 1 : 0;
    }
    EXPECT_THAT(refused, AllOf(::testing::Gt(100), ::testing::Lt(900)));
}

TEST(Polygons, TrianglesOfAConcavePolygonCoverItOnce) {
    std::mt19937 random(2);
    for (int round = 0; round < 200; ++round) {
        const std::size_t count = 4 + random() % 40;
        std::vector<Vec3d> corners;
        for (std::size_t i = 0; i < count; ++i) {
            const double angle = 6.283 * static_cast<double>(i) / static_cast<double>(count);
            corners.push_back(Vec3d{std::cos(angle), 0, std::sin(angle)} * static_cast<double>(1 + random() % 9));
        }
        const auto triangles = triangulate(corners);
        ASSERT_EQ(triangles.size(), count - 2);
        for (const auto& [a, b, c] : triangles)
            ASSERT_LT(cross(corners[b] - corners[a], corners[c] - corners[a]).y, 1e-9);
    }
}

TEST(Text, PatternsAndEscapes) {
    EXPECT_TRUE(matches_pattern("House*Mesh", "House01Mesh"));
    EXPECT_TRUE(matches_pattern("b?ton*", "béton"));
    EXPECT_TRUE(matches_pattern("*a*b", "aabab"));
    EXPECT_FALSE(matches_pattern("House", "House01"));
    EXPECT_FALSE(matches_pattern("*a?", "ba"));
    EXPECT_EQ(printable("é\n\x1b\xFF"), "é\\x0a\\x1b\\xff");
    EXPECT_EQ(printable("🚗\xC2\x85\xED\xA0\x80\xF0\x9F"), "🚗\\xc2\\x85\\xed\\xa0\\x80\\xf0\\x9f");
    EXPECT_EQ(decode_text("\xEF\xBB\xBFé❤🚗"), "é❤🚗");
    EXPECT_EQ(refusal_of([] { decode_text("one\r\ncaf\xE9 noir", "a.toml"); }),
              "a.toml:2: is not UTF-8 text, at the end of \"caf\\xe9\"; save the file as UTF-8");
}

TEST(SharedModels, LoadWithTheirKnownTrianglesAndSizes) {
    const std::filesystem::path folder = CRUMPLE_SOURCE_DIR "/../shared/models";
    std::ifstream listing(folder / "SOURCES.md");
    if (!listing) GTEST_SKIP() << "no models at " << folder;
    int checked = 0;
    for (std::string row; std::getline(listing, row);) {
        if (!row.starts_with("| `")) continue;
        std::vector<std::string> cells;
        std::istringstream columns(row);
        for (std::string cell; std::getline(columns, cell, '|');) cells.push_back(cell);
        SCOPED_TRACE(cells[1]);
        const Model model = load_model(folder / cells[1].substr(2, cells[1].size() - 4));
        EXPECT_EQ(model.triangle_count(), std::stoul(cells[5]));
        std::istringstream sizes(replaced(cells[6], "×", ""));
        for (int axis = 0; axis < 3; ++axis) {
            double size = 0;
            sizes >> size;
            EXPECT_NEAR(model.bounds().size()[axis], size, size * 0.0015 + 1e-6);
        }
        EXPECT_THAT(model.warnings, ::testing::Not(::testing::Contains(HasSubstr("texture"))));
        ++checked;
    }
    EXPECT_GT(checked, 0);
}

}  // namespace
}  // namespace crumple::content
