// The only file that includes CLI11, which is slow to compile.
#include <csignal>
#include <list>
#include <optional>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/core.h>

#include "cli/command.h"
#include "cli/printing.h"
#include "content/text/text.h"
#include "crumple/error.h"

namespace crumple::cli {
namespace {

void add_option(CLI::App& app, const Option& option) {
    const std::size_t space = option.usage.find(' ');
    const bool repeats = option.usage.ends_with("...");
    const std::string name = option.usage.substr(0, std::min(space, option.usage.find("...")));
    const bool shows_default = !option.default_text.empty() && !option.is_required;
    const std::string help =
        shows_default ? fmt::format("{} (default {})", option.help, option.default_text) : option.help;
    if (name.starts_with('-') && space == std::string::npos) {
        app.add_flag_callback(name, [&option] { option.set(""); }, help);
        return;
    }
    const auto set_all = [&option, name](const CLI::results_t& words) {
        try {
            for (const std::string& word : words) option.set(word);
        } catch (const InputError& error) {
            throw CLI::ValidationError(name, error.what());
        }
        return true;
    };
    CLI::Option* added = app.add_option(name, set_all, help)->required(option.is_required);
    if (space != std::string::npos) added->type_name(option.usage.substr(space + 1));
    if (repeats) added->expected(1, -1)->allow_extra_args();
}

class CommandLine {
public:
    CommandLine() : app_("Crumple: a deterministic multiplayer destruction server", "crumple") {
        app_.get_formatter()->label("REQUIRED", "(required)");
        app_.get_formatter()->label("SUBCOMMAND", "COMMAND");
        app_.get_formatter()->label("Positionals", "Arguments");
        app_.require_subcommand(0, 1);
        for (const Subcommand& row : subcommands()) add(row);
        app_.set_version_flag("--version", version_text(), "Print the version and exit");
        app_.footer(std::string(general_help()));
    }

    ExitCode run(int count, const char* const* words) {
        try {
            app_.parse(count, words);
        } catch (const CLI::Success& request) {
            app_.exit(request);
            return ExitCode::kSuccess;
        } catch (const CLI::ParseError& error) {
            print_error(unknown_word().value_or(content::printable(error.what())));
            print_note(fmt::format("Run `{} --help` for its options and examples.", chosen().second));
            return ExitCode::kBadInput;
        }
        for (const Entry& entry : entries_) {
            if (entry.app->parsed()) return entry.command->run();
        }
        print_note(app_.help());
        return ExitCode::kBadInput;
    }

private:
    struct Entry {
        CLI::App* app;
        std::unique_ptr<Command> command;
        Options options;
    };

    void add(const Subcommand& row) {
        const std::size_t space = row.name.find(' ');
        CLI::App* group =
            space == std::string_view::npos ? &app_ : app_.get_subcommand(std::string(row.name.substr(0, space)));
        CLI::App* app = group->add_subcommand(std::string(row.name.substr(space + 1)), std::string(row.summary));
        app->group("Commands");
        if (row.make == nullptr) return;
        Entry& entry = entries_.emplace_back(Entry{app, row.make()});
        entry.command->declare(entry.options);
        for (const Option& option : entry.options.all()) add_option(*app, option);
        app->footer(entry.options.footer());
    }

    /// The innermost command that the line named, and its full name.
    std::pair<const CLI::App*, std::string> chosen() const {
        const CLI::App* app = &app_;
        std::string name = app->get_name();
        while (!app->get_subcommands().empty()) {
            app = app->get_subcommands().front();
            name += " " + app->get_name();
        }
        return {app, name};
    }

    /// A misspelt word explains more than what follows from it, such as a missing option.
    std::optional<std::string> unknown_word() const {
        const std::vector<std::string> extra = app_.remaining(true);
        if (extra.empty()) return std::nullopt;
        const CLI::App* app = chosen().first;
        const bool is_option = extra.front().starts_with('-');
        std::vector<std::string> names;
        if (is_option) {
            for (const CLI::Option* option : app->get_options()) names.push_back(option->get_name());
        } else {
            for (const CLI::App* inner : app->get_subcommands({})) names.push_back(inner->get_name());
        }
        const std::string word = content::in_quotes(extra.front());
        if (names.empty()) return "unexpected argument " + word;
        const std::vector<std::string_view> views(names.begin(), names.end());
        return fmt::format("unknown {} {}; the nearest is {}", is_option ? "option" : "command", word,
                           content::nearest_word(extra.front(), views));
    }

    CLI::App app_;
    /// A list, because CLI11's callbacks point into the entries.
    std::list<Entry> entries_;
};

ExitCode run_and_report(int count, const char* const* words) {
    try {
        const ExitCode code = CommandLine{}.run(count, words);
        finish_output();
        return code;
    } catch (const InputError& error) {
        print_error(error.what());
        return ExitCode::kBadInput;
    } catch (const std::exception& error) {
        print_error(error.what());
        return ExitCode::kCheckFailed;
    }
}

}  // namespace
}  // namespace crumple::cli

int main(int count, char** words) {
    // Passing a file size limit should fail the write, which is reported, and not end the process.
    std::signal(SIGXFSZ, SIG_IGN);
    return static_cast<int>(crumple::cli::run_and_report(count, words));
}
