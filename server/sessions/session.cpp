#include "server/sessions/session.h"

#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "protocol/codec/flat.h"
#include "server/platform/thread_time.h"
#include "server/rules/rule_book.h"
#include "sim/breakables/breakable_state.h"

namespace crumple::server {
namespace {

using protocol::MemberId;
using protocol::Time;

template <class Kind, class Group>
bool is_event(const sim::Event& event) {
    const auto* group = std::get_if<Group>(&event.what);
    return group != nullptr && std::holds_alternative<Kind>(*group);
}

std::string player_id_of(protocol::MemberId member) {
    return fmt::format("{:016x}", static_cast<std::uint64_t>(member));
}

SessionStart start_of(std::string name, const sim::Scene& scene, const RecorderOptions& log,
                      const SessionSettings& settings, const protocol::LookSet& looks,
                      const protocol::Lineage& lineage) {
    const auto context = std::make_shared<SessionContext>(std::move(name), *log.disk, settings.memory_bytes);
    return {context,
            sim::World(scene, context->watchdog.watch_new_world(settings.execution)),
            {Seats::of(scene), scene.commands},
            looks,
            lineage};
}

RecorderOptions on_queue(RecorderOptions log, std::shared_ptr<DiskQueue> queue) {
    log.queue = std::move(queue);
    return log;
}

/// A plan that lists none has only those that the world still has.
std::vector<sim::EntityRecord> take_entities(SessionPlan& plan, const sim::World& world) {
    if (!plan.entities.empty()) return std::move(plan.entities);
    return SceneEntities::of(world.structure(), plan.seats, !plan.rules.name.empty());
}

std::size_t data_bytes_of(const sim::Structure& structure) {
    std::size_t bytes = 0;
    for (const auto& [key, item] : structure.data()) bytes += key.size() + item.value.size();
    return bytes;
}

}  // namespace

Session::Session(std::string name, const sim::Scene& scene, const RecorderOptions& log, const SessionSettings& settings,
                 const protocol::LookSet& looks, const protocol::Lineage& lineage)
    : Session(start_of(std::move(name), scene, log, settings, looks, lineage), log, settings) {}

Session::Session(SessionStart start, const RecorderOptions& log, const SessionSettings& settings)
    : context_(start.context),
      settings_(settings),
      lineage_(start.lineage),
      stages_(context_->watchdog),
      world_(std::move(start.world)),
      first_tick_(world_.tick()),
      past_(world_),
      broadcast_(world_, start.looks),
      dispatcher_(world_, make_rules(settings.rule_book, start.plan.rules), context_->events),
      log_options_(log),
      recorder_(std::make_shared<Recorder>(world_, on_queue(log, context_->disk_queue), start.looks)),
      scene_entities_(take_entities(start.plan, world_), start.looks),
      seats_(start.plan.seats, scene_entities_, world_, settings.seat_hold),
      script_(std::move(start.plan.script)),
      rules_name_(start.plan.rules.name),
      load_scene_(std::move(start.load_scene)),
      first_bodies_(world_.statistics().bodies),
      measured_assets_(world_.assets().size()),
      growth_{.data_bytes = data_bytes_of(world_.structure())},
      last_watched_(first_tick_) {
    context_->set_recorder(recorder_);
    seats_.await(start.holders);
    world_.set_observer(stages_);
    while (script_done_ < script_.size() && script_[script_done_].tick < first_tick_) ++script_done_;
}

void Session::admit(const protocol::Claim& claim, std::string token_data, protocol::Link::SendPacket send, Time now) {
    const protocol::Ticket& ticket = claim.ticket;
    protocol::FeedSettings terms{.bytes_per_second = settings_.client_kbps * 1000 / 8,
                                 .interest_radius = settings_.interest_radius,
                                 .tick_rate = world_.settings().tick_rate};
    if (claim.lineage.epoch != lineage_.epoch) {
        returned_.insert(claim.member);
        // It has a credential, so an outage before its hello is like any other.
        terms.time_for_hello = resume_window();
    }
    std::optional<sim::EntityId> seat;
    std::string refusal;
    if (ticket.role == protocol::Role::kPlayer) {
        for (auto& [other, member] : members_) {
            if (member.is_seated() && !ticket.player.empty() && member.ticket.player == ticket.player) {
                member.feed.dismiss("this player has connected from somewhere else", now);
            }
        }
        retire_dismissed(now);
        seat = seats_.take(ticket.player, claim.seat ? sim::EntityId{*claim.seat} : sim::EntityId::kNone, now);
        refusal = seat ? "" : "the session has no free seat, of " + std::to_string(seats_.count());
    } else if (spectators() >= settings_.max_spectators) {
        refusal = "the session has no room for another spectator";
    }
    terms.seat = seat.value_or(sim::EntityId::kNone);
    protocol::Feed feed(terms, std::move(send), now);
    if (!refusal.empty()) {
        feed.refuse(refusal, now);
    }
    Members& members = refusal.empty() ? members_ : dismissed_;
    const auto entry = members.insert_or_assign(claim.member, Member{std::move(feed), ticket}).first;
    if (refusal.empty()) {
        dispatcher_.note_join(player_of(*entry), std::move(token_data));
    }
}

void Session::offer_credentials(const std::function<protocol::Resumption(const protocol::Claim&)>& make) {
    for (auto& [id, member] : members_) {
        if (std::exchange(member.needs_credential, false)) {
            const auto seat = static_cast<std::uint32_t>(seats_.scene_id_of(member.feed.seat()));
            member.feed.offer(
                make({member.ticket, lineage_, id, member.is_seated() ? std::optional(seat) : std::nullopt}));
        }
    }
}

bool Session::honours(const protocol::Claim& claim) const {
    const bool is_young = world_.tick() - first_tick_ < resume_window().count() * world_.settings().tick_rate;
    const bool may_return = claim.lineage.epoch != lineage_.epoch && is_young && !returned_.contains(claim.member);
    return claim.lineage.id == lineage_.id && (members_.contains(claim.member) || may_return);
}

bool Session::resume(MemberId member, Time now) {
    const auto found = members_.find(member);
    if (found == members_.end()) {
        return false;
    }
    found->second.absent = false;
    found->second.feed.resume(now);
    ++totals_.resumes;
    return true;
}

void Session::receive(MemberId member, protocol::ByteView packet, Time now) {
    if (const auto found = members_.find(member); found != members_.end()) {
        found->second.feed.receive(packet, now);
        for (const protocol::Bytes& message : found->second.feed.take_game_messages()) {
            dispatcher_.note_message(player_of(*found), {message.begin(), message.end()});
        }
    }
}

void Session::mark_absent(MemberId member) {
    if (const auto found = members_.find(member); found != members_.end()) {
        found->second.absent = true;
    }
}

void Session::drop(MemberId member, Time now) {
    if (const auto found = members_.find(member); found != members_.end()) {
        vacate(*found, now);
        members_.erase(found);
    }
}

std::chrono::seconds Session::resume_window() const {
    using namespace std::chrono_literals;
    // Much longer, and the link's 16-bit numbers could come round while the client is away.
    return std::clamp<std::chrono::seconds>(std::chrono::ceil<std::chrono::seconds>(settings_.seat_hold), 15s, 4min);
}

void Session::dismiss_all(const std::string& reason, Time now) {
    for (auto& [id, member] : members_) {
        member.feed.dismiss(reason, now);
    }
    retire_dismissed(now);
}

Session::Members Session::take_dismissed() { return std::exchange(dismissed_, {}); }

bool Session::submit(sim::Command command, const protocol::LookSet& looks, const std::optional<PlayerView>& view,
                     std::size_t most_waiting) {
    if (submitted_.size() >= most_waiting) {
        return false;
    }
    submitted_.emplace_back(std::move(command), view);
    add_looks(looks);
    return true;
}

std::vector<sim::Command> Session::submitted_teleports() const {
    std::vector<sim::Command> teleports;
    for (const auto& [command, view] : submitted_) {
        if (std::holds_alternative<sim::Teleport>(command.action)) {
            teleports.push_back(command);
        }
    }
    return teleports;
}

void Session::add_looks(const protocol::LookSet& looks) {
    if (looks.empty()) {
        return;
    }
    broadcast_.assets().add_looks(looks);
    recorder_->add_looks(looks);
    for (const protocol::Blob& blob : looks.blobs) {
        growth_.asset_bytes += blob.compressed.size();
    }
}

void Session::step(Time now, protocol::Duration lateness) {
    // The real clock is read only to report on the tick, and decides nothing.
    const Time started = protocol::steady_now();
    const CrashNote::Scope blamed(context_->watchdog.crash_note(), world_.tick());
    now_ = now;
    stages_.begin(sim::TickStage::kRules);
    Game game(*this);
    dispatcher_.deliver(game);
    dispatcher_.tick(game);
    const std::vector<sim::Command> commands = step_world(now, lateness);
    stages_.begin(sim::TickStage::kRules);
    follow_seats();
    past_.observe(world_);
    dispatcher_.observe();
    count_events();
    last_watched_ = members_.empty() ? last_watched_ : world_.tick();

    stages_.begin(sim::TickStage::kStreams);
    broadcast_.observe(world_);
    broadcast_.observe_tuning(commands);
    for (auto& [id, member] : members_) {
        member.feed.on_step(broadcast_, now);
        totals_.structure_mismatches += member.feed.take_mismatches();
    }
    retire_dismissed(now);
    expire_absent(now);

    stages_.end_step();
    const double seconds = protocol::in_seconds(protocol::steady_now() - started);
    totals_.tick_times.add(seconds);
    broadcast_.note_tick_time(seconds);
    totals_.stage_seconds = stages_.timer.seconds();
    totals_.overruns += seconds * world_.settings().tick_rate > 1 ? 1 : 0;
}

std::vector<sim::Command> Session::step_world(Time now, protocol::Duration lateness) {
    std::vector<sim::Command> commands = gather_commands(now);
    if (const auto cap = governor_.next_cap(world_.breakables_setup().cap, lateness, totals_.breaks)) {
        commands.push_back({sim::BreakableCommand{sim::CapBreaks{*cap}}});
    }
    const bool have_seats_changed = seats_.issue_commands(world_, now, commands);
    const double before = thread_seconds();
    world_.step(commands);
    const double step_seconds = thread_seconds() - before;
    // Before the log has the step, so that the session resumes without it.
    check_growth();
    stages_.begin(sim::TickStage::kLog);
    add_looks(scene_entities_.looks_of(world_.structure_changes()));
    recorder_->record(world_, commands, step_seconds);
    if (have_seats_changed) {
        // Or after a crash a newcomer could take the seat before its holder is back.
        recorder_->sync();
    }
    return commands;
}

void Session::check_growth() {
    const sim::WorldStatistics statistics = world_.statistics();
    growth_.contacts = statistics.contacts;
    growth_.bodies = statistics.bodies - std::min(statistics.bodies, first_bodies_);
    if (!world_.structure_changes().data.empty()) {
        growth_.data_bytes = data_bytes_of(world_.structure());
    }
    for (; measured_assets_ < world_.assets().size(); ++measured_assets_) {
        growth_.asset_bytes += protocol::encode(world_.assets()[measured_assets_]).size();
    }
    context_->watchdog.allow_growth(growth_);
}

void Session::follow_seats() {
    const sim::StructureDelta& changes = world_.structure_changes();
    if (changes.entities.empty() && changes.removed_entities.empty()) {
        return;
    }
    for (const auto& [old, again] : seats_.follow(world_)) {
        for (auto& [id, member] : members_) {
            if (member.feed.seat() == old) {
                member.feed.set_seat(again);
            }
        }
    }
}

void Session::settle() {
    // Rules that answer their own commands would never be done.
    constexpr int kMostSteps = 4;
    Game game(*this);
    for (int i = 0; i < kMostSteps; ++i) {
        dispatcher_.deliver(game);
        if (submitted_.empty() || is_over()) {
            return;
        }
        step(now_);
    }
}

bool Session::is_idle() const { return members_.empty() && submitted_.empty() && world_.moved_bodies().empty(); }

void Session::set_clock_speed(double speed) {
    // In steps, so that a small stall is not news.
    const auto percent = static_cast<std::uint8_t>(5 * std::clamp(std::lround(speed * 20), 1L, 20L));
    if (percent != broadcast_.clock_percent()) {
        broadcast_.set_clock_percent(percent);
        dispatcher_.note_clock(percent / 100.0);
    }
}

SessionStatus Session::close() {
    recorder_->close(world_);
    return status();
}

SessionStatus Session::status() const {
    SessionStatus status{.name = name(),
                         .tick = world_.tick(),
                         .tick_rate = world_.settings().tick_rate,
                         .seats = seats_.count(),
                         .free_seats = seats_.count_free(now_),
                         .world = world_.statistics(),
                         .totals = totals_,
                         .log = recorder_->status(),
                         .rules = rules_name_,
                         .pool_size = world_.settings().breaking.pool};
    status.seconds_empty = members_.empty() ? static_cast<double>(status.tick - last_watched_) / status.tick_rate : 0;
    status.expected_load = settings_.expected_load(status.seats, status.tick_rate);
    status.speed = broadcast_.clock_percent() / 100.0;
    for (const auto& [id, member] : members_) {
        if (member.absent) {
            continue;
        }
        ++(member.is_seated() ? status.players : status.spectators);
        const protocol::Link& link = member.feed.link();
        status.round_trip_seconds = std::max(status.round_trip_seconds, protocol::in_seconds(link.round_trip()));
        status.loss = std::max(status.loss, link.rate().loss());
    }
    return status;
}

std::vector<sim::Command> Session::gather_commands(Time now) {
    std::vector<sim::Command> commands;
    for (; script_done_ < script_.size() && script_[script_done_].tick <= world_.tick(); ++script_done_) {
        commands.push_back(std::move(script_[script_done_].command));
    }
    for (auto& [command, view] : std::exchange(submitted_, {})) {
        commands.push_back(
            view ? past_.judge(world_, command, view->tick.value_or(tick_seen_from(view->seat)), view->seat)
                 : std::move(command));
    }
    for (auto& [id, member] : members_) {
        if (member.is_seated()) {
            seats_.set_input(member.feed.seat(), member.feed.next_input(now), std::llround(member.feed.seen_tick()));
        }
    }
    return commands;
}

double Session::tick_seen_from(sim::EntityId seat) const {
    const auto holder = std::ranges::find(members_, seat, [](const auto& entry) { return entry.second.feed.seat(); });
    return holder != members_.end() ? holder->second.feed.seen_tick() : static_cast<double>(world_.tick());
}

void Session::expire_absent(Time now) {
    std::erase_if(members_, [&](const auto& entry) {
        const Member& member = entry.second;
        const bool expired = member.absent && now - member.feed.last_heard() > resume_window();
        if (expired) {
            vacate(entry, member.feed.last_heard());
        }
        return expired;
    });
}

void Session::count_events() {
    totals_.breaks += std::ranges::count_if(world_.events(), is_event<sim::BreakEvent, sim::BreakableEvent>);
    totals_.breakables_retired +=
        std::ranges::count_if(world_.events(), is_event<sim::RetireEvent, sim::BreakableEvent>);
    totals_.dents += std::ranges::count_if(world_.events(), is_event<sim::DentEvent, sim::VehicleEvent>);
}

void Session::retire_dismissed(Time now) {
    for (auto member = members_.begin(); member != members_.end();) {
        const auto current = member++;
        if (current->second.feed.is_dismissed()) {
            vacate(*current, now);
            dismissed_.insert(members_.extract(current));
        }
    }
}

void Session::vacate(const Members::value_type& entry, Time now) {
    dispatcher_.note_leave(player_of(entry));
    if (entry.second.is_seated()) {
        seats_.leave(entry.second.feed.seat(), now);
    }
}

std::size_t Session::spectators() const {
    return std::ranges::count_if(members_, [](const auto& entry) { return !entry.second.is_seated(); });
}

Player Session::player_of(const Members::value_type& entry) const {
    const auto& entities = world_.structure().entities();
    const auto seat = entities.find(entry.second.feed.seat());
    return {player_id_of(entry.first), entry.second.ticket.player, seat == entities.end() ? "" : seat->second.def.name};
}

Session::Members::value_type* Session::find_player(std::string_view id) {
    const auto found =
        std::ranges::find_if(members_, [&](const auto& entry) { return player_id_of(entry.first) == id; });
    return found == members_.end() || found->second.feed.is_dismissed() ? nullptr : &*found;
}

std::vector<Player> Session::players() const {
    std::vector<Player> all;
    for (const auto& entry : members_) {
        if (!entry.second.feed.is_dismissed()) {
            all.push_back(player_of(entry));
        }
    }
    return all;
}

bool Session::assign_seat(std::string_view player, sim::EntityId seat) {
    Members::value_type* entry = find_player(player);
    if (entry == nullptr || entry->second.feed.seat() == seat) {
        return entry != nullptr;
    }
    Member& member = entry->second;
    if (seat != sim::EntityId::kNone && !seats_.give(member.ticket.player, seat)) {
        return false;
    }
    if (member.is_seated()) {
        seats_.release(member.feed.seat());
    }
    member.feed.set_seat(seat);
    member.ticket.role = member.is_seated() ? protocol::Role::kPlayer : protocol::Role::kSpectator;
    member.needs_credential = true;
    dispatcher_.note_seat(player_of(*entry));
    return true;
}

bool Session::kick(std::string_view player, const std::string& reason) {
    Members::value_type* entry = find_player(player);
    if (entry != nullptr) {
        entry->second.feed.dismiss(reason, now_);
    }
    return entry != nullptr;
}

bool Session::send(const std::optional<std::string_view>& player, std::string_view message) {
    if (message.size() > protocol::GameMessage::kMaxFromServer) {
        throw InputError(fmt::format("a message has at most {} bytes", protocol::GameMessage::kMaxFromServer));
    }
    const Members::value_type* only = player ? find_player(*player) : nullptr;
    if (player && only == nullptr) {
        return false;
    }
    const protocol::SharedBytes bytes = protocol::share(
        write_message(protocol::ServerMessage{protocol::GameMessage{{message.begin(), message.end()}}}));
    for (auto& [id, member] : members_) {
        if (only == nullptr || only->first == id) {
            member.feed.send_game_message(bytes, now_);
        }
    }
    return true;
}

void Session::end(const std::string& reason) {
    has_ended_ = true;
    dismiss_all(reason, now_);
}

}  // namespace crumple::server
