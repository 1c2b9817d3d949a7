#pragma once

#include "content/reading/document.h"
#include "server/world/game_world.h"

namespace crumple::server {

/// A command that has been read. Throws InputError, with nothing submitted, if it cannot be.
using WorldCommand = std::function<void(GameWorld& world, const std::string& sender)>;

/// Any of a scene's actions, or `place`. Throws InputError, naming the key.
WorldCommand read_world_command(const content::Document& document, const content::FindEntity& find);

/// Throws InputError once a game has issued too many commands in one tick.
void require_room_for_rules(const GameWorld& world);
void submit_for_rules(GameWorld& world, sim::Command command, std::string action);
/// Throws InputError for a key or a value beyond the limits, which are the same for every kind of data.
void check_data(std::string_view key, std::string_view value);

/// Such as "explode". Empty if it is not a table.
std::string action_of(const content::Value& command);

/// 0 for one that is no query.
std::int64_t query_id_in(const content::Value& command);

/// The one command, or each of a list, with what messages call it.
std::vector<content::Document> split_batch(content::Document batch);

}  // namespace crumple::server
