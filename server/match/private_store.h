#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "protocol/log/game_record.h"

namespace crumple::server {

/// All that a game remembers outside its world. A key starts with whose it is.
class PrivateStore {
public:
    static constexpr std::size_t kMaxKeys = 262'144;
    static constexpr std::size_t kMaxBytes = 64 << 20;

    static constexpr std::string_view kRules = "rules/";
    static constexpr std::string_view kTimers = "timer/";
    static constexpr std::string_view kLocks = "lock/";
    /// `who` is "@" and a player's name, or "#" and a guest's id.
    static std::string prefix_of_player(std::string_view who);
    static std::string prefix_of_team(std::string_view team);
    static std::string key_of_membership(std::string_view who);

    explicit PrivateStore(protocol::PrivateData items);

    const protocol::PrivateData& items() const { return items_; }
    std::size_t bytes() const { return bytes_; }
    const std::string& get(const std::string& key) const;
    /// Those that start so, without that.
    protocol::PrivateData under(std::string_view prefix) const;
    /// An empty value removes the key. Throws InputError past the limits.
    void set(const std::string& key, const std::string& value);
    /// What the next scene gets: the teams, and the data whose own keys start with one of these.
    protocol::PrivateData kept(const std::vector<std::string>& prefixes) const;

    /// Since the last take_changes().
    std::size_t writes() const { return overwritten_.size(); }
    void undo_after(std::size_t writes);
    /// Whether one of those is to what a client is sent.
    bool has_shown_changes() const;
    std::vector<sim::DataRecord> take_changes();

private:
    void put(const std::string& key, const std::string& value);

    protocol::PrivateData items_;
    std::size_t bytes_ = 0;
    /// With the values that they had.
    std::vector<sim::DataRecord> overwritten_;
};

}  // namespace crumple::server
