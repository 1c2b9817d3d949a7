// Results go to standard output, and everything else to standard error.
#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "server/match/reports.h"
#include "server/platform/json_writer.h"

namespace crumple::cli {

using server::JsonWriter;

/// One line of the result. It appears at once, so a script can wait for it.
void print_result(std::string_view line);
inline void print_json(const JsonWriter& json) { print_result(json.text()); }

void print_note(std::string_view line);
/// What a script prints, or its error.
void print_report(const server::Reports::Line& line);
void print_warning(std::string_view line);
void print_error(std::string_view line);

/// Throws if any of the result could not be written.
void finish_output();

/// Such as "12.3 MB".
std::string size_text(std::uintmax_t bytes);

/// A line that shows how far long work has come, if standard error is a terminal. It vanishes with this object.
class Progress {
public:
    Progress(std::string label, double total);
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress();

    /// Cheap enough to call every tick.
    void update(double done);

private:
    using Clock = std::chrono::steady_clock;

    std::string label_;
    double total_;
    bool on_terminal_;
    Clock::time_point start_ = Clock::now();
    Clock::time_point last_shown_ = start_;
};

}  // namespace crumple::cli
