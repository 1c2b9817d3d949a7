#include "server/api/event_stream.h"

#include <utility>

#include <fmt/core.h>

#include "content/text/range.h"

namespace crumple::server {
namespace {

/// A line this often shows each end that the other is still there.
constexpr auto kQuietTime = std::chrono::milliseconds(1000);
constexpr const char* kServerSentEvents = "text/event-stream";

class EventCursor {
public:
    EventCursor(std::shared_ptr<const EventLog> log, std::uint64_t after, bool server_sent)
        : log_(std::move(log)), after_(after), server_sent_(server_sent) {}

    std::optional<std::string> operator()() {
        if (has_ended_) return std::nullopt;
        const EventLog::Batch batch = log_->read_after(after_);
        std::string text;
        if (const std::uint64_t asked = std::exchange(after_, batch.first - 1); asked != after_) {
            text += line(fmt::format(R"({{"type": "gap", "after": {}}})", asked));
        }
        for (const std::string& event : batch.events) {
            ++after_;
            text += line(event);
        }
        has_ended_ = batch.is_last;
        if (has_ended_) text += line(R"({"type": "end"})");
        const protocol::Time now = protocol::steady_now();
        if (text.empty() && now >= heartbeat_due_) text = line(R"({"type": "heartbeat"})");
        if (!text.empty()) heartbeat_due_ = now + kQuietTime;
        return text;
    }

private:
    /// Every line has the number to resume after.
    std::string line(std::string_view object) const {
        const std::string json = fmt::format("{{\"seq\": {}, {}", after_, object.substr(1));
        return server_sent_ ? fmt::format("id: {}\ndata: {}\n\n", after_, json) : json + "\n";
    }

    std::shared_ptr<const EventLog> log_;
    std::uint64_t after_;
    bool server_sent_;
    /// At once for the first line, which tells the reader where it stands.
    protocol::Time heartbeat_due_;
    bool has_ended_ = false;
};

}  // namespace

HttpResponse stream_events(const HttpRequest& request, std::shared_ptr<const EventLog> log) {
    // A browser that reconnects sends the header along with its first query, so the header wins.
    const auto query = request.query.find("after");
    const bool has_header = !request.last_event_id.empty();
    std::uint64_t after = log->latest();
    if (has_header || query != request.query.end()) {
        after = content::parse_integer(has_header ? request.last_event_id : query->second, {0, INT64_MAX},
                                       "an event's number");
    }
    const bool server_sent = request.accept.find(kServerSentEvents) != std::string::npos;
    return {.content_type = server_sent ? kServerSentEvents : "application/x-ndjson",
            .headers = {{"Cache-Control", "no-store"}},
            .stream = EventCursor(std::move(log), after, server_sent)};
}

}  // namespace crumple::server
