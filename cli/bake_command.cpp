#include "cli/bake_command.h"

#include <fmt/core.h>

#include "cli/printing.h"
#include "content/scene/load_scene.h"
#include "content/text/files.h"
#include "protocol/assets/asset_pack.h"
#include "protocol/codec/flat.h"
#include "server/replay/log_file.h"
#include "server/replay/output_file.h"

namespace crumple::cli {
namespace {

class BakeCommand final : public Command {
public:
    void declare(Options& options) override {
        options.texts("SCENE...", scenes_, "TOML files, or the names of built-in scenes").required();
        options.text("-o,--output FILE", output_, "The pack to write").required();
        options.flag("--no-looks", no_looks_, "Leave out meshes and images, for a game that has its own art");
        options.json(json_);
        options.paragraph("A client that is given the pack downloads only what it lacks, so an old pack is safe.");
        options.example("crumple bake town.toml arena.toml -o game.crpack", "One pack for both scenes");
    }

    ExitCode run() override {
        if (output_ == "-") throw InputError("--output needs a file, not standard output");
        protocol::LookSet all;
        for (const std::string& scene : scenes_) {
            if (content::file_exists(scene) && server::is_same_file(output_, scene)) {
                throw server::file_error(output_, "is a scene, and would be overwritten");
            }
            const content::LoadedScene loaded = content::load_scene(scene);
            for (const std::string& warning : loaded.warnings) print_warning(warning);
            protocol::LookSet assets;
            for (const sim::Asset& asset : loaded.scene.assets) {
                assets.blobs.push_back(protocol::make_blob(protocol::encode(asset)));
            }
            all.merge(assets);
            if (!no_looks_) all.merge(loaded.looks);
        }
        const std::size_t count = all.blobs.size();
        const protocol::Bytes pack = protocol::write_pack({std::move(all.blobs)});
        server::WholeFile whole(output_);
        whole.file().write(pack);
        whole.commit();
        if (json_) {
            print_json(JsonWriter().begin_object().field("blobs", count).field("bytes", pack.size()).end_object());
        } else {
            print_result(fmt::format("{}: {} assets, looks and images, {}", output_, count, size_text(pack.size())));
        }
        return ExitCode::kSuccess;
    }

private:
    std::vector<std::string> scenes_;
    std::string output_;
    bool no_looks_ = false;
    bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_bake_command() { return std::make_unique<BakeCommand>(); }

}  // namespace crumple::cli
