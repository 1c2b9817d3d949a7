// The keys that say how a group behaves, whatever its shape comes from.
#pragma once

#include "content/reading/field.h"
#include "sim/breakables/breakable_type.h"

namespace crumple::content {

const Keys& group_keys();

/// Leaves what the table does not have as it is.
void read_group_keys(const Field& table, sim::Group& group);

/// Sets the switch for each word of a list, or for a single word.
void read_switches(const Field& words, const Keys& names, std::initializer_list<bool*> switches);

}  // namespace crumple::content
