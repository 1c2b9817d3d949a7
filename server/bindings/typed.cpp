// The public templates, for each struct of the model.
#include "server/bindings/from_value.h"

namespace crumple {

template <class Action>
    requires requires { Action::kAction; }
Command::Command(const Action& action) : Command(server::command_of(Action::kAction, server::to_value(action))) {}

Command::Command(content::Value value) : value_(std::make_shared<const content::Value>(std::move(value))) {}

const content::Value& Command::value() const { return *value_; }

Command Command::seen_by(const std::string& seat, std::optional<std::int64_t> tick) const {
    content::Value seen = *value_;
    seen.set("seen_by", {seat});
    if (tick) seen.set("seen_tick", {*tick});
    return Command(std::move(seen));
}

template <class Event>
std::optional<Event> GameEvent::as() const {
    return type_ == Event::kType ? std::optional(server::from_value<Event>(value())) : std::nullopt;
}

#define CRUMPLE_INSTANTIATE_COMMAND(Type, name) template Command::Command(const commands::Type&);
#define CRUMPLE_INSTANTIATE_EVENT(Type, name) template std::optional<events::Type> GameEvent::as() const;
CRUMPLE_FOR_EACH_COMMAND(CRUMPLE_INSTANTIATE_COMMAND)
CRUMPLE_FOR_EACH_EVENT(CRUMPLE_INSTANTIATE_EVENT)

}  // namespace crumple
