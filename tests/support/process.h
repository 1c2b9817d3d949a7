#pragma once

#include <array>
#include <csignal>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace crumple::testing {

/// A child process whose standard output the test reads. It is killed if the test ends first.
class Process {
public:
    struct Result {
        /// -1 if a signal ended it.
        int exit_code = -1;
        std::string output;
    };

    explicit Process(std::vector<std::string> arguments) {
        std::vector<char*> pointers;
        pointers.reserve(arguments.size() + 1);
        for (std::string& argument : arguments) {
            pointers.push_back(argument.data());
        }
        pointers.push_back(nullptr);
        std::array<int, 2> ends{};
        if (pipe2(ends.data(), O_CLOEXEC) != 0) {
            throw std::runtime_error("cannot make a pipe");
        }
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
        const int failure = posix_spawn(&id_, pointers[0], &actions, nullptr, pointers.data(), environ);
        posix_spawn_file_actions_destroy(&actions);
        close(ends[1]);
        output_ = ends[0];
        if (failure != 0) {
            throw std::runtime_error("cannot start " + arguments[0]);
        }
    }
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process() {
        stop(SIGKILL);
        close(output_);
    }

    /// With its newline. Empty at the end.
    std::string read_line() const {
        std::string line;
        for (char c = 0; c != '\n' && read(output_, &c, 1) == 1;) {
            line += c;
        }
        return line;
    }

    Result wait() {
        Result result;
        for (std::string line; !(line = read_line()).empty();) {
            result.output += line;
        }
        int status = 0;
        waitpid(std::exchange(id_, 0), &status, 0);
        result.exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
        return result;
    }

    void signal(int number) const {
        if (id_ != 0) kill(id_, number);
    }

    Result stop(int number) {
        // To kill and waitpid, 0 means every process of this one's group.
        if (id_ == 0) return {};
        signal(number);
        return wait();
    }

private:
    pid_t id_ = 0;
    int output_ = -1;
};

}  // namespace crumple::testing
