#pragma once

#include "crumple/rules.h"

namespace crumple::server {

/// Scoring, wrecking, respawning and rounds, on nothing but the public header. docs/guides/rules.md gives them.
std::unique_ptr<Rules> make_derby_rules(RuleSettings& settings);

}  // namespace crumple::server
