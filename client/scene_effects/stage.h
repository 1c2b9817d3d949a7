#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "client/effects/colliders.h"
#include "client/scene_effects/effect_assets.h"
#include "client/view/id_list.h"
#include "crumple/client_types.h"
#include "sim/core/structure.h"

namespace crumple::client {

/// A body as effects see it.
struct StagedBody {
    /// Around its shapes. The radius is negative if it has none.
    Place centre = {};
    float radius = -1;
    bool is_static = false;

    sim::BodyId id = sim::BodyId::kNone;
    sim::EntityId entity = sim::EntityId::kNone;
    /// That of its entity's shapes.
    Frame frame;
    /// Of `centre`, since the last frame.
    Float4 velocity = {};
    Float4 spin = {};
    DentField dents;

    /// In `frame`. With neither a shape nor groups, this is all that collides.
    Box bounds;
    const sim::Shape* shape = nullptr;
    GroupSolids* groups = nullptr;
    /// In order.
    std::vector<sim::GroupIndex> pieces;

    const DentField* dents_if_any() const { return dents.offsets.empty() ? nullptr : &dents; }
    bool carries(sim::GroupIndex group) const { return std::ranges::binary_search(pieces, group); }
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

/// The shown world's bodies, for effects to hang from and to collide with.
class Stage : public Obstacles {
public:
    Stage(const sim::Structure& structure, const std::vector<sim::Asset>& assets, const IdList<Body>& shown)
        : structure_(structure), assets_(assets), shown_(shown) {}

    void clear();
    /// After a body's record has come, changed or gone. Returns the entities that it was and is part of.
    std::array<sim::EntityId, 2> restage(sim::BodyId id);
    /// Takes up the poses that are shown now.
    void move(float seconds);

    const Colliders& within(const Place& origin, const Box& box) override;

    const sim::Structure& structure() const { return structure_; }
    EffectAssets& assets() { return assets_; }
    const sim::EntityDef* def_of(sim::EntityId entity) const;
    /// Null for an entity that cannot dent.
    const sim::DentProfile* dent_profile_of(const sim::EntityDef& def) const;
    /// Null for an entity that is no breakable.
    GroupSolids* groups_of(sim::EntityId entity);
    const sim::Shape* shape_of(const sim::EntityDef& def);

    /// Good until the next `restage`. Null if there is none.
    const StagedBody* find(sim::BodyId id) const;
    const StagedBody* holder_of(const Anchor& anchor) const;
    std::span<const sim::BodyId> bodies_of(sim::EntityId entity) const;

private:
    void describe(StagedBody& body, const sim::BodyRecord& record);
    void place(StagedBody& body, float seconds) const;
    void gather(const StagedBody& body, const Place& origin, const Box& box);
    void add(const ColliderBody& body, const sim::ConvexView& convex);

    const sim::Structure& structure_;
    EffectAssets assets_;
    const IdList<Body>& shown_;
    std::vector<StagedBody> bodies_;
    std::map<sim::BodyId, std::size_t> places_;
    std::map<sim::EntityId, std::vector<sim::BodyId>> bodies_by_entity_;
    Colliders colliders_;
    float seconds_ = 0;
};

}  // namespace crumple::client
