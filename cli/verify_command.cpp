#include <algorithm>
#include <array>
#include <optional>

#include <fmt/core.h>

#include "cli/replay_commands.h"
#include "content/text/text.h"
#include "server/replay/output_file.h"
#include "server/replay/verify.h"

namespace crumple::cli {
namespace {

using server::Verdict;
using server::Verification;

struct Outcome {
    std::string_view name;
    ExitCode code;
    /// JUnit's word for it.
    std::string_view element;
};

/// In Verdict's order, which is from best to worst.
constexpr auto kOutcomes = std::to_array<Outcome>({{"verified", ExitCode::kSuccess, ""},
                                                   {"other_revision", ExitCode::kOtherRevision, "skipped"},
                                                   {"diverged", ExitCode::kCheckFailed, "failure"},
                                                   {"damaged", ExitCode::kCheckFailed, "failure"},
                                                   {"unreadable", ExitCode::kBadInput, "error"}});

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
            throw server::file_error(junit_, "is a log, and --junit would overwrite it");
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
        json.field("verdict", outcome_of(result).name).field("first_tick", result.first_tick);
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

}  // namespace

std::unique_ptr<Command> make_verify_command() { return std::make_unique<VerifyCommand>(); }

}  // namespace crumple::cli
