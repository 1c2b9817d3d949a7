#include "crumple/playtest.h"

#include <fmt/core.h>

#include "content/text/files.h"
#include "content/text/text.h"
#include "server/match/match.h"
#include "server/replay/recorder.h"
#include "server/rules/rule_book.h"
#include "server/sessions/session_factory.h"
#include "sim/world/snapshot.h"

namespace crumple {

class Playtest::Implementation {
public:
    /// What a client would keep.
    struct Pretender {
        TokenOptions token;
        protocol::PlayerInput input;
        sim::EntityId seat = sim::EntityId::kNone;
        std::vector<std::string> messages;
        std::map<std::string, std::string> own_data;
        std::string end_reason;
    };

    explicit Implementation(const PlaytestOptions& options)
        : log_(options.log.empty() ? "" : content::resolve_path({}, options.log)) {
        scenes_.settings.rule_book = options.rules;
        scenes_.scene_folder = options.scene_folder.empty()
                                   ? content::folder_of(content::resolve_path({}, options.scene))
                                   : content::resolve_path({}, options.scene_folder);
        begin(content::load_scene(options.scene), {});
    }
    ~Implementation() { close_log(); }

    Pretender& player(const std::string& id) {
        const auto found = players_.find(id);
        if (found == players_.end()) throw InputError("there is no player with the id " + content::in_quotes(id));
        return found->second;
    }

    std::string join(const TokenOptions& token) {
        for (auto& [id, other] : players_) {
            const bool is_same = !token.spectator && !other.token.spectator && !token.player.empty() &&
                                 other.token.player == token.player;
            if (is_same) dismiss(id, "this player has connected from somewhere else");
        }
        const std::string id = fmt::format("{:016x}", players_.size() + 1);
        players_[id].token = token;
        // A real token pads it.
        admit(id, token.data + std::string(128 - std::min<std::size_t>(token.data.size(), 128), '\0'));
        return id;
    }

    void dismiss(const std::string& id, const std::string& reason) {
        if (player(id).end_reason.empty()) player(id).end_reason = reason;
        match->leave(id, now());
    }

    void step() {
        for (const auto& [id, pretender] : players_)
            match->set_input(id, pretender.input, static_cast<double>(match->world().tick()));
        match->run_rules();
        pass_on_notices();
        match->step(now());
        ++ticks_;
        const server::GameWorld& world = match->game_world();
        looks_.merge(world.last_step().looks);
        const protocol::GameRecord record = match->take_record();
        if (recorder_) {
            recorder_->add_looks(world.last_step().looks);
            recorder_->record(world.world(), world.last_step().commands, 0, record);
        }
        events.insert(events.end(), world.events().begin(), world.events().end());
        pass_on_notices();
        if (const auto scene = match->next_scene()) begin(*scene, match->carried(now()));
    }

    void restart() { take_over(sim::World(match->world().snapshot()), {.private_data = match->store().items()}); }

    void gather_reports() {
        for (server::Reports::Line& line : match->reports().take()) reports.push_back(std::move(line.text));
    }

    std::unique_ptr<server::Match> match;
    std::vector<GameEvent> events;
    std::vector<std::string> reports;
    std::uint64_t earlier_errors = 0;

private:
    protocol::Time now() const { return protocol::Time{} + std::chrono::microseconds(ticks_ * 1'000'000 / tick_rate_); }

    void begin(const content::LoadedScene& loaded, server::Carried carried) {
        const bool is_first = !match;
        close_log();
        plan_ = server::plan_of(loaded);
        carried.add_to(plan_);
        looks_ = loaded.looks;
        if (is_first) tick_rate_ = loaded.scene.settings.tick_rate;
        take_over(sim::World(loaded.scene), std::move(carried));
        if (log_.empty()) return;
        server::RecorderOptions options = server::RecorderOptions::offline(log_);
        options.replace = is_first;
        recorder_.emplace(match->world(), options, looks_, match->store().items());
    }

    void take_over(sim::World world, server::Carried carried) {
        std::unique_ptr<Rules> rules =
            server::make_rules(scenes_.settings.rule_book, plan_.rules, world.settings().seed + ticks_);
        if (match) {
            gather_reports();
            earlier_errors += match->reports().errors();
        }
        const auto load = [this](const std::string& name) {
            return std::make_shared<const content::LoadedScene>(scenes_.load_named_scene(name));
        };
        match = std::make_unique<server::Match>(server::MatchStart{.world = std::move(world),
                                                                   .plan = plan_,
                                                                   .rules = std::move(rules),
                                                                   .carried = std::move(carried),
                                                                   .load_scene = load},
                                                looks_);
        for (auto& [id, pretender] : players_) {
            pretender.own_data.clear();
            if (pretender.end_reason.empty()) admit(id, "");
        }
    }

    void admit(const std::string& id, std::string token_data) {
        Pretender& own = player(id);
        try {
            const sim::EntityId seat =
                match->join({id, own.token.player, !own.token.spectator, own.seat, std::move(token_data)}, now());
            own.seat = match->seats().scene_id_of(seat);
        } catch (const InputError& refusal) {
            own.end_reason = refusal.what();
        }
    }

    void take(const std::string& id, const server::Notice& notice) {
        Pretender& own = player(id);
        std::visit(sim::Overloaded{[&](const protocol::GameMessage& sent) {
                                       own.messages.emplace_back(sent.data.begin(), sent.data.end());
                                   },
                                   [&](const protocol::OwnData& news) { news.apply_to(own.own_data); },
                                   [](const protocol::ControlLocks&) {},
                                   [&](const sim::EntityId& seat) {
                                       own.seat = match->seats().scene_id_of(seat);
                                       own.token.spectator = seat == sim::EntityId::kNone;
                                   },
                                   [&](const auto& parting) { dismiss(id, parting.reason); }},
                   notice.what);
    }

    void pass_on_notices() {
        for (const server::Notice& notice : match->take_notices()) {
            for (const auto& [id, pretender] : players_) {
                if (pretender.end_reason.empty() && (notice.player.empty() || notice.player == id)) take(id, notice);
            }
        }
    }

    void close_log() {
        if (recorder_) recorder_->close(match->world());
        recorder_.reset();
    }

    /// Only to find scenes as a server does.
    server::SessionFactory scenes_;
    std::filesystem::path log_;
    server::SessionPlan plan_;
    protocol::LookSet looks_;
    std::optional<server::Recorder> recorder_;
    std::map<std::string, Pretender> players_;
    /// Over all scenes, at the first one's rate.
    std::int64_t ticks_ = 0;
    int tick_rate_ = 60;
};

Playtest::Playtest(const PlaytestOptions& options) : implementation_(std::make_unique<Implementation>(options)) {}
Playtest::Playtest(Playtest&& other) noexcept = default;
Playtest& Playtest::operator=(Playtest&& other) noexcept = default;
Playtest::~Playtest() = default;

Game Playtest::game() const { return Game(*implementation_->match); }
std::string Playtest::join(const TokenOptions& token) { return implementation_->join(token); }
void Playtest::leave(const std::string& player_id) { implementation_->dismiss(player_id, "this client left"); }

void Playtest::set_input(const std::string& player_id, const Input& input) {
    implementation_->player(player_id).input = protocol::quantised(input);
}

void Playtest::send_message(const std::string& player_id, const std::string& message) {
    if (message.size() > protocol::GameMessage::kMaxFromClient) throw InputError("a message has at most 900 bytes");
    if (end_reason(player_id).empty()) implementation_->match->receive_message(player_id, message);
}

void Playtest::step(std::int64_t ticks) {
    implementation_->events.clear();
    for (; ticks > 0 && !has_ended(); --ticks) implementation_->step();
}

void Playtest::restart() { implementation_->restart(); }
std::span<const GameEvent> Playtest::events() const { return implementation_->events; }

std::vector<std::string> Playtest::take_messages(const std::string& player_id) {
    return std::exchange(implementation_->player(player_id).messages, {});
}

const std::map<std::string, std::string>& Playtest::own_data(const std::string& player_id) const {
    return implementation_->player(player_id).own_data;
}

const std::string& Playtest::end_reason(const std::string& player_id) const {
    return implementation_->player(player_id).end_reason;
}

std::vector<std::string> Playtest::take_reports() {
    implementation_->gather_reports();
    return std::exchange(implementation_->reports, {});
}

std::uint64_t Playtest::script_errors() const {
    return implementation_->earlier_errors + implementation_->match->reports().errors();
}
bool Playtest::has_ended() const { return implementation_->match->has_ended(); }
std::uint64_t Playtest::hash() const { return implementation_->match->world().hash(); }

}  // namespace crumple
