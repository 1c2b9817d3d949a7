#include "server/replay/trace_writer.h"

#include <algorithm>
#include <array>
#include <numbers>
#include <utility>

#include "crumple/client_types.h"
#include "server/replay/command_json.h"
#include "server/replay/log_file.h"

namespace crumple::server {
namespace {

constexpr std::string_view kPlayerSender = "player:";

void write_controls(JsonWriter& json, const Input& input) {
    constexpr auto kPostureNames = std::to_array<std::string_view>({"stand", "crouch", "prone"});
    const auto list = [&](std::string_view key, std::span<const float> values, double scale) {
        json.key(key).begin_array();
        for (const float value : values) json.value(value * scale, 4);
        json.end_array();
    };
    json.field("buttons", input.buttons);
    list("axes", input.axes, 1);
    for (const auto& [key, value] : {std::pair{"throttle", input.throttle},
                                     {"brake", input.brake},
                                     {"steer", input.steer},
                                     {"clutch", input.clutch},
                                     {"pitch", input.pitch},
                                     {"roll", input.roll}}) {
        json.key(key).value(value, 4);
    }
    json.field("gear", int{input.gear}).field("posture", kPostureNames.at(static_cast<std::size_t>(input.posture)));
    list("walk", input.walk, 1);
    input.aim ? list("aim", *input.aim, 180 / std::numbers::pi) : void(json.key("aim").null());
    json.field("handbrake", input.handbrake)
        .field("boost", input.boost)
        .field("jump", input.jump)
        .field("use", input.use);
    json.field("sprint", input.sprint)
        .field("mantle", input.mantle)
        .field("grab", input.grab)
        .field("toss", input.toss);
    json.field("next_place", input.next_place);
}

/// The world answers a change of the spare controls with an `input` event of its own.
bool repeats_input(const sim::Event& event, const protocol::GameRecord& game) {
    const auto* answer = std::get_if<sim::GameInput>(&event.what);
    return answer != nullptr && std::ranges::any_of(game.inputs, [&](const protocol::InputNote& note) {
               const sim::GameInput sent = protocol::game_input_of(note.seat, note.input);
               return sent.entity == answer->entity && sent.buttons == answer->buttons && sent.axes == answer->axes;
           });
}

std::string_view sender_of(const TracedStep& step, std::size_t command) {
    return command < step.game.senders.size() ? step.game.senders[command] : std::string_view();
}

void text_or_null(JsonWriter& json, std::string_view key, std::string_view text) {
    text.empty() ? json.key(key).null() : json.field(key, text);
}

}  // namespace

TraceWriter::TraceWriter(OutputFile& file, const sim::WorldSettings& settings, const sim::Structure& structure,
                         Velocities velocities, TraceChoice choice, const protocol::GameState& game)
    : file_(file),
      velocities_(velocities),
      filter_(std::move(choice)),
      named_(settings, structure),
      players_(game.players.begin(), game.players.end()) {
    filter_.learn_names(structure.whole());
}

void TraceWriter::note_step(const TracedStep& step) {
    named_.learn_names(step.changes);
    filter_.learn_names(step.changes);
    for (const protocol::PlayerNote& note : step.game.players) note_player(step.tick, note);
    for (const protocol::InputNote& note : step.game.inputs) note_input(step.tick, note);
    for (std::size_t i = 0; i < step.commands.size(); ++i) note_command(step, i);
    for (const sim::Event& event : step.events) {
        if (filter_.keeps(event) && !repeats_input(event, step.game)) named_.write_event(events_, event);
    }
    note_data(step);
}

JsonWriter& TraceWriter::begin_event(sim::Tick tick, std::string_view type) {
    return events_.begin_object().field("tick", tick).field("type", type);
}

void TraceWriter::write_sender(std::string_view sender) {
    text_or_null(events_, "sender", sender);
    if (!sender.starts_with(kPlayerSender)) return;
    const std::string_view id = sender.substr(kPlayerSender.size());
    const auto player = players_.find(id);
    text_or_null(events_.field("player", id), "name", player != players_.end() ? player->second.name : "");
}

void TraceWriter::note_player(sim::Tick tick, const protocol::PlayerNote& note) {
    using Note = protocol::PlayerNote::Kind;
    constexpr auto kTypes = std::to_array<std::string_view>({"join", "leave", "seat", "message", "message"});
    const std::string_view type = kTypes.at(static_cast<std::size_t>(note.kind));
    if (type != "message") players_[note.id] = {note.kind, note.id, note.name, note.seat};
    const auto known = players_.find(note.id);
    const protocol::PlayerNote& player = known != players_.end() ? known->second : note;
    if (!filter_.keeps_type(type) || !filter_.keeps_name(player.seat)) return;
    text_or_null(begin_event(tick, type), "player", note.id);
    text_or_null(events_, "name", player.name);
    text_or_null(events_, "seat", player.seat);
    if (note.kind == Note::kJoin) events_.bytes_field("token_data", note.data);
    if (type == "message") {
        events_.field("sender", note.kind == Note::kSent ? "rules" : std::string(kPlayerSender) + note.id);
        events_.bytes_field("data", note.data);
    }
    events_.end_object();
}

void TraceWriter::note_input(sim::Tick tick, const protocol::InputNote& note) {
    if (!filter_.keeps_type("input") || !filter_.keeps(note.seat)) return;
    named_.write_value(begin_event(tick, "input").key("entity"), protocol::reflect(note.seat));
    write_sender(std::string(kPlayerSender) + note.player);
    write_controls(events_.field("seen_tick", note.seen_tick), protocol::real_input(note.input));
    events_.end_object();
}

void TraceWriter::note_command(const TracedStep& step, std::size_t index) {
    const sim::Command& command = step.commands[index];
    if (!filter_.keeps(command)) return;
    const std::string action = action_name(command);
    begin_event(step.tick, "command").field("index", index);
    write_sender(sender_of(step, index));
    write_action(events_.field("action", action).key(action), command, named_);
    events_.end_object();
}

void TraceWriter::note_data(const TracedStep& step) {
    if (!filter_.keeps_type("data") || !filter_.keeps_name("")) return;
    const auto write = [&](const sim::DataRecord& item, bool is_private, std::string_view sender) {
        begin_event(step.tick, "data")
            .bytes_field("key", item.key)
            .bytes_field("value", item.value)
            .field("private", is_private);
        write_sender(sender);
        events_.end_object();
    };
    std::map<std::string_view, std::string_view> senders;
    for (std::size_t i = 0; i < step.commands.size(); ++i) {
        if (const auto* set = std::get_if<sim::SetData>(&step.commands[i].action))
            senders[set->key] = sender_of(step, i);
    }
    for (const sim::DataRecord& item : step.changes.data) write(item, false, senders[item.key]);
    for (const sim::DataRecord& item : step.game.private_data) write(item, true, "rules");
}

void TraceWriter::write_body(const sim::BodyRecord& body, const sim::BodyMotion& motion, bool is_chassis) {
    const auto field = [this](std::string_view name, const auto& value) {
        named_.write_value(line_.key(name), protocol::reflect(value));
    };
    line_.begin_object();
    field("name", body.id);
    field("entity", body.entity);
    field("motion", body.motion);
    field("mass", body.mass);
    field("asleep", motion.asleep);
    field("position", motion.pose.position);
    field("rotation", motion.pose.rotation);
    if (velocities_ == Velocities::kInclude) {
        field("velocity", motion.velocity);
        field("angular_velocity", motion.angular_velocity);
    }
    if (is_chassis) field("wheels", motion.wheels);
    if (motion.aim) field("aim", *motion.aim);
    line_.end_object();
}

void TraceWriter::write_line(sim::Tick tick, std::uint64_t hash, const sim::Structure& structure,
                             const std::function<sim::BodyMotion(sim::BodyId)>& motion_of) {
    if (std::exchange(last_line_tick_, tick) == tick) return;
    if (!filter_.has_bodies() && events_.text().empty()) return;
    line_.clear();
    line_.begin_object().field("tick", tick).field("hash", hash_text(hash)).key("bodies").begin_array();
    for (const auto& [id, body] : structure.bodies()) {
        if (!filter_.has_bodies() || !filter_.keeps(id)) continue;
        const auto entity = structure.entities().find(body.entity);
        const bool is_vehicle =
            entity != structure.entities().end() && entity->second.def.kind.holds<sim::VehicleDef>();
        write_body(body, motion_of(id), is_vehicle && body.part.empty());
    }
    line_.end_array().key("events").begin_array().literal(events_.text()).end_array().end_object();
    events_.clear();
    file_.write(line_.text() + '\n');
}

}  // namespace crumple::server
