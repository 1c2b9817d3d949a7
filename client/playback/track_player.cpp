#include "client/playback/track_player.h"

#include <algorithm>
#include <map>

#include "client/scene/shown_scene.h"
#include "protocol/replication/debris.h"

namespace crumple::client {

using protocol::LogReader;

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
    hit_finder_ = {};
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
    add_hits(step);
    look_ahead();
}

void TrackPlayer::add_hits(const protocol::TrackStep& step) {
    const auto body_of = [this](sim::EntityId entity) {
        const std::span<const sim::BodyId> all = scene_.bodies_of(entity);
        const auto main =
            std::ranges::find_if(all, [this](sim::BodyId id) { return scene_.find(id)->record->part.empty(); });
        return main != all.end() ? *main : all.empty() ? sim::BodyId::kNone : all.front();
    };
    std::vector<protocol::Hit> hits;
    hit_finder_.find({reader_.tick(), step.events, step.changes, reader_.structure(), scene_.assets(), body_of,
                      [this](sim::BodyId body) { return reader_.motion(body).pose; }},
                     hits);
    for (const protocol::Hit& hit : hits) scene_.hits().push_back(shown_hit(hit, scene_.settings().surfaces));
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
