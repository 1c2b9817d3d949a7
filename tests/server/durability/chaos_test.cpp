// Seeded runs of kills, power cuts, restarts, changes of scene, joins, outages and faults of the disk, held to what
// docs/guides/operating.md promises. CRUMPLE_CHAOS_SEEDS=FIRST-LAST runs others than the first few.
#include <cstdlib>
#include <set>

#include "tests/server/durability/fake_server.h"

namespace crumple::testing {
namespace {

using namespace std::chrono_literals;

class ChaosRun {
public:
    explicit ChaosRun(std::uint64_t seed) : random_{seed}, server_(seed) {
        server_.roll_bytes = chance(30) ? 6'000 : 1 << 20;
        server_.on_tick = [this](Game& game) {
            if (std::exchange(throws_, false)) throw std::logic_error("a bug");
            if (is_lively_ && game.tick() % 7 == 0) game.set_integer("beat", game.tick());
            if (is_lively_ && game.tick() % 90 == 0)
                game.command(R"({"set_velocity": {"target": "a", "velocity": [0, 3, 0]}})");
        };
        server_.on_successor = [this](server::Session& session) {
            check_successor(session);
            return chance(30) ? 1ms * random_.below(4000) : 0ms;
        };
        EXPECT_TRUE(server_.start());
        for (const char* name : {"north", "south"}) {
            server_.add(name);
            matches_[name];
            join(name);
        }
    }

    void play() {
        for (int turn = 0; turn < 16 && !::testing::Test::HasFailure(); ++turn) {
            act();
            run(chance(10) ? 35 : chance(50) ? 0.05 * random_.below(10) : random_.below(8));
        }
        heal();
        run(20);
        for (const Seated& client : clients_) {
            EXPECT_TRUE(client.is_excused || is_up_to_date(client)) << client.player->connection.end_reason();
            EXPECT_THAT(client.owed, ::testing::IsEmpty());
        }
        for (const server::SessionStatus& session : server_.manager->status().sessions)
            EXPECT_EQ(session.log.error, "");
        EXPECT_EQ(server_.manager->status().sessions.size(), matches_.size());
        crash(true);
        server_.expect_every_log_to_verify();
        for (const char* never : {"session_set_aside", "did not repeat", "damaged", "dismissed"}) {
            EXPECT_THAT(server_.journal, ::testing::Not(::testing::HasSubstr(never)));
        }
    }

    const std::string& story() const { return server_.journal; }

private:
    struct Match {
        /// The furthest that it may go back, after a kill and after a power cut.
        MatchPlace kill_floor;
        MatchPlace power_floor;
        /// Where it was last seen, and since when it has been ticking on a sound disk.
        MatchPlace place;
        std::optional<sim::Tick> sound_since;
        std::vector<sim::Tick> failures;
    };

    struct Seated {
        FakeGame::Player* player = nullptr;
        std::string session;
        std::optional<std::uint32_t> seat;
        /// The disk has its seat, so no newcomer can take that.
        bool is_seat_stored = false;
        /// The server went before it had a credential.
        bool is_excused = false;
        protocol::Time last_up_to_date;
        protocol::Time outage_ends;
        /// Messages that were broadcast while it was a player.
        std::set<std::string> owed;
        std::set<std::string> heard;
    };

    bool chance(std::uint32_t percent) { return random_.below(100) < percent; }
    protocol::Time now() const { return server_.game.now(); }
    void tell(const std::string& what) {
        server_.journal += "-- " + std::to_string(now().time_since_epoch() / 1ms) + " ms: " + what + "\n";
    }

    protocol::PathConditions some_path() {
        return {1ms * random_.below(80), 1ms * random_.below(30), random_.below(11) / 100.0, random_.below(5) / 100.0};
    }

    void act() {
        const std::string name = chance(50) ? "north" : "south";
        Seated& client = *std::next(clients_.begin(), random_.below(static_cast<std::uint32_t>(clients_.size())));
        switch (random_.below(14)) {
            case 0:
            case 1:
                return crash(chance(50));
            case 2:
                return plan_crash();
            case 3:
                return stop();
            case 4:
                return change_scene(name);
            case 5:
                // The crash comes while the new scene is being stored.
                plan_crash();
                return change_scene(name);
            case 6:
                return join(name);
            case 7:
                return disturb(client);
            case 8:
            case 9:
                return break_disk();
            case 10:
                return mend_disk();
            case 11:
                return fail();
            case 12:
                return delete_log(name);
            default:
                is_lively_ = !is_lively_;
                return tell(is_lively_ ? "lively" : "idle");
        }
    }

    void run(double seconds) {
        server_.game.run(seconds, [this] {
            if (server_.disk.is_dead()) crash(chance(50));
            if (!server_.manager && now() >= restart_at_) {
                tell("start");
                if (!server_.start()) restart_at_ = now() + 1s;
            }
            for (auto& [name, match] : matches_) watch(name, match);
            for (Seated& client : clients_) watch(client);
        });
    }

    void watch(const std::string& name, Match& match) {
        const server::Session* session = server_.find(name);
        if (session == nullptr || server_.disk.is_dead()) return;
        match.place = FakeServer::place_of(*session);
        const auto [scene, tick] = match.place;
        if (!is_disk_sound_) match.sound_since.reset();
        if (is_disk_sound_ && !match.sound_since) match.sound_since = tick;
        // A log that has failed is tried again within 5 s of finding that out, which takes a chunk.
        if (!match.sound_since || tick - *match.sound_since < 5 * FakeServer::kTickRate + 60) return;
        match.kill_floor = std::max(match.kill_floor, {scene, tick - 60});
        match.power_floor =
            std::max(match.power_floor, {scene, std::max<sim::Tick>(tick - 30 * FakeServer::kTickRate - 2, 0)});
        for (Seated& client : clients_) {
            if (client.session == name && client.seat && client.last_up_to_date + 1s > now())
                client.is_seat_stored = true;
        }
    }

    bool is_up_to_date(const Seated& client) {
        const client::Connection& connection = client.player->connection;
        const Match& match = matches_.at(client.session);
        return server_.manager && connection.status() == ClientStatus::kPlaying && !connection.statistics().resuming &&
               connection.structure().entities().rbegin()->second.def.name ==
                   "ground " + std::to_string(match.place.scene) &&
               std::abs(connection.tick() - static_cast<double>(match.place.tick)) < 30;
    }

    void watch(Seated& client) {
        client::Connection& connection = client.player->connection;
        if (client.is_excused) return;
        if (client.outage_ends != protocol::Time{} && now() >= client.outage_ends) {
            client.outage_ends = {};
            client.player->set_path(some_path());
        }
        if (connection.status() == ClientStatus::kEnded) {
            client.is_excused = true;
            FAIL() << "a client of " << client.session << " has ended: " << connection.end_reason();
        }
        for (const protocol::Bytes& bytes : connection.take_game_messages()) {
            const std::string message(bytes.begin(), bytes.end());
            EXPECT_TRUE(client.heard.insert(message).second) << "twice: " << message;
            client.owed.erase(message);
        }
        connection.send_game_message(protocol::Bytes{1});
        if (connection.status() == ClientStatus::kPlaying) {
            EXPECT_EQ(connection.seat(), client.seat.value_or(*connection.seat())) << client.session;
            client.seat = connection.seat();
        }
        if (is_up_to_date(client)) client.last_up_to_date = now();
        // A place is kept for a minute, and a token lasts for half of that.
        if (now() - client.last_up_to_date > (client.seat ? 25s : 6s)) heal();
    }

    void check_successor(const server::Session& session) {
        Match& match = matches_.at(session.name());
        const MatchPlace place = FakeServer::place_of(session);
        EXPECT_GE(place, match.kill_floor) << session.name();
        match.sound_since.reset();
        for (Seated& client : clients_)
            client.is_seat_stored = client.is_seat_stored && client.session != session.name();
    }

    /// No new harm is done until every client is back.
    void heal() {
        if (now() >= calm_until_) tell("heal");
        calm_until_ = now() + 1s;
        mend_disk();
        if (!server_.disk.is_dead()) server_.disk.revive();
        restart_at_ = std::min(restart_at_, now());
        for (Seated& client : clients_) client.outage_ends = std::min(client.outage_ends, now());
    }

    void note_server_gone() {
        throws_ = false;
        restart_at_ = now() + 1ms * random_.below(5000);
        for (Seated& client : clients_) {
            client.is_excused = client.is_excused || !client.seat;
            client.owed.clear();
        }
    }

    void crash(bool cuts_power) {
        if (now() < calm_until_ && !server_.disk.is_dead()) return;
        tell(cuts_power ? "power cut" : "kill");
        server_.kill();
        note_server_gone();
        if (!cuts_power) return;
        server_.disk.cut_power(chance(50));
        for (auto& [name, match] : matches_) match.kill_floor = match.power_floor;
    }

    void plan_crash() {
        if (now() >= calm_until_) server_.disk.kill_after(1 + random_.below(30));
    }

    void stop() {
        if (now() < calm_until_ || !server_.find("north") || !server_.find("south")) return;
        tell("stop");
        throws_ = false;
        server_.disk.revive();
        for (auto& [name, match] : matches_) {
            if (is_disk_sound_) match.kill_floor = match.power_floor = FakeServer::place_of(*server_.find(name));
        }
        server_.stop();
        note_server_gone();
    }

    void change_scene(const std::string& name) {
        server::Session* session = server_.find(name);
        if (session == nullptr || session->is_over() || now() < calm_until_) return;
        const std::string message = "to scene " + std::to_string(++scenes_);
        tell(name + " goes " + message);
        for (const crumple::Player& player : session->match().players()) {
            for (Seated& client : clients_) {
                const bool is_theirs =
                    client.seat && player.seat == std::string(1, static_cast<char>('a' + *client.seat));
                if (client.session == name && is_theirs) client.owed.insert(message);
            }
        }
        session->match().send(std::nullopt, message);
        session->match().change_scene(FakeServer::scene(scenes_), {});
    }

    void join(const std::string& name) {
        const auto is_there = [&](const Seated& client) { return client.session == name; };
        const auto is_at_risk = [&](const Seated& client) {
            return is_there(client) && !client.is_excused && !client.is_seat_stored;
        };
        if (!server_.manager || std::ranges::count_if(clients_, is_there) == FakeServer::kSeats ||
            std::ranges::any_of(clients_, is_at_risk)) {
            return;
        }
        tell("join " + name);
        const std::string player = chance(50) ? "" : "player " + std::to_string(clients_.size());
        FakeGame::Player& joined = server_.join({name, protocol::Role::kPlayer, player}, some_path());
        clients_.push_back({.player = &joined, .session = name, .last_up_to_date = now()});
        if (chance(40)) {
            run(0.05 * random_.below(8));
            server_.game.change_address(joined);
        }
    }

    void disturb(Seated& client) {
        if (now() < calm_until_) return;
        tell("disturb a client of " + client.session);
        if (chance(50)) server_.game.change_address(*client.player);
        if (chance(30)) return;
        if (chance(70)) client.player->up.set_conditions({.loss = 1});
        if (chance(70)) client.player->down.set_conditions({.loss = 1});
        client.outage_ends = now() + 1ms * random_.below(22'000);
    }

    void break_disk() {
        if (now() < calm_until_) return;
        FakeDisk& disk = server_.disk;
        const std::uint32_t kind = random_.below(4);
        tell(std::array{"no space", "no inodes", "errors", "stall"}[kind]);
        is_disk_sound_ = false;
        if (kind == 0) disk.fill_bytes();
        if (kind == 1) disk.fill_inodes();
        if (kind == 2) disk.faults.error_percent = chance(30) ? 100 : 1 + random_.below(30);
        if (kind == 3) disk.faults.is_stalled = true;
    }

    void mend_disk() {
        if (!std::exchange(is_disk_sound_, true)) tell("the disk is sound");
        server_.disk.faults = {};
    }

    /// Of whichever session ticks next. Two at one place would set it aside.
    void fail() {
        const auto is_near_another = [](const auto& entry) {
            const Match& match = entry.second;
            return std::ranges::any_of(match.failures,
                                       [&](sim::Tick tick) { return std::abs(tick - match.place.tick) < 140; });
        };
        const auto is_ticking = [&](const char* name) { return server_.find(name) && !server_.find(name)->is_over(); };
        if (now() < calm_until_ || !is_ticking("north") || !is_ticking("south") ||
            std::ranges::any_of(matches_, is_near_another))
            return;
        tell("rules throw");
        for (auto& [name, match] : matches_) match.failures.push_back(match.place.tick);
        throws_ = true;
        run(0.2);
    }

    /// Nothing can be promised until that has been noticed, which takes a chunk.
    void delete_log(const std::string& name) {
        const server::Session* session = server_.find(name);
        if (session == nullptr || session->is_over() || !is_disk_sound_ || !session->status().log.error.empty() ||
            session->status().log.files.empty() || now() < calm_until_) {
            return;
        }
        tell("delete the log of " + name);
        server_.disk.revive();
        server_.disk.erase(session->status().log.files.back());
        run(60.0 / FakeServer::kTickRate);
    }

    sim::Random random_;
    std::map<std::string, Match> matches_;
    std::list<Seated> clients_;
    bool is_lively_ = true;
    bool is_disk_sound_ = true;
    bool throws_ = false;
    int scenes_ = 0;
    protocol::Time restart_at_;
    protocol::Time calm_until_;
    FakeServer server_;
};

TEST(Chaos, NoMatchGoesBackTooFarEveryClientGetsItsSeatBackAndEveryLogVerifies) {
    std::uint64_t first = 1;
    std::uint64_t last = 12;
    if (const char* range = std::getenv("CRUMPLE_CHAOS_SEEDS")) {
        char dash = 0;
        ASSERT_TRUE(std::istringstream(range) >> first >> dash >> last) << "CRUMPLE_CHAOS_SEEDS is FIRST-LAST";
    }
    for (std::uint64_t seed = first; seed <= last; ++seed) {
        ChaosRun run(seed);
        run.play();
        ASSERT_FALSE(HasFailure()) << "seed " << seed << "\n" << run.story();
    }
}

}  // namespace
}  // namespace crumple::testing
