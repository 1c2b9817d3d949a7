#include <gmock/gmock.h>

#include "client/meshes/terrain_tiles.h"
#include "crumple/c_api.h"
#include "sim/collision/packed_grid.h"
#include "sim/math/random.h"
#include "tests/client/drawing/local_scene.h"
#include "tests/content/support/grid_files.h"
#include "tests/support/local_show.h"

namespace crumple::client {
namespace {

TEST(DrawnCylinders, AreRoundClosedAndSmooth) {
    const LocalScene scene(
        "body = [{ name = 'it', shape.compound = [{ cylinder = [0.5, 2], rotation = [0, 0, 90] }] }]");
    const Measures measures(scene.view, scene.drawn("it"));
    EXPECT_NEAR(measures.volume, 3.1416 * 0.5, 0.006);
    EXPECT_NEAR(measures.area, 3.1416 * 2.5, 0.015);
    EXPECT_EQ(measures.inside_out, 0U);
    for (const RenderVertex& vertex : scene.view.find_mesh(scene.drawn("it").at(0).mesh)->vertices) {
        if (std::abs(vertex.normal[0]) > 0.999F) continue;
        EXPECT_LT(distance(to_glm(vertex.normal), glm::vec3(0, vertex.position[1], vertex.position[2]) * 2.0F), 1e-4F);
    }
}

/// A field's tiles cover it once if each triangle faces up, their areas add up, and the only sides that no other
/// triangle shares run round its border.
void expect_seamless_tiles(std::uint32_t columns, std::uint32_t rows, const std::optional<glm::vec3>& eye) {
    std::vector<std::uint16_t> samples(std::size_t{columns} * rows);
    for (std::size_t i = 0; i < samples.size(); ++i) samples[i] = static_cast<std::uint16_t>(i * i % 1000);
    const auto metres = [](std::uint32_t count) { return sim::Length::one() * static_cast<int>(count); };
    const sim::HeightField field(
        {columns, rows, {metres(columns - 1), metres(50), metres(rows - 1)}, 0xffff, sim::pack_grid(samples, columns)});
    const std::vector<std::uint32_t> materials(sim::HeightFieldDef::kHole);
    const auto name_of = [&](const glm::vec3& point) {
        return std::lround(2 * point.z + 5000) * 10'000 + std::lround(2 * point.x + 5000);
    };
    std::unordered_map<long, float> open_sides;
    double area = 0;
    for (const TerrainTile& tile : choose_tiles(field, eye)) {
        const Geometry geometry = geometry_of(field, tile, materials).at(0);
        for (std::size_t i = 0; i < geometry.indices.size(); i += 3) {
            const auto at = [&](std::size_t corner) {
                return to_glm(geometry.vertices[geometry.indices[i + corner % 3]].position);
            };
            const float doubled = cross(at(1) - at(0), at(2) - at(0)).y;
            ASSERT_GT(doubled, 0);
            area += doubled / 2;
            for (std::size_t side = 0; side < 3; ++side) {
                const glm::vec3 from = at(side);
                const glm::vec3 until = at(side + 1);
                if (open_sides.erase(name_of(until) << 32 | name_of(from)) == 0)
                    open_sides[name_of(from) << 32 | name_of(until)] = std::hypot(until.x - from.x, until.z - from.z);
            }
        }
    }
    double border = 0;
    for (const auto& [side, length] : open_sides) border += length;
    EXPECT_EQ(area, (columns - 1) * (rows - 1));
    EXPECT_EQ(border, 2 * (columns + rows - 2));
}

TEST(TerrainTiles, LeaveNoCrackAndNoOverlapFromAnyEye) {
    sim::Random random{7};
    for (const auto& [columns, rows] : {std::pair(2U, 2U), {34U, 3U}, {1300U, 36U}, {35U, 700U}, {290U, 259U}}) {
        expect_seamless_tiles(columns, rows, std::nullopt);
        for (int trial = 0; trial < 2; ++trial)
            expect_seamless_tiles(columns, rows,
                                  glm::vec3(random.below(columns) / (1 + trial * 3), random.below(100),
                                            random.below(rows) / (1 + trial * 3)));
    }
}

TEST(DrawnTerrain, HasItsDetailAtTheViewpointAndItsSurfacesAndHoles) {
    const content::Scratch scratch;
    scratch.write("land.r16", content::r16_file(513, content::hill_share));
    scratch.write("map.png", content::label_file(512, 512, [](int x, int z) {
                      return x >= 256 ? 1 : x < 32 && z < 32 ? 2 : 0;
                  }));
    LocalScene scene(scene_of(R"(
        [[body]]
        name = "land"
        motion = "static"
        surface = "grass"
        position = [1000, 0, 0]
        shape = { heightfield = "land.r16", size = [512, 20, 512], labels = "map.png", surfaces = [
            { label = 1, surface = "clay", colour = "#ff0000" }, { label = 2, hole = true }] })",
                              scratch));
    const auto look_from = [&](double x, double z) {
        scene.view.effects().set_viewpoint(Viewpoint{{1000 + x, 10, z}});
        scene.run(1);
        std::map<std::string, double> areas;
        std::size_t triangles = 0;
        for (const Drawable& drawable : scene.drawn("land")) {
            const RenderMesh& mesh = *scene.view.find_mesh(drawable.mesh);
            const RenderMaterial& material = *scene.view.find_material(drawable.material);
            const float width = mesh.high[0] - mesh.low[0];
            areas[std::string(material.name)] += width * (mesh.high[2] - mesh.low[2]);
            triangles += mesh.indices.size() / 3;
            EXPECT_EQ(drawable.position[0], 1000);
            EXPECT_EQ(material.colour[1] == 0, material.name == "clay");
            EXPECT_TRUE(std::hypot(mesh.low[0] - x, mesh.low[2] - z) > 60 || width == 32);
        }
        EXPECT_EQ(areas["clay"], 256 * 512);
        EXPECT_LT(triangles, 130'000U);
        return areas["grass"];
    };
    EXPECT_EQ(look_from(-250, -250), 256 * 512 - 32 * 32);
    const std::vector<Drawable> before = scene.drawn("land");
    look_from(-248, -250);
    EXPECT_TRUE(std::ranges::equal(before, scene.drawn("land"), {}, &Drawable::mesh, &Drawable::mesh));
    look_from(250, 250);
    EXPECT_GT(
        std::ranges::count_if(before, [&](const Drawable& old) { return scene.view.find_mesh(old.mesh) == nullptr; }),
        10);

    const std::size_t count = scene.view.drawables().size();
    EXPECT_EQ(crumple_view_drawables(reinterpret_cast<const crumple_view*>(&scene.view), nullptr, 0, 0), count);
    EXPECT_FALSE(scene.view.find_mesh(scene.view.colliders().back().mesh)->edges.empty());
    scene.rejoin();
    EXPECT_EQ(scene.view.drawables().size(), count);
    const std::uint32_t last = scene.view.drawables().back().mesh;
    scene.run(1, R"({"remove": {"target": "land"}})");
    EXPECT_TRUE(scene.view.drawables().empty() && scene.view.colliders().empty());
    EXPECT_EQ(scene.view.find_mesh(last), nullptr);
}

TEST(DrawnTerrain, CatchesDebrisAndClothHoweverFineItIs) {
    const content::Scratch scratch;
    // It rises by 1 m for each 10 m of Z, through the origin.
    scratch.write("land.r16", content::r16_file(601, [](int /*x*/, int z) { return z / 600.0; }));
    testing::LocalShow show(scene_of(R"(
        world.debris_size = 1
        body = [{ name = "land", motion = "static", position = [0, -3, 0], shape = { heightfield = "land.r16", size = [60, 6, 60] } }]
        breakable = [{ name = "wall", shape.box = [2, 1, 0.2], position = [0, 0.5, 0], fracture.pieces = 12 }]
        cloth = [{ name = "sheet", position = [-5, 1, 0], resolution = [8, 8] }]
        command = [{ tick = 5, explode = { position = [0, 0.5, -1], inner_radius = 1, outer_radius = 3, impulse = 4000 } }])",
                                     scratch)
                                .scene);
    const EffectsFrame& frame = show.run(200);
    std::set<EffectMaterial> seen;
    for (const EffectMesh& mesh : frame.meshes) {
        seen.insert(mesh.material);
        for (const EffectVertex& vertex : frame.vertices.subspan(mesh.first_vertex, mesh.vertex_count)) {
            const Place place = moved(mesh.origin, to_glm(vertex.position));
            ASSERT_GT(place[1] - place[2] / 10, -0.02);
            ASSERT_LT(place[1] - place[2] / 10, 1.1);
        }
    }
    EXPECT_THAT(seen, ::testing::UnorderedElementsAre(EffectMaterial::kCloth, EffectMaterial::kDebris));
}

}  // namespace
}  // namespace crumple::client
