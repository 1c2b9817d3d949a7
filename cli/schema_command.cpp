#include "cli/schema_command.h"

#include <cstdio>

#include "protocol/schemas/published.h"

namespace crumple::cli {
namespace {

class SchemaCommand final : public Command {
public:
    void declare(Options& options) override {
        options.example("crumple schema > crumple.fbs && flatc --python crumple.fbs",
                        "Generates Python readers for the records in logs and messages");
    }

    ExitCode run() override {
        std::fputs(protocol::published_schema().c_str(), stdout);
        return ExitCode::kSuccess;
    }
};

}  // namespace

std::unique_ptr<Command> make_schema_command() { return std::make_unique<SchemaCommand>(); }

}  // namespace crumple::cli
