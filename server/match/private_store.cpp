#include "server/match/private_store.h"

#include <algorithm>
#include <utility>

#include "crumple/error.h"

namespace crumple::server {
namespace {

constexpr std::string_view kPlayers = "player/";
constexpr std::string_view kTeams = "team/";
constexpr std::string_view kMemberships = "team_of/";

/// A name is a user's own, so it must not be able to pass for another name and the start of a key.
std::string as_segment(std::string_view name) {
    std::string segment;
    for (const char byte : name) segment += byte == '/' ? "%2F" : byte == '%' ? "%25" : std::string(1, byte);
    return segment;
}

}  // namespace

std::string PrivateStore::prefix_of_player(std::string_view who) {
    return std::string(kPlayers) + as_segment(who) + '/';
}
std::string PrivateStore::prefix_of_team(std::string_view team) { return std::string(kTeams) + as_segment(team) + '/'; }
std::string PrivateStore::key_of_membership(std::string_view who) { return std::string(kMemberships).append(who); }

PrivateStore::PrivateStore(protocol::PrivateData items) : items_(std::move(items)) {
    for (const auto& [key, value] : items_) bytes_ += key.size() + value.size();
}

const std::string& PrivateStore::get(const std::string& key) const {
    static const std::string none;
    const auto found = items_.find(key);
    return found == items_.end() ? none : found->second;
}

protocol::PrivateData PrivateStore::under(std::string_view prefix) const {
    protocol::PrivateData found;
    for (auto at = items_.lower_bound(std::string(prefix)); at != items_.end() && at->first.starts_with(prefix); ++at) {
        found.emplace_hint(found.end(), at->first.substr(prefix.size()), at->second);
    }
    return found;
}

void PrivateStore::set(const std::string& key, const std::string& value) {
    const std::string& old = get(key);
    if (old == value) return;
    if (value.size() > old.size() &&
        ((old.empty() && items_.size() >= kMaxKeys) || bytes_ + value.size() > kMaxBytes)) {
        throw InputError("private data may have at most 262,144 keys and 64 MiB");
    }
    overwritten_.push_back({key, old});
    put(key, value);
}

void PrivateStore::put(const std::string& key, const std::string& value) {
    if (const auto old = items_.extract(key)) bytes_ -= key.size() + old.mapped().size();
    if (value.empty()) return;
    items_.emplace(key, value);
    bytes_ += key.size() + value.size();
}

protocol::PrivateData PrivateStore::kept(const std::vector<std::string>& prefixes) const {
    protocol::PrivateData kept = items_;
    std::erase_if(kept, [&](const auto& item) {
        std::string_view key = item.first;
        if (key.starts_with(kMemberships)) return false;
        const int segments = key.starts_with(kRules) ? 1 : key.starts_with(kPlayers) || key.starts_with(kTeams) ? 2 : 0;
        for (int segment = 0; segment < segments; ++segment) key.remove_prefix(key.find('/') + 1);
        return segments == 0 ||
               std::ranges::none_of(prefixes, [&](const std::string& start) { return key.starts_with(start); });
    });
    return kept;
}

void PrivateStore::undo_after(std::size_t writes) {
    for (; overwritten_.size() > writes; overwritten_.pop_back())
        put(overwritten_.back().key, overwritten_.back().value);
}

bool PrivateStore::has_shown_changes() const {
    return std::ranges::any_of(overwritten_, [](const sim::DataRecord& item) {
        return item.key.starts_with(kPlayers) || item.key.starts_with(kTeams) || item.key.starts_with(kMemberships);
    });
}

std::vector<sim::DataRecord> PrivateStore::take_changes() {
    protocol::PrivateData before;
    for (sim::DataRecord& item : std::exchange(overwritten_, {}))
        before.emplace(std::move(item.key), std::move(item.value));
    std::vector<sim::DataRecord> changes;
    for (const auto& [key, old] : before) {
        if (get(key) != old) changes.push_back({key, get(key)});
    }
    return changes;
}

}  // namespace crumple::server
