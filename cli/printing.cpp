#include "cli/printing.h"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <stdexcept>
#include <utility>

#include <fmt/core.h>
#include <unistd.h>

namespace crumple::cli {
namespace {

std::atomic<bool> progress_is_showing = false;

void erase_progress() {
    if (progress_is_showing.exchange(false)) std::fputs("\r\x1b[K", stderr);
}

void print_line(std::FILE* stream, std::string_view prefix, std::string_view line) {
    erase_progress();
    const std::string text = fmt::format("{}{}\n", prefix, line);
    std::fwrite(text.data(), 1, text.size(), stream);
    std::fflush(stream);
}

}  // namespace

void print_result(std::string_view line) { print_line(stdout, "", line); }
void print_note(std::string_view line) { print_line(stderr, "", line); }
void print_report(const server::Reports::Line& line) {
    const std::array printers{print_note, print_warning, print_error};
    printers.at(static_cast<std::size_t>(line.severity))(line.text);
}

void print_warning(std::string_view line) { print_line(stderr, "warning: ", line); }
void print_error(std::string_view line) { print_line(stderr, "error: ", line); }

void finish_output() {
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
        throw std::runtime_error("cannot write to standard output");
}

std::string size_text(std::uintmax_t bytes) {
    const auto size = static_cast<double>(bytes);
    if (size < 1e3) return fmt::format("{} bytes", bytes);
    return size < 1e6 ? fmt::format("{:.1f} kB", size / 1e3) : fmt::format("{:.1f} MB", size / 1e6);
}

Progress::Progress(std::string label, double total)
    : label_(std::move(label)), total_(total), on_terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() { erase_progress(); }

void Progress::update(double done) {
    constexpr std::chrono::milliseconds kInterval{200};
    if (!on_terminal_ || done <= 0 || total_ <= 0) return;
    const Clock::time_point now = Clock::now();
    if (now - last_shown_ < kInterval) return;
    last_shown_ = now;

    constexpr int kWidth = 24;
    const double share = std::min(done / total_, 1.0);
    const double seconds_left = std::chrono::duration<double>(now - start_).count() * (1 - share) / share;
    const std::string bar(static_cast<std::size_t>(share * kWidth), '#');
    const std::string line =
        fmt::format("\r{} [{:<{}}] {:3.0f}%, {:.0f} s left\x1b[K", label_, bar, kWidth, 100 * share, seconds_left);
    std::fputs(line.c_str(), stderr);
    progress_is_showing = true;
}

}  // namespace crumple::cli
