#include "content/scene/rules_table.h"

#include <fmt/core.h>

#include "content/scene/field.h"

namespace crumple::content {

RulesChoice read_rules(const Field& table) {
    if (!table) return {};
    RulesChoice rules{table["name"].name()};
    for (const auto& [key, value] : table.members()) {
        if (key != "name") rules.settings.push_back({key, as_word(value)});
    }
    return rules;
}

std::string as_word(const Field& value) {
    if (value.is<bool>()) return value.boolean() ? "true" : "false";
    if (value.is<std::int64_t>()) return std::to_string(value.integer(INT64_MIN, INT64_MAX));
    if (value.is<double>()) return fmt::format("{}", value.number({-1e300, 1e300}));
    return value.text();
}

}  // namespace crumple::content
