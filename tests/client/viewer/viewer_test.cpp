// Runs `crumple play` and `crumple replay view` as a user would, with Mesa drawing in software.
#include <chrono>
#include <sstream>
#include <thread>

#include <gmock/gmock.h>
#include <stb_image.h>

#include "client/viewer/render/placement.h"
#include "client/viewer/session/controls.h"
#include "crumple/playback.h"
#include "tests/content/support/scratch.h"
#include "tests/support/process.h"

namespace crumple::viewer {
namespace {

using crumple::testing::Process;
using ::testing::HasSubstr;
using Words = std::vector<std::string>;

constexpr std::string_view kScene = R"(
body = [
  { name = "ground", motion = "static", shape.box = [2000, 1, 2000], position = [0, -0.5, 0] },
  { name = "red box", shape.box = [2, 2, 2], position = [-20, 12, 0], colour = "#e01010" },
]
vehicle = [{ name = "car", type = "sedan" }]
command = [{ tick = 5, impact = { target = "car", point = [0, 0.6, -2.2], direction = [0, 0, 1], speed = 20 } }]
)";

class ViewerProgram : public ::testing::Test {
protected:
    /// Its standard error comes with its output. It sees no audio device, and no display but the one that `environment`
    /// names.
    Words command(const Words& arguments, const Words& environment = {}) const {
        // Mesa keeps some memory until the process ends.
        Words words = {"/bin/sh",
                       "-c",
                       "exec env -u DISPLAY -u WAYLAND_DISPLAY -u XDG_RUNTIME_DIR \"$@\" 2>&1",
                       "sh",
                       "ASAN_OPTIONS=detect_leaks=0",
                       "LIBGL_ALWAYS_SOFTWARE=1",
                       "SDL_AUDIODRIVER=missing",
                       "XDG_CACHE_HOME=" + scratch.folder().string()};
        words.insert(words.end(), environment.begin(), environment.end());
        words.emplace_back(CRUMPLE_PROGRAM);
        words.insert(words.end(), arguments.begin(), arguments.end());
        return words;
    }

    Process::Result crumple(const Words& arguments, const Words& environment = {}) const {
        return Process(command(arguments, environment)).wait();
    }

    /// The file's bytes. The camera looks at where the box starts.
    std::string photograph(Words arguments) const {
        arguments.insert(arguments.end(),
                         {"--screenshot", picture, "--size", "96x64", "--camera", "-20,12,10:-20,12,0"});
        std::filesystem::remove(picture);
        const Process::Result result = crumple(arguments);
        EXPECT_EQ(result.exit_code, 0) << result.output;
        return (std::ostringstream() << std::ifstream(picture, std::ios::binary).rdbuf()).str();
    }

    /// Red, green and blue.
    static glm::ivec3 middle_of(const std::string& png) {
        glm::ivec2 size{};
        const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> pixels(
            stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(png.data()), static_cast<int>(png.size()), &size.x,
                                  &size.y, nullptr, 3),
            stbi_image_free);
        if (!pixels || size != glm::ivec2(96, 64)) throw std::runtime_error("it is not the picture that was asked for");
        const stbi_uc* middle = pixels.get() + 3 * (size.y / 2 * size.x + size.x / 2);
        return {middle[0], middle[1], middle[2]};
    }

    content::Scratch scratch;
    std::string scene = scratch.write("my scene.toml", kScene);
    std::string log = scratch.folder() / "game.crlog";
    std::string picture = scratch.folder() / "picture.png";
    std::string sound = scratch.folder() / "sound.wav";
};

TEST_F(ViewerProgram, AScreenshotNeedsNoDisplayShowsItsTickAndIsTheSameFromTheLog) {
    const glm::ivec3 box = middle_of(photograph({"play", scene, "--tick", "0"}));
    EXPECT_GT(box.r, 2 * box.b);
    const std::string fallen = photograph({"play", scene, "--tick", "70", "--record", log});
    EXPECT_GT(middle_of(fallen).b, middle_of(fallen).r);
    EXPECT_TRUE(photograph({"replay", "view", log, "--tick", "70"}) == fallen);
}

TEST_F(ViewerProgram, OneRunWritesASequenceOfFramesFromTheEventThatItFinds) {
    ASSERT_EQ(crumple({"run", scene, "--ticks", "80", "--record", log}).exit_code, 0);
    const Process::Result result =
        crumple({"replay", "view", log, "--find", "car dent", "--frames", "2", "--every", "64", "--screenshot", picture,
                 "--size", "96x64", "--camera", "-20,12,10:-20,12,0", "--sound", sound});
    ASSERT_EQ(result.exit_code, 0) << result.output;
    EXPECT_THAT(result.output, ::testing::Not(HasSubstr("audio")));
    Uint8* bytes = nullptr;
    Uint32 size = 0;
    SDL_AudioSpec format{};
    ASSERT_NE(SDL_LoadWAV(sound.c_str(), &format, &bytes, &size), nullptr);
    EXPECT_EQ(size, 64 * format.freq / 60 * format.channels * sizeof(Sint16));
    EXPECT_GT(std::ranges::max(std::span(reinterpret_cast<const Sint16*>(bytes), size / 2)), 100);
    SDL_FreeWAV(bytes);
    const auto frame = [&](const char* name) {
        return middle_of(
            (std::ostringstream() << std::ifstream(scratch.folder() / name, std::ios::binary).rdbuf()).str());
    };
    EXPECT_GT(frame("picture-00000.png").r, 2 * frame("picture-00000.png").b);
    EXPECT_GT(frame("picture-00001.png").b, frame("picture-00001.png").r);
    EXPECT_THAT(crumple({"replay", "view", log, "--find", "dent", "--frames", "80", "--screenshot", picture}).output,
                HasSubstr("the last would be of tick 85"));
}

TEST_F(ViewerProgram, AScreenshotOfAServerEndsByItself) {
    scratch.write("my scene.toml", content::replaced(std::string(kScene), "colour", "motion = \"static\", colour"));
    const Process server({CRUMPLE_PROGRAM, "serve", scene, "--open", "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0",
                          "--data", scratch.folder() / "data"});
    const std::string line = server.read_line();
    ASSERT_THAT(line, HasSubstr("http://"));
    const std::string url = line.substr(line.find("http://"), line.size() - 1 - line.find("http://"));
    const glm::ivec3 box = middle_of(photograph({"play", url, "--overlay", "shapes,lattices,bonds,sleep"}));
    EXPECT_GT(box.r, box.b);
    EXPECT_THAT(crumple({"play", url, "--session", "other"}).output, HasSubstr("there is no session named other"));
}

TEST_F(ViewerProgram, TheOverlayOfStressShowsAStrongWallBlueAndAWeakOneRed) {
    const auto wall_of = [&](const std::string& strength) {
        scratch.write("my scene.toml", "preset.own = { like = 'brick', strength = " + strength + R"( }
            breakable = [{ name = "wall", shape.box = [6, 3, 0.3], position = [-20, 12, 0], material = "own", anchor = "left", fracture.pieces = 8 }])");
        return middle_of(photograph({"play", scene, "--tick", "0", "--overlay", "stress"}));
    };
    const glm::ivec3 strong = wall_of("100_000_000");
    EXPECT_GT(strong.b, 3 * strong.r / 2);
    const glm::ivec3 weak = wall_of("10_000");
    EXPECT_GT(weak.r, 2 * weak.b);
}

TEST_F(ViewerProgram, WithoutADisplayOrOpenGlItSaysWhatToDo) {
    const Process::Result no_display = crumple({"play", scene});
    EXPECT_EQ(no_display.exit_code, 1);
    EXPECT_THAT(no_display.output, HasSubstr("--screenshot"));
    const Process::Result no_driver = crumple({"play", scene, "--screenshot", picture, "--tick", "0"},
                                              {"__EGL_VENDOR_LIBRARY_DIRS=" + scratch.folder().string()});
    EXPECT_EQ(no_driver.exit_code, 1);
    EXPECT_THAT(no_driver.output, HasSubstr("apt-get install libgl1-mesa-dri"));
}

TEST_F(ViewerProgram, BadInputExitsWithTwoAndSaysWhy) {
    ASSERT_EQ(crumple({"run", scene, "--ticks", "3", "--record", log}).exit_code, 0);
    for (const auto& [arguments, message] : std::initializer_list<std::pair<Words, const char*>>{
             {{"play", scene, "--camera", "1,2:3"}, "--camera: must be chase"},
             {{"play", scene, "--size", "10x10"}, "--size: must be WIDTHxHEIGHT"},
             {{"play", scene, "--overlay", "shapes,"}, "--overlay: must be"},
             {{"play", scene, "--tick", "5"}, "--tick needs --screenshot"},
             {{"play", scene, "--seat", "red box"}, "has no seat named"},
             {{"play", scene, "--screenshot", scene}, "would be overwritten"},
             {{"play", scene, "--screenshot", log + "/a.png"}, "no such folder"},
             {{"replay", "view", log, "--frames", "2"}, "--frames needs --screenshot"},
             {{"replay", "view", log, "--sound", sound}, "--sound needs --frames"},
             {{"replay", "view", log, "--screenshot", picture, "--frames", "2", "--sound", log}, "overwritten"},
             {{"play", scene, "--volume", "101"}, "--volume: must be"},
             {{"replay", "view", log, "--find", "bus"}, "no event has the words"},
             {{"replay", "view", scene}, "is not a Crumple log"},
             {{"replay", "view", log, "--tick", "4"}, "--tick must be from 0 to 3"},
             {{"replay", "view", log, "--screenshot", picture, "--follow", "bus"}, "no entity named \"bus\""},
         }) {
        const Process::Result result = crumple(arguments);
        EXPECT_EQ(result.exit_code, 2) << message;
        EXPECT_THAT(result.output, HasSubstr(message));
    }
}

TEST_F(ViewerProgram, AClickFindsTheDrawnSurfaceAndTheChaseCameraSitsBehindTheCar) {
    ASSERT_EQ(crumple({"run", scene, "--ticks", "1", "--record", log}).exit_code, 0);
    const Playback playback(log);
    const View& view = playback.view();
    const auto hit = cast_ray(view, {{-20, 12.5, 10}, -kAhead}, 100, [](const Drawable&) { return true; });
    ASSERT_TRUE(hit);
    EXPECT_EQ(hit->entity, entity_named(view, "red box")->id);
    EXPECT_NEAR(hit->distance, 9, 0.01);

    Camera camera;
    camera.follow(entity_named(view, "car")->id);
    camera.update(view, 0);
    const Lens lens = camera.lens({16, 9});
    EXPECT_NEAR(lens.eye.x, 0, 0.05);
    EXPECT_LT(lens.eye.z, -4);
    // Vehicles face +Z, with +X on their left.
    EXPECT_LT(lens.ray({1, 0}).x, -0.5);
}

/// A scene played in a real window. What the keys do is read from the session's log, as it is written.
class ViewerWindow : public ViewerProgram {
protected:
    void SetUp() override {
        const std::string number = screen.read_line();
        ASSERT_FALSE(number.empty()) << "this test needs Xvfb and xdotool";
        display = "DISPLAY=:" + number.substr(0, number.size() - 1);
        viewer.emplace(command({"play", scene, "--record", log, "--size", "160x120", "--panels"}, {display}));
        ASSERT_TRUE(comes_true([](const View& view) { return !view.all_data().empty() && damage(view) > 0; }));
        xdotool({"search", "--name", "Crumple", "windowfocus", "--sync", "mousemove", "--window", "%1", "80", "60"});
    }

    void TearDown() override {
        if (viewer) viewer->stop(SIGTERM);
        // Killed, it would leave its socket behind.
        screen.stop(SIGTERM);
    }

    void xdotool(Words arguments) const {
        arguments.insert(arguments.begin(), {"/usr/bin/env", display, "xdotool"});
        EXPECT_EQ(Process(arguments).wait().exit_code, 0);
    }

    bool comes_true(const std::function<bool(const View&)>& holds) const {
        const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(3);
        for (; std::chrono::steady_clock::now() < deadline;
             std::this_thread::sleep_for(std::chrono::milliseconds(300))) {
            try {
                Playback playback(log);
                playback.seek(static_cast<double>(playback.last_tick()));
                if (holds(playback.view())) return true;
            } catch (const InputError&) {
                // It has not been started yet.
                continue;
            }
        }
        return false;
    }

    static float damage(const View& view) { return view.vehicles().front().damage; }
    static const Body& car(const View& view) { return *view.find_body(view.vehicles().front().body); }

    Process screen{{"/usr/bin/env", "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "320x240x24"}};
    std::string display;
    std::optional<Process> viewer;
};

TEST_F(ViewerWindow, KeysRepairDriveAndSteerTheCar) {
    // The seat is in the log before the viewer knows of it.
    EXPECT_TRUE(comes_true([this](const View& view) {
        xdotool({"key", "r"});
        return damage(view) == 0;
    }));
    xdotool({"keydown", "w"});
    EXPECT_TRUE(comes_true([](const View& view) { return car(view).position[2] > 2; }));
    xdotool({"keydown", "d"});
    EXPECT_TRUE(comes_true([](const View& view) { return car(view).position[0] < -1; }));
    xdotool({"keyup", "w", "keyup", "d", "key", "Escape"});
    const Process::Result result = viewer->wait();
    viewer.reset();
    EXPECT_EQ(result.exit_code, 0) << result.output;
    EXPECT_THAT(result.output, HasSubstr("no audio device"));
    EXPECT_EQ(Playback(log).warning(), "");
}

TEST_F(ViewerWindow, ASceneReloadsWhenItsFileChangesUnlessItHasAMistake) {
    scratch.write("my scene.toml", content::replaced(std::string(kScene), "colour", "kolour"));
    std::string line;
    while (!(line = viewer->read_line()).empty() && line.find("my scene.toml") == std::string::npos) {
    }
    EXPECT_THAT(line, HasSubstr("unknown key"));
    scratch.write("my scene.toml", content::replaced(std::string(kScene), "red box", "renamed"));
    EXPECT_TRUE(comes_true([](const View& view) { return entity_named(view, "renamed") && !view.all_data().empty(); }));
    EXPECT_TRUE(comes_true([this](const View& view) {
        xdotool({"key", "shift+r"});
        return view.tick() > 10 && damage(view) == 0;
    }));
}

TEST(Gamepad, TriggersDriveThenBrakeAndTheStickSteers) {
    SDL_SetHint(SDL_HINT_JOYSTICK_ALLOW_BACKGROUND_EVENTS, "1");
    ASSERT_EQ(SDL_Init(SDL_INIT_GAMECONTROLLER), 0);
    if (SDL_NumJoysticks() == 0) {
        SDL_Joystick* pad = SDL_JoystickOpen(SDL_JoystickAttachVirtual(
            SDL_JOYSTICK_TYPE_GAMECONTROLLER, SDL_CONTROLLER_AXIS_MAX, SDL_CONTROLLER_BUTTON_MAX, 0));
        Controls controls;
        const auto push = [&](SDL_GameControllerAxis axis, Sint16 value) {
            SDL_JoystickSetVirtualAxis(pad, axis, value);
            for (SDL_Event event; SDL_PollEvent(&event) != 0;) controls.handle(event);
        };
        push(SDL_CONTROLLER_AXIS_TRIGGERLEFT, SDL_JOYSTICK_AXIS_MIN);
        push(SDL_CONTROLLER_AXIS_TRIGGERRIGHT, SDL_JOYSTICK_AXIS_MAX);
        push(SDL_CONTROLLER_AXIS_LEFTX, SDL_JOYSTICK_AXIS_MAX / 10);
        EXPECT_NEAR(controls.drive({}, 0, 0).throttle, 1, 0.01);
        EXPECT_EQ(controls.drive({}, 0, 0).steer, 0);
        EXPECT_NEAR(controls.drive({}, -5, 0).brake, 1, 0.01);
        push(SDL_CONTROLLER_AXIS_LEFTX, SDL_JOYSTICK_AXIS_MIN);
        EXPECT_NEAR(controls.drive({}, 0, 0).steer, -1, 0.01);
        // The camera looks along +Z, so its left is +X.
        EXPECT_GT(controls.drive({}, 0, 0).walk[0], 0.4);
    } else {
        [] { GTEST_SKIP() << "a real gamepad would be taken up first"; }();
    }
    SDL_Quit();
}

}  // namespace
}  // namespace crumple::viewer
