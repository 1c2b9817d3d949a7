#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/dynamics/execution.h"

namespace crumple::server {

struct Option {
    /// "--ticks N", "-o,--output FILE", a flag such as "--json", or a positional argument such as "SCENE" or "LOG...".
    std::string usage;
    std::string help;
    /// Takes one value from the command line. Throws InputError, saying what it expects.
    std::function<void(const std::string&)> set;
    std::string default_text;
    bool is_required = false;

    void required() { is_required = true; }
};

/// A subcommand's options, as data. A variable's value when it is declared is its default.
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
        const auto set = [&value, least, most](const std::string& word) {
            value = static_cast<T>(parse_integer(word, least, most));
        };
        const bool has_default = static_cast<std::int64_t>(value) >= least;
        return add({std::move(usage), std::move(help), set, has_default ? std::to_string(value) : ""});
    }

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
    std::string footer() const;

private:
    static std::int64_t parse_integer(const std::string& word, std::int64_t least, std::int64_t most);

    std::vector<Option> options_;
    std::string paragraphs_;
    std::string examples_;
};

}  // namespace crumple::server
