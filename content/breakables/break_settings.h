#pragma once

#include "content/reading/field.h"
#include "sim/core/breakable_data.h"

namespace crumple::content {

inline constexpr std::uint32_t kHighestBreakCap = 1'000'000;

const Keys& break_tuning_keys();

/// What the table does not have takes its default.
sim::BreakTuning read_break_tuning(const Field& table);

/// [world.breaking], which may be absent.
sim::BreakSettings read_break_settings(const Field& table);

/// In the order of sim::Source.
const Keys& source_names();

}  // namespace crumple::content
