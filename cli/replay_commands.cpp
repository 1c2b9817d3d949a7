// The subcommands that read logs, and `schema`, which describes their records.
#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <span>

#include <fmt/core.h>

#include "cli/command.h"
#include "cli/printing.h"
#include "content/scene/scene_schema.h"
#include "content/text/files.h"
#include "content/text/text.h"
#include "protocol/schemas/published.h"
#include "server/platform/output_file.h"
#include "server/replay/cut.h"
#include "server/replay/diff.h"
#include "server/replay/divergence.h"
#include "server/replay/trace_log.h"
#include "server/replay/verify.h"

namespace crumple::cli {
namespace {

/// The total for a Progress. A file that cannot be measured counts as empty.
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

/// Adds its fields to the object that is open.
void write_divergence(JsonWriter& json, const server::Divergence& divergence) {
    const server::Mismatch& mismatch = divergence.mismatch;
    json.field("tick", divergence.tick).field("shown_at_tick", mismatch.tick).key("entity");
    mismatch.entity.empty() ? json.null() : json.value(mismatch.entity);
    json.field("field", mismatch.field).key("values").begin_array().value(mismatch.first).value(mismatch.second);
    json.end_array().field("rounded", mismatch.rounded);
}

/// An option with no default.
void declare_tick(Options& options, std::string usage, std::optional<sim::Tick>& tick, sim::Tick& given,
                  std::string help) {
    server::Option& option = options.integer(std::move(usage), given, 0, kMaxTick, std::move(help));
    option.default_text.clear();
    option.set = [read = option.set, &tick, &given](const std::string& text) {
        read(text);
        tick = given;
    };
}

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
        declare_tick(options, "--from TICK", trace_.from, given_, "The first tick, if not the log's");
        declare_tick(options, "--to TICK", trace_.until, given_, "The last");
        options.texts("--entity NAME...", trace_.choice.entities, "Only its bodies, and what names it; * is any text");
        options.texts("--type TYPE...", trace_.choice.types,
                      "Only events of this type, such as command, input or shot");
        options.flag("--no-bodies", no_bodies_, "Only events, and only the lines that have some");
        options.flag("--exact", trace_.is_exact, "Simulate, for exact positions and for velocities");
        declare_trace_every(options, trace_.every);
        options.paragraph(
            "It prints what was recorded, without simulating, so it reads logs of any revision. The lines are those "
            "of\n"
            "`crumple run --trace`, except that positions are rounded to 1 mm and velocities are left out.");
        options.example("crumple replay trace match.crlog --trace-every 60 > match.jsonl", "A line for each second");
        options.example("crumple replay trace match.crlog --from 5400 --to 5700 --entity ann --type shot --no-bodies",
                        "Who shot ann in those five seconds, and whom she shot");
    }

    ExitCode run() override {
        trace_.choice.has_bodies = !no_bodies_;
        server::OutputFile output = server::OutputFile::standard_output();
        const server::TraceResult result =
            reading(log_, [&](const auto& progress) { return trace_log(log_, trace_, output, progress); });
        if (result.cut_at) warn_of_cut_off(log_, *result.cut_at);
        for (const std::string& name : result.unmet_names)
            print_warning(fmt::format("nothing is named {} in these ticks", content::in_quotes(name)));
        return ExitCode::kSuccess;
    }

private:
    std::string log_;
    server::TraceOptions trace_;
    sim::Tick given_ = 0;
    bool no_bodies_ = false;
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
        declare_tick(options, "--from TICK", cut_.from, given_, "The new log's first tick, if not the old one's");
        declare_tick(options, "--to TICK", cut_.until, given_, "Its last, if not the old one's");
        options.text("-o,--output FILE", output_, "The new log").required();
        options.flag("--keep-private", cut_.keeps_secrets, "Keep private data, token data and players' own messages");
        options.execution(cut_.execution);
        options.paragraph("The new log is fit to hand to players, unless --keep-private is given.");
        options.example("crumple replay cut match.crlog --from 5400 --to 5700 -o crash.crlog",
                        "Five seconds for a bug report");
        options.example("crumple replay cut match.crlog -o public.crlog", "The whole match, to hand to its players");
    }

    ExitCode run() override {
        if (output_ == "-") throw InputError("--output needs a file, not standard output");
        const server::TickRange range = server::cut_log(log_, output_, cut_);
        print_result(fmt::format("{}: ticks {} to {}", content::printable(output_), range.first, range.last));
        return ExitCode::kSuccess;
    }

private:
    std::string log_;
    std::string output_;
    server::CutOptions cut_;
    sim::Tick given_ = 0;
};

using server::Verdict;
using server::Verification;

struct Outcome {
    ExitCode code;
    /// JUnit's word for it.
    std::string_view element;
};

/// In Verdict's order, which is from best to worst.
constexpr auto kOutcomes = std::to_array<Outcome>({{ExitCode::kSuccess, ""},
                                                   {ExitCode::kOtherRevision, "skipped"},
                                                   {ExitCode::kCheckFailed, "failure"},
                                                   {ExitCode::kCheckFailed, "failure"},
                                                   {ExitCode::kBadInput, "error"}});

const Outcome& outcome_of(const Verification& result) { return kOutcomes.at(static_cast<std::size_t>(result.verdict)); }

std::string xml_text(std::string_view text) {
    std::string out;
    for (const char c : content::printable(text)) {
        out += c == '&' || c == '<' || c == '>' || c == '"' ? fmt::format("&#{};", int{c}) : std::string(1, c);
    }
    return out;
}

class VerifyCommand final : public Command {
public:
    void declare(Options& options) override {
        options.texts("LOG...", paths_, "Logs, or folders to search for *.crlog").required();
        options.execution(execution_);
        options.text("--junit FILE", junit_, "Also write a JUnit XML report, with a test case for each log");
        options.json(json_);
        options.paragraph(
            "It simulates each log again, and compares every tick's hash, every snapshot and the state track.\n"
            "Several logs share the threads. A log that was cut off verifies up to its last whole chunk, with a "
            "warning.");
        options.paragraph(
            "Exit codes: 0 all verified; 1 one diverges or is damaged; 2 one cannot be read;\n"
            "            3 one is intact but of another simulation revision, and the rest verified.");
        options.example("crumple replay verify match.crlog --threads 4 --simd scalar",
                        "Any settings give the same bits");
        options.example("crumple replay verify data/ --threads 8 --junit replays.xml", "Every log of a server, for CI");
    }

    ExitCode run() override {
        files_ = server::find_logs(paths_);
        std::optional<server::WholeFile> junit;
        if (!junit_.empty()) junit.emplace(checked_junit_path());
        verify();
        for (std::size_t i = 0; i < files_.size(); ++i) report(files_[i], results_[i]);
        if (json_) {
            print_json(to_json());
        } else if (files_.size() > 1) {
            print_result(fmt::format("{} of {} logs verified", count(""), files_.size()));
        }
        if (junit) {
            junit->file().write(to_junit());
            junit->commit();
        }
        return outcome_of(*std::ranges::max_element(results_, {}, &Verification::verdict)).code;
    }

private:
    const std::string& checked_junit_path() const {
        // `--junit *.crlog` is an easy slip, and would take the first log for the report.
        const auto is_report = [&](const std::filesystem::path& file) { return server::is_same_file(file, junit_); };
        if (junit_.ends_with(".crlog") || std::ranges::any_of(files_, is_report)) {
            throw content::file_error(junit_, "is a log, and --junit would overwrite it");
        }
        return junit_;
    }

    void verify() {
        Progress progress("Verifying", bytes_in(files_));
        results_ = server::verify_logs(files_, execution_,
                                       [&](std::uint64_t bytes) { progress.update(static_cast<double>(bytes)); });
    }

    std::ptrdiff_t count(std::string_view element) const {
        return std::ranges::count(results_, element,
                                  [](const Verification& result) { return outcome_of(result).element; });
    }

    void report(const std::filesystem::path& file, const Verification& result) const {
        const std::string name = content::printable(file.string());
        if (result.cut_off) warn_of_cut_off(file, result.last_tick);
        if (!result.ok()) {
            print_error(fmt::format("{}: {}", name, result.problem));
        } else if (!json_) {
            print_result(fmt::format("{}: verified {} ticks ({} to {}{}), hash {}", name, result.ticks(),
                                     result.first_tick, result.last_tick, result.cut_off ? ", cut off" : "",
                                     server::hash_text(result.hash)));
        }
    }

    void write_log(JsonWriter& json, std::size_t index) const {
        const Verification& result = results_[index];
        json.begin_object().field("ok", result.ok()).field("ticks", result.ticks());
        json.field("hash", server::hash_text(result.hash)).field("file", files_[index].string());
        json.field("verdict", name_of(result.verdict)).field("first_tick", result.first_tick);
        json.field("last_tick", result.last_tick).field("cut_off", result.cut_off);
        if (!result.ok()) json.field("error", result.problem);
        if (result.divergence) {
            write_divergence(json.key("divergence").begin_object(), *result.divergence);
            json.end_object();
        }
        json.end_object();
    }

    JsonWriter to_json() const {
        JsonWriter json;
        // The shape follows the arguments and not what a folder happens to hold, so that a script can rely on it.
        if (paths_.size() == 1 && files_.front() == paths_.front()) {
            write_log(json, 0);
            return json;
        }
        json.begin_object().field("ok", count("") == std::ssize(files_)).field("verified", count(""));
        json.key("logs").begin_array();
        for (std::size_t i = 0; i < files_.size(); ++i) write_log(json, i);
        return json.end_array().end_object();
    }

    std::string to_junit() const {
        std::string xml = fmt::format(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<testsuite name=\"crumple replay verify\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n",
            files_.size(), count("failure"), count("error"), count("skipped"));
        for (std::size_t i = 0; i < files_.size(); ++i) {
            xml += fmt::format(R"(  <testcase classname="replay" name="{}">)", xml_text(files_[i].string()));
            const Verification& result = results_[i];
            if (!result.ok())
                xml += fmt::format(R"(<{} message="{}"/>)", outcome_of(result).element, xml_text(result.problem));
            xml += "</testcase>\n";
        }
        return xml + "</testsuite>\n";
    }

    std::vector<std::string> paths_;
    std::string junit_;
    sim::Execution execution_;
    bool json_ = false;
    std::vector<std::filesystem::path> files_;
    std::vector<Verification> results_;
};

class SchemaCommand final : public Command {
public:
    void declare(Options& options) override {
        options.flag("--scenes", of_scenes_, "Print the JSON Schema of scenes instead, for an editor");
        options.example("crumple schema --scenes > scene.schema.json",
                        "Then start a scene with #:schema ./scene.schema.json");
        options.example("crumple schema > crumple.fbs && flatc --python crumple.fbs",
                        "Generates Python readers for the records in logs and messages");
    }

    ExitCode run() override {
        std::fputs((of_scenes_ ? content::scene_schema() : protocol::published_schema()).c_str(), stdout);
        return ExitCode::kSuccess;
    }

private:
    bool of_scenes_ = false;
};

}  // namespace

std::unique_ptr<Command> make_info_command() { return std::make_unique<InfoCommand>(); }
std::unique_ptr<Command> make_trace_command() { return std::make_unique<TraceCommand>(); }
std::unique_ptr<Command> make_diff_command() { return std::make_unique<DiffCommand>(); }
std::unique_ptr<Command> make_cut_command() { return std::make_unique<CutCommand>(); }

std::unique_ptr<Command> make_verify_command() { return std::make_unique<VerifyCommand>(); }

std::unique_ptr<Command> make_schema_command() { return std::make_unique<SchemaCommand>(); }

}  // namespace crumple::cli
