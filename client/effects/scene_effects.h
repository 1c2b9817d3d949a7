#pragma once

#include <memory>
#include <span>

#include "crumple/client_types.h"

namespace crumple::protocol {
struct Debris;
}

namespace crumple::client {

class EffectsExchange;
class ShownScene;

/// Runs all the effects of a shown scene, and publishes each frame of them. Both must outlive it.
class SceneEffects {
public:
    SceneEffects(ShownScene& scene, EffectsExchange& exchange);
    SceneEffects(const SceneEffects&) = delete;
    SceneEffects& operator=(const SceneEffects&) = delete;
    ~SceneEffects();

    /// Before the records of the same tick, which may remove its entity.
    void add_debris(std::span<const protocol::Debris> debris);
    /// Computes a frame. Call it once every body is where it will be drawn.
    void update();

    std::span<const Flag> flags() const;

private:
    class Implementation;
    std::unique_ptr<Implementation> implementation_;
};

}  // namespace crumple::client
