#pragma once

#include "content/reading/loaded_scene.h"
#include "crumple/rules.h"

namespace crumple::server {

/// A script's, or from the book, or else built in. Null if the scene names none. The seed is for a script's random
/// numbers. Throws InputError.
std::unique_ptr<Rules> make_rules(const RuleBook& book, const content::RulesChoice& choice, std::uint64_t seed = 0);

/// Whether every program has them.
bool are_stock_rules(const content::RulesChoice& choice);

}  // namespace crumple::server
