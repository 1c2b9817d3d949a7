#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "client/meshes/resource_ids.h"
#include "crumple/view.h"

namespace crumple::sim {
struct Asset;
struct WorldSettings;
}  // namespace crumple::sim

namespace crumple::protocol {
struct Debris;
}

namespace crumple::client {

class DrawList;
class MeshStore;
class ShownScene;

/// What a View reads: one shown scene, with the meshes, animation and effects that are made from it. Those all begin
/// and end together. Only what a game holds goes on from scene to scene: the View, the Effects and the series of ids.
class Presentation {
public:
    /// It starts with an empty scene. Without `simulate_effects`, none is ever computed.
    explicit Presentation(bool simulate_effects);
    Presentation(const Presentation&) = delete;
    Presentation& operator=(const Presentation&) = delete;
    ~Presentation();

    /// Ends the scene and all that was made from it, and starts one that has no looks and no records yet.
    ShownScene& begin_scene(const sim::WorldSettings& settings, std::vector<sim::Asset> assets);
    ShownScene& scene() const;
    /// Before the records of the same tick, which may remove its entity.
    void add_debris(std::span<const protocol::Debris> debris);
    /// Where terrain has the most detail, unless the effects have a viewpoint. It counts from the next show().
    void set_focus(const std::optional<std::array<double, 3>>& place) { focus_ = place; }
    /// Ends the changes that lead to this tick. Call it once every body is where it will be drawn.
    void show(double tick);

    const View& view() const { return view_; }

    struct Drawn {
        /// From 1. It rises with each scene.
        std::uint64_t scene_number = 0;
        DrawList* list = nullptr;
        const MeshStore* store = nullptr;
    };
    /// Brings the drawables and their meshes up to date.
    Drawn draw();
    /// It expires when this ends.
    std::weak_ptr<Presentation> watch() const { return watched_; }

private:
    friend View;
    struct Current;

    bool simulate_effects_;
    std::optional<std::array<double, 3>> focus_;
    /// As of the last show(), since the meshes that a game holds must last until the next.
    std::optional<std::array<double, 3>> eye_;
    ResourceIds last_ids_;
    std::shared_ptr<EffectsExchange> exchange_;
    std::unique_ptr<Current> current_;
    std::uint64_t scene_number_ = 0;
    View view_{*this};
    /// It owns nothing.
    std::shared_ptr<Presentation> watched_{this, [](Presentation*) {}};
};

}  // namespace crumple::client
