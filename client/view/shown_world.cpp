#include "client/view/shown_world.h"

#include <iterator>

#include "client/drawing/scenery.h"
#include "client/view/floats.h"

namespace crumple::client {
namespace {

Entity::Kind kind_of(const sim::EntityKind& kind) {
    return kind.visit(sim::Overloaded{[](const sim::BodyDef&) { return Entity::Kind::kBody; },
                                      [](const sim::BreakableDef&) { return Entity::Kind::kBreakable; },
                                      [](const sim::VehicleDef&) { return Entity::Kind::kVehicle; },
                                      [](const sim::FlagDef&) { return Entity::Kind::kFlag; },
                                      [](const sim::CharacterDef&) { return Entity::Kind::kCharacter; },
                                      [](const auto&) { return Entity::Kind::kOther; }});
}

std::optional<protocol::Rgb> colour_of(const sim::EntityRecord& record, const drawing::LookLibrary& looks) {
    if (const auto given = looks.colour_for(record.id)) return given;
    if (record.def.kind.holds<sim::CharacterDef>()) return protocol::seat_colour(static_cast<std::size_t>(record.id));
    const auto* vehicle = record.def.kind.get_if<sim::VehicleDef>();
    if (vehicle == nullptr || looks.look_for(record.id, vehicle->type, {})) return std::nullopt;
    return protocol::seat_colour(static_cast<std::size_t>(record.id));
}

}  // namespace

ShownWorld::ShownWorld() : scenery_(std::make_unique<Scenery>(*this)) {}
ShownWorld::~ShownWorld() = default;

void ShownWorld::set_assets(std::vector<sim::Asset> assets) {
    assets_ = std::move(assets);
    effects_.forget_assets();
    scenery_->on_assets_replaced();
}

void ShownWorld::add_assets(std::vector<sim::Asset> assets) {
    std::ranges::move(assets, std::back_inserter(assets_));
    scenery_->on_structure_changed();
}

void ShownWorld::add_looks(protocol::LookSet looks) {
    scenery_->looks().add(std::move(looks));
    for (const auto& [id, record] : structure_.entities()) {
        entities_.find_or_add(static_cast<std::uint32_t>(id)).colour = colour_of(record, scenery_->looks());
    }
    scenery_->on_structure_changed();
}

void ShownWorld::restart(const sim::WorldSettings& settings, bool simulate_cloth) {
    settings_ = settings;
    structure_ = {};
    entities_ = {};
    bodies_ = {};
    hits_.clear();
    effects_.restart(settings, simulate_cloth);
    scenery_->on_structure_changed();
}

void ShownWorld::put(const sim::EntityRecord& record) {
    const auto id = static_cast<std::uint32_t>(record.id);
    scenery_->on_structure_changed();
    structure_.put(record);
    entities_.find_or_add(id) = {id, record.def.name, kind_of(record.def.kind), colour_of(record, scenery_->looks())};
    effects_.note_change(record.id);
}

Body& ShownWorld::put(const sim::BodyRecord& record) {
    scenery_->on_structure_changed();
    structure_.put(record);
    effects_.note_change(record.id);
    Body& shown = body(record.id);
    shown.entity = static_cast<std::uint32_t>(record.entity);
    shown.part = record.part;
    shown.is_static = record.motion == sim::Motion::kStatic;
    shown.pivot = floats(record.pivot);
    shown.pieces = record.pieces ? std::optional(record.pieces->pieces) : std::nullopt;
    return shown;
}

void ShownWorld::put(const sim::DataRecord& record) {
    scenery_->on_moved();
    structure_.put(record);
}

void ShownWorld::erase(sim::BodyId id) {
    scenery_->on_structure_changed();
    structure_.erase(id);
    bodies_.erase(static_cast<std::uint32_t>(id));
    effects_.note_change(id);
}

void ShownWorld::erase(sim::EntityId id) {
    scenery_->on_structure_changed();
    structure_.erase(id);
    entities_.erase(static_cast<std::uint32_t>(id));
    effects_.note_change(id);
}

void ShownWorld::show(double tick) {
    tick_ = tick;
    scenery_->on_moved();
    effects_.show(tick, hits_);
}

}  // namespace crumple::client
