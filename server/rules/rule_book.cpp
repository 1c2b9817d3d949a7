#include "server/rules/rule_book.h"

#include <algorithm>

#include <fmt/core.h>

#include "content/text/range.h"
#include "content/text/text.h"
#include "server/rules/derby_rules.h"
#include "server/scripting/script_rules.h"

namespace crumple {

double RuleSettings::number(const std::string& key, double otherwise, double least, double most) {
    const std::string word = text(key, "");
    try {
        return given_.contains(key) ? content::parse_number(word, {least, most}) : otherwise;
    } catch (const InputError& error) {
        throw InputError("rules." + content::printable(key) + ": " + error.what());
    }
}

std::string RuleSettings::text(const std::string& key, const std::string& otherwise) {
    asked_.push_back(key);
    return given_.contains(key) ? given_.at(key) : otherwise;
}

void RuleSettings::check() const {
    std::vector<std::string_view> known(asked_.begin(), asked_.end());
    known.emplace_back("name");
    for (const auto& [key, value] : given_) {
        if (std::ranges::count(asked_, key) != 0) continue;
        throw InputError(fmt::format("rules: unknown key {}; the nearest is {}", content::in_quotes(key),
                                     content::nearest_word(key, known)));
    }
}

bool server::are_stock_rules(const content::RulesChoice& choice) {
    return !choice.scripts.empty() || choice.name == "derby";
}

std::unique_ptr<Rules> server::make_rules(const RuleBook& book, const content::RulesChoice& choice,
                                          std::uint64_t seed) {
    if (!choice.scripts.empty()) return make_script_rules(choice, seed);
    if (choice.name.empty()) return nullptr;
    RuleBook all = book;
    all.emplace("derby", make_derby_rules);
    if (!all.contains(choice.name)) {
        std::string names;
        for (const auto& [name, make] : all) names += (names.empty() ? "" : ", ") + name;
        throw InputError(fmt::format("rules.name: this program has no rules named {}, only {}",
                                     content::in_quotes(choice.name), names));
    }
    std::map<std::string, std::string> given;
    for (const sim::DataRecord& setting : choice.settings) given[setting.key] = setting.value;
    RuleSettings settings(std::move(given));
    std::unique_ptr<Rules> rules = all.at(choice.name)(settings);
    settings.check();
    return rules;
}

}  // namespace crumple
