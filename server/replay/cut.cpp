#include "server/replay/cut.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "content/text/files.h"
#include "server/platform/output_file.h"
#include "server/replay/log_file.h"
#include "server/replay/recorder.h"

namespace crumple::server {
namespace {

TickRange record_range(protocol::LogReader& reader, const std::filesystem::path& output, const CutOptions& options) {
    const sim::Tick from = options.from.value_or(reader.tick());
    if (!reader.is_this_revision()) throw InputError("another simulation revision recorded it, so it cannot be cut");
    if (const sim::Tick least = std::min(from, options.until.value_or(from)); least < reader.tick())
        throw InputError(fmt::format("begins at tick {}, after tick {}", reader.tick(), least));
    const auto require_tick = [&](sim::Tick tick, bool hash_agrees) {
        if (reader.tick() != tick)
            throw InputError(
                fmt::format("ends at tick {}, before tick {}", reader.tick(), options.until.value_or(from)));
        if (!hash_agrees) throw InputError(fmt::format("diverges by tick {}; `replay verify` says more", tick));
    };
    const auto kept = [&](protocol::GameRecord record) {
        if (!options.keeps_secrets) record.drop_secrets();
        return record;
    };
    std::optional<sim::World> world = seek_world(reader, from, options.execution);
    require_tick(from, world.has_value());
    protocol::GameState game;
    game.apply(kept(reader.game().whole()));
    Recorder recorder(*world, RecorderOptions::offline(output), reader.looks(), std::move(game));
    while (world->tick() != options.until) {
        if (!reader.advance() && !options.until) break;
        world->step(reader.commands());
        require_tick(world->tick(), world->hash() == reader.hash());
        if (const protocol::LookSet* looks = reader.new_looks()) recorder.add_looks(*looks);
        recorder.record(*world, reader.commands(), 0, kept(reader.game_record()));
    }
    recorder.close(*world);
    recorder.status().throw_if_failed();
    return {from, world->tick()};
}

}  // namespace

TickRange cut_log(const std::filesystem::path& file, const std::filesystem::path& output, const CutOptions& options) {
    if (options.from && options.until && *options.from > *options.until) {
        throw InputError(
            fmt::format("the range ends at tick {}, before it begins at {}", *options.until, *options.from));
    }
    if (is_same_file(file, output)) throw content::file_error(output, "is the log that is being cut");
    WholeFile whole(output);
    const TickRange range = content::about_file(file, [&] {
        LogFile log(file, protocol::LogReader::Track::kSkip);
        return record_range(log.reader, whole.file().path(), options);
    });
    whole.commit();
    return range;
}

}  // namespace crumple::server
