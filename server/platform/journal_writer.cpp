#include "server/platform/journal_writer.h"

#include <array>
#include <chrono>
#include <cstdio>

#include <fmt/core.h>

#include "server/platform/json_writer.h"
#include "server/platform/utc_time.h"

namespace crumple::server {

void JournalWriter::write(Severity severity, const JournalLine& line) {
    if (thread_.unfinished() >= kMaxWaitingLines) {
        ++dropped_;
        return;
    }
    std::string text = format(severity, line);
    if (const std::uint64_t dropped = dropped_.exchange(0); dropped > 0) {
        text.insert(
            0, format(Severity::kWarning, {"lines_dropped", fmt::format("{} lines could not be written", dropped)}));
    }
    thread_.run([whole = std::move(text)] { std::fputs(whole.c_str(), stderr); });
}

void JournalWriter::flush() const {
    for (int tries = 100; tries > 0 && thread_.unfinished() > 0; --tries) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
}

std::string JournalWriter::format(Severity severity, const JournalLine& line) const {
    constexpr std::array kLevels = {"info", "warning", "error"};
    const char* level = kLevels[static_cast<std::size_t>(severity)];
    const std::int64_t ms = std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
    const std::string time = fmt::format("{}.{:03}Z", utc_text(ms / 1000, "%Y-%m-%dT%H:%M:%S"), ms % 1000);
    if (!as_json_) return fmt::format("{} {}: {}\n", time, level, line.text);
    JsonWriter json;
    json.begin_object().field("time", time).field("level", level).field("event", line.event);
    if (!line.session.empty()) json.field("session", line.session);
    if (!line.client.empty()) json.field("client", line.client);
    return json.field("message", line.text).end_object().text() + "\n";
}

}  // namespace crumple::server
