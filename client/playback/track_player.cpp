#include "client/playback/track_player.h"

#include <map>

#include "client/scene/shown_scene.h"
#include "protocol/replication/debris.h"
#include "protocol/replication/real_numbers.h"

namespace crumple::client {
namespace {

using protocol::LogReader;

constexpr double kQuietestContactSpeed = 2;

std::optional<Hit> recorded_hit(const sim::Event& event, const std::vector<std::string>& surfaces) {
    const auto hit = [&event](Hit::Kind kind, const sim::WorldPoint& point, sim::EntityId entity) {
        return Hit{kind, event.tick, protocol::real(point), static_cast<std::uint32_t>(entity)};
    };
    if (const auto* broken = std::get_if<sim::BreakEvent>(std::get_if<sim::BreakableEvent>(&event.what))) {
        return hit(Hit::Kind::kBreak, broken->point, broken->entity);
    }
    if (const auto* named = std::get_if<sim::EffectEvent>(std::get_if<sim::BreakableEvent>(&event.what))) {
        Hit result = hit(Hit::Kind::kEffect, named->point, named->entity);
        result.effect = named->name;
        return result;
    }
    if (const auto* dent = std::get_if<sim::DentEvent>(std::get_if<sim::VehicleEvent>(&event.what))) {
        return hit(Hit::Kind::kDent, dent->point, dent->entity);
    }
    const auto* contact = std::get_if<sim::ContactEvent>(&event.what);
    if (contact == nullptr || protocol::real(contact->speed) < kQuietestContactSpeed) return std::nullopt;
    const auto name = [&surfaces](sim::SurfaceId id) {
        return static_cast<std::size_t>(id) < surfaces.size() ? surfaces[static_cast<std::size_t>(id)] : "";
    };
    Hit result = hit(Hit::Kind::kContact, contact->point, contact->a);
    result.other_entity = static_cast<std::uint32_t>(contact->b);
    result.speed = static_cast<float>(protocol::real(contact->speed));
    result.surfaces = {name(contact->surface_a), name(contact->surface_b)};
    return result;
}

}  // namespace

TrackPlayer::TrackPlayer(std::istream& stream, bool simulate_cloth)
    : reader_(stream, LogReader::Track::kRecords),
      index_(reader_),
      presentation_(simulate_cloth),
      // At the log's end the reader has all the assets and looks that any tick needs.
      scene_(presentation_.begin_scene(reader_.header().settings, reader_.assets())) {
    scene_.add_looks(reader_.looks());
    reader_.go_to(index_.bookmarks.front());
    jump_to(static_cast<double>(index_.first_tick));
}

std::vector<RecordedPlayer> TrackPlayer::players() const {
    const protocol::GameState& game = reader_.game();
    std::map<std::string_view, std::optional<std::uint32_t>> seats;
    for (const auto& [id, note] : game.players) seats[note.seat];
    for (const Entity& entity : view().entities()) {
        if (const auto seat = seats.find(entity.name); seat != seats.end()) seat->second = entity.id;
    }
    std::vector<RecordedPlayer> all;
    for (const auto& [id, note] : game.players) {
        const auto held = game.inputs.find(id);
        all.push_back({id, note.name, seats[note.seat],
                       held != game.inputs.end() ? protocol::real_input(held->second.input) : Input{}});
    }
    return all;
}

void TrackPlayer::play_to(double tick) {
    scene_.hits().clear();
    while (static_cast<double>(tick_ + 1) <= tick) take_step();
    show(tick);
}

void TrackPlayer::jump_to(double tick) {
    const auto whole = static_cast<sim::Tick>(tick);
    const LogReader::Bookmark& bookmark = index_.bookmark_before(whole);
    if (reader_.tick() > whole || reader_.tick() < bookmark.tick) reader_.go_to(bookmark);
    while (reader_.tick() < whole) advance();
    scene_.clear_records();
    put(reader_.structure().whole());
    look_ahead();
    scene_.hits().clear();
    show(tick);
}

void TrackPlayer::put(const sim::StructureDelta& delta) {
    for (const sim::EntityRecord& record : delta.entities) scene_.put(record);
    for (const sim::BodyRecord& record : delta.bodies) place_body(reader_.motion(record.id), scene_.put(record));
    for (const sim::DataRecord& record : delta.data) scene_.put(record);
    for (const sim::JointRecord& record : delta.joints) scene_.put(record);
    if (delta.gravity) scene_.set_gravity(*delta.gravity);
    for (const sim::BodyId id : delta.removed_bodies) scene_.erase(id);
    for (const sim::EntityId id : delta.removed_entities) scene_.erase(id);
}

void TrackPlayer::take_step() {
    for (const BodyMove& move : moves_) place_body(reader_.motion(move.body()), scene_.move(move.body()));
    const protocol::TrackStep& step = reader_.last_step();
    presentation_.add_debris(protocol::debris_of(step.events));
    put(step.changes);
    for (const sim::Event& event : step.events) {
        if (auto hit = recorded_hit(event, scene_.settings().surfaces)) scene_.hits().push_back(std::move(*hit));
    }
    look_ahead();
}

void TrackPlayer::look_ahead() {
    tick_ = reader_.tick();
    moves_.clear();
    if (tick_ == index_.last_tick) return;
    advance();
    const auto& records = reader_.structure().bodies();
    for (const sim::BodyId id : reader_.moved_bodies()) {
        const Body* body = scene_.find_body(id);
        const auto record = records.find(id);
        if (body != nullptr && record != records.end()) {
            moves_.emplace_back(*body, reader_.motion(id), record->second.pivot, scene_.settings().tick_rate);
        }
    }
}

void TrackPlayer::advance() {
    if (!reader_.advance()) throw InputError("has been cut short since it was opened");
}

void TrackPlayer::show(double tick) {
    for (const BodyMove& move : moves_) move.show(tick - static_cast<double>(tick_), scene_.move(move.body()));
    presentation_.show(tick);
}

}  // namespace crumple::client
