// What a stranger's model or image can and cannot make a server read or allocate.
#include <numeric>

#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <gmock/gmock.h>
#include <png.h>
#include <sys/resource.h>

#include "content/models/grey_png.h"
#include "content/models/load_model.h"
#include "content/scene/load_scene.h"
#include "tests/content/support/gltf.h"
#include "tests/content/support/grid_files.h"
#include "tests/content/support/scratch.h"

namespace crumple::content {
namespace {

using ::testing::HasSubstr;

TEST(NamedFiles, ABufferLiesUnderItsModelsFolderOrItsScenesWithLinksResolved) {
    const Scratch scratch;
    const Gltf gltf;
    for (const char* name : {"secret.bin", "game-private/a.bin", "game/shared/a.bin", "game/data/resume-secret",
                             "game/models/sub/a.bin", "game/models/a.dat"}) {
        scratch.write(name, gltf.data);
    }
    const std::filesystem::path models = scratch.folder() / "game/models";
    create_symlink(scratch.folder() / "secret.bin", models / "out.bin");
    create_symlink(scratch.folder(), models / "up");
    create_symlink(models / "sub/a.bin", models / "in.bin");
    create_symlink(models / "../data/resume-secret", models / "disguised.bin");
    create_symlink(scratch.folder() / "game", scratch.folder() / "linked");
    scratch.write("game/scene.toml", R"(body = [{ name = "a", motion = "static", shape.mesh = "models/m.gltf" }])");
    const auto in_scene = [&](const std::string& uri) {
        scratch.write("game/models/m.gltf", gltf.json(uri));
        return refusal_of([&] { load_scene((scratch.folder() / "linked/scene.toml").string()); });
    };
    for (const char* uri : {"a.dat", "sub/a.bin", "in.bin", "../models/a.dat", "../shared/a.bin"}) {
        EXPECT_EQ(in_scene(uri), "accepted") << uri;
    }
    EXPECT_THAT(refusal_of([&] { load_model(models / "m.gltf"); }), HasSubstr("is outside")) << "it has no scene";
    for (const std::string& uri : std::vector<std::string>{
             "../../secret.bin", "..%2F..%2Fsecret.bin", R"(..\\..\\secret.bin)", "../../game-private/a.bin", "out.bin",
             "up/secret.bin", "up/game/../secret.bin", "../../missing.bin", scratch.folder() / "secret.bin"}) {
        EXPECT_THAT(in_scene(uri), HasSubstr("is outside the model's folder")) << uri;
    }
    for (const char* uri : {"../data/resume-secret", "disguised.bin"}) {
        EXPECT_THAT(in_scene(uri), HasSubstr("must be a .bin")) << uri;
    }
    for (const char* uri : {"missing/../out.bin", "out.bin%00", "out.bin%00/../a.dat"}) {
        EXPECT_NE(in_scene(uri), "accepted") << uri;
    }
}

TEST(NamedFiles, TexturesAndMaterialLibrariesFromOutsideAreLeftOut) {
    const Scratch scratch;
    const std::string outside = scratch.write("photo.png", "\x89PNG private");
    scratch.write("far.mtl", "newmtl private\n");
    scratch.write("models/m.mtl", "newmtl a\nmap_Kd " + outside + "\nnewmtl b\nmap_Kd ../photo.png\n");
    const auto file =
        scratch.write("models/m.obj", "mtllib m.mtl ../far.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl a\nf 1 2 3\n");
    const Model model = load_model(file);
    EXPECT_TRUE(model.images.empty());
    EXPECT_EQ(model.materials.size(), 2U);
    EXPECT_THAT(model.warnings, ::testing::AllOf(::testing::SizeIs(3), ::testing::Each(HasSubstr("is outside"))));
    scratch.write("models/photo.png", "\x89PNG shipped");
    EXPECT_EQ(load_model(file).images.at(0).bytes, "\x89PNG shipped");
}

std::string draco_glb(const std::string& bytes) {
    Gltf gltf;
    gltf.add(bytes, R"("count": 0)");
    gltf.primitive +=
        R"(, "extensions": {"KHR_draco_mesh_compression": {"bufferView": 2, "attributes": {"POSITION": 0}}})";
    return gltf.glb();
}

TEST(DracoLimits, AFewBytesCannotClaimMuchMemory) {
    // Version 2.2, Edgebreaker; 2^25 vertices, faces and symbols, of which the tables would take a gigabyte.
    const std::string many = "\x80\x80\x80\x10";
    const std::string bomb = std::string("DRACO\2\2\1\1\0\0\0", 12) + many + many + '\0' + many + std::string(9, '\0');
    const auto peak_megabytes = [](int who) {
        rusage usage{};
        getrusage(who, &usage);
        return usage.ru_maxrss / 1024;
    };
    const long before = std::max(peak_megabytes(RUSAGE_SELF), peak_megabytes(RUSAGE_CHILDREN));
    EXPECT_THAT(refusal_of([&] { parse_model("m.glb", draco_glb(bomb), {}); }), HasSubstr("34 bytes need over 32 MiB"));
    EXPECT_LT(std::max(peak_megabytes(RUSAGE_SELF), peak_megabytes(RUSAGE_CHILDREN)), before + 100);
}

TEST(DracoLimits, AFlatGridThatCompressesToAlmostNothingStillLoads) {
    constexpr int kSide = 127;
    draco::TriangleSoupMeshBuilder soup;
    soup.Start(2 * kSide * kSide);
    const int attribute = soup.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
    for (int cell = 0; cell < kSide * kSide; ++cell) {
        const auto corner = [&](int x, int z) {
            const int row = cell / kSide;
            return std::array{static_cast<float>(cell % kSide + x), 0.0F, static_cast<float>(row + z)};
        };
        soup.SetAttributeValuesForFace(attribute, draco::FaceIndex(2 * cell), corner(0, 0).data(), corner(0, 1).data(),
                                       corner(1, 0).data());
        soup.SetAttributeValuesForFace(attribute, draco::FaceIndex(2 * cell + 1), corner(1, 0).data(),
                                       corner(0, 1).data(), corner(1, 1).data());
    }
    draco::Encoder encoder;
    encoder.SetAttributeQuantization(draco::GeometryAttribute::POSITION, 7);
    encoder.SetSpeedOptions(0, 0);
    draco::EncoderBuffer encoded;
    ASSERT_TRUE(encoder.EncodeMeshToBuffer(*soup.Finalize(), &encoded).ok());
    EXPECT_EQ(parse_model("m.glb", draco_glb({encoded.data(), encoded.size()}), {}).triangle_count(),
              2U * kSide * kSide);
}

TEST(GreyPng, GivesEverySampleExactlyAtEitherDepth) {
    std::vector<std::uint16_t> deep(1 << 16);
    std::iota(deep.begin(), deep.end(), 0);
    const GreyImage image = decode_grey_png(png_file(deep, 512, PNG_FORMAT_LINEAR_Y), 512);
    EXPECT_EQ(std::pair(image.width, image.height), std::pair(512U, 128U));
    EXPECT_TRUE(image.samples == deep);
    const std::vector<std::uint8_t> shallow = {0, 1, 128, 255, 7, 9};
    EXPECT_THAT(decode_grey_png(png_file(shallow, 3, PNG_FORMAT_GRAY), 3).samples,
                ::testing::ElementsAre(0, 257, 32'896, 65'535, 1799, 2313));
    EXPECT_THAT(decode_grey_png(png_file(shallow, 3, PNG_FORMAT_GA), 3).samples,
                ::testing::ElementsAre(0, 32'896, 1799));

    const auto refusal = [](const std::string& bytes, std::uint32_t side) {
        return refusal_of([&] { decode_grey_png(bytes, side); });
    };
    const std::string grey = png_file(shallow, 3, PNG_FORMAT_GRAY);
    EXPECT_THAT(refusal(grey, 2), HasSubstr("is 3 by 2 pixels"));
    EXPECT_THAT(refusal(png_file(shallow, 2, PNG_FORMAT_RGB), 9), HasSubstr("in colour"));
    // The last 12 bytes only mark the end.
    for (std::size_t size = 0; size + 12 < grey.size(); ++size) {
        EXPECT_THAT(refusal(grey.substr(0, size), 9), HasSubstr("not a whole PNG")) << size;
    }
}

}  // namespace
}  // namespace crumple::content
