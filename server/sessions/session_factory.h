#pragma once

#include <memory>

#include "content/scene/load_scene.h"
#include "server/sessions/session.h"

namespace crumple::server {

/// Builds sessions, which is slow, away from the thread that ticks them. Any thread may use it.
struct SessionFactory {
    /// The log is `log` if that is given, and otherwise a new file in the data folder. Throws InputError.
    std::unique_ptr<Session> create(const std::string& name, const content::LoadedScene& scene,
                                    const std::filesystem::path& log = {}) const;

    /// A built-in scene, or NAME.toml in the scene folder. The name comes from the network, so it is never a path.
    /// Throws InputError.
    content::LoadedScene load_named_scene(const std::string& name) const;

    SessionSettings settings;
    std::filesystem::path data_folder;
    /// Empty to allow only built-in scenes.
    std::filesystem::path scene_folder;
};

}  // namespace crumple::server
