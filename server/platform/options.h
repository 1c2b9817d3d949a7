#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "content/text/range.h"
#include "crumple/error.h"
#include "sim/dynamics/execution.h"

namespace crumple::server {

struct Option {
    /// "--ticks N", "-o,--output FILE", a flag such as "--json", or a positional argument such as "SCENE" or "LOG...".
    std::string usage;
    std::string help;
    /// Takes one value from the command line, which for a flag alone is "true". Throws InputError, saying what it
    /// expects.
    std::function<void(const std::string&)> set;
    std::string default_text;
    bool is_required = false;

    void required() { is_required = true; }

    /// "--output" for "-o,--output FILE", and "LOG" for "LOG...".
    std::string_view name() const;
    bool is_positional() const { return !usage.starts_with('-'); }
    bool is_flag() const { return !is_positional() && usage.find(' ') == std::string::npos; }
};

/// A command line that cannot be used.
class UsageError : public InputError {
public:
    using InputError::InputError;
};

/// A program's or subcommand's options, as data. A variable's value when it is declared is its default.
///
///     options.text("SCENE", scene_, "A scene file").required();
///     options.integer("--count N", count_, 1, 64, "How many");
///     options.example("crumple bots http://localhost:8080 --count 4", "Four bots join the default session");
class Options {
public:
    Option& flag(std::string usage, bool& value, std::string help);
    Option& text(std::string usage, std::string& value, std::string help);
    /// For a usage that ends in "...".
    Option& texts(std::string usage, std::vector<std::string>& values, std::string help);
    Option& number(std::string usage, double& value, double least, double most, std::string help);

    template <std::integral T>
    Option& integer(std::string usage, T& value, std::int64_t least, std::int64_t most, std::string help) {
        const auto store = [&value](std::int64_t given) { value = static_cast<T>(given); };
        return add_integer(std::move(usage), store, static_cast<std::int64_t>(value), {least, most}, std::move(help));
    }

    /// Any 64 bits, in decimal or after 0x in hexadecimal.
    Option& identifier(std::string usage, std::uint64_t& value, std::string help);

    /// For one that reads its value in its own way.
    Option& add(Option option);

    /// --json.
    void json(bool& value);
    /// --threads and --simd.
    void execution(sim::Execution& execution);

    /// These make the end of --help, in the order given.
    void paragraph(std::string_view text);
    void example(std::string_view command, std::string_view effect);

    const std::vector<Option>& all() const { return options_; }
    std::vector<Option>& all() { return options_; }

    enum class Request : std::uint8_t { kRun, kHelp };
    /// Sets the options that the words give, of which the first is the command's name. If any asks for help, it sets
    /// none. Throws UsageError. It uses getopt_long, so only one thread at a time may call it.
    Request parse(std::span<const char* const> words) const;
    /// What --help prints, for a command that is typed as `command`.
    std::string help(std::string_view command) const;

private:
    Option& add_integer(std::string usage, std::function<void(std::int64_t)> store, std::int64_t initial,
                        const content::IntegerRange& range, std::string help);

    std::vector<Option> options_;
    std::string paragraphs_;
    std::string examples_;
};

/// One line of a list in --help.
std::string help_row(std::string_view term, std::string_view meaning);

/// "unknown KIND "WORD"; the nearest is NAME".
UsageError unknown_word(std::string_view kind, std::string_view word, std::span<const std::string_view> names);

}  // namespace crumple::server
