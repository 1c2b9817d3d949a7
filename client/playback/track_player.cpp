#include "client/playback/track_player.h"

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
    : reader_(stream, LogReader::Track::kRecords), index_(reader_), simulate_cloth_(simulate_cloth) {
    // At the log's end the reader has all the assets and looks that any tick needs.
    shown_.add_assets(reader_.assets());
    shown_.add_looks(reader_.looks());
    reader_.go_to(index_.bookmarks.front());
    jump_to(static_cast<double>(index_.first_tick));
}

void TrackPlayer::play_to(double tick) {
    shown_.hits().clear();
    while (static_cast<double>(tick_ + 1) <= tick) take_step();
    show(tick);
}

void TrackPlayer::jump_to(double tick) {
    const auto whole = static_cast<sim::Tick>(tick);
    const LogReader::Bookmark& bookmark = index_.bookmark_before(whole);
    if (reader_.tick() > whole || reader_.tick() < bookmark.tick) reader_.go_to(bookmark);
    while (reader_.tick() < whole) advance();
    shown_.restart(reader_.header().settings, simulate_cloth_);
    put(reader_.structure().whole());
    look_ahead();
    shown_.hits().clear();
    show(tick);
}

void TrackPlayer::put(const sim::StructureDelta& delta) {
    for (const sim::EntityRecord& record : delta.entities) shown_.put(record);
    for (const sim::BodyRecord& record : delta.bodies) place_body(reader_.motion(record.id), shown_.put(record));
    for (const sim::DataRecord& record : delta.data) shown_.put(record);
    for (const sim::JointRecord& record : delta.joints) shown_.put(record);
    for (const sim::BodyId id : delta.removed_bodies) shown_.erase(id);
    for (const sim::EntityId id : delta.removed_entities) shown_.erase(id);
}

void TrackPlayer::take_step() {
    for (const BodyMove& move : moves_) place_body(reader_.motion(move.body()), shown_.body(move.body()));
    const protocol::TrackStep& step = reader_.last_step();
    shown_.add_debris(protocol::debris_of(step.events));
    put(step.changes);
    for (const sim::Event& event : step.events) {
        if (auto hit = recorded_hit(event, shown_.settings().surfaces)) shown_.hits().push_back(std::move(*hit));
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
        const Body* body = shown_.bodies().find(static_cast<std::uint32_t>(id));
        const auto record = records.find(id);
        if (body != nullptr && record != records.end()) {
            moves_.emplace_back(*body, reader_.motion(id), record->second.pivot, shown_.settings().tick_rate);
        }
    }
}

void TrackPlayer::advance() {
    if (!reader_.advance()) throw InputError("has been cut short since it was opened");
}

void TrackPlayer::show(double tick) {
    for (const BodyMove& move : moves_) move.show(tick - static_cast<double>(tick_), shown_.body(move.body()));
    shown_.show(tick);
}

}  // namespace crumple::client
