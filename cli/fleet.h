// What `bots` and `demo` share.
#pragma once

#include "cli/printing.h"
#include "client/bots/bot_fleet.h"

namespace crumple::cli {

/// Runs the bots with a progress line, until their time is up or a signal asks to stop.
client::FleetReport run_fleet(std::span<const protocol::Bytes> tokens, const ClientOptions& options, double seconds);

/// Prints what went wrong, if anything did. Returns whether all `count` bots joined, stayed and agreed with the server.
bool check_fleet(const client::FleetReport& report, int count);

void print_fleet(const client::FleetReport& report, int count);
/// Adds fields to an open object.
void write_fleet(JsonWriter& json, const client::FleetReport& report);

}  // namespace crumple::cli
