#pragma once

#include "tests/server/operating/support.h"
#include "tests/support/process.h"

namespace crumple::server {

/// A real server process. It has the same UDP port each time that it is started.
class Program : public ::testing::Test {
protected:
    void launch(const std::vector<std::string>& flags = {}) {
        std::vector<std::string> words = launcher;
        const std::vector<std::string> usual = {scratch.write("pit.toml", scene),
                                                "--data",
                                                data,
                                                "--listen",
                                                udp,
                                                "--http",
                                                "127.0.0.1:0",
                                                "--admin-token-file",
                                                scratch.write("token", kAdminToken)};
        for (const auto& part : {program, usual, flags}) words.insert(words.end(), part.begin(), part.end());
        process.emplace(words);
    }

    void wait_until_open() {
        std::string line = process->read_line();
        while (line.starts_with('{')) line = process->read_line();
        std::string skipped;
        std::istringstream(line) >> skipped >> skipped >> udp >> skipped >> admin.url;
        ASSERT_THAT(udp, StartsWith("udp://")) << line;
        udp.erase(0, udp.find("127"));
    }

    void serve(const std::vector<std::string>& flags = {}) {
        launch(flags);
        wait_until_open();
    }

    content::Scratch scratch;
    std::filesystem::path data = scratch.folder() / "data";
    std::string scene = pit_scene;
    std::vector<std::string> launcher;
    std::vector<std::string> program = {CRUMPLE_PROGRAM, "serve"};
    std::string udp = "127.0.0.1:0";
    Admin admin;
    std::optional<testing::Process> process;
};

}  // namespace crumple::server
