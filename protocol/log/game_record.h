// What a log holds about the game above the world: its players, their messages and input, and its private data.
// None of it is in the hash or the state track, so a log verifies with or without it.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "protocol/replication/player_input.h"
#include "sim/core/structure.h"

namespace crumple::protocol {

struct PlayerNote {
    /// kMessage is from a player to the rules, and kSent the other way.
    enum class Kind : std::uint8_t { kJoin, kLeave, kSeat, kMessage, kSent };
    friend constexpr Kind last_value(Kind /*kind*/) { return Kind::kSent; }

    Kind kind = Kind::kJoin;
    /// The player's. Empty for what is sent to everyone.
    std::string id;
    std::string name;
    /// The entity's name. Empty for a spectator.
    std::string seat;
    /// Any bytes: a message, or the token's data at a join.
    std::string data;

    CRUMPLE_FIELDS(PlayerNote, kind, id, name, seat, data)
};

/// A player's input as it was sent, before the rules saw it. It holds until their next.
struct InputNote {
    /// Their id.
    std::string player;
    sim::EntityId seat = sim::EntityId::kNone;
    PlayerInput input;
    /// The tick that they were looking at.
    sim::Tick seen_tick = 0;

    CRUMPLE_FIELDS(InputNote, player, seat, input, seen_tick)
};

/// What happened before one step, beside its commands.
struct GameRecord {
    std::vector<PlayerNote> players;
    /// For each of the step's commands, in order: "scene", "rules", "admin", "server" or "player:ID". It may stop
    /// short.
    std::vector<std::string> senders;
    /// Only those that have changed.
    std::vector<InputNote> inputs;
    /// Changes. An empty value removes the key.
    std::vector<sim::DataRecord> private_data;

    bool empty() const { return players.empty() && senders.empty() && inputs.empty() && private_data.empty(); }
    /// Leaves only what any player may see: no private data, token data, or message to or from a single player.
    void drop_secrets();

    CRUMPLE_FIELDS(GameRecord, players, senders, inputs, private_data)
};

using PrivateData = std::map<std::string, std::string>;

/// What all the records so far add up to.
struct GameState {
    GameState() = default;
    /// That of a game with nobody in it yet.
    GameState(PrivateData data) : private_data(std::move(data)) {}

    void apply(const GameRecord& record);
    /// The record that makes this of an empty one.
    GameRecord whole() const;

    PrivateData private_data;
    /// By player id: who is there, and the input that each holds.
    std::map<std::string, PlayerNote> players;
    std::map<std::string, InputNote> inputs;
};

/// A step's GameRecord as it is stored.
struct GameStep {
    /// Its place among the steps of its chunk.
    std::uint32_t step = 0;
    /// Without its senders.
    GameRecord record;
    /// Places in GameSteps::senders.
    std::vector<std::uint32_t> senders;

    CRUMPLE_FIELDS(GameStep, step, record, senders)
};

/// Those of a chunk's records that are not empty.
struct GameSteps {
    /// Each once.
    std::vector<std::string> senders;
    std::vector<GameStep> steps;

    /// `records` has one for each step.
    static GameSteps pack(std::vector<GameRecord> records);
    /// Throws InputError.
    std::vector<GameRecord> unpack(std::size_t count) &&;

    CRUMPLE_FIELDS(GameSteps, senders, steps)
};

}  // namespace crumple::protocol
