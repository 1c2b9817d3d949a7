#include "content/scene/rules_table.h"

#include "content/built_in/built_in.h"
#include "content/text/files.h"
#include "content/text/text.h"

namespace crumple::content {

RulesChoice read_rules(const Field& table) {
    if (!table) return {};
    RulesChoice rules;
    const bool has_script = table.one_of({"name", "script"}) == 1;
    const auto built_in = has_script ? built_in_text("scripts", table["script"].text()) : std::nullopt;
    if (built_in) {
        rules.scripts = {{table["script"].text() + ".lua", std::string(*built_in)}};
    } else if (has_script) {
        const std::filesystem::path file = table["script"].file();
        rules.scripts = table["script"].blame([&] { return read_scripts(file); });
    } else {
        rules.name = table["name"].name();
    }
    for (const auto& [key, value] : table.members()) {
        if (key == "name" || key == "script") continue;
        rules.settings.push_back({key, value.word()});
        rules.places.push_back(value.message(""));
    }
    return rules;
}

}  // namespace crumple::content
