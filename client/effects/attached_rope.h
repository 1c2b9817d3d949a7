#pragma once

#include <array>
#include <optional>
#include <vector>

#include "client/effects/attachment.h"
#include "client/effects/scene_colliders.h"
#include "client/effects/soft_bodies/strand.h"

namespace crumple::client {

/// What all the strands of one rope share.
struct RopeStyle {
    sim::EntityId entity = sim::EntityId::kNone;
    RopeType type;
    ClothWeather weather;
};

/// A strand whose ends may come loose and be fixed again, with its detail and its sleep.
class RopeSpan {
public:
    void update(const FrameContext& context, const RopeStyle& style, const Strand::Ends& ends, float length);
    /// The part between two shares of its length, as it lies now.
    RopeSpan part(float from, float to, const Strand::Ends& ends) const;

private:
    bool shows_motion(const Visibility& visibility, const Place& middle, float radius) const;

    /// Nothing until an end is held.
    std::optional<Strand> strand_;
    Strand::Ends last_ends_;
    float last_length_ = 0;
    std::size_t level_ = 0;
    /// Since its ends or its length last changed.
    float seconds_still_ = 0;
    Revision revision_;
};

/// A rope that carries no load, through any number of points.
class FreeRope {
public:
    FreeRope(const RopeStyle& style, const protocol::RopeDef& def, ShownScene& scene);

    /// After a body of this entity has come, changed or gone.
    void note_change(sim::EntityId entity);
    void update(const FrameContext& context);
    sim::EntityId entity() const { return style_.entity; }

private:
    struct Point {
        /// Nothing if what it names is not there.
        std::optional<Anchor> anchor;
        /// In the holder's frame, or in the world.
        Place place;
        /// The rope that leads on from here.
        float length;
        /// To the next point, as the scene placed them.
        float first_distance = 0;
        bool has_parted = false;
        RopeSpan span;
        /// The body that has the anchor, once that is known.
        std::optional<sim::BodyId> body;
    };

    static std::optional<Place> locate(Point& point, const SceneColliders& colliders);

    RopeStyle style_;
    std::vector<Point> points_;
};

/// The rope of a tether, which follows the server's record of its ends, its length and where it was cut.
class TetherRope {
public:
    /// One that `is_slack` can hang in a curve. Any other is always straight.
    TetherRope(const RopeStyle& style, bool is_slack) : style_(style), is_slack_(is_slack) {}

    /// For a rope over a pulley, whose length is not that of its record.
    void keep_straight() { is_slack_ = false; }
    void update(const FrameContext& context);
    sim::EntityId entity() const { return style_.entity; }

private:
    RopeStyle style_;
    bool is_slack_;
    bool is_cut_ = false;
    float length_ = 0;
    /// The second is used once it is cut.
    std::array<RopeSpan, 2> spans_;
};

}  // namespace crumple::client
