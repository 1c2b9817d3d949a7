#include "client/bots/bot_fleet.h"

#include <algorithm>
#include <thread>

#include "client/bots/bot.h"
#include "protocol/transport/datagram.h"

namespace crumple::client {
namespace {

constexpr protocol::Duration kFrame = std::chrono::microseconds(16'667);

struct BotClient {
    void update(double seconds) {
        client.update();
        if (client.status() != ClientStatus::kPlaying || !client.seat()) {
            return;
        }
        seat_changes += seat && seat != client.seat() ? 1 : 0;
        seat = client.seat();
        client.set_input(player.play(seconds, *seat, client.view(), client.own_data()));
    }

    Client client;
    Bot player;
    std::optional<std::uint32_t> seat;
    std::uint64_t seat_changes = 0;
};

FleetReport report_on(const std::vector<BotClient>& bots, double seconds) {
    const auto kbps = [seconds](std::uint64_t bytes) { return static_cast<double>(bytes) * 8 / 1000 / seconds; };
    FleetReport report;
    for (const BotClient& bot : bots) {
        const LinkStatistics link = bot.client.statistics();
        report.structure_mismatches += link.structure_mismatches;
        report.resumes += link.resumes;
        report.seat_changes += bot.seat_changes;
        if (bot.client.status() != ClientStatus::kPlaying) {
            const char* late = link.bytes_to_join == 0 ? "time ran out before joining"
                                                       : "time ran out while joining the session's next scene or run";
            ++report.failures[bot.client.status() == ClientStatus::kEnded ? bot.client.end_reason() : late];
        }
        if (link.bytes_to_join == 0) {
            continue;
        }
        ++report.connected;
        report.mean_down_kbps += (kbps(link.bytes_received) - report.mean_down_kbps) / report.connected;
        report.mean_up_kbps += (kbps(link.bytes_sent) - report.mean_up_kbps) / report.connected;
        report.max_down_kbps = std::max(report.max_down_kbps, kbps(link.bytes_received));
        report.max_join_ms = std::max(report.max_join_ms, link.join_ms);
        report.max_join_bytes = std::max(report.max_join_bytes, link.bytes_to_join);
    }
    return report;
}

}  // namespace

FleetReport run_bots(std::span<const protocol::Bytes> tokens, const ClientOptions& options, double seconds,
                     const std::function<bool(double)>& keep_going) {
    const protocol::Time start = protocol::steady_now();
    const auto elapsed = [start] { return protocol::in_seconds(protocol::steady_now() - start); };
    ClientOptions blind = options;
    blind.simulate_cloth = false;
    std::vector<BotClient> bots;
    for (const protocol::Bytes& token : tokens) {
        bots.push_back({Client(token, blind), Bot(static_cast<std::uint32_t>(bots.size() + 1))});
    }
    const auto has_ended = [](const BotClient& bot) { return bot.client.status() == ClientStatus::kEnded; };
    protocol::Time next_frame = start;
    do {
        next_frame = std::max(next_frame + kFrame, protocol::steady_now());
        std::this_thread::sleep_until(next_frame);
        for (BotClient& bot : bots) {
            bot.update(elapsed());
        }
    } while (elapsed() < seconds && keep_going(elapsed()) && !std::ranges::all_of(bots, has_ended));
    return report_on(bots, elapsed());
}

}  // namespace crumple::client
