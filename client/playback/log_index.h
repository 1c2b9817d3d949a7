#pragma once

#include "crumple/playback.h"
#include "protocol/log/log_reader.h"

namespace crumple::client {

/// What one quick pass over a log finds.
struct LogIndex {
    /// Reads to the log's end, or to its first damage, and leaves the reader there.
    explicit LogIndex(protocol::LogReader& reader);

    /// The last one at or before a tick of the log.
    const protocol::LogReader::Bookmark& bookmark_before(sim::Tick tick) const;

    sim::Tick first_tick;
    sim::Tick last_tick;
    std::string warning;
    std::vector<protocol::LogReader::Bookmark> bookmarks;
    std::vector<TimelineEvent> events;
};

}  // namespace crumple::client
