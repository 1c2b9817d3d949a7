#include "server/sessions/session.h"

#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "protocol/codec/flat.h"
#include "server/platform/spare_cores.h"
#include "server/platform/thread_time.h"
#include "server/rules/rule_book.h"
#include "sim/breakables/breakable_state.h"

namespace crumple::server {
namespace {

using protocol::MemberId;
using protocol::Time;

/// A lighter tick gains too little from further threads to be worth their polling.
constexpr double kHeavyTickSeconds = 0.003;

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
    return {context, sim::World(scene, context->watchdog.watch_new_world(settings.execution)), plan_of(scene), looks,
            lineage};
}

RecorderOptions on_queue(RecorderOptions log, std::shared_ptr<DiskQueue> queue) {
    log.queue = std::move(queue);
    return log;
}

std::unique_ptr<Rules> rules_to_host(const SessionSettings& settings, const content::RulesChoice& choice) {
    // A script's random numbers may be a game's secrets.
    return make_rules(settings.rule_book, choice, protocol::random_id());
}

MatchStart match_start_of(SessionStart& start, const SessionSettings& settings) {
    std::unique_ptr<Rules> rules = rules_to_host(settings, start.plan.rules);
    return {std::move(start.world), std::move(start.plan), std::move(rules),           std::move(start.carried),
            settings.seat_hold,     start.context->events, std::move(start.load_scene)};
}

void pass_on(const Notice& notice, const protocol::SharedBytes& message, Session::Member& member, Time now) {
    std::visit(sim::Overloaded{[&](const protocol::Farewell& farewell) { member.feed.dismiss(farewell.reason, now); },
                               [&](const Notice::Refusal& refusal) { member.feed.refuse(refusal.reason, now); },
                               [&](const sim::EntityId& seat) {
                                   member.feed.set_seat(seat);
                                   member.ticket.role =
                                       member.is_seated() ? protocol::Role::kPlayer : protocol::Role::kSpectator;
                                   member.needs_credential = true;
                               },
                               [&](const auto& /*message*/) { member.feed.send_game_message(message, now); }},
               notice.what);
}

/// Null for one that is no message.
protocol::SharedBytes message_of(const Notice& notice) {
    return std::visit(
        []<class What>(const What& what) -> protocol::SharedBytes {
            if constexpr (std::is_constructible_v<decltype(protocol::ServerMessage::content), What>) {
                return protocol::share(write_message(protocol::ServerMessage{what}));
            }
            return nullptr;
        },
        notice.what);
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
      rules_name_(start.plan.rules.label()),
      match_(match_start_of(start, settings), start.looks),
      first_tick_(world().tick()),
      broadcast_(world(), start.looks),
      log_options_(log),
      recorder_(std::make_shared<Recorder>(world(), on_queue(log, context_->disk_queue), start.looks,
                                           match_.store().items())),
      first_bodies_(world().statistics().bodies),
      measured_assets_(world().assets().size()),
      growth_{.data_bytes = data_bytes_of(world().structure())},
      last_watched_(first_tick_) {
    context_->set_recorder(recorder_);
    match_.game_world().set_observer(stages_);
}

void Session::admit(const protocol::Claim& claim, std::string token_data, protocol::Link::SendPacket send, Time now) {
    const protocol::Ticket& ticket = claim.ticket;
    protocol::FeedSettings terms{.bytes_per_second = settings_.client_kbps * 1000 / 8,
                                 .interest_radius = settings_.interest_radius,
                                 .tick_rate = world().settings().tick_rate};
    if (claim.lineage.epoch != lineage_.epoch) {
        returned_.insert(claim.member);
        // It has a credential, so an outage before its hello is like any other.
        terms.time_for_hello = resume_window();
    }
    const bool wants_seat = ticket.role == protocol::Role::kPlayer;
    if (wants_seat) {
        for (auto& [other, member] : members_) {
            if (member.is_seated() && !ticket.player.empty() && member.ticket.player == ticket.player) {
                member.feed.dismiss("this player has connected from somewhere else", now);
            }
        }
        retire_dismissed(now);
    }
    std::string refusal;
    try {
        if (!wants_seat && spectators() >= settings_.max_spectators) {
            throw InputError("the session has no room for another spectator");
        }
        const sim::EntityId claimed = claim.seat ? sim::EntityId{*claim.seat} : sim::EntityId::kNone;
        terms.seat =
            match_.join({player_id_of(claim.member), ticket.player, wants_seat, claimed, std::move(token_data)}, now);
    } catch (const InputError& error) {
        refusal = error.what();
    }
    protocol::Feed feed(terms, std::move(send), now);
    if (!refusal.empty()) {
        feed.refuse(refusal, now);
    }
    (refusal.empty() ? members_ : dismissed_).insert_or_assign(claim.member, Member{std::move(feed), ticket});
}

void Session::offer_credentials(const std::function<protocol::Resumption(const protocol::Claim&)>& make) {
    for (auto& [id, member] : members_) {
        if (std::exchange(member.needs_credential, false)) {
            const auto seat = static_cast<std::uint32_t>(seats().scene_id_of(member.feed.seat()));
            member.feed.offer(
                make({member.ticket, lineage_, id, member.is_seated() ? std::optional(seat) : std::nullopt}));
        }
    }
}

bool Session::honours(const protocol::Claim& claim) const {
    const bool is_young = world().tick() - first_tick_ < resume_window().count() * world().settings().tick_rate;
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
            match_.receive_message(player_id_of(member), {message.begin(), message.end()});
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
        match_.leave(player_id_of(member), now);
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

Session::Members Session::take_members() {
    pass_on_notices();
    return std::exchange(members_, {});
}

bool Session::submit(sim::Command command, const protocol::LookSet& looks, const std::optional<PlayerView>& view) {
    const bool has_room = match_.game_world().waiting() < kMaxQueuedCommands;
    if (has_room) {
        match_.game_world().submit(std::move(command), {.view = view, .looks = looks});
    }
    return has_room;
}

bool Session::submit(const CommandBatch& batch) {
    const std::size_t before = match_.game_world().waiting();
    const Match::Mark mark = match_.mark();
    batch.run(match_, "admin");
    if (match_.game_world().waiting() > std::max(before, kMaxQueuedCommands)) {
        match_.take_back(mark);
        return false;
    }
    pass_on_notices();
    return true;
}

void Session::step(Time now, protocol::Duration lateness) {
    // The real clock is read only to report on the tick, and decides nothing.
    const Time started = protocol::steady_now();
    const CrashNote::Scope blamed(context_->watchdog.crash_note(), world().tick());
    const SpareCores::Claim core(SpareCores::of_process());
    now_ = now;
    stages_.begin(sim::TickStage::kRules);
    for (auto& [id, member] : members_) {
        if (member.is_seated()) {
            const protocol::PlayerInput input = member.feed.next_input(now);
            match_.set_input(player_id_of(id), input, member.feed.seen_tick());
        }
    }
    match_.run_rules();
    pass_on_notices();
    step_world(now, lateness);
    stages_.begin(sim::TickStage::kRules);
    pass_on_notices();
    count_events();
    last_watched_ = members_.empty() ? last_watched_ : world().tick();

    stages_.begin(sim::TickStage::kStreams);
    broadcast_.observe(world());
    broadcast_.observe_tuning(match_.game_world().last_step().commands);
    std::vector<protocol::Feed*> feeds;
    for (auto& [id, member] : members_) {
        feeds.push_back(&member.feed);
        totals_.structure_mismatches += member.feed.take_mismatches();
    }
    protocol::Feed::on_step(feeds, broadcast_, now);
    retire_dismissed(now);
    expire_absent(now);

    stages_.end_step();
    const double seconds = protocol::in_seconds(protocol::steady_now() - started);
    totals_.tick_times.add(seconds);
    broadcast_.note_tick_time(seconds);
    context_->watchdog.set_heavy(std::max(seconds / 2, broadcast_.tick_seconds()) > kHeavyTickSeconds);
    totals_.stage_seconds = stages_.timer.seconds();
    totals_.overruns += seconds * world().settings().tick_rate > 1 ? 1 : 0;
}

void Session::step_world(Time now, protocol::Duration lateness) {
    if (const auto cap = governor_.next_cap(world().breakables_setup().cap, lateness, totals_.breaks)) {
        match_.game_world().submit({sim::BreakableCommand{sim::CapBreaks{*cap}}}, {"server"});
    }
    const double before = thread_seconds();
    const bool have_seats_changed = match_.step(now);
    const double step_seconds = thread_seconds() - before;
    const GameWorld::Step& step = match_.game_world().last_step();
    stages_.begin(sim::TickStage::kLog);
    // Before the log has the step, so that the session resumes without it.
    for (const protocol::Blob& blob : step.looks.blobs) {
        growth_.asset_bytes += blob.compressed.size();
    }
    check_growth();
    if (!step.looks.empty()) {
        broadcast_.assets().add_looks(step.looks);
        recorder_->add_looks(step.looks);
    }
    if (!step.forgotten.empty()) {
        broadcast_.assets().forget_looks(step.forgotten);
        recorder_->forget_looks(step.forgotten);
    }
    recorder_->record(world(), step.commands, step_seconds, match_.take_record());
    if (have_seats_changed) {
        // Or after a crash a newcomer could take the seat before its holder is back.
        recorder_->sync();
    }
}

void Session::check_growth() {
    const sim::WorldStatistics statistics = world().statistics();
    growth_.contacts = statistics.contacts;
    growth_.bodies = statistics.bodies - std::min(statistics.bodies, first_bodies_);
    if (!world().structure_changes().data.empty()) {
        growth_.data_bytes = data_bytes_of(world().structure());
    }
    for (; measured_assets_ < world().assets().size(); ++measured_assets_) {
        growth_.asset_bytes += protocol::encode(world().assets()[measured_assets_]).size();
    }
    context_->watchdog.allow_growth(growth_);
}

void Session::pass_on_notices() {
    for (const Notice& notice : match_.take_notices()) {
        const protocol::SharedBytes message = message_of(notice);
        for (auto& [id, member] : members_) {
            if (notice.player.empty() || notice.player == player_id_of(id)) {
                pass_on(notice, message, member, now_);
            }
        }
    }
}

void Session::settle() {
    // Rules that answer their own commands would never be done.
    constexpr int kMostSteps = 4;
    for (int i = 0; i < kMostSteps; ++i) {
        match_.deliver();
        pass_on_notices();
        if (!match_.has_unlogged_changes() || is_over()) {
            return;
        }
        step(now_);
    }
}

void Session::reload_rules(const content::RulesChoice& rules) { match_.replace_rules(rules_to_host(settings_, rules)); }

bool Session::is_idle() const {
    return members_.empty() && match_.game_world().waiting() == 0 && world().moved_bodies().empty();
}

void Session::set_clock_speed(double speed) {
    // In steps, so that a small stall is not news.
    const auto percent = static_cast<std::uint8_t>(5 * std::clamp(std::lround(speed * 20), 1L, 20L));
    if (percent != broadcast_.clock_percent()) {
        broadcast_.set_clock_percent(percent);
        match_.publish("clock", [percent](JsonWriter& json) { json.field("speed", percent / 100.0); });
    }
}

SessionStatus Session::close() {
    recorder_->close(world());
    return status();
}

SessionStatus Session::status() const {
    SessionStatus status{.name = name(),
                         .tick = world().tick(),
                         .tick_rate = world().settings().tick_rate,
                         .seats = seats().count(),
                         .free_seats = seats().count_free(now_),
                         .world = world().statistics(),
                         .totals = totals_,
                         .log = recorder_->status(),
                         .rules = rules_name_,
                         .pool_size = world().settings().breaking.pool};
    status.totals.script_errors = match_.reports().errors();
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

void Session::expire_absent(Time now) {
    std::erase_if(members_, [&](const auto& entry) {
        const Member& member = entry.second;
        const bool expired = member.absent && now - member.feed.last_heard() > resume_window();
        if (expired) {
            match_.leave(player_id_of(entry.first), member.feed.last_heard());
        }
        return expired;
    });
}

void Session::count_events() {
    totals_.breaks += std::ranges::count_if(world().events(), is_event<sim::BreakEvent, sim::BreakableEvent>);
    totals_.breakables_retired +=
        std::ranges::count_if(world().events(), is_event<sim::RetireEvent, sim::BreakableEvent>);
    totals_.dents += std::ranges::count_if(world().events(), is_event<sim::DentEvent, sim::VehicleEvent>);
}

void Session::retire_dismissed(Time now) {
    for (auto member = members_.begin(); member != members_.end();) {
        const auto current = member++;
        if (current->second.feed.is_dismissed()) {
            match_.leave(player_id_of(current->first), now);
            dismissed_.insert(members_.extract(current));
        }
    }
}

std::size_t Session::spectators() const {
    return std::ranges::count_if(members_, [](const auto& entry) { return !entry.second.is_seated(); });
}

void Session::end(const std::string& reason) {
    match_.end(reason);
    pass_on_notices();
    retire_dismissed(now_);
}

}  // namespace crumple::server
