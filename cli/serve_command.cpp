#include "cli/serve_command.h"

#include "server/runtime/serve.h"

namespace crumple::cli {
namespace {

class ServeCommand : public Command {
public:
    void declare(Options& options) override {
        config_.declare(options);
        options.example("crumple serve derby --open", "Host the derby for this machine");
        options.example(
            "crumple serve arena.toml --open --listen 0.0.0.0:7777 --http 0.0.0.0:8080 --public-address "
            "192.0.2.10:7777",
            "Host a scene of your own for a network");
    }

    ExitCode run() override {
        return server::serve_until_stopped(config_) ? ExitCode::kSuccess : ExitCode::kCheckFailed;
    }

private:
    server::ServeConfig config_;
};

}  // namespace

std::unique_ptr<Command> make_serve_command() { return std::make_unique<ServeCommand>(); }

}  // namespace crumple::cli
