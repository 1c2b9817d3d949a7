#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "cli/options.h"

namespace crumple::cli {

enum class ExitCode {
    kSuccess = 0,
    kCheckFailed = 1,
    kBadInput = 2,
    /// The log is intact, but another simulation revision recorded it.
    kOtherRevision = 3,
};

/// A subcommand. Its members receive the options that it declares, and then it runs.
class Command {
public:
    virtual ~Command() = default;

    virtual void declare(Options& options) = 0;
    /// An InputError is printed and gives kBadInput; any other exception gives kCheckFailed.
    virtual ExitCode run() = 0;
};

struct Subcommand {
    /// Such as "run", or "replay verify" after the row of its group, "replay".
    std::string_view name;
    std::string_view summary;
    /// Null for a group.
    std::unique_ptr<Command> (*make)() = nullptr;
};

/// In the order that --help lists them.
std::span<const Subcommand> subcommands();

/// What `crumple --help` says below the list.
std::string_view general_help();
std::string version_text();

}  // namespace crumple::cli
