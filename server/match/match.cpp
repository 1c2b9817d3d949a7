#include "server/match/match.h"

#include <cmath>

#include <fmt/core.h>

#include "server/world/event_source.h"
#include "sim/core/world_core.h"

namespace crumple::server {
namespace {

using Note = protocol::PlayerNote::Kind;

protocol::OwnData changes_between(const protocol::PrivateData& before, const protocol::PrivateData& after) {
    protocol::OwnData own;
    for (const auto& [key, value] : after) {
        const auto old = before.find(key);
        if (old == before.end() || old->second != value) own.changes.push_back({key, value});
    }
    for (const auto& [key, value] : before) {
        if (!after.contains(key)) own.changes.push_back({key, ""});
    }
    return own;
}

}  // namespace

void Carried::add_to(SessionPlan& plan) const {
    std::vector<sim::TimedCommand> first;
    first.reserve(data.size());
    for (const auto& [key, value] : data) first.push_back({0, {sim::SetData{key, value}}});
    plan.script.insert(plan.script.begin(), first.begin(), first.end());
}

Match::Match(MatchStart start, const protocol::LookSet& looks)
    : scene_seats_(start.plan.seats),
      world_(std::move(start.world), std::move(start.plan), looks),
      seats_(scene_seats_, world_.scene_entities(), world(), start.seat_hold),
      store_(std::move(start.carried.private_data)),
      rules_(std::move(start.rules)),
      event_log_(std::move(start.event_log)),
      load_scene_(std::move(start.load_scene)) {
    seats_.await(std::move(start.carried.holders));
    publish("start", [](JsonWriter&) {});
    if (world().tick() == 0) tell_rules([this](Game& game) { rules_->on_start(game); });
    // The rules never got to act on those of the last step.
    tell_of_events();
}

sim::EntityId Match::join(Arrival arrival, protocol::Time now) {
    const auto seat = arrival.wants_seat ? seats_.take(arrival.name, arrival.claimed, now) : sim::EntityId::kNone;
    if (!seat && !rules_) throw InputError(lack_of_seats());
    Participant& joiner = players_[arrival.id] = {.id = arrival.id,
                                                  .name = std::move(arrival.name),
                                                  .standing = Participant::Standing::kWantsSeat,
                                                  .token_data = std::move(arrival.token_data),
                                                  .seat = seat.value_or(sim::EntityId::kNone)};
    if (seat) {
        note_join(joiner);
        return joiner.seat;
    }
    tell_rules([this, id = arrival.id](Game& game) {
        Participant* waiting = find_player(id);
        if (waiting == nullptr) return;
        waiting->standing = Participant::Standing::kRulesAsked;
        rules_->on_seat_wanted(game, player_of(*waiting), waiting->token_data);
    });
    return joiner.seat;
}

std::string Match::lack_of_seats() const {
    return "the session has no free seat, of " + std::to_string(seats_.count());
}

void Match::note_join(Participant& participant) {
    participant.standing = Participant::Standing::kJoined;
    world_.keep_seat(participant.seat);
    const Player player = player_of(participant);
    note(Note::kJoin, player, participant.token_data);
    tell_rules([this, player, data = std::exchange(participant.token_data, {})](Game& game) {
        rules_->on_join(game, player, data);
    });
}

void Match::leave(const std::string& player, protocol::Time now) {
    const auto gone = players_.extract(player);
    if (!gone) return;
    const Participant& participant = gone.mapped();
    world_.forget_seat(participant.seat);
    if (participant.seat != sim::EntityId::kNone) seats_.leave(participant.seat, now);
    if (participant.standing == Participant::Standing::kJoined) {
        note(Note::kLeave, player_of(participant));
        tell_rules([this, who = player_of(participant), identity = participant.identity()](Game& game) {
            leaver_ = {who.id, identity};
            rules_->on_leave(game, who);
            leaver_.reset();
        });
    }
    if (!participant.name.empty()) return;
    // A guest cannot come back.
    tell_rules([this, who = participant.identity()](Game&) {
        const std::string prefix = PrivateStore::prefix_of_player(who);
        for (const auto& [key, value] : store_.under(prefix)) store_.set(prefix + key, "");
        store_.set(PrivateStore::key_of_membership(who), "");
    });
}

void Match::set_input(const std::string& player, const protocol::PlayerInput& input, double seen_tick) {
    if (const auto found = players_.find(player); found != players_.end()) {
        found->second.input = input;
        found->second.seen_tick = seen_tick;
    }
}

void Match::receive_message(const std::string& player, std::string message) {
    const auto found = players_.find(player);
    if (found == players_.end() || found->second.standing != Participant::Standing::kJoined) return;
    const Player sender = player_of(found->second);
    note(Note::kMessage, sender, message);
    tell_rules([this, sender, data = std::move(message)](Game& game) { rules_->on_message(game, sender, data); });
}

void Match::note(Note kind, const Player& player, const std::string& data) {
    constexpr std::array kTypes{"join", "leave", "seat", "message"};
    record_.players.push_back({kind, player.id, player.name, player.seat, data});
    const auto write = [kind, player, data](JsonWriter& json) {
        json.field("player", player.id).field("name", player.name).field("seat", player.seat);
        if (kind == Note::kJoin || kind == Note::kMessage)
            json.base64_field(kind == Note::kJoin ? "token_data" : "data", data);
    };
    publish(kTypes.at(static_cast<std::size_t>(kind)), write, data.size());
}

void Match::publish(std::string_view type, std::function<void(JsonWriter&)> write_fields, std::size_t text_bytes) {
    if (event_log_)
        event_log_->append(std::array{make_event(world().tick(), type, std::move(write_fields))}, text_bytes);
}

void Match::tell_rules(std::function<void(Game&)> call) {
    if (rules_) calls_.push_back(std::move(call));
}

void Match::tell_of_events() {
    if (event_log_) {
        std::size_t text_bytes = 0;
        for (const auto& [key, value] : world().structure_changes().data) text_bytes += key.size() + value.size();
        event_log_->append(world_.events(), text_bytes);
    }
    tell_rules([this](Game& game) {
        for (const GameEvent& event : world_.events()) rules_->on_event(game, event);
    });
}

void Match::deliver() {
    Game game(*this);
    for (const auto& call : std::exchange(calls_, {})) call(game);
}

void Match::run_rules() {
    refusals_in_tick_ = 0;
    deliver();
    Game game(*this);
    for (const std::string& timer : timers_.due_by(world().tick())) {
        if (timers_.fire(timer, world().tick()) && rules_) rules_->on_timer(game, timer);
    }
    for (auto& [id, participant] : players_) {
        if (participant.seat != sim::EntityId::kNone) pass_input(participant);
    }
    if (rules_) rules_->on_tick(game);
}

void Match::pass_input(Participant& participant) {
    const sim::Tick now = world().tick();
    const sim::EntityId seat = participant.seat;
    const sim::Tick seen = std::llround(participant.seen_tick);
    if (const std::pair sent{seat, participant.input}; std::exchange(participant.logged_input, sent) != sent) {
        record_.inputs.push_back({participant.id, seat, participant.input, seen});
    }
    if (!rules_) return seats_.set_input(seat, participant.id, participant.input, seen);
    protocol::ControlLocks locks = locks_on(store_, world(), seat);
    Input input = real_input(locks.applied_to(participant.input, now));
    const protocol::PlayerInput before = protocol::quantised(input);
    forced_ = 0;
    Game game(*this);
    if (participant.standing == Participant::Standing::kJoined) rules_->on_input(game, player_of(participant), input);
    const protocol::PlayerInput after = protocol::quantised(input);
    if (participant.seat == seat) seats_.set_input(seat, participant.id, after, seen);
    if (auto news =
            participant.gate.follow(std::move(locks), {before, after, forced_}, now, world().settings().tick_rate))
        notices_.push_back({participant.id, std::move(*news)});
}

void Match::show_own_data() {
    const bool has_changes = store_.has_shown_changes();
    for (auto& [id, participant] : players_) {
        if (participant.standing != Participant::Standing::kJoined || (participant.own_data && !has_changes)) continue;
        protocol::PrivateData own = store_.under(PrivateStore::prefix_of_player(participant.identity()));
        const std::string& team = store_.get(PrivateStore::key_of_membership(participant.identity()));
        if (!team.empty()) own.merge(store_.under(PrivateStore::prefix_of_team(team)));
        protocol::OwnData news = changes_between(participant.own_data.value_or(protocol::PrivateData{}), own);
        if (!news.changes.empty()) notices_.push_back({id, std::move(news)});
        participant.own_data = std::move(own);
    }
}

bool Match::step(protocol::Time now) {
    const bool have_holders_changed = seats_.issue_commands(world_, now);
    world_.step([this](sim::EntityId seat) {
        const auto holder = std::ranges::find(players_, seat, [](const auto& entry) { return entry.second.seat; });
        return holder != players_.end() ? holder->second.seen_tick : static_cast<double>(world().tick());
    });
    tell_of_events();
    follow_seats();
    answer_those_who_wait();
    show_own_data();
    return have_holders_changed;
}

void Match::follow_seats() {
    for (const auto& [old, again] : seats_.follow(world())) {
        for (auto& [id, participant] : players_) {
            if (participant.seat == old) seat_in(participant, again);
        }
    }
    for (auto& [id, participant] : players_) {
        if (participant.coming_seat.empty()) continue;
        if (const auto seat = world().find_entity(std::exchange(participant.coming_seat, {})))
            move_to(participant, *seat);
    }
}

void Match::answer_those_who_wait() {
    std::vector<std::string> refused;
    for (auto& [id, participant] : players_) {
        if (participant.standing != Participant::Standing::kRulesAsked || participant.is_dismissed) continue;
        participant.seat != sim::EntityId::kNone ? note_join(participant) : refused.push_back(id);
    }
    for (const std::string& id : refused) {
        leave(id, {});
        notices_.push_back({id, Notice::Refusal{lack_of_seats()}});
    }
}

std::vector<Notice> Match::take_notices() {
    for (const Notice& notice : notices_) {
        const auto* message = std::get_if<protocol::GameMessage>(&notice.what);
        if (message == nullptr) continue;
        const auto to = players_.find(notice.player);
        const Player player = to != players_.end() ? player_of(to->second) : Player{notice.player};
        record_.players.push_back(
            {Note::kSent, player.id, player.name, player.seat, {message->data.begin(), message->data.end()}});
    }
    return std::exchange(notices_, {});
}

protocol::GameRecord Match::take_record() {
    record_.senders = world_.last_step().senders();
    record_.private_data = store_.take_changes();
    return std::exchange(record_, {});
}

Match::Participant* Match::find_player(std::string_view id) {
    const auto found = players_.find(id);
    return found == players_.end() || found->second.is_dismissed ? nullptr : &found->second;
}

Player Match::player_of(const Participant& participant) const {
    const sim::EntityDef* seat = world().core().find_entity(participant.seat);
    return {participant.id, participant.name, seat != nullptr ? seat->name : "",
            store_.get(PrivateStore::key_of_membership(participant.identity()))};
}

std::vector<Player> Match::players() const {
    std::vector<Player> all;
    for (const auto& [id, participant] : players_) {
        if (!participant.is_dismissed && participant.standing == Participant::Standing::kJoined)
            all.push_back(player_of(participant));
    }
    return all;
}

std::optional<std::string> Match::identity_of(std::string_view player) const {
    if (leaver_ && leaver_->first == player) return leaver_->second;
    const auto found = players_.find(player);
    return found != players_.end() ? std::optional(found->second.identity()) : std::nullopt;
}

bool Match::assign_seat(std::string_view player, std::string_view entity) {
    Participant* participant = find_player(player);
    const auto seat = entity.empty() ? sim::EntityId::kNone : world_.find_id(entity);
    if (participant == nullptr || !seat) return false;
    participant->coming_seat.clear();
    if (entity.empty() || world().core().find_entity(*seat) != nullptr) return move_to(*participant, *seat);
    if (std::ranges::count(players_, entity, [](const auto& entry) { return entry.second.coming_seat; }) != 0)
        return false;
    participant->coming_seat = entity;
    return true;
}

bool Match::move_to(Participant& participant, sim::EntityId seat) {
    if (participant.seat == seat) return true;
    if (seat != sim::EntityId::kNone && !seats_.give(participant.name, seat, world().core().find_entity(seat)->name))
        return false;
    if (participant.seat != sim::EntityId::kNone) seats_.release(participant.seat);
    seat_in(participant, seat);
    if (participant.standing == Participant::Standing::kJoined) note(Note::kSeat, player_of(participant));
    return true;
}

void Match::seat_in(Participant& participant, sim::EntityId seat) {
    world_.forget_seat(std::exchange(participant.seat, seat));
    world_.keep_seat(seat);
    notices_.push_back({participant.id, seat});
}

std::vector<std::string> Match::seats_in_use() const {
    std::vector<std::string> names;
    for (const sim::EntityId seat : seats_.entities()) names.push_back(seats_.name_of(seat));
    for (const auto& [id, participant] : players_) names.push_back(participant.coming_seat);
    return names;
}

bool Match::kick(std::string_view player, const std::string& reason) {
    Participant* participant = find_player(player);
    if (participant == nullptr) return false;
    participant->is_dismissed = true;
    notices_.push_back({participant->id, protocol::Farewell{reason}});
    return true;
}

bool Match::send(const std::optional<std::string_view>& player, std::string_view message) {
    constexpr std::size_t kMostWaiting = 16'384;
    if (message.size() > protocol::GameMessage::kMaxFromServer) {
        throw InputError(fmt::format("a message has at most {} bytes", protocol::GameMessage::kMaxFromServer));
    }
    if (notices_.size() >= kMostWaiting) throw InputError("a game may send at most 16,384 messages in one tick");
    if (player && find_player(*player) == nullptr) return false;
    notices_.push_back({std::string(player.value_or("")), protocol::GameMessage{{message.begin(), message.end()}}});
    return true;
}

void Match::change_scene(std::shared_ptr<const content::LoadedScene> scene, std::vector<std::string> keep) {
    next_scene_ = std::move(scene);
    kept_prefixes_ = std::move(keep);
}

void Match::end(const std::string& reason) {
    has_ended_ = true;
    notices_.push_back({"", protocol::Farewell{reason}});
}

Carried Match::carried(protocol::Time now) const {
    Carried carried{seats_.holders(now), store_.kept(kept_prefixes_)};
    for (const auto& [key, item] : world().structure().data()) {
        const auto starts_it = [&](const std::string& prefix) { return item.key.starts_with(prefix); };
        if (!Seats::owns_key(key) && std::ranges::any_of(kept_prefixes_, starts_it)) carried.data.push_back(item);
    }
    return carried;
}

void Match::refuse(const std::string& reason, std::string_view action, std::int64_t id) {
    constexpr std::size_t kMostToldInTick = 1'024;
    last_refusal_ = reason;
    if (++refusals_in_tick_ > kMostToldInTick) return;
    const GameEvent event =
        make_event(world().tick(), "refused", [reason, name = std::string(action), id](JsonWriter& json) {
            json.field("reason", reason).field("id", id).field("action", name).field("sender", "rules");
        });
    if (event_log_) event_log_->append({&event, 1}, reason.size());
    tell_rules([this, event](Game& game) { rules_->on_event(game, event); });
}

void Match::report(Severity severity, std::string_view text) {
    if (reports_.add(severity, text, world().tick() / world().settings().tick_rate) && severity == Severity::kError) {
        publish("script_error", [message = std::string(text.substr(0, Reports::kMaxBytes))](JsonWriter& json) {
            json.field("message", message);
        });
    }
}

Match::Mark Match::mark() const {
    return {world_.waiting(), store_.writes(), notices_.size(), has_ended_, next_scene_};
}

void Match::take_back(const Mark& mark) {
    world_.truncate_queue(mark.commands);
    store_.undo_after(mark.writes);
    has_ended_ = mark.has_ended;
    next_scene_ = mark.next_scene;
    // A seat that has been given stays given, so its holder must still hear of it.
    const auto is_undone = [this](const Notice& notice) {
        const auto player = players_.find(notice.player);
        if (std::holds_alternative<protocol::Farewell>(notice.what) && player != players_.end())
            player->second.is_dismissed = false;
        return !std::holds_alternative<sim::EntityId>(notice.what);
    };
    notices_.erase(
        std::remove_if(notices_.begin() + static_cast<std::ptrdiff_t>(mark.notices), notices_.end(), is_undone),
        notices_.end());
}

}  // namespace crumple::server
