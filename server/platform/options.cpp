#include "server/platform/options.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include <fmt/core.h>
#include <getopt.h>

#include "content/text/range.h"
#include "content/text/text.h"
#include "crumple/error.h"
#include "sim/math/limits.h"

namespace crumple::server {
namespace {

sim::Simd parse_simd(const std::string& word) {
    constexpr auto kChoices = std::to_array<std::pair<std::string_view, sim::Simd>>({{"auto", sim::Simd::kAuto},
                                                                                     {"8", sim::Simd::kUpTo8Lanes},
                                                                                     {"4", sim::Simd::kUpTo4Lanes},
                                                                                     {"scalar", sim::Simd::kScalar}});
    for (const auto& [name, simd] : kChoices) {
        if (word == name) return simd;
    }
    throw InputError(fmt::format("expected auto, scalar, 4 or 8, not {}", content::in_quotes(word)));
}

struct GivenValue {
    const Option* option;
    std::string word;
};

/// Sorts the words of a command line by their options, with getopt_long.
class WordScanner {
public:
    explicit WordScanner(const std::vector<Option>& options) : options_(options) {
        for (const Option& option : options) {
            if (option.is_positional()) {
                positionals_.push_back(&option);
                continue;
            }
            names_.push_back(option.name());
            if (!option.usage.starts_with("--"))
                letters_.append(1, option.usage[1]).append(option.is_flag() ? "" : ":");
        }
    }

    /// Returns whether any word asks for help, which wins over every mistake.
    bool scan(std::span<const char* const> words) {
        std::vector<std::string> bare_names;
        bare_names.reserve(options_.size());
        std::vector<option> table{{"help", no_argument, nullptr, 'h'}};
        for (const Option& known : options_) {
            if (known.is_positional()) continue;
            const char* name = bare_names.emplace_back(known.name().substr(2)).c_str();
            table.push_back({name, known.is_flag() ? optional_argument : required_argument, nullptr, 0});
        }
        table.emplace_back();

        const auto count = static_cast<int>(words.size());
        // The first of `letters_` keeps the words in their order, so getopt_long does not write to them.
        auto* const* arguments = const_cast<char* const*>(words.data());
        optind = 0;
        for (int at = 1; at < count; at = optind) {
            optarg = nullptr;
            const int found = getopt_long(count, arguments, letters_.c_str(), table.data(), nullptr);
            if (found == 'h') return true;
            if (found == -1) {
                // After "--", no word is an option.
                for (const char* word : words.subspan(optind)) take_positional(word);
                break;
            }
            found == 1 ? take_positional(optarg) : take_option(words[at], found);
        }
        if (!mistake_.empty()) throw UsageError(mistake_);
        return false;
    }

    const std::vector<GivenValue>& given() const { return given_; }

    bool has(const Option& option) const {
        return std::any_of(given_.begin(), given_.end(),
                           [&](const GivenValue& value) { return value.option == &option; });
    }

private:
    /// A misspelt word explains more than what follows from it, so only the first mistake is kept.
    void note_mistake(const std::string& mistake) {
        if (mistake_.empty()) mistake_ = mistake;
    }

    void take_positional(const std::string& word) {
        for (const Option* option : positionals_) {
            if (!has(*option) || option->usage.ends_with("...")) return given_.push_back({option, word});
        }
        note_mistake("unexpected argument " + content::in_quotes(word));
    }

    /// It goes by the word as it was typed, since getopt_long also takes the start of a name. A script that relied on
    /// that would break when an option was added.
    void take_option(std::string_view word, int found) {
        const bool is_long = word.starts_with("--");
        const std::string_view typed = word.substr(0, is_long ? word.find('=') : 2);
        const auto option = std::find_if(options_.begin(), options_.end(), [&](const Option& known) {
            return is_long ? known.name() == typed : known.usage.starts_with(std::string(typed) + ',');
        });
        if (option == options_.end()) return note_mistake(unknown_word("option", typed, names_).what());
        if (found == '?' || found == ':') return note_mistake(fmt::format("{}: is written {}", typed, option->usage));
        if (!option->is_flag() && !option->usage.ends_with("...") && has(*option))
            return note_mistake(fmt::format("{} is given twice", option->name()));
        given_.push_back({&*option, optarg != nullptr ? optarg : "true"});
    }

    const std::vector<Option>& options_;
    std::vector<const Option*> positionals_;
    std::vector<std::string_view> names_{"--help"};
    /// The colon keeps getopt_long from printing messages of its own.
    std::string letters_ = "-:h";
    std::vector<GivenValue> given_;
    std::string mistake_;
};

}  // namespace

std::string_view Option::name() const {
    const std::string_view names = std::string_view(usage).substr(0, usage.find_first_of(" ."));
    return names.substr(names.find(',') + 1);
}

Option& Options::add(Option option) { return options_.emplace_back(std::move(option)); }

Option& Options::add_integer(std::string usage, std::function<void(std::int64_t)> store, std::int64_t initial,
                             const content::IntegerRange& range, std::string help) {
    const auto set = [store = std::move(store), range](const std::string& word) {
        store(content::parse_integer(word, range));
    };
    return add({std::move(usage), std::move(help), set, initial >= range.min ? std::to_string(initial) : ""});
}

Option& Options::identifier(std::string usage, std::uint64_t& value, std::string help) {
    const auto set = [&value](const std::string& word) {
        const bool is_hex = word.starts_with("0x");
        const char* end = word.data() + word.size();
        const auto [stop, error] = std::from_chars(word.data() + (is_hex ? 2 : 0), end, value, is_hex ? 16 : 10);
        if (error != std::errc{} || stop != end) {
            throw InputError(
                fmt::format("expected a whole number from 0 to {}, not {}", UINT64_MAX, content::in_quotes(word)));
        }
    };
    return add({std::move(usage), std::move(help), set, fmt::format("{:#x}", value)});
}

Option& Options::flag(std::string usage, bool& value, std::string help) {
    const auto set = [&value](const std::string& word) {
        value = word == "true" || word == "1";
        if (!value && word != "false" && word != "0") {
            throw InputError("expected true or false, not " + content::in_quotes(word));
        }
    };
    return add({std::move(usage), std::move(help), set});
}

Option& Options::text(std::string usage, std::string& value, std::string help) {
    const auto set = [&value](const std::string& word) {
        // Most often a shell variable that was not set, which must not pass for leaving the option out.
        if (word.empty()) throw InputError("the value is empty");
        value = word;
    };
    return add({std::move(usage), std::move(help), set, value});
}

Option& Options::texts(std::string usage, std::vector<std::string>& values, std::string help) {
    return add({std::move(usage), std::move(help), [&values](const std::string& word) { values.push_back(word); }});
}

Option& Options::number(std::string usage, double& value, double least, double most, std::string help) {
    const auto set = [&value, least, most](const std::string& word) {
        value = content::parse_number(word, {least, most});
    };
    return add({std::move(usage), std::move(help), set, value >= least ? fmt::format("{}", value) : ""});
}

void Options::json(bool& value) { flag("--json", value, "Print the result as one JSON object"); }

void Options::execution(sim::Execution& execution) {
    integer("--threads N", execution.threads, 1, sim::limits::kMaxThreads,
            "The most threads to use; it never changes a result");
    add({"--simd MODE", "auto, scalar, or at most 4 or 8 lanes; it never changes a result",
         [&execution](const std::string& word) { execution.simd = parse_simd(word); }, "auto"});
}

void Options::paragraph(std::string_view text) { paragraphs_ += fmt::format("{}\n\n", text); }

void Options::example(std::string_view command, std::string_view effect) {
    examples_ += fmt::format("\n  {}\n      {}", command, effect);
}

Options::Request Options::parse(std::span<const char* const> words) const {
    WordScanner scanner(options_);
    if (scanner.scan(words)) return Request::kHelp;
    for (const auto& [option, word] : scanner.given()) {
        try {
            option->set(word);
        } catch (const InputError& error) {
            throw UsageError(fmt::format("{}: {}", option->name(), error.what()));
        }
    }
    for (const Option& option : options_) {
        if (option.is_required && !scanner.has(option)) throw UsageError(fmt::format("{} is required", option.name()));
    }
    return Request::kRun;
}

std::string Options::help(std::string_view command) const {
    std::string usage = fmt::format("Usage: {} [OPTIONS]", command);
    std::string arguments;
    std::string named = help_row("-h,--help", "Print this help and exit");
    for (const Option& option : options_) {
        std::string meaning = option.help;
        if (option.is_required) {
            meaning += " (required)";
        } else if (!option.default_text.empty()) {
            meaning += fmt::format(" (default {})", option.default_text);
        }
        (option.is_positional() ? arguments : named) += help_row(option.usage, meaning);
        if (option.is_positional()) usage += option.is_required ? " " + option.usage : " [" + option.usage + "]";
    }
    std::string text = fmt::format("{}\n\n{}{}Options:\n{}\n{}{}{}", usage, arguments.empty() ? "" : "Arguments:\n",
                                   arguments.empty() ? "" : arguments + "\n", named, paragraphs_,
                                   examples_.empty() ? "" : "Examples:", examples_);
    return text.erase(text.find_last_not_of('\n') + 1);
}

std::string help_row(std::string_view term, std::string_view meaning) {
    return fmt::format("  {:<27} {}\n", term, meaning);
}

UsageError unknown_word(std::string_view kind, std::string_view word, std::span<const std::string_view> names) {
    return UsageError{fmt::format("unknown {} {}; the nearest is {}", kind, content::in_quotes(word),
                                  content::nearest_word(word, names))};
}

}  // namespace crumple::server
