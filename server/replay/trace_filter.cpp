#include "server/replay/trace_filter.h"

#include <algorithm>
#include <utility>
#include <variant>

#include <fmt/core.h>

#include "content/text/text.h"
#include "crumple/error.h"

namespace crumple::server {
namespace {

template <class... Happenings>
void add_event_types(const std::variant<Happenings...>* /*group*/, std::set<std::string_view>& types) {
    const auto add = [&]<class Happening>(const Happening* happening) {
        if constexpr (requires { Happening::kEventType; }) {
            types.insert(Happening::kEventType);
        } else {
            add_event_types(happening, types);
        }
    };
    (add(static_cast<const Happenings*>(nullptr)), ...);
}

template <class Happening>
std::string_view type_of_happening(const Happening& happening) {
    if constexpr (requires { Happening::kEventType; }) {
        return Happening::kEventType;
    } else {
        return std::visit([](const auto& inner) { return type_of_happening(inner); }, happening);
    }
}

}  // namespace

const std::vector<std::string_view>& trace_event_types() {
    static const auto all = [] {
        std::set<std::string_view> types{"command", "input", "data", "join", "leave", "seat", "message"};
        add_event_types(static_cast<const sim::EventContent*>(nullptr), types);
        return std::vector(types.begin(), types.end());
    }();
    return all;
}

TraceFilter::TraceFilter(TraceChoice choice) : choice_(std::move(choice)) {
    for (const std::string& type : choice_.types) {
        if (std::ranges::count(trace_event_types(), type) != 0) continue;
        throw InputError(fmt::format("no event has the type {}; the types are {}", content::in_quotes(type),
                                     content::joined(trace_event_types(), ", ")));
    }
}

bool TraceFilter::meet(std::string_view name) {
    bool is_met = false;
    for (const std::string& pattern : choice_.entities) {
        if (!content::matches_pattern(pattern, name)) continue;
        met_.insert(pattern);
        is_met = true;
    }
    return is_met;
}

void TraceFilter::learn_names(const sim::StructureDelta& changes) {
    if (choice_.entities.empty()) return;
    for (const sim::EntityRecord& entity : changes.entities) {
        names_[entity.id] = entity.def.name;
        if (meet(entity.def.name)) entities_.insert(entity.id);
    }
    for (const sim::BodyRecord& body : changes.bodies) {
        // A part is named only in full, or "*x" would take the parts of every entity that end so.
        const std::string name = names_[body.entity] + '/' + body.part;
        const bool is_named = !body.part.empty() && std::ranges::count(choice_.entities, name) != 0 && meet(name);
        if (is_named || entities_.contains(body.entity)) bodies_.insert(body.id);
    }
}

bool TraceFilter::keeps_type(std::string_view type) const {
    return choice_.types.empty() || std::ranges::count(choice_.types, type) != 0;
}

bool TraceFilter::keeps_name(std::string_view entity) const {
    return choice_.entities.empty() ||
           (!entity.empty() && std::ranges::any_of(choice_.entities, [&](const std::string& pattern) {
               return content::matches_pattern(pattern, entity);
           }));
}

bool TraceFilter::keeps(const sim::Event& event) const {
    return keeps_type(type_of_happening(event.what)) &&
           (choice_.entities.empty() || is_named_in(protocol::reflect(event)));
}

bool TraceFilter::keeps(const sim::Command& command) const {
    return keeps_type("command") && (choice_.entities.empty() || is_named_in(protocol::reflect(command)));
}

bool TraceFilter::is_named_in(const protocol::Reflected& value) const {
    using protocol::Kind;
    if (const auto* entity = value.as<sim::EntityId>()) return entities_.contains(*entity);
    if (const auto* body = value.as<sim::BodyId>()) return bodies_.contains(*body);
    if (const auto* side = value.as<sim::JointSide>()) return keeps_name(side->entity);
    if (const auto* def = value.as<sim::EntityDef>(); def != nullptr && keeps_name(def->name)) return true;
    if (value.kind() == Kind::kChoice) return value.chosen() && is_named_in(*value.chosen());
    if (value.kind() != Kind::kTable && value.kind() != Kind::kList) return false;
    for (std::size_t i = 0; i < value.size(); ++i) {
        if (is_named_in(value[i])) return true;
    }
    return false;
}

std::vector<std::string> TraceFilter::unmet_names() const {
    std::vector<std::string> names = choice_.entities;
    std::erase_if(names, [this](const std::string& name) { return met_.contains(name); });
    return names;
}

}  // namespace crumple::server
