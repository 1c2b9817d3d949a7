#include "protocol/log/game_record.h"

#include <utility>

#include "crumple/error.h"

namespace crumple::protocol {
namespace {

/// A stored sender is four bytes that stand for this many, so it bounds the memory that a chunk can ask for.
constexpr std::size_t kMaxSenderBytes = 128;

}  // namespace

void GameRecord::drop_secrets() {
    using Note = PlayerNote::Kind;
    private_data.clear();
    std::erase_if(players, [](const PlayerNote& note) {
        return note.kind == Note::kMessage || (note.kind == Note::kSent && !note.id.empty());
    });
    for (PlayerNote& note : players) {
        if (note.kind != Note::kSent) note.data.clear();
    }
}

void GameState::apply(const GameRecord& record) {
    using Note = PlayerNote::Kind;
    for (const PlayerNote& note : record.players) {
        if (note.kind == Note::kMessage || note.kind == Note::kSent) continue;
        if (note.kind == Note::kLeave || note.seat.empty()) inputs.erase(note.id);
        if (note.kind == Note::kLeave) {
            players.erase(note.id);
        } else {
            players[note.id] = {Note::kJoin, note.id, note.name, note.seat};
        }
    }
    for (const InputNote& note : record.inputs) inputs[note.player] = note;
    for (const auto& [key, value] : record.private_data) {
        if (value.empty()) {
            private_data.erase(key);
        } else {
            private_data[key] = value;
        }
    }
}

GameRecord GameState::whole() const {
    GameRecord record;
    for (const auto& [id, note] : players) record.players.push_back(note);
    for (const auto& [id, note] : inputs) record.inputs.push_back(note);
    for (const auto& [key, value] : private_data) record.private_data.push_back({key, value});
    return record;
}

GameSteps GameSteps::pack(std::vector<GameRecord> records) {
    GameSteps packed;
    std::map<std::string, std::uint32_t> places;
    for (std::uint32_t i = 0; i < records.size(); ++i) {
        if (records[i].empty()) continue;
        GameStep& step = packed.steps.emplace_back(GameStep{i, std::move(records[i])});
        for (const std::string& sender : std::exchange(step.record.senders, {})) {
            const auto [entry, is_new] = places.try_emplace(sender, static_cast<std::uint32_t>(places.size()));
            if (is_new) packed.senders.push_back(sender.substr(0, kMaxSenderBytes));
            step.senders.push_back(entry->second);
        }
    }
    return packed;
}

std::vector<GameRecord> GameSteps::unpack(std::size_t count) && {
    std::vector<GameRecord> records(count);
    for (GameStep& step : steps) {
        if (step.step >= count) throw InputError("its game record names a step that it does not have");
        GameRecord& record = records[step.step] = std::move(step.record);
        for (const std::uint32_t place : step.senders) {
            if (place >= senders.size() || senders[place].size() > kMaxSenderBytes)
                throw InputError("its game record has a sender that is not valid");
            record.senders.push_back(senders[place]);
        }
    }
    return records;
}

}  // namespace crumple::protocol
