#pragma once

#include <string>
#include <vector>

#include "sim/core/structure.h"

namespace crumple::content {

class Field;

/// The game that a server plays on a scene. The simulation never sees it.
struct RulesChoice {
    /// Empty for none.
    std::string name;
    /// The table's other keys, with their values as text. Only the rules know which are right.
    std::vector<sim::DataRecord> settings;

    CRUMPLE_FIELDS(RulesChoice, name, settings)
};

RulesChoice read_rules(const Field& table);

/// A number, truth value or text, as it would be typed after a flag.
std::string as_word(const Field& value);

}  // namespace crumple::content
