#pragma once

#include <filesystem>

#include "cli/viewer_process.h"

namespace crumple::cli {

struct ScenePlay {
    /// A file, or the name of a built-in scene.
    std::string scene;
    /// Empty for the first.
    std::string seat;
    bool spectate = false;
    int bots = 0;
    std::filesystem::path log;
};

/// Hosts the scene on loopback for a viewer, and starts it afresh whenever its file changes. Throws InputError.
ExitCode play_scene(const ScenePlay& play, ViewerArguments arguments);

/// Steps the scene offline to the picture's tick, and has a viewer take the picture from the log. Throws InputError.
ExitCode photograph_scene(const ScenePlay& play, ViewerArguments arguments);

}  // namespace crumple::cli
