#include "content/reading/document.h"
#include "sim/collision/shape_query.h"
#include "tests/content/scene/scene_fixture.h"
#include "tests/content/support/grid_files.h"

namespace crumple::content {
namespace {

class TerrainScene : public SceneTest {
protected:
    static std::string land(std::string_view shape, std::string_view more = "motion = 'static'") {
        return fmt::format("[[body]]\nname = 'land'\nshape = {{ {} }}\n{}\n", shape, more);
    }

    static std::optional<sim::ShapeHit> below(const sim::Shape& field, double x, double z) {
        return cast_ray(field,
                        {from_double<sim::Length>(Vec3d{x, 100, z}), -sim::kAxisY, from_double<sim::Length>(200.0)});
    }
};

TEST_F(TerrainScene, EveryFormatIsCentredWithXFastestAndRowsAlongZ) {
    const auto share = [](int x, int z) { return (10 * x + 50 * z + 5) / 255.0; };
    std::vector<std::uint16_t> deep;
    deep.reserve(25);
    for (int i = 0; i < 25; ++i)
        deep.push_back(static_cast<std::uint16_t>(std::lround(65'535 * share(i % 5, i / 5)) + i % 2));
    scratch.write("deep.png", png_file(deep, 5, PNG_FORMAT_LINEAR_Y));
    scratch.write("shallow.png", label_file(5, 5, [](int x, int z) { return 10 * x + 50 * z + 5; }));
    for (const char* name : {"a.r16", "b.RAW"}) scratch.write(name, r16_file(5, share));
    for (const char* name : {"deep.png", "shallow.png", "a.r16", "b.RAW"}) {
        const sim::Shape field(
            shape(load(land(fmt::format("heightfield = '{}', size = [8, 51, 40]", name))).scene, "land"));
        for (int i = 0; i < 25; ++i) {
            const int x = i % 5;
            const int z = i / 5;
            EXPECT_NEAR(to_double(below(field, x * 2 - 4, z * 10 - 20).value().point.y), 51 * share(x, z), 0.001)
                << name;
        }
        EXPECT_FALSE(below(field, 4.01, 0));
    }
    scratch.write("strip.png", label_file(7, 2, [](int x, int /*z*/) { return x; }));
    const auto strip =
        std::get<sim::HeightFieldDef>(shape(load(land("heightfield = 'strip.png', size = [6, 1, 1]")).scene, "land"));
    EXPECT_EQ(std::tuple(strip.columns, strip.rows, strip.highest_sample), std::tuple(7U, 2U, 255));
}

TEST_F(TerrainScene, LabelsGiveCellsSurfacesAndHoles) {
    scratch.write("land.r16", r16_file(5, hill_share));
    for (const int side : {4, 5}) {
        scratch.write("map.png", label_file(side, side, [](int x, int z) { return (x + 2 * z) % 4 * 80; }));
        const LoadedScene loaded = load(land(
            "heightfield = 'land.r16', size = [4, 1, 4], labels = 'map.png', surfaces = [{ label = 80, hole = true }, "
            "{ label = 160, surface = 'ice', friction = 0.125, colour = '#102030' }, { label = 240, restitution = 0.5 "
            "}, { label = 7 }]",
            "motion = 'static'\nfriction = 2"));
        EXPECT_THAT(loaded.warnings, ::testing::ElementsAre(::testing::HasSubstr("no cell has the label")));
        EXPECT_EQ(loaded.looks.blobs.size(), 1U);
        const sim::Shape field(shape(loaded.scene, "land"));
        for (int i = 0; i < 16; ++i) {
            const int z = i / 4;
            const int label = (i % 4 + 2 * z) % 4;
            const auto hit = below(field, i % 4 - 1.4, z - 1.3);
            ASSERT_EQ(hit.has_value(), label != 1) << i;
            if (!hit) continue;
            const sim::Material material = field.material_of(hit->part, body(loaded.scene, "land").traits.material);
            EXPECT_EQ(to_double(material.friction), label == 2 ? 0.125 : 2);
            EXPECT_EQ(to_double(material.restitution), label == 3 ? 0.5 : 0);
            EXPECT_EQ(loaded.scene.settings.surfaces[static_cast<std::size_t>(material.surface)] == "ice", label == 2);
        }
    }
}

TEST_F(TerrainScene, MistakesAreNamed) {
    scratch.write("land.r16", r16_file(5, hill_share));
    scratch.write("odd.r16", std::string(49, 'a'));
    scratch.write("empty.raw", "");
    scratch.write("one.raw", "ab");
    scratch.write("land.tif", "ab");
    std::filesystem::resize_file(scratch.write("huge.r16", ""), std::uintmax_t{2} * 4098 * 4098);
    scratch.write("colour.png", png_file(std::vector<std::uint8_t>(48, 9), 4, PNG_FORMAT_RGB));
    scratch.write("deep.png", png_file(std::vector<std::uint16_t>(16, 9), 4, PNG_FORMAT_LINEAR_Y));
    scratch.write("wide.png", label_file(4098, 2, [](int, int) { return 0; }));
    scratch.write("map.png", label_file(4, 4, [](int, int) { return 0; }));
    scratch.write("narrow.png", label_file(4, 5, [](int, int) { return 0; }));
    const auto file = [](std::string_view name) {
        return land(fmt::format("heightfield = '{}', size = [4, 1, 4]", name));
    };
    const std::string good = "heightfield = 'land.r16', size = [4, 1, 4]";
    const auto labelled = [&](std::string_view name, std::string_view list) {
        return land(fmt::format("{}, labels = '{}', surfaces = [{}]", good, name, list));
    };
    std::string every_label;
    for (int label = 0; label < 256; ++label) every_label += fmt::format("{{ label = {} }},", label);
    const std::vector<std::pair<std::string, std::string_view>> cases = {
        {file("none.r16"), "none.r16: no such file"},
        {file("odd.r16"), "odd.r16: has 49 bytes, which is not a square"},
        {file("empty.raw"), "needs at least 2 by 2"},
        {file("one.raw"), "needs at least 2 by 2"},
        {file("huge.r16"), "has 4098 samples a side, and the limit is 4097"},
        {file("wide.png"), "the limit is 4097 a side"},
        {file("colour.png"), "colour.png: is in colour"},
        {file("land.tif"), "is not a .png, .r16 or .raw file"},
        {land("heightfield = 'land.r16'"), "shape.size"},
        {land("heightfield = 'land.r16', size = [4, 1, 5000]"), "shape.size"},
        {land("heightfield = 'land.r16', size = [0.002, 1, 4]"), "cells of at least 1 mm"},
        {land(good, ""), "needs a body with motion"},
        {land(good, "motion = 'static'\ndents = true"), "cannot dent"},
        {land(good, "motion = 'static'\npicks = []"), "without picks"},
        {land(good + ", hulls = 3"), "hulls"},
        {land(good + ", labels = 'map.png'"), "needs surfaces"},
        {land(good + ", surfaces = [{ label = 1 }]"), "need labels"},
        {labelled("narrow.png", "{ label = 0 }"), "is 4 by 5 pixels, and must be 4 by 4"},
        {labelled("deep.png", "{ label = 0 }"), "save it with 8"},
        {labelled("map.png", "{ label = 0 }, { label = 0 }"), "is repeated"},
        {labelled("map.png", "{ label = 0, hole = true }"), "every cell of the height field is a hole"},
        {labelled("map.png", every_label), "past the limit of 254 surfaces"},
        {"[[breakable]]\nname = 'b'\nshape = { " + good + " }", "is only for a [[body]]"},
        {"[[body]]\nname = 'b'\nshape.cylinder = [1]", "[radius, length]"},
        {"[[body]]\nname = 'b'\nshape.cylinder = [1, 0]", "shape.cylinder"},
    };
    for (const auto& [text, cause] : cases)
        EXPECT_THAT(refusal(text), ::testing::AllOf(::testing::ContainsRegex("^[1-9]: "), ::testing::HasSubstr(cause)));
}

TEST_F(TerrainScene, ADocumentFromTheNetworkNamesOnlyHeightsBesideTheScenes) {
    scratch.write("scenes/land.r16", r16_file(3, hill_share));
    scratch.write("other.r16", r16_file(3, hill_share));
    const auto answer = [&](std::string_view name) {
        const std::string text = land(fmt::format("heightfield = '{}', size = [4, 1, 4]", name));
        return refusal_of([&] {
            load_scene(Document{"sent", {}, parse_toml(text, "sent"), {}, {scratch.folder() / "scenes"}, true});
        });
    };
    EXPECT_EQ(answer("land.r16"), "accepted");
    EXPECT_THAT(answer("../other.r16"), ::testing::HasSubstr("in the folder of the server's scenes"));
}

}  // namespace
}  // namespace crumple::content
