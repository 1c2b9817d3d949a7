// `new` and `test`.
#include <fmt/core.h>

#include "cli/command.h"
#include "cli/printing.h"
#include "content/built_in/built_in.h"
#include "content/scene/scene_schema.h"
#include "content/text/files.h"
#include "content/text/text.h"
#include "server/offline/lua_tests.h"
#include "server/platform/output_file.h"

namespace crumple::cli {
namespace {

class NewCommand final : public Command {
public:
    void declare(Options& options) override {
        options.text("NAME", folder_, "A folder to make, or one that is empty").required();
        options.flag("--editor-files", editor_files_only_, "Only bring an existing game's .crumple folder up to date");
        options.paragraph(
            "It writes a scene, a script and a test, and files with which editors complete and check them.");
        options.example("crumple new mygame", "Then: crumple play mygame/game.toml --bots 3");
    }

    ExitCode run() override {
        const std::filesystem::path folder = content::resolve_path({}, folder_);
        std::error_code error;
        if (folder_.empty()) throw InputError("NAME must not be empty");
        if (!editor_files_only_ && exists(folder, error) && !(is_directory(folder, error) && is_empty(folder, error))) {
            throw content::file_error(folder, "is there already, and is not an empty folder");
        }
        create_directories(folder / ".crumple", error);
        if (error) throw content::file_error(folder, "cannot be made: " + error.message());
        write(folder / ".crumple/types.lua", built_in("api", "types"));
        write(folder / ".crumple/scene.schema.json", content::scene_schema());
        if (editor_files_only_) return ExitCode::kSuccess;
        write(folder / ".luarc.json", built_in("new_game", "luarc"));
        write(folder / "game.toml", built_in("new_game", "scene"));
        write(folder / "game.lua", built_in("new_game", "script"));
        write(folder / "test.lua", built_in("new_game", "test"));
        print_result(
            fmt::format("Wrote a game. To play it, and to test it:\n  crumple play {0}/game.toml --bots 3\n  crumple "
                        "test {0}/test.lua",
                        content::printable(folder_)));
        return ExitCode::kSuccess;
    }

private:
    static std::string_view built_in(std::string_view folder, std::string_view name) {
        return content::built_in_text(folder, name).value_or("");
    }

    static void write(const std::filesystem::path& path, std::string_view text) {
        server::WholeFile file(path);
        file.file().write(text);
        file.commit();
    }

    std::string folder_;
    bool editor_files_only_ = false;
};

class TestCommand final : public Command {
public:
    void declare(Options& options) override {
        options.texts("FILE...", files_, "Lua files whose test_ functions step a game with pretend players").required();
        options.paragraph(
            "It needs no network and no clock. A test fails at an error, its own or the game's script's.");
        options.example("crumple test mygame/test.lua", "Exits with 1 if a test fails");
    }

    ExitCode run() override {
        int passed = 0;
        int failed = 0;
        const auto on_result = [&](const std::string& name, const std::optional<std::string>& error) {
            ++(error ? failed : passed);
            print_result(error ? fmt::format("FAILED {}: {}", name, *error) : "passed " + name);
        };
        for (const std::string& file : files_) {
            server::run_lua_tests(content::resolve_path({}, file),
                                  {on_result, [](const std::string& line) { print_result("  " + line); }});
        }
        print_result(fmt::format("{} passed, {} failed", passed, failed));
        return failed == 0 ? ExitCode::kSuccess : ExitCode::kCheckFailed;
    }

private:
    std::vector<std::string> files_;
};

}  // namespace

std::unique_ptr<Command> make_new_command() { return std::make_unique<NewCommand>(); }

std::unique_ptr<Command> make_test_command() { return std::make_unique<TestCommand>(); }

}  // namespace crumple::cli
