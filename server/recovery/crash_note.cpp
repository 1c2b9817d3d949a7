#include "server/recovery/crash_note.h"

#include <array>
#include <charconv>
#include <csignal>
#include <fstream>
#include <iterator>
#include <mutex>

#include <fcntl.h>
#include <unistd.h>

namespace crumple::server {
namespace {

thread_local const char* volatile noted_file = nullptr;
thread_local volatile sim::Tick noted_tick = 0;
std::array<struct sigaction, NSIG> earlier_handlers{};

/// Safe in a signal handler.
void append_tick(const char* file, sim::Tick tick) {
    const int descriptor = ::open(file, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (descriptor < 0) return;
    std::array<char, 24> line{};
    char* end = std::to_chars(line.data(), &line.back(), tick).ptr;
    *end++ = '\n';
    [[maybe_unused]] const ssize_t written = ::write(descriptor, line.data(), end - line.data());
    ::close(descriptor);
}

void on_crash(int number) {
    if (noted_file != nullptr) append_tick(noted_file, noted_tick);
    noted_file = nullptr;
    ::sigaction(number, &earlier_handlers[number], nullptr);
    std::raise(number);
}

}  // namespace

void CrashNote::install() {
    static std::once_flag installed;
    std::call_once(installed, [] {
        struct sigaction action{};
        action.sa_handler = on_crash;
        for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) {
            ::sigaction(number, &action, &earlier_handlers[number]);
        }
    });
}

void CrashNote::add(const std::filesystem::path& file, sim::Tick tick) { append_tick(file.c_str(), tick); }

std::vector<sim::Tick> CrashNote::read(const std::filesystem::path& file) {
    std::ifstream stream(file);
    return {std::istream_iterator<sim::Tick>(stream), std::istream_iterator<sim::Tick>()};
}

CrashNote::CrashNote(const std::filesystem::path& file, sim::Tick tick) {
    noted_tick = tick;
    noted_file = file.c_str();
}

CrashNote::~CrashNote() { noted_file = nullptr; }

}  // namespace crumple::server
