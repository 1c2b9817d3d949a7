#include "client/viewer/render/gpu_scene.h"

#include <array>
#include <cstdlib>
#include <string>

#include <gtest/gtest.h>

#include "client/viewer/render/renderer.h"
#include "client/viewer/ui/window.h"
#include "content/scene/load_scene.h"
#include "tests/content/support/scratch.h"
#include "tests/support/local_show.h"

namespace crumple::viewer {
namespace {

TEST(GpuScene, AfterAChangeOfSceneItDrawsTheNewOnesMeshesAndColours) {
    constexpr int kPixels = 64;
    // Mesa draws in software, as in the other tests.
    setenv("LIBGL_ALWAYS_SOFTWARE", "1", 1);
    const Window window({.screenshot = "hidden", .size = {kPixels, kPixels}});
    const Lens lens{.eye = {0, 0, -10}, .size = {kPixels, kPixels}};
    Renderer renderer(false);
    GpuScene gpu_scene;
    const auto pixel_of = [&](crumple::testing::LocalShow& show, int column) {
        DrawList list;
        gpu_scene.list_surfaces(show.view(), show.effects().latest(), lens, list);
        renderer.draw(list, lens);
        std::array<std::uint8_t, 4> pixel{};
        glReadPixels(column, kPixels / 2, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel.data());
        return glm::ivec3(pixel[0], pixel[1], pixel[2]);
    };
    const content::Scratch scratch;
    const auto box = [&](const std::string& keys) {
        return content::load_scene(scratch.write("box.toml", "body = [{ name = 'box', " + keys + " }]").string());
    };

    const content::LoadedScene small = box("shape.box = [1, 1, 1], colour = '#00ff00'");
    crumple::testing::LocalShow show(small.scene, small.looks);
    const glm::ivec3 middle = pixel_of(show, kPixels / 2);
    EXPECT_GT(middle.g, 2 * middle.r);
    const glm::ivec3 sky = pixel_of(show, kPixels / 4);
    EXPECT_GT(sky.b, sky.r);

    const content::LoadedScene large = box("shape.box = [8, 8, 1], colour = '#ff0000'");
    show.change_scene(large.scene, large.looks);
    const glm::ivec3 side = pixel_of(show, kPixels / 4);
    EXPECT_GT(side.r, 2 * side.g);
    EXPECT_GT(side.r, 2 * side.b);
}

}  // namespace
}  // namespace crumple::viewer
