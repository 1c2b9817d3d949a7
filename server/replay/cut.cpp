#include "server/replay/cut.h"

#include <fmt/core.h>

#include "content/text/files.h"
#include "server/platform/output_file.h"
#include "server/replay/log_file.h"
#include "server/replay/recorder.h"

namespace crumple::server {
namespace {

void record_range(protocol::LogReader& reader, sim::Tick from, sim::Tick until, const std::filesystem::path& output,
                  const sim::Execution& execution) {
    if (!reader.is_this_revision()) throw InputError("another simulation revision recorded it, so it cannot be cut");
    if (from < reader.tick()) throw InputError(fmt::format("begins at tick {}, after tick {}", reader.tick(), from));
    const auto require_tick = [&](sim::Tick tick, bool hash_agrees) {
        if (reader.tick() != tick)
            throw InputError(fmt::format("ends at tick {}, before tick {}", reader.tick(), until));
        if (!hash_agrees) throw InputError(fmt::format("diverges by tick {}; `replay verify` says more", tick));
    };
    std::optional<sim::World> world = seek_world(reader, from, execution);
    require_tick(from, world.has_value());
    Recorder recorder(*world, RecorderOptions::offline(output), reader.looks());
    while (world->tick() < until) {
        const std::size_t old_assets = world->assets().size();
        reader.advance();
        world->step(reader.commands());
        require_tick(world->tick(), world->hash() == reader.hash());
        if (world->assets().size() != old_assets) recorder.add_looks(reader.added_looks());
        recorder.record(*world, reader.commands());
    }
    recorder.close(*world);
    recorder.status().throw_if_failed();
}

}  // namespace

void cut_log(const std::filesystem::path& file, sim::Tick from, sim::Tick until, const std::filesystem::path& output,
             const sim::Execution& execution) {
    if (from > until) throw InputError(fmt::format("the range ends at tick {}, before it begins at {}", until, from));
    if (is_same_file(file, output)) throw content::file_error(output, "is the log that is being cut");
    WholeFile whole(output);
    content::about_file(file, [&] {
        LogFile log(file, protocol::LogReader::Track::kSkip);
        record_range(log.reader, from, until, whole.file().path(), execution);
    });
    whole.commit();
}

}  // namespace crumple::server
