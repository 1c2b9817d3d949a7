#include "content/reading/targets.h"

#include <fmt/core.h>

#include "content/reading/mistakes.h"
#include "content/text/text.h"

namespace crumple::content {
namespace {

/// "vehicle" for a VehicleDef.
std::string word_for(const sim::EntityKind& kind) {
    const std::string_view type = kind.visit([](const auto& def) { return def.kTypeName; });
    return lower_case(type.substr(0, type.rfind("Def")));
}

}  // namespace

sim::EntityRecord Targets::entity(const Field& name) const {
    std::optional<sim::EntityRecord> record = find_(name.name());
    if (!record) refuse_name(name);
    return std::move(*record);
}

void Targets::refuse_name(const Field& name) {
    Mistakes::excuse_name(name.text());
    name.refuse(fmt::format("nothing is named {}", in_quotes(name.text())));
}

void Targets::refuse_kind(const Field& name, const sim::EntityRecord& found,
                          std::initializer_list<sim::EntityKind> wanted) {
    std::vector<std::string> words;
    for (const sim::EntityKind& kind : wanted) words.push_back(word_for(kind));
    name.fail(fmt::format("{} is a {}, but this needs a {}", in_quotes(found.def.name), word_for(found.def.kind),
                          joined(words, " or a ")));
}

}  // namespace crumple::content
