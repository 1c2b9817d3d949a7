#include "server/recovery/crash_note.h"

#include <array>
#include <charconv>
#include <csignal>
#include <memory>
#include <mutex>

#include <fcntl.h>
#include <unistd.h>

namespace crumple::server {
namespace {

thread_local const CrashNote* volatile note_of_thread = nullptr;
std::array<struct sigaction, NSIG> earlier_handlers{};

/// A thread that has overflowed its own stack has no room there for a handler.
class SignalStack {
public:
    SignalStack() {
        stack_t stack{};
        // A sanitizer, or the game, may have given it one.
        if (::sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0) return;
        memory_ = std::make_unique<Memory>();
        stack = {.ss_sp = memory_->data(), .ss_flags = 0, .ss_size = memory_->size()};
        ::sigaltstack(&stack, nullptr);
    }
    SignalStack(const SignalStack&) = delete;
    SignalStack& operator=(const SignalStack&) = delete;
    ~SignalStack() {
        const stack_t none{.ss_sp = nullptr, .ss_flags = SS_DISABLE, .ss_size = 0};
        if (memory_) ::sigaltstack(&none, nullptr);
    }

private:
    using Memory = std::array<char, 64 << 10>;
    std::unique_ptr<Memory> memory_;
};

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

}  // namespace

CrashNote::Scope::Scope(CrashNote& note, sim::Tick tick) : Scope(note) { note.tick_ = tick; }

CrashNote::Scope::Scope(const CrashNote& note) : outer_(note_of_thread) {
    thread_local const SignalStack stack;
    note_of_thread = &note;
}

CrashNote::Scope::~Scope() { note_of_thread = outer_; }

void CrashNote::install() {
    static std::once_flag installed;
    std::call_once(installed, [] {
        struct sigaction action{};
        action.sa_handler = on_crash;
        action.sa_flags = SA_ONSTACK;
        for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP}) {
            ::sigaction(number, &action, &earlier_handlers[number]);
        }
    });
}

void CrashNote::on_crash(int number) {
    if (const CrashNote* note = note_of_thread; note != nullptr) {
        if (!note->is_noted_.exchange(true)) {
            append_tick(note->file_.c_str(), note->tick_);
        } else {
            // The thread that came first is writing, and ends the process when it is done.
            ::sleep(1);
        }
    }
    ::sigaction(number, &earlier_handlers[number], nullptr);
    std::raise(number);
}

}  // namespace crumple::server
