#pragma once

#include <deque>

#include "crumple/rules.h"
#include "server/replay/named_json.h"
#include "server/rules/event_log.h"
#include "sim/world/world.h"

namespace crumple::server {

/// Tells a session's rules and its event stream what happens, in the same words.
class EventDispatcher {
public:
    /// `rules` may be null. The events of the world's last step count as new: the rules never got to act on them.
    EventDispatcher(const sim::World& world, std::unique_ptr<Rules> rules, std::shared_ptr<EventLog> log);

    /// After each step.
    void observe();
    void note_join(const Player& player, std::string token_data);
    void note_leave(const Player& player);
    void note_seat(const Player& player);
    void note_message(const Player& player, std::string message);
    void note_clock(double speed);

    /// Hands the rules what has happened since the last call.
    void deliver(Game& game);
    void tick(Game& game);

    /// What the rules have set since the last step, which the world does not have yet.
    std::map<std::string, std::string>& fresh_data() { return fresh_data_; }
    const std::shared_ptr<EventLog>& log() const { return log_; }

private:
    JsonWriter begin_event(std::string_view type) const;
    JsonWriter begin_event(std::string_view type, const Player& player) const;
    void publish(JsonWriter& json, std::function<void(Game&)> call = nullptr);

    const sim::World& world_;
    std::unique_ptr<Rules> rules_;
    std::shared_ptr<EventLog> log_;
    NamedJson named_;
    /// The removals of the last few steps.
    std::deque<sim::StructureDelta> removals_;
    std::vector<std::function<void(Game&)>> calls_;
    std::map<std::string, std::string> fresh_data_;
};

}  // namespace crumple::server
