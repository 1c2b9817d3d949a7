#pragma once

#include <filesystem>
#include <span>

#include "cli/command.h"
#include "cli/printing.h"
#include "server/replay/divergence.h"

namespace crumple::cli {

std::unique_ptr<Command> make_verify_command();
std::unique_ptr<Command> make_info_command();
std::unique_ptr<Command> make_trace_command();
std::unique_ptr<Command> make_diff_command();
std::unique_ptr<Command> make_cut_command();

// What they share.

/// The total for a Progress. A file that cannot be measured counts as empty.
double bytes_in(std::span<const std::filesystem::path> files);
void warn_of_cut_off(const std::filesystem::path& file, sim::Tick last_tick);
/// Adds its fields to the object that is open.
void write_divergence(JsonWriter& json, const server::Divergence& divergence);

}  // namespace crumple::cli
