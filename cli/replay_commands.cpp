#include "cli/replay_commands.h"

#include <fmt/core.h>

#include "cli/run_command.h"
#include "content/text/text.h"
#include "server/replay/cut.h"
#include "server/replay/diff.h"
#include "server/replay/offline.h"

namespace crumple::cli {
namespace {

/// Runs action(ByteProgress) with a progress line for the file.
template <class Action>
auto reading(const std::filesystem::path& file, const Action& action) {
    Progress progress("Reading", bytes_in({&file, 1}));
    return action([&](std::uint64_t bytes) { progress.update(static_cast<double>(bytes)); });
}

class InfoCommand final : public Command {
public:
    void declare(Options& options) override {
        options.text("LOG", log_, "A *.crlog file").required();
        options.json(json_);
        options.paragraph("It checks every checksum, but does not simulate, so it reads logs of any revision.");
        options.example("crumple replay info match.crlog", "How long it is, and whether it was closed properly");
    }

    ExitCode run() override {
        const server::LogInfo info =
            reading(log_, [&](const auto& progress) { return server::read_log_info(log_, progress); });
        const protocol::LogHeader& header = info.header;
        const sim::Tick ticks = info.last_tick - info.first_tick;
        const double seconds = static_cast<double>(ticks) / header.settings.tick_rate;
        if (info.cut_off) warn_of_cut_off(log_, info.last_tick);
        if (json_) {
            JsonWriter json;
            json.begin_object().field("ticks", ticks).field("format", header.format).field("revision", header.revision);
            json.field("first_tick", info.first_tick).field("last_tick", info.last_tick).field("seconds", seconds);
            json.field("tick_rate", header.settings.tick_rate).field("hash", server::hash_text(info.last_hash));
            json.field("snapshots", info.snapshots).field("track_version", header.track_version);
            print_json(json.field("bytes", info.bytes).field("cut_off", info.cut_off).end_object());
            return ExitCode::kSuccess;
        }
        print_result(fmt::format("ticks      {} ({} to {}; {:.1f} s at {} Hz)", ticks, info.first_tick, info.last_tick,
                                 seconds, header.settings.tick_rate));
        print_result(fmt::format("last hash  {}", server::hash_text(info.last_hash)));
        print_result(fmt::format("format     {} (state track {})", header.format, header.track_version));
        print_result(fmt::format("revision   {} (this build has {})", header.revision, sim::kSimulationRevision));
        print_result(fmt::format("snapshots  {}\nsize       {}", info.snapshots, size_text(info.bytes)));
        print_result(fmt::format("ending     {}", info.cut_off ? "cut off" : "closed properly"));
        return ExitCode::kSuccess;
    }

private:
    std::string log_;
    bool json_ = false;
};

class TraceCommand final : public Command {
public:
    void declare(Options& options) override {
        options.text("LOG", log_, "A *.crlog file").required();
        declare_trace_every(options, every_);
        options.paragraph(
            "It prints what was recorded, without simulating, so it reads logs of any revision. The lines are those "
            "of\n"
            "`crumple run --trace`, except that positions are rounded to 1 mm and velocities are left out.");
        options.example("crumple replay trace match.crlog --trace-every 60 > match.jsonl", "A line for each second");
    }

    ExitCode run() override {
        server::OutputFile output = server::OutputFile::standard_output();
        const auto cut_at =
            reading(log_, [&](const auto& progress) { return trace_log(log_, every_, output, progress); });
        if (cut_at) warn_of_cut_off(log_, *cut_at);
        return ExitCode::kSuccess;
    }

private:
    std::string log_;
    sim::Tick every_ = 1;
};

class DiffCommand final : public Command {
public:
    void declare(Options& options) override {
        options.text("A", first_, "A *.crlog file").required();
        options.text("B", second_, "Another").required();
        options.json(json_);
        options.paragraph("It compares the ticks that both logs have, and exits with 1 if any differs.");
        options.example("crumple replay diff before.crlog after.crlog", "Where a change to a scene first shows");
    }

    ExitCode run() override {
        const server::LogDiff diff = server::diff_logs(first_, second_);
        if (diff.first.cut_off) warn_of_cut_off(first_, diff.first.last_tick);
        if (diff.second.cut_off) warn_of_cut_off(second_, diff.second.last_tick);
        if (diff.first.first_tick != diff.second.first_tick || diff.first.last_tick != diff.second.last_tick) {
            print_warning(fmt::format("A has ticks {} to {}, and B has {} to {}", diff.first.first_tick,
                                      diff.first.last_tick, diff.second.first_tick, diff.second.last_tick));
        }
        if (json_) {
            JsonWriter json;
            json.begin_object().field("same", !diff.divergence).field("from", diff.from).field("to", diff.until);
            if (diff.divergence) write_divergence(json, *diff.divergence);
            print_json(json.end_object());
        } else if (diff.divergence) {
            print_result("The logs first differ " + describe(*diff.divergence, "in A", "in B"));
        } else {
            print_result(fmt::format("The logs agree from tick {} to tick {}", diff.from, diff.until));
        }
        return diff.divergence ? ExitCode::kCheckFailed : ExitCode::kSuccess;
    }

private:
    std::string first_;
    std::string second_;
    bool json_ = false;
};

class CutCommand final : public Command {
public:
    void declare(Options& options) override {
        options.text("LOG", log_, "A *.crlog file").required();
        options.integer("--from TICK", from_, 0, kMaxTick, "The new log's first tick").required();
        options.integer("--to TICK", until_, 0, kMaxTick, "Its last").required();
        options.text("-o,--output FILE", output_, "The new log").required();
        options.execution(execution_);
        options.example("crumple replay cut match.crlog --from 5400 --to 5700 -o crash.crlog",
                        "Five seconds for a bug report");
    }

    ExitCode run() override {
        if (output_ == "-") throw InputError("--output needs a file, not standard output");
        server::cut_log(log_, from_, until_, output_, execution_);
        print_result(fmt::format("{}: ticks {} to {}", content::printable(output_), from_, until_));
        return ExitCode::kSuccess;
    }

private:
    std::string log_;
    std::string output_;
    sim::Tick from_ = 0;
    sim::Tick until_ = 0;
    sim::Execution execution_;
};

}  // namespace

std::unique_ptr<Command> make_info_command() { return std::make_unique<InfoCommand>(); }
std::unique_ptr<Command> make_trace_command() { return std::make_unique<TraceCommand>(); }
std::unique_ptr<Command> make_diff_command() { return std::make_unique<DiffCommand>(); }
std::unique_ptr<Command> make_cut_command() { return std::make_unique<CutCommand>(); }

double bytes_in(std::span<const std::filesystem::path> files) {
    double total = 0;
    for (const std::filesystem::path& file : files) {
        std::error_code error;
        const std::uintmax_t size = file_size(file, error);
        if (!error) total += static_cast<double>(size);
    }
    return total;
}

void warn_of_cut_off(const std::filesystem::path& file, sim::Tick last_tick) {
    print_warning(
        fmt::format("{}: is cut off (truncated, or still being written); its last whole chunk ends at tick {}",
                    content::printable(file.string()), last_tick));
}

void write_divergence(JsonWriter& json, const server::Divergence& divergence) {
    const server::Mismatch& mismatch = divergence.mismatch;
    json.field("tick", divergence.tick).field("shown_at_tick", mismatch.tick).key("entity");
    mismatch.entity.empty() ? json.null() : json.value(mismatch.entity);
    json.field("field", mismatch.field).key("values").begin_array().value(mismatch.first).value(mismatch.second);
    json.end_array().field("rounded", mismatch.rounded);
}

}  // namespace crumple::cli
