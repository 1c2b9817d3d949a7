#include <cstdlib>
#include <optional>
#include <random>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "client/viewer/render/detail_levels.h"
#include "client/viewer/render/gpu_scene.h"
#include "client/viewer/render/renderer.h"
#include "client/viewer/ui/window.h"
#include "content/scene/load_scene.h"
#include "tests/content/support/scratch.h"
#include "tests/support/local_show.h"

namespace crumple::viewer {
namespace {

/// Blasted walls along a street, balls and crumbs far down it, and a tower that stands out of sight towards the sun.
content::LoadedScene street() {
    std::string text = R"(
        cloth = [{ name = "sheet", position = [-3, 3, 9] }]
        pane = [{ name = "pane", size = [2, 2], position = [-2, 1, 6] }]
        [[body]]
        name = "ground"
        motion = "static"
        shape.box = [900, 1, 900]
        position = [0, -0.5, 0]
        [[body]]
        name = "tower"
        motion = "static"
        shape.box = [3, 30, 3]
        position = [-17, 15, 31]
        [prefab.lot]
        breakable = [{ name = "wall", shape.box = [4, 2, 0.3], position = [0, 1, 0], fracture = { pieces = 30 } }]
        body = [{ name = "ball", motion = "static", shape.sphere = 1, position = [-6, 1, 0], colour = "#d03020" },
                { name = "crumb", motion = "static", shape.box = [0.05, 0.05, 0.05], position = [-3, 0.03, 0] }]
        [[place]]
        name = "lots"
        prefab = "lot"
        position = [3, 0, -70]
        count = 6
        step = [0, 0, 40]
        )";
    for (int lot = 0; lot < 6; ++lot) {
        text += fmt::format(
            "[[command]]\ntick = 1\nexplode = {{ position = [4, 1.5, {}], outer_radius = 2, impulse = 3000 }}\n",
            40 * lot - 71);
    }
    return content::load_scene(content::Scratch().write("street.toml", text).string());
}

TEST(DrawCulling, ChangesNoPixelThatMattersAndTakesFewDraws) {
    constexpr glm::ivec2 kSize{160, 96};
    setenv("LIBGL_ALWAYS_SOFTWARE", "1", 1);
    const Window window({.screenshot = "hidden", .size = {kSize.x, kSize.y}});
    const content::LoadedScene loaded = street();
    crumple::testing::LocalShow show(loaded.scene, loaded.looks);
    show.run(8);
    std::optional<Renderer> renderer;
    DrawStatistics statistics;
    const auto picture = [&](const Lens& lens, float tolerance) {
        GpuScene scene;
        DrawList list{.tolerance = tolerance};
        scene.list_surfaces(show.view(), show.effects().latest(), lens, list);
        statistics = renderer->draw(list, lens);
        std::vector<std::uint8_t> pixels(4 * kSize.x * kSize.y);
        glReadPixels(0, 0, kSize.x, kSize.y, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
        EXPECT_EQ(glGetError(), GLenum{GL_NO_ERROR});
        return pixels;
    };
    const auto differences = [](const std::vector<std::uint8_t>& a, const std::vector<std::uint8_t>& b, int least) {
        int count = 0;
        for (std::size_t i = 0; i < a.size(); ++i) count += std::abs(a[i] - b[i]) >= least ? 1 : 0;
        return count;
    };
    for (const Lens& lens : {Lens{.eye = {0, 2, 0}, .size = kSize},
                             Lens{.eye = {0, 60, 30}, .forward = {0, -0.6F, -0.8F}, .size = kSize}}) {
        // The street is drawn in high quality, and the view from above in low.
        renderer.emplace(lens.eye.y < 10);
        const std::vector<std::uint8_t> whole = picture(lens, 0);
        EXPECT_EQ(statistics.view.triangles, statistics.scene.triangles);
        EXPECT_GT(statistics.view.meshes, 200U);
        EXPECT_LT(statistics.view.draws, 25U);
        const DrawStatistics of_whole = statistics;

        // With hardly any tolerance, only what is out of sight goes.
        EXPECT_EQ(differences(picture(lens, 1e-4F), whole, 2), 0);
        EXPECT_LT(statistics.view.meshes, of_whole.view.meshes * 9 / 10);
        const DrawStatistics of_culled = statistics;

        EXPECT_LT(differences(picture(lens, DrawList{}.tolerance), whole, 40), kSize.x * kSize.y / 200);
        EXPECT_LT(statistics.view.meshes, of_culled.view.meshes);
        EXPECT_LT(statistics.view.triangles, of_culled.view.triangles * 9 / 10);
        EXPECT_LT(statistics.shadows.triangles, of_whole.shadows.triangles / 2);
    }
}

TEST(DetailLevels, ABumpySheetOfFlatFacesLosesItsBumpsAndKeepsItsEdge) {
    constexpr int kCells = 12;
    std::vector<RenderVertex> vertices;
    std::vector<std::uint32_t> indices;
    const auto point = [](int x, int z) { return glm::vec3(x, (x + z) % 2 == 0 ? 0.02 : 0, z); };
    for (int i = 0; i < 2 * kCells * kCells; ++i) {
        const int x = i / 2 % kCells;
        const int z = i / 2 / kCells;
        const std::array corners = i % 2 == 0 ? std::array{point(x, z), point(x, z + 1), point(x + 1, z)}
                                              : std::array{point(x + 1, z + 1), point(x + 1, z), point(x, z + 1)};
        for (const glm::vec3& corner : corners) {
            indices.push_back(static_cast<std::uint32_t>(vertices.size()));
            vertices.push_back(
                {to_array(corner), to_array(normalize(cross(corners[1] - corners[0], corners[2] - corners[0])))});
        }
    }
    const std::vector<DetailLevel> levels = detail_levels_of({.vertices = vertices, .indices = indices}, {});
    ASSERT_FALSE(levels.empty());
    EXPECT_LT(levels.back().indices.size(), indices.size() / 4);
    for (const DetailLevel& level : levels) {
        EXPECT_LT(level.error, 0.04F);
        float area = 0;
        for (std::size_t i = 0; i < level.indices.size(); i += 3) {
            const auto corner = [&](std::size_t k) { return to_glm(vertices[level.indices[i + k]].position); };
            area += cross(corner(1) - corner(0), corner(2) - corner(0)).y / 2;
        }
        EXPECT_FLOAT_EQ(area, kCells * kCells);
    }
    vertices[40].colour = {1, 0, 0, 1};
    EXPECT_TRUE(detail_levels_of({.vertices = vertices, .indices = indices}, {}).empty());
}

TEST(BufferRanges, NoRunsOverlapAndAllRoomComesBack) {
    std::minstd_rand random(1);
    RangeAllocator allocator;
    std::vector<Range> held;
    std::vector<bool> is_used(4'000);
    const auto flip = [&](Range range, bool from) {
        for (std::uint32_t i = range.first; i < range.first + range.count; ++i) {
            ASSERT_EQ(is_used.at(i), from);
            is_used[i] = !from;
        }
    };
    for (int round = 0; round < 3'000 || !held.empty(); ++round) {
        if (round < 3'000 && held.size() < 40) {
            flip(held.emplace_back(allocator.take(random() % 50)), false);
            continue;
        }
        std::swap(held[random() % held.size()], held.back());
        flip(held.back(), true);
        allocator.give_back(held.back());
        held.pop_back();
    }
    EXPECT_EQ(allocator.end(), 0U);
}

}  // namespace
}  // namespace crumple::viewer
