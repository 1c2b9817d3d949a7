#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "client/effects/attachment.h"
#include "client/effects/scene_colliders.h"
#include "client/effects/soft_bodies/detailed_cloth.h"

namespace crumple::client {

/// A cloth in the world. It goes with the body that has most of its pins, and any that another body takes too far
/// away tear loose.
class AttachedCloth {
public:
    /// A flag, which hangs from the world.
    AttachedCloth(sim::EntityId entity, std::shared_ptr<const ClothModel> model, const Frame& frame, Colour colour,
                  const ClothWeather& weather);
    /// `frame` is in the holder's.
    AttachedCloth(sim::EntityId entity, std::shared_ptr<const ClothModel> model, const Frame& frame, Colour colour,
                  const ClothWeather& weather, const Attachment& holder);

    /// After a body of this entity has come, changed or gone.
    void note_change(sim::EntityId entity) { is_stale_ = is_stale_ || entity == anchor_.entity; }
    void update(const FrameContext& context);

    sim::EntityId entity() const { return entity_; }
    Colour colour() const { return colour_; }
    const Frame& frame() const { return frame_; }
    /// Nothing until what it hangs from is there.
    const std::optional<DetailedCloth>& cloth() const { return cloth_; }

private:
    struct Pin {
        Anchor anchor;
        /// In the holder's frame.
        glm::vec3 point;
        sim::BodyId body = sim::BodyId::kNone;
        bool is_torn = false;
    };

    /// Returns whether a pin that was loose is held again.
    bool find_bodies(const SceneColliders& colliders);
    void move_pins(const SceneColliders& colliders, const BodyProxy* carrier);

    sim::EntityId entity_;
    std::shared_ptr<const ClothModel> model_;
    Colour colour_;
    ClothWeather weather_;
    /// For a cloth with no pins.
    Anchor anchor_;
    /// In the holder's frame, and in the world.
    Frame local_frame_;
    Frame frame_;
    std::vector<Pin> pins_;
    std::vector<std::optional<glm::vec3>> shifts_;
    sim::BodyId carrier_ = sim::BodyId::kNone;
    bool is_stale_ = false;
    /// Whether another body than the carrier holds a pin.
    bool is_spread_ = false;
    std::optional<DetailedCloth> cloth_;
};

}  // namespace crumple::client
