#pragma once

#include "content/reading/loaded_scene.h"
#include "server/match/reports.h"
#include "server/replay/offline.h"

namespace crumple::server {

/// As run_scene(), but with the scene's script, if it has one, and no players. It stops early if that ends the session
/// or changes its scene. Throws InputError if the script cannot be loaded.
RunResult run_game(const content::LoadedScene& loaded, const RunOptions& options,
                   const std::function<void(const Reports::Line&)>& report,
                   const std::function<bool(const sim::World&)>& go_on = {});

}  // namespace crumple::server
