#pragma once

#include "content/reading/loaded_scene.h"
#include "crumple/rules.h"

namespace crumple::server {

/// From the book, or else built in. Null if the scene names none. Throws InputError.
std::unique_ptr<Rules> make_rules(const RuleBook& book, const content::RulesChoice& choice);

}  // namespace crumple::server
