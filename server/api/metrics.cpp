#include "server/api/metrics.h"

#include <limits>

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

namespace crumple::server {
namespace {

using prometheus::ClientMetric;
using prometheus::MetricFamily;
using prometheus::MetricType;

class Families {
public:
    /// By Prometheus's convention, a name that ends in _total is a counter's.
    template <class Number>
    void add(const std::string& name, const char* help, Number value, std::vector<ClientMetric::Label> labels = {}) {
        ClientMetric& metric =
            add(name, help, name.ends_with("_total") ? MetricType::Counter : MetricType::Gauge, std::move(labels));
        metric.counter.value = metric.gauge.value = static_cast<double>(value);
    }

    ClientMetric& add(const std::string& name, const char* help, MetricType type,
                      std::vector<ClientMetric::Label> labels) {
        const std::string full_name = "crumple_" + name;
        auto family = std::ranges::find(families_, full_name, &MetricFamily::name);
        if (family == families_.end()) {
            family = families_.insert(family, {full_name, help, type});
        }
        return family->metric.emplace_back(ClientMetric{.label = std::move(labels)});
    }

    std::string text() const {
        const prometheus::TextSerializer serializer;
        return serializer.Serialize(families_);
    }

private:
    std::vector<MetricFamily> families_;
};

ClientMetric::Histogram histogram_of(const TickTimes& times) {
    ClientMetric::Histogram histogram{times.count, times.sum};
    std::uint64_t so_far = 0;
    for (std::size_t i = 0; i < times.counts.size(); ++i) {
        so_far += times.counts[i];
        const bool is_last = i == TickTimes::kBounds.size();
        histogram.bucket.push_back({so_far, is_last ? std::numeric_limits<double>::infinity() : TickTimes::kBounds[i]});
    }
    return histogram;
}

void add_session(Families& families, const SessionStatus& session) {
    const std::vector<ClientMetric::Label> labels = {{"session", session.name}};
    const auto add = [&](const char* name, const char* help, auto value) { families.add(name, help, value, labels); };
    const SessionTotals& totals = session.totals;
    families
        .add("tick_duration_seconds", "Time that a tick took, with its log and its streams", MetricType::Histogram,
             labels)
        .histogram = histogram_of(totals.tick_times);
    add("ticks_total", "Ticks simulated", session.tick);
    add("tick_overruns_total", "Ticks that took longer than a tick lasts", totals.overruns);
    add("clock_lost_seconds_total", "Time by which the session has fallen behind for good", session.seconds_lost);
    add("clock_speed_ratio", "The session's speed against real time, over the last second", session.speed);
    add("load_cores", "The processor time that its ticks need to keep up", session.load);
    add("reserved_load_cores", "That, or what it would need with every seat taken", session.reserved_load());
    add("resuming", "1 while it is being read from its log", session.is_resuming);
    add("tick_busy_seconds", "For how long the present tick has been running", session.seconds_busy);
    add("replication_seconds_total", "Time spent on the clients' streams", totals.replication_seconds());
    for (std::size_t stage = 0; stage < totals.stage_seconds.size(); ++stage) {
        families.add("tick_stage_seconds_total", "Time that ticks spent in each stage", totals.stage_seconds[stage],
                     {labels.front(), {"stage", std::string(sim::kTickStageNames[stage])}});
    }
    add("seats", "Seats in the scene", session.seats);
    add("free_seats", "Seats that nobody has, and that are held for nobody", session.free_seats);
    add("players", "Connected players", session.players);
    add("spectators", "Connected spectators", session.spectators);
    add("bodies", "Bodies in the world", session.world.bodies);
    add("awake_bodies", "Bodies being simulated", session.world.awake_bodies);
    add("contacts", "Manifolds that the last step solved", session.world.contacts);
    add("pool_used", "Breakables that were disturbed at the last snapshot", session.log.pool_used);
    add("pool_size", "How many breakables can be disturbed at once", session.pool_size);
    add("saturations_total", "Times that a speed was held at its limit", session.world.saturations);
    add("breaks_total", "Break events", totals.breaks);
    add("dents_total", "Dent events", totals.dents);
    add("breakables_retired_total", "Breakables whose loose pieces the pool took back", totals.breakables_retired);
    add("structure_mismatches_total", "Checksum failures that clients reported", totals.structure_mismatches);
    add("resumes_total", "Clients that came back over a new connection", totals.resumes);
    add("script_errors_total", "Calls to the rules' script that failed", totals.script_errors);
    add("worst_round_trip_seconds", "The longest round trip of any client", session.round_trip_seconds);
    add("worst_loss_ratio", "The highest recent packet loss towards any client", session.loss);
    add("log_failed", "1 if the log is no longer being written", !session.log.error.empty());
    add("log_bytes_total", "Bytes written to the log", session.log.bytes_written);
    add("log_queued_ticks", "Ticks recorded and not yet written", session.log.queued_ticks);
    add("log_lost_ticks_total", "Ticks left out because the disk was failing or too slow", session.log.lost_ticks);
}

void add_sockets(Families& families, const SocketCounts& sockets, std::size_t max_sockets) {
    families.add("sockets", "Open WebSockets", sockets.open);
    families.add("max_sockets", "The most WebSockets that it takes", max_sockets);
    families.add("sockets_opened_total", "WebSockets opened", sockets.opened);
    for (const auto& [direction, count] :
         {std::pair("out", sockets.dropped_outgoing), std::pair("in", sockets.dropped_incoming)}) {
        families.add("socket_dropped_datagrams_total", "Datagrams of WebSockets that were dropped rather than queued",
                     count, {{"direction", direction}});
    }
    for (std::size_t reason = 0; reason < sockets.refusals.size(); ++reason) {
        families.add("socket_refusals_total", "WebSockets refused or closed for a limit", sockets.refusals[reason],
                     {{"reason", std::string(kSocketRefusalNames[reason])}});
    }
}

}  // namespace

std::string format_metrics(const ServerStatus& status, const ApiCounts& counts) {
    Families families;
    families.add("start_time_seconds", "When the server started, in Unix time", counts.started);
    families.add("started_after_crash", "1 if the server before this one crashed or was killed",
                 counts.started_after_crash);
    families.add("sessions", "Running sessions", status.sessions.size());
    families.add("max_sessions", "The most sessions that it takes", status.capacity.max_sessions);
    families.add("max_load_cores", "The load at which it takes no more sessions", status.capacity.max_load);
    families.add("disk_low", "1 if the data folder's disk is too full for a new session", status.disk.is_low);
    families.add("disk_free_bytes", "What is left of that disk", status.disk.space.free_bytes);
    families.add("draining", "1 if it takes no more sessions, and will exit", status.draining);
    families.add("session_failures_total", "Times that a session failed", status.failures);
    families.add("sessions_set_aside", "Sessions in the set-aside folder", counts.sessions_set_aside);
    families.add("event_streams", "Open event streams", counts.event_streams);
    families.add("http_rate_refusals_total", "HTTP requests refused for their rate", counts.rate_refusals);
    families.add("connections", "Connected clients", status.connections);
    families.add("sent_bytes_total", "Bytes of datagrams sent, with headers", status.sent.bytes);
    families.add("received_bytes_total", "Bytes of datagrams received, with headers", status.received.bytes);
    families.add("sent_datagrams_total", "Datagrams sent", status.sent.datagrams);
    families.add("received_datagrams_total", "Datagrams received", status.received.datagrams);
    for (std::size_t reason = 0; reason < status.refusals.size(); ++reason) {
        families.add("refusals_total", "Datagrams refused", status.refusals[reason],
                     {{"reason", std::string(protocol::kRefusalNames[reason])}});
    }
    add_sockets(families, counts.sockets, counts.max_sockets);
    for (const SessionStatus& session : status.sessions) {
        add_session(families, session);
    }
    return families.text();
}

}  // namespace crumple::server
