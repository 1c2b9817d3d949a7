#pragma once

#include <memory>
#include <span>
#include <vector>

#include "client/scene/scene_changes.h"
#include "crumple/view_types.h"

namespace crumple::sim {
class StressPreview;
}

namespace crumple::client {

class ShownScene;

/// The stress in each bond of what stands. The server sends none, so the client solves for it from the records.
class StressLines {
public:
    explicit StressLines(ShownScene& scene);
    ~StressLines();

    std::span<const StressLine> lines();

private:
    /// Returns whether any structure has changed.
    bool solve();

    ShownScene& scene_;
    SceneChanges changes_;
    /// It is a world of its own, so it is made only for a game that asks.
    std::unique_ptr<sim::StressPreview> preview_;
    std::vector<StressLine> lines_;
};

}  // namespace crumple::client
