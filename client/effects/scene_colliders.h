#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/effects/common/colliders.h"
#include "client/effects/common/frame_builder.h"
#include "client/effects/common/loose_grid.h"
#include "client/effects/common/visibility.h"
#include "client/scene/shown_scene.h"
#include "sim/collision/convex.h"
#include "sim/collision/height_field.h"
#include "sim/math/id_map.h"

namespace crumple::client {

/// Where a row of the scene's table is in this frame, and how it has moved since the last.
struct BodyProxy {
    const SceneBody* row = nullptr;
    /// That of its entity's shapes.
    Frame frame;
    /// Around its shapes. The radius is negative if it has none.
    Place centre = {};
    float radius = -1;
    /// Of `centre`.
    glm::vec3 velocity = {};
    glm::vec3 spin = {};

    const DentField* dents_if_any() const { return row->dents.is_dented() ? &row->dents : nullptr; }
};

/// Where on an entity something is fixed.
struct Anchor {
    /// None for the world.
    sim::EntityId entity = sim::EntityId::kNone;
    /// For a breakable.
    std::optional<sim::GroupIndex> group;
    /// For any other entity: a part, which is on the main body until it has one of its own.
    std::string part;
};

/// The broadphase through which effects hang from the scene's bodies and collide with them. Bodies at rest are in a
/// grid and the others in order along X, so that only those near an effect cost anything.
class SceneColliders : public Obstacles {
public:
    explicit SceneColliders(const ShownScene& scene);
    ~SceneColliders() override;

    /// Returns the entity that a body was part of in the last frame, or kNone if it was not there.
    sim::EntityId last_entity_of(sim::BodyId id) const;
    /// Call it once in each frame, before anything below.
    void update(const SceneChanges& changes, float seconds);

    const Colliders& within(const Place& origin, const Box& box) override;
    /// The same after what `colliders` has, and without the bodies of the `ignored` entities.
    void add_within(const Place& origin, const Box& box, std::span<const sim::EntityId> ignored, Colliders& colliders);

    /// Each gives null if there is none.
    const BodyProxy* find(sim::BodyId id) const;
    const BodyProxy* body_at(const Anchor& anchor) const;
    /// The name of the surface of a collider's body and part, at this place on it. Empty if it has none.
    std::string_view surface_of(sim::BodyId id, sim::PartIndex part, const Place& place) const;

private:
    struct TerrainGround : Ground {
        std::optional<Plane> plane_under(glm::vec3 point) const override;
        /// The column and the row, with their fractions. Nothing beside the field.
        std::optional<glm::vec2> cell_under(glm::vec3 point) const;

        const sim::HeightField* field = nullptr;
    };
    struct Entry : BodyProxy {
        /// For a body that is a height field.
        TerrainGround ground;
        sim::EntityId entity = sim::EntityId::kNone;
        /// Nothing while it moves.
        std::optional<LooseGrid::Cell> cell;
        /// The frame in which it last moved.
        std::uint64_t moved_in = 0;
        /// For a breakable: around each kGroupsInRun of its groups. It is made when it is first needed.
        mutable std::vector<Box> runs_of_groups;
    };
    struct Mover {
        /// The least X that it reaches.
        double start;
        const Entry* entry;
    };
    static constexpr std::size_t kGroupsInRun = 16;

    void leave_grid(sim::BodyId id, Entry& entry);
    void move(const SceneBody& row, float seconds);
    void gather(const Entry& body, const Place& origin, const Box& box, Colliders& colliders) const;
    static void gather_groups(const Entry& body, ColliderBody placed, const Box& box, Colliders& colliders);
    static void add(const ColliderBody& body, const sim::ConvexView& convex, Colliders& colliders);

    const ShownScene& scene_;
    sim::IdMap<sim::BodyId, Entry> entries_;
    LooseGrid resting_;
    /// Those that have moved in this frame, and the greatest of their radii. The first search puts them in order.
    std::vector<Mover> moving_;
    float widest_mover_ = 0;
    bool are_movers_sorted_ = false;
    std::uint64_t frame_number_ = 0;
    float seconds_ = 0;

    // Kept so that a frame does not allocate.
    std::vector<sim::BodyId> were_moving_;
    std::vector<std::uint32_t> near_in_grid_;
    std::vector<const Entry*> near_;
    Colliders colliders_;
};

/// Empty if the scene has no such surface.
std::string_view surface_of_group(const ShownScene& scene, const sim::Blueprint& blueprint, sim::GroupIndex group);

/// What every effect is given in one frame.
struct FrameContext {
    /// The tick that is shown, and the time since the last frame.
    double tick;
    int tick_rate;
    float seconds;
    glm::vec3 gravity;
    Visibility visibility;
    const ShownScene& scene;
    SceneColliders& colliders;
    FrameBuilder& builder;
};

}  // namespace crumple::client
