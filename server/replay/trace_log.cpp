#include "server/replay/trace_log.h"

#include <algorithm>

#include <fmt/core.h>

#include "content/text/files.h"
#include "server/replay/trace_writer.h"

namespace crumple::server {
namespace {

using protocol::LogReader;

/// A later revision may have commands that this one does not know, and its state track can still be read.
std::span<const sim::Command> readable_commands(LogReader& reader) {
    try {
        return reader.commands();
    } catch (const protocol::DamagedLog&) {
        if (reader.header().revision <= sim::kSimulationRevision) throw;
        return {};
    }
}

class LogTracer {
public:
    LogTracer(LogReader& reader, const TraceOptions& options)
        : reader_(reader), options_(options), first_(std::max(options.from.value_or(0), reader.tick())) {
        if (options.until && *options.until < first_)
            throw InputError(fmt::format("begins at tick {}, after tick {}", first_, *options.until));
        if (options.is_exact && !reader.is_this_revision())
            throw InputError("another simulation revision recorded it, so it cannot be traced exactly");
        // The first line has the events of the step to it.
        const sim::Tick start = std::max(first_ - 1, reader.tick());
        reader.skip_towards(start);
        if (options.is_exact) world_ = seek_world(reader, start, {});
        while (reader.tick() < start && reader.advance()) {
        }
        if (options.is_exact && !world_ && reader.tick() == start) refuse_divergence();
    }

    TraceResult run(OutputFile& output, const ByteProgress& progress) {
        TraceWriter trace(output, reader_.header().settings, reader_.structure(),
                          world_ ? TraceWriter::Velocities::kInclude : TraceWriter::Velocities::kLeaveOut,
                          options_.choice, reader_.game());
        const auto write_line = [&] { world_ ? trace.write_line(*world_) : trace.write_line(reader_); };
        if (reader_.tick() == first_) write_line();
        while (reader_.tick() != options_.until && step()) {
            const sim::Tick tick = reader_.tick();
            const bool needs_commands = trace.filter().keeps_type("command") || trace.filter().keeps_type("data");
            trace.note_step({tick, needs_commands ? readable_commands(reader_) : std::span<const sim::Command>(),
                             reader_.game_record(), reader_.last_step().changes, reader_.last_step().events});
            if (tick == first_ || tick % options_.every == 0) write_line();
            if (progress) progress(reader_.bytes_read());
        }
        if (reader_.tick() < first_)
            throw InputError(fmt::format("ends at tick {}, before tick {}", reader_.tick(), first_));
        write_line();
        const bool is_cut = reader_.tick() != options_.until && reader_.is_cut_off();
        return {is_cut ? std::optional(reader_.tick()) : std::nullopt, trace.filter().unmet_names()};
    }

private:
    bool step() {
        if (!reader_.advance()) return false;
        if (!world_) return true;
        world_->step(reader_.commands());
        if (world_->hash() != reader_.hash()) refuse_divergence();
        return true;
    }

    [[noreturn]] void refuse_divergence() const {
        throw InputError(fmt::format("diverges by tick {}; `replay verify` says more", reader_.tick()));
    }

    LogReader& reader_;
    const TraceOptions& options_;
    sim::Tick first_;
    std::optional<sim::World> world_;
};

}  // namespace

TraceResult trace_log(const std::filesystem::path& file, const TraceOptions& options, OutputFile& output,
                      const ByteProgress& progress) {
    if (options.from && options.until && *options.from > *options.until)
        throw InputError(
            fmt::format("the range ends at tick {}, before it begins at {}", *options.until, *options.from));
    const bool needs_motion = TraceFilter(options.choice).has_bodies() && !options.is_exact;
    return content::about_file(file, [&] {
        LogFile log(file, needs_motion ? LogReader::Track::kFollow : LogReader::Track::kRecords);
        return LogTracer(log.reader, options).run(output, progress);
    });
}

}  // namespace crumple::server
