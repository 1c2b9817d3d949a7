#include "server/config/options.h"

#include <array>
#include <utility>

#include <fmt/core.h>

#include "content/text/parse_number.h"
#include "crumple/error.h"
#include "sim/math/limits.h"

namespace crumple::server {
namespace {

using content::parse_within;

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

}  // namespace

Option& Options::add(Option option) { return options_.emplace_back(std::move(option)); }

std::int64_t Options::parse_integer(const std::string& word, std::int64_t least, std::int64_t most) {
    return parse_within(word, least, most, "a whole number");
}

Option& Options::flag(std::string usage, bool& value, std::string help) {
    return add({std::move(usage), std::move(help), [&value](const std::string&) { value = true; }});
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
        value = parse_within(word, least, most, "a number");
    };
    return add({std::move(usage), std::move(help), set, value >= least ? fmt::format("{}", value) : ""});
}

void Options::json(bool& value) { flag("--json", value, "Print the result as one JSON object"); }

void Options::execution(sim::Execution& execution) {
    integer("--threads N", execution.threads, 1, sim::limits::kMaxThreads, "Threads to use; it never changes a result");
    add({"--simd MODE", "auto, scalar, or at most 4 or 8 lanes; it never changes a result",
         [&execution](const std::string& word) { execution.simd = parse_simd(word); }, "auto"});
}

void Options::paragraph(std::string_view text) { paragraphs_ += fmt::format("{}\n\n", text); }

void Options::example(std::string_view command, std::string_view effect) {
    examples_ += fmt::format("\n  {}\n      {}", command, effect);
}

std::string Options::footer() const { return paragraphs_ + (examples_.empty() ? "" : "Examples:" + examples_); }

}  // namespace crumple::server
