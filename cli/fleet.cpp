#include "cli/fleet.h"

#include <fmt/core.h>

#include "cli/stop_signal.h"
#include "content/text/text.h"

namespace crumple::cli {

client::FleetReport run_fleet(std::span<const protocol::Bytes> tokens, const ClientOptions& options, double seconds) {
    catch_stop_signals();
    Progress progress("driving", seconds);
    return client::run_bots(tokens, options, seconds, [&progress](double elapsed) {
        progress.update(elapsed);
        return !stop_requested();
    });
}

bool check_fleet(const client::FleetReport& report, int count) {
    for (const auto& [reason, bots] : report.failures) {
        print_error(fmt::format("{} of {} bots: {}", bots, count, content::printable(reason)));
    }
    if (report.structure_mismatches > 0) {
        print_error("a bot's structure differed from the server's");
    }
    return report.failures.empty() && report.structure_mismatches == 0;
}

void print_fleet(const client::FleetReport& report, int count) {
    print_result(fmt::format("bots       {} of {} connected, {} structure mismatches", report.connected, count,
                             report.structure_mismatches));
    if (report.connected > 0) {
        print_result(
            fmt::format("join       at most {:.0f} ms and {}", report.max_join_ms, size_text(report.max_join_bytes)));
        print_result(fmt::format(
            "bandwidth  {:.1f} kbit/s down for each client ({:.1f} at most) and {:.1f} up, with the join and headers",
            report.mean_down_kbps, report.max_down_kbps, report.mean_up_kbps));
    }
}

void write_fleet(JsonWriter& json, const client::FleetReport& report) {
    json.field("connected", report.connected);
    json.key("down_kbps")
        .begin_object()
        .field("mean", report.mean_down_kbps)
        .field("max", report.max_down_kbps)
        .end_object();
    json.key("up_kbps").begin_object().field("mean", report.mean_up_kbps).end_object();
    json.key("join_ms").begin_object().field("max", report.max_join_ms).end_object();
    json.key("join_bytes").begin_object().field("max", report.max_join_bytes).end_object();
    json.field("structure_mismatches", report.structure_mismatches).field("seat_changes", report.seat_changes);
    json.field("resumes", report.resumes);
}

}  // namespace crumple::cli
