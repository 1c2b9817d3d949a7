#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "client/math/dent_field.h"
#include "client/scene/look_library.h"
#include "client/scene/scene_changes.h"
#include "crumple/client_types.h"
#include "sim/core/assets.h"
#include "sim/core/settings.h"
#include "sim/core/structure.h"
#include "sim/math/id_map.h"

namespace crumple::sim {
class Blueprint;
class Shape;
}  // namespace crumple::sim

namespace crumple::client {

struct Archetype;

/// A row of the table of bodies. It stays where it is until its body goes.
struct SceneBody {
    const sim::BodyRecord* record = nullptr;
    /// Null if its entity is not there.
    const sim::EntityRecord* entity = nullptr;
    /// Null for a character, and for a body that makes no sense.
    const Archetype* archetype = nullptr;
    /// What the body's name makes it, if it is not a breakable's.
    protocol::LookPart role;
    /// The groups that a breakable's body carries, in order. Its archetype has them all.
    std::vector<sim::GroupIndex> groups;
    /// Around its undented shapes, in its entity's frame. Empty if nothing collides with it.
    Box bounds;

    /// These three are for an archetype that dents. The revision rises whenever the offsets change.
    DentField dents;
    std::uint32_t dent_revision = 0;
    std::vector<sim::Length> zone_depths;

    sim::BodyId id() const { return record->id; }
    bool is_main() const { return role.kind == protocol::LookPart::Kind::kBody; }
    bool is_static() const { return record->motion == sim::Motion::kStatic; }
    bool is_sensor() const;
    bool is_missing(std::size_t part) const { return record->dents && (record->dents->missing >> part & 1U) != 0; }
    bool has_wheel(std::size_t wheel) const {
        return !record->dents || (record->dents->lost_wheels >> wheel & 1U) == 0;
    }
    bool is_burst(std::size_t wheel) const { return record->dents && (record->dents->burst_tyres >> wheel & 1U) != 0; }
    /// Of a window or lamp. Any other part is kIntact.
    PaneState::State state_of_glass(std::size_t part) const;
    /// It points into `dents`.
    DentLattice lattice() const;
    bool carries(sim::GroupIndex group) const;

    /// The body itself, and each group, part and wheel that it carries. With `merge_groups`, an untouched breakable is
    /// just a body. It must have an archetype.
    std::vector<protocol::LookPart> parts(bool merge_groups) const;
};

/// The frame of the entity's shapes, as this body carries them.
Frame frame_of(const Body& body);

/// One scene at the moment shown: its assets, its looks, its records, and a table of its bodies with a list of what has
/// changed. A connection or a playback writes it. Meshes, animation and effects each read the changes, so a frame costs
/// nothing for a body at rest. Any asset, look or record is safe to give it: what makes no sense is not shown.
class ShownScene {
public:
    /// Dent revisions go on from `last_dent_revision`, so that a game never takes another scene's dents for these.
    ShownScene(sim::WorldSettings settings, std::vector<sim::Asset> assets, std::uint32_t last_dent_revision);
    ShownScene(const ShownScene&) = delete;
    ShownScene& operator=(const ShownScene&) = delete;
    ~ShownScene();

    /// They take the next ids.
    void add_assets(std::vector<sim::Asset> assets);
    /// A binding may come before its blobs, and the entity is drawn from its shapes until they do.
    void add_looks(protocol::LookSet looks);
    /// For a resync or a seek. Assets and looks stay.
    void clear_records();
    void put(const sim::EntityRecord& record);
    /// The caller sets the body's motion.
    Body& put(const sim::BodyRecord& record);
    /// Shows a body that has been put with another record, until it is put again or `restore`d. It is for prediction.
    void amend(const sim::BodyRecord& record);
    void restore(sim::BodyId id);
    /// The record that was put, whatever is shown. Null if there is none with this id.
    const sim::BodyRecord* unamended(sim::BodyId id) const;
    void put(const sim::DataRecord& record);
    void put(const sim::JointRecord& record);
    void set_gravity(const sim::Vec3<sim::Acceleration>& gravity) { structure_.set_gravity(gravity); }
    void erase(sim::BodyId id);
    void erase(sim::EntityId id);
    /// One that has been put, for the caller to set its motion.
    Body& move(sim::BodyId id);
    /// The frame's list. Whoever writes the scene empties it.
    std::vector<Hit>& hits() { return hits_; }
    /// For the effects, which may be reading that list. It is marked as cosmetic and given the tick that is shown, and
    /// joins the list at `list_cosmetic_hits`.
    void add_cosmetic_hit(Hit hit);
    void list_cosmetic_hits();
    void set_tick(double tick) { tick_ = tick; }
    /// Forgets old changes, so that a list that nobody reads stays short.
    void trim_changes();

    /// Brings a reader up to date, and with it the rows that it is told of. A reader calls it before it reads any row.
    void read_changes(SceneChanges& changes);

    double tick() const { return tick_; }
    const sim::WorldSettings& settings() const { return settings_; }
    const std::vector<sim::Asset>& assets() const { return assets_; }
    /// Null if there is none with this id.
    const sim::Asset* find(sim::AssetId id) const;
    /// The shape of an asset that is a height field, built once for all who ask, or else null. Throws InputError for
    /// one that the simulation would refuse.
    std::shared_ptr<const sim::Shape> terrain(sim::AssetId id) const;
    /// For a live session, in which an entity that has gone never comes back.
    void forget_look(sim::EntityId entity) { looks_.forget(entity); }
    const LookLibrary& looks() const { return looks_; }
    sim::Vec3<sim::Acceleration> gravity() const { return structure_.gravity().value_or(settings_.gravity); }
    const sim::Structure& structure() const { return structure_; }

    /// In no particular order.
    std::span<const Entity> entities() const { return entities_; }
    std::span<const Body> bodies() const { return bodies_; }
    /// Each gives null if there is none with this id.
    const Entity* find_entity(sim::EntityId id) const;
    const Body* find_body(sim::BodyId id) const;
    const sim::EntityDef* def_of(sim::EntityId id) const;
    const SceneBody* find(sim::BodyId id) const;

    const Body& motion_of(const SceneBody& body) const;
    std::span<const sim::BodyId> bodies_of(sim::EntityId entity) const;
    /// Null unless the entity is a breakable. It needs no `read_changes` first.
    const sim::Blueprint* blueprint_of(sim::EntityId entity);

    std::uint32_t last_dent_revision() const { return last_dent_revision_; }
    /// How often a row has been reached, which measures a frame's work without a clock.
    std::uint64_t rows_visited() const { return rows_visited_; }
    /// For a reader that reaches rows through an index of its own.
    void count_visits(std::size_t rows) const { rows_visited_ += rows; }

private:
    struct Row : SceneBody {
        /// In `bodies_`.
        std::size_t index = 0;
        /// The position after its latest move in the list of changes.
        std::uint64_t moved_at = 0;
        /// Whether all but its `record` and `entity` have yet to be worked out. A client that draws nothing never does.
        bool is_stale = true;
        /// What `dents` was made from.
        sim::HeapOptional<sim::DentRecord> dent_record;
        /// While it is amended.
        std::unique_ptr<sim::BodyRecord> unamended;
    };
    struct Change {
        enum class Kind : std::uint8_t { kEntity, kBody, kMove, kLooks, kData };

        Kind kind = Kind::kBody;
        std::uint32_t id = 0;
    };

    std::uint64_t end_position() const { return first_position_ + changes_.size(); }
    Row* find_row(sim::BodyId id);
    void note_change(Row& row);
    void note_move(Row& row);
    void note_entity(sim::EntityId id, const sim::EntityRecord* record);
    void leave_entity(const Row& row);
    void list_all(SceneChanges& changes);
    void describe(Row& row);
    void describe_dents(Row& row);
    const Archetype* archetype_of(const sim::EntityKind& kind, const sim::BodyRecord* body);

    sim::WorldSettings settings_;
    std::vector<sim::Asset> assets_;
    mutable std::map<sim::AssetId, std::shared_ptr<const sim::Shape>> terrains_;
    LookLibrary looks_;
    /// By the asset, the kind of entity and the hash of a plain body's dent profile. Null if it was refused.
    std::map<std::tuple<sim::AssetId, std::size_t, std::uint64_t>, std::unique_ptr<Archetype>> archetypes_;

    double tick_ = 0;
    sim::Structure structure_;
    std::vector<Hit> hits_;
    std::vector<Hit> cosmetic_hits_;
    std::vector<Entity> entities_;
    std::unordered_map<sim::EntityId, std::size_t> entity_indices_;
    /// The columns that a game reads in bulk.
    std::vector<Body> bodies_;
    sim::IdMap<sim::BodyId, Row> rows_;
    std::unordered_map<sim::EntityId, std::vector<sim::BodyId>> bodies_by_entity_;

    std::vector<Change> changes_;
    /// Of the first change. A new reader is at 0, and so is told everything.
    std::uint64_t first_position_ = 1;
    /// The furthest that any reader has come. A move that is listed beyond it need not be listed again.
    std::uint64_t read_position_ = 0;
    std::uint32_t last_dent_revision_;
    mutable std::uint64_t rows_visited_ = 0;
};

}  // namespace crumple::client
