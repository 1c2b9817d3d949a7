#include "client/scene/shown_scene.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "client/math/from_fixed.h"
#include "client/scene/archetype.h"
#include "crumple/error.h"
#include "sim/dents/dent_record.h"
#include "sim/math/hash.h"

namespace crumple::client {
namespace {

using protocol::LookPart;

// It has no case for "any other", so a new kind of entity does not compile until clients have a name for it.
Entity::Kind kind_of(const sim::EntityKind& kind) {
    return kind.visit(sim::Overloaded{
        [](const sim::BodyDef&) { return Entity::Kind::kBody; },
        [](const sim::BreakableDef&) { return Entity::Kind::kBreakable; },
        [](const sim::VehicleDef&) { return Entity::Kind::kVehicle; },
        [](const sim::FlagDef&) { return Entity::Kind::kFlag; },
        [](const sim::CharacterDef&) { return Entity::Kind::kCharacter; },
        [](const sim::JointDef&) { return Entity::Kind::kOther; },
        [](const sim::WaterDef&) { return Entity::Kind::kOther; },
        [](const sim::EffectDef&) { return Entity::Kind::kOther; },
    });
}

std::optional<protocol::Rgb> colour_of(const sim::EntityRecord& record, const LookLibrary& looks) {
    if (const auto given = looks.colour_for(record.id)) return given;
    if (record.def.kind.holds<sim::CharacterDef>()) return protocol::seat_colour(static_cast<std::size_t>(record.id));
    const auto* vehicle = record.def.kind.get_if<sim::VehicleDef>();
    if (vehicle == nullptr || looks.look_for(record.id, vehicle->type, {})) return std::nullopt;
    return protocol::seat_colour(static_cast<std::size_t>(record.id));
}

/// The asset of an entity's shapes, unless it has none. A breakable that awaited its type has it in its bodies'
/// records.
std::optional<sim::AssetId> asset_of(const sim::EntityKind& kind, const sim::BodyRecord* body) {
    if (const auto* plain = kind.get_if<sim::BodyDef>()) return plain->shape;
    if (const auto* vehicle = kind.get_if<sim::VehicleDef>()) return vehicle->type;
    const auto* breakable = kind.get_if<sim::BreakableDef>();
    if (breakable == nullptr) return std::nullopt;
    if (breakable->awaits.empty()) return breakable->type;
    return body != nullptr && body->pieces ? body->pieces->type : std::nullopt;
}

std::vector<sim::GroupIndex> groups_of(const sim::Blueprint& blueprint, const sim::BodyRecord& record) {
    std::vector<sim::GroupIndex> groups;
    if (record.pieces) {
        groups = record.pieces->pieces;
        std::erase_if(groups, [&](sim::GroupIndex group) { return group >= blueprint.size(); });
    } else {
        groups.resize(blueprint.size());
        std::iota(groups.begin(), groups.end(), sim::GroupIndex{0});
    }
    return groups;
}

/// A box for one that is on its feet, and nothing for one that is down or seated, or for a limb.
Box bounds_of_character(const sim::CharacterType& type, const sim::BodyRecord& record) {
    if (!record.character || record.character->down || record.character->vehicle != sim::EntityId::kNone) return {};
    const float radius = float_of(type.radius);
    const float height = float_of(record.character->posture == sim::Posture::kStand ? type.height : type.crouch_height);
    return {{-radius, 0, -radius}, {radius, height, radius}};
}

Box bounds_of(const SceneBody& body) {
    if (body.entity == nullptr || body.is_sensor()) return {};
    if (const auto* character = body.entity->def.kind.get_if<sim::CharacterDef>()) {
        return bounds_of_character(character->type, *body.record);
    }
    if (body.archetype == nullptr || body.role.kind == LookPart::Kind::kWheel) return {};
    if (!body.is_main()) return box_of(body.archetype->parts()[body.role.index].box);
    if (!body.archetype->blueprint) return body.archetype->bounds;
    Box bounds;
    for (const sim::GroupIndex group : body.groups) bounds.include(solid_bounds(*body.archetype->blueprint, group));
    return bounds;
}

template <class Id>
void sort_uniquely(std::vector<Id>& ids) {
    std::sort(ids.begin(), ids.end());
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
}

}  // namespace

bool SceneBody::is_sensor() const {
    const auto* plain = entity != nullptr ? entity->def.kind.get_if<sim::BodyDef>() : nullptr;
    return plain != nullptr && plain->traits.sensor;
}

PaneState::State SceneBody::state_of_glass(std::size_t part) const {
    const sim::PartKind kind = archetype->parts()[part].kind;
    if (!record->dents || !sim::shatters(kind)) return PaneState::State::kIntact;
    if (is_missing(part)) return PaneState::State::kOpen;
    const bool is_cracked = kind == sim::PartKind::kWindow && (record->dents->cracked >> part & 1U) != 0;
    return is_cracked ? PaneState::State::kCracked : PaneState::State::kIntact;
}

DentLattice SceneBody::lattice() const {
    DentLattice shown = dents.lattice();
    shown.entity = static_cast<std::uint32_t>(record->entity);
    shown.body = static_cast<std::uint32_t>(id());
    shown.revision = dent_revision;
    shown.seed = shown.entity;
    return shown;
}

bool SceneBody::carries(sim::GroupIndex group) const { return std::binary_search(groups.begin(), groups.end(), group); }

std::vector<LookPart> SceneBody::parts(bool merge_groups) const {
    std::vector<LookPart> all;
    if (archetype->blueprint) {
        const sim::HeapOptional<sim::PiecesRecord>& pieces = record->pieces;
        const bool is_untouched = !pieces || (groups.size() == archetype->blueprint->size() &&
                                              pieces->damaged.empty() && pieces->panes.empty());
        if (is_untouched && merge_groups) return {LookPart{}};
        for (const sim::GroupIndex group : groups) {
            const bool is_damaged =
                !is_untouched && (std::ranges::binary_search(pieces->damaged, group) ||
                                  std::ranges::count(pieces->panes, group, &sim::PaneRecord::group) != 0);
            all.push_back({is_damaged ? LookPart::Kind::kDamagedGroup : LookPart::Kind::kGroup, group});
        }
        return all;
    }
    all.push_back(role);
    for (std::uint32_t part = 0; is_main() && part < archetype->parts().size(); ++part) {
        // A broken lamp stays where it is.
        if (!is_missing(part) || archetype->parts()[part].kind == sim::PartKind::kLamp)
            all.push_back({LookPart::Kind::kPart, part});
    }
    for (std::uint32_t wheel = 0; is_main() && wheel < archetype->wheel_names.size(); ++wheel) {
        if (has_wheel(wheel)) all.push_back({LookPart::Kind::kWheel, wheel});
    }
    return all;
}

Frame frame_of(const Body& body) {
    const glm::quat rotation = to_rotation(body.rotation);
    return {moved(body.position, rotation * -to_glm(body.pivot)), rotation};
}

ShownScene::ShownScene(sim::WorldSettings settings, std::vector<sim::Asset> assets, std::uint32_t last_dent_revision)
    : settings_(std::move(settings)), assets_(std::move(assets)), last_dent_revision_(last_dent_revision) {}

ShownScene::~ShownScene() = default;

void ShownScene::add_assets(std::vector<sim::Asset> assets) {
    for (sim::Asset& asset : assets) assets_.push_back(std::move(asset));
}

void ShownScene::add_looks(protocol::LookSet looks) {
    looks_.add(std::move(looks));
    for (const auto& [id, record] : structure_.entities()) {
        entities_[entity_indices_.at(id)].colour = colour_of(record, looks_);
    }
    changes_.push_back({Change::Kind::kLooks});
}

void ShownScene::clear_records() {
    structure_ = {};
    hits_.clear();
    entities_.clear();
    entity_indices_.clear();
    bodies_.clear();
    rows_.clear();
    bodies_by_entity_.clear();
    // Beyond every reader.
    first_position_ = end_position() + 1;
    changes_.clear();
}

void ShownScene::add_cosmetic_hit(Hit hit) {
    hit.tick = static_cast<std::int64_t>(tick_);
    hit.from = hit.position;
    hit.cosmetic = true;
    cosmetic_hits_.push_back(std::move(hit));
}

void ShownScene::list_cosmetic_hits() {
    for (Hit& hit : cosmetic_hits_) hits_.push_back(std::move(hit));
    cosmetic_hits_.clear();
}

void ShownScene::put(const sim::EntityRecord& record) {
    const auto [entry, is_new] = entity_indices_.try_emplace(record.id, entities_.size());
    if (is_new) entities_.emplace_back();
    entities_[entry->second] = {static_cast<std::uint32_t>(record.id), record.def.name, kind_of(record.def.kind),
                                colour_of(record, looks_)};
    note_entity(record.id, &structure_.put(record));
}

void ShownScene::erase(sim::EntityId id) {
    const auto entry = entity_indices_.find(id);
    if (entry == entity_indices_.end()) return;
    entity_indices_.at(sim::EntityId{entities_.back().id}) = entry->second;
    std::swap(entities_[entry->second], entities_.back());
    entities_.pop_back();
    entity_indices_.erase(entry);
    structure_.erase(id);
    note_entity(id, nullptr);
}

void ShownScene::note_entity(sim::EntityId id, const sim::EntityRecord* record) {
    changes_.push_back({Change::Kind::kEntity, static_cast<std::uint32_t>(id)});
    for (const sim::BodyId body : bodies_of(id)) {
        Row& row = *find_row(body);
        row.entity = record;
        note_change(row);
    }
}

Body& ShownScene::put(const sim::BodyRecord& record) {
    const bool is_new = !rows_.contains(record.id);
    Row& row = rows_.open(record.id);
    const bool keeps_entity = !is_new && row.record->entity == record.entity;
    if (is_new) {
        row.index = bodies_.size();
        bodies_.emplace_back().id = static_cast<std::uint32_t>(record.id);
    } else if (!keeps_entity) {
        leave_entity(row);
    }
    if (!keeps_entity) bodies_by_entity_[record.entity].push_back(record.id);
    row.record = &structure_.put(record);
    row.unamended.reset();
    const auto entity = structure_.entities().find(record.entity);
    row.entity = entity == structure_.entities().end() ? nullptr : &entity->second;
    note_change(row);

    Body& body = bodies_[row.index];
    body.entity = static_cast<std::uint32_t>(record.entity);
    body.part = record.part;
    body.is_static = row.is_static();
    body.pivot = floats(record.pivot);
    body.pieces = record.pieces ? std::optional(record.pieces->pieces) : std::nullopt;
    return body;
}

void ShownScene::amend(const sim::BodyRecord& record) {
    Row& row = rows_.at(record.id);
    if (*row.record == record) return;
    auto unamended = row.unamended ? std::move(row.unamended) : std::make_unique<sim::BodyRecord>(*row.record);
    put(record);
    row.unamended = std::move(unamended);
}

void ShownScene::restore(sim::BodyId id) {
    Row* row = find_row(id);
    if (row == nullptr || !row->unamended) return;
    const std::unique_ptr<sim::BodyRecord> unamended = std::move(row->unamended);
    if (*unamended != *row->record) put(*unamended);
}

const sim::BodyRecord* ShownScene::unamended(sim::BodyId id) const {
    const Row* row = rows_.find(id);
    if (row == nullptr) return nullptr;
    return row->unamended ? row->unamended.get() : row->record;
}

void ShownScene::erase(sim::BodyId id) {
    const Row* row = find_row(id);
    if (row == nullptr) return;
    leave_entity(*row);
    find_row(sim::BodyId{bodies_.back().id})->index = row->index;
    std::swap(bodies_[row->index], bodies_.back());
    bodies_.pop_back();
    rows_.erase(id);
    structure_.erase(id);
    changes_.push_back({Change::Kind::kBody, static_cast<std::uint32_t>(id)});
}

void ShownScene::leave_entity(const Row& row) {
    const auto entry = bodies_by_entity_.find(row.record->entity);
    std::erase(entry->second, row.id());
    if (entry->second.empty()) bodies_by_entity_.erase(entry);
}

void ShownScene::put(const sim::DataRecord& record) {
    structure_.put(record);
    changes_.push_back({Change::Kind::kData});
}

void ShownScene::put(const sim::JointRecord& record) { structure_.put(record); }

Body& ShownScene::move(sim::BodyId id) {
    ++rows_visited_;
    Row& row = rows_.at(id);
    note_move(row);
    return bodies_[row.index];
}

void ShownScene::note_change(Row& row) {
    row.is_stale = true;
    changes_.push_back({Change::Kind::kBody, static_cast<std::uint32_t>(row.id())});
    note_move(row);
}

void ShownScene::note_move(Row& row) {
    if (row.moved_at > read_position_) return;
    changes_.push_back({Change::Kind::kMove, static_cast<std::uint32_t>(row.id())});
    row.moved_at = end_position();
}

// A reader that is further behind than this would gain nothing from the list: reading the whole table is as quick.
void ShownScene::trim_changes() {
    const std::size_t kept = 2 * (rows_.size() + entities_.size()) + 256;
    if (changes_.size() <= 2 * kept) return;
    first_position_ += changes_.size() - kept;
    changes_.erase(changes_.begin(), changes_.end() - static_cast<std::ptrdiff_t>(kept));
}

void ShownScene::read_changes(SceneChanges& changes) {
    changes.entities.clear();
    changes.bodies.clear();
    changes.moved.clear();
    changes.is_whole = changes.looks = changes.data = changes.position < first_position_;
    if (changes.is_whole) list_all(changes);
    while (changes.position < end_position()) {
        const Change& change = changes_[static_cast<std::size_t>(changes.position++ - first_position_)];
        changes.looks |= change.kind == Change::Kind::kLooks;
        changes.data |= change.kind == Change::Kind::kData;
        if (change.kind == Change::Kind::kEntity) changes.entities.push_back(sim::EntityId{change.id});
        if (change.kind == Change::Kind::kBody) changes.bodies.push_back(sim::BodyId{change.id});
        if (change.kind != Change::Kind::kMove) continue;
        const Row* row = find_row(sim::BodyId{change.id});
        if (row != nullptr && row->moved_at == changes.position) changes.moved.push_back(row);
    }
    read_position_ = changes.position;
    sort_uniquely(changes.entities);
    sort_uniquely(changes.bodies);
    for (const sim::BodyId id : changes.bodies) {
        if (Row* row = find_row(id); row != nullptr && row->is_stale) describe(*row);
    }
}

void ShownScene::list_all(SceneChanges& changes) {
    for (const auto& [id, record] : structure_.entities()) changes.entities.push_back(id);
    for (const auto& [id, record] : structure_.bodies()) {
        changes.bodies.push_back(id);
        changes.moved.push_back(find_row(id));
    }
    changes.position = end_position();
}

void ShownScene::describe(Row& row) {
    const Archetype* archetype = row.entity != nullptr ? archetype_of(row.entity->def.kind, row.record) : nullptr;
    const std::optional<LookPart> role =
        archetype == nullptr || archetype->blueprint ? LookPart{} : archetype->part_named(row.record->part);
    if (!role) archetype = nullptr;
    if (std::exchange(row.archetype, archetype) != archetype) {
        row.dents = {};
        row.dent_revision = 0;
        row.zone_depths.clear();
    }
    row.role = role.value_or(LookPart{});
    row.groups.clear();
    if (archetype != nullptr && archetype->blueprint) row.groups = groups_of(*archetype->blueprint, *row.record);
    if (archetype != nullptr && archetype->dents) describe_dents(row);
    row.bounds = bounds_of(row);
    row.is_stale = false;
}

void ShownScene::describe_dents(Row& row) {
    if (row.dent_revision != 0 && row.dent_record == row.record->dents) return;
    row.dent_record = row.record->dents;
    const bool is_on_grid = row.dent_record && row.dent_record->grid == row.archetype->grid;
    const sim::Lattice lattice = is_on_grid ? lattice_of(*row.dent_record) : sim::Lattice{};
    DentField field = row.archetype->undented();
    for (const sim::Offset& offset : lattice.offsets) {
        field.offsets.push_back(floats(offset));
        field.depth = std::max(field.depth, length(vec3_of(offset)));
    }
    if (row.dent_revision != 0 && field.offsets == row.dents.offsets) return;

    row.dents = std::move(field);
    row.dent_revision = ++last_dent_revision_;
    row.zone_depths.clear();
    for (const sim::DamageZone& zone : row.archetype->dents->zones)
        row.zone_depths.push_back(lattice.depth_in(zone.box));
}

sim::SharedShape ShownScene::terrain(sim::AssetId id) const {
    const sim::Asset* asset = find(id);
    const auto* def = asset != nullptr ? asset->content.get_if<sim::ShapeDef>() : nullptr;
    if (def == nullptr || !std::holds_alternative<sim::HeightFieldDef>(*def)) return nullptr;
    sim::SharedShape& shape = terrains_[id];
    if (!shape) shape = std::make_shared<const sim::Shape>(*def);
    return shape;
}

const Archetype* ShownScene::archetype_of(const sim::EntityKind& kind, const sim::BodyRecord* body) {
    const std::optional<sim::AssetId> id = asset_of(kind, body);
    const sim::Asset* asset = id ? find(*id) : nullptr;
    if (asset == nullptr) return nullptr;
    const auto* plain = kind.get_if<sim::BodyDef>();
    const std::uint64_t profile = plain != nullptr && plain->dents ? sim::hash_of(*plain->dents) : 0;
    const auto [entry, is_new] = archetypes_.try_emplace({*id, kind.index(), profile});
    try {
        if (is_new) entry->second = std::make_unique<Archetype>(*id, *asset, kind, terrain(*id));
    } catch (const InputError&) {
        return nullptr;
    }
    return entry->second.get();
}

const sim::Blueprint* ShownScene::blueprint_of(sim::EntityId entity) {
    const sim::EntityDef* def = def_of(entity);
    if (def == nullptr || !def->kind.holds<sim::BreakableDef>()) return nullptr;
    const std::span<const sim::BodyId> own = bodies_of(entity);
    const Archetype* archetype = archetype_of(def->kind, own.empty() ? nullptr : find(own.front())->record);
    return archetype != nullptr && archetype->blueprint ? &*archetype->blueprint : nullptr;
}

const sim::Asset* ShownScene::find(sim::AssetId id) const {
    const auto index = static_cast<std::size_t>(id);
    return index < assets_.size() ? &assets_[index] : nullptr;
}

const Entity* ShownScene::find_entity(sim::EntityId id) const {
    const auto entry = entity_indices_.find(id);
    return entry == entity_indices_.end() ? nullptr : &entities_[entry->second];
}

const sim::EntityDef* ShownScene::def_of(sim::EntityId id) const {
    const auto entry = structure_.entities().find(id);
    return entry == structure_.entities().end() ? nullptr : &entry->second.def;
}

ShownScene::Row* ShownScene::find_row(sim::BodyId id) {
    ++rows_visited_;
    return rows_.find(id);
}

const SceneBody* ShownScene::find(sim::BodyId id) const {
    ++rows_visited_;
    return rows_.find(id);
}

const Body* ShownScene::find_body(sim::BodyId id) const {
    const SceneBody* row = find(id);
    return row == nullptr ? nullptr : &motion_of(*row);
}

const Body& ShownScene::motion_of(const SceneBody& body) const {
    ++rows_visited_;
    return bodies_[static_cast<const Row&>(body).index];
}

std::span<const sim::BodyId> ShownScene::bodies_of(sim::EntityId entity) const {
    const auto entry = bodies_by_entity_.find(entity);
    return entry == bodies_by_entity_.end() ? std::span<const sim::BodyId>{} : entry->second;
}

}  // namespace crumple::client
