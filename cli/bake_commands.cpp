// `fracture` and `bake`.
#include <algorithm>
#include <map>
#include <optional>

#include <fmt/core.h>

#include "cli/command.h"
#include "cli/printing.h"
#include "content/breakables/baked_file.h"
#include "content/fracture/voronoi.h"
#include "content/looks/glb_writer.h"
#include "content/scene/load_scene.h"
#include "content/text/files.h"
#include "content/text/text.h"
#include "protocol/assets/asset_pack.h"
#include "protocol/codec/flat.h"
#include "server/platform/output_file.h"

namespace crumple::cli {
namespace {

class FractureCommand final : public Command {
public:
    void declare(Options& options) override {
        using content::FractureOptions;
        options.text("MODEL", texts_["mesh"], "A glTF, GLB or OBJ file").required();
        options.text("-o,--output FILE", output_, "The baked type; or, if it ends in .glb, only the GLB").required();
        options.text("--glb FILE", glb_, "Also write a GLB with a named node for each piece");
        options.integer("--pieces N", pieces_, 1, FractureOptions::kMaxPieces, "A target: slivers join a neighbour");
        options.text("--pattern NAME", texts_["pattern"] = "uniform", "uniform, clustered, radial, splinter or brick");
        options.text("--focus X,Y,Z", focus_, "The centre of the radial pattern or the first cluster, in metres");
        options.integer("--seed N", seed_, 0, INT64_MAX, "Another seed gives other pieces");
        options.integer("--levels N", levels_, 1, FractureOptions::kMaxLevels, "Over 1, it breaks into chunks first");
        options.text("--material NAME", texts_["material"] = "brick", "brick, concrete, wood or glass");
        options.number("--scale N", numbers_["scale"] = 1, 1e-6, 1e6, "Metres for each unit of the file");
        options.text("--up AXIS", texts_["up"] = "y", "The file's axis that points up, such as z or -y");
        options.text("--forward AXIS", texts_["forward"], "The file's axis that becomes +Z");
        options.text("--scene NAME", texts_["scene"], "One of a glTF file's scenes");
        options.text("--node NAME", texts_["node"], "Take only this node, with those under it");
        options.flag("--recentre", recentre_, "Move the origin to the middle of the base");
        options.number("--shell METRES", numbers_["shell"], 0.002, 10, "Make it hollow, with walls this thick");
        options.integer("--hulls N", hulls_, 1, 256, "Add fewer than N convex hulls to one for each piece");
        options.text("--interior-colour #RRGGBB", texts_["interior_colour"], "The colour of cut faces");
        options.text("--interior-material NAME", texts_["interior_material"], "One of the model's, for cut faces");
        options.text("--interior-texture FILE", texts_["interior_texture"], "An image for cut faces");
        options.number("--interior-tile METRES", numbers_["interior_tile"] = 1, 0.01, 1000, "The size of that image");
        options.json(json_);
        options.paragraph(
            "The mesh may be concave, open, flat or in many parts. A scene uses the result as `type = \"FILE\"` in a "
            "[[breakable]]. A failure leaves the output files as they were.");
        options.example("crumple fracture statue.glb --pieces 40 --material concrete -o statue.crtype", "Bakes a type");
        options.example("crumple fracture hut.obj --scale 0.01 --up z --shell 0.2 --pieces 150 --levels 2 -o hut.glb",
                        "Cuts a hollow hut, modelled in centimetres, into chunks and pieces to look at in an editor");
    }

    ExitCode run() override {
        if (glb_.empty() && content::lower_case(output_).ends_with(".glb")) std::swap(glb_, output_);
        check_outputs();
        // Opening these first spares the wait when a folder is missing.
        std::optional<server::WholeFile> type_file;
        std::optional<server::WholeFile> glb_file;
        if (!output_.empty()) type_file.emplace(output_);
        if (!glb_.empty()) glb_file.emplace(glb_);

        const content::BakedFile baked = content::bake_model(request());
        for (const std::string& warning : baked.warnings) print_warning(warning);
        const sim::Blueprint blueprint(baked.file.type);
        if (type_file) type_file->file().write(protocol::write_type_file(baked.file));
        if (glb_file) {
            const std::string name = std::filesystem::path(texts_["mesh"]).stem().string();
            glb_file->file().write(content::write_glb(blueprint, baked.file.look, name));
        }
        if (type_file) type_file->commit();
        if (glb_file) glb_file->commit();
        report(blueprint, baked.file.look);
        return ExitCode::kSuccess;
    }

private:
    void check_outputs() {
        if (output_ == "-" || glb_ == "-") throw InputError("an output must be a file, since the summary is printed");
        for (const std::string& path : {output_, glb_}) {
            if (!path.empty() && server::is_same_file(path, texts_["mesh"])) {
                throw InputError(fmt::format("{} is the model; write to another file", content::printable(path)));
            }
        }
        if (!output_.empty() && !glb_.empty() && server::is_same_file(output_, glb_)) {
            throw InputError("--output and --glb must be different files");
        }
    }

    // The options as the keys that a scene has for them.
    content::Document request() const {
        content::Value table{content::Value::Table{}};
        for (const auto& [key, text] : texts_) {
            if (!text.empty()) table.set(key, {text});
        }
        for (const auto& [key, number] : numbers_) {
            if (number > 0) table.set(key, {number});
        }
        table.set("pieces", {pieces_});
        table.set("seed", {seed_});
        table.set("levels", {levels_});
        if (hulls_ > 0) table.set("hulls", {hulls_});
        if (recentre_) table.set("recentre", {true});
        if (!focus_.empty()) table.set("focus", content::parse_json("[" + focus_ + "]", "--focus"));
        return {"fracture", {}, std::move(table)};
    }

    void report(const sim::Blueprint& blueprint, const protocol::Look& look) const {
        const std::vector<sim::GroupIndex> groups = blueprint.subtree(0);
        const auto pieces = std::ranges::count_if(groups, [&](auto group) { return blueprint.node(group).is_solid(); });
        std::size_t hulls = 0;
        for (const sim::GroupIndex group : groups) hulls += blueprint.node(group).shapes.size();
        std::size_t triangles = 0;
        for (const protocol::LookMesh& mesh : look.meshes) triangles += mesh.indices.size() / 3;
        const double mass = content::to_double(blueprint.moments_of(groups).mass);
        const content::Vec3d size = content::to_double(blueprint.type().bounds.size());
        if (2 * pieces < pieces_) print_warning("most pieces would be under 2.5 cm or slivers; does it need --scale?");
        if (!json_) {
            print_result(fmt::format("{}: {} pieces in {} hulls, {} triangles, {:.3g} x {:.3g} x {:.3g} m, {:.6g} kg",
                                     content::printable(output_.empty() ? glb_ : output_), pieces, hulls, triangles,
                                     size.x, size.y, size.z, mass));
            return;
        }
        JsonWriter json;
        json.begin_object().field("pieces", pieces).field("chunks", std::ssize(groups) - pieces - 1);
        json.field("hulls", hulls).field("bonds", blueprint.type().bonds.size()).field("triangles", triangles);
        json.field("mass", mass).key("size").begin_array().value(size.x).value(size.y).value(size.z).end_array();
        print_json(json.end_object());
    }

    /// By their keys. An empty text and a zero are left out.
    std::map<std::string, std::string> texts_;
    std::map<std::string, double> numbers_;
    std::int64_t pieces_ = content::FractureOptions{}.pieces;
    std::int64_t seed_ = 0;
    std::int64_t levels_ = 1;
    std::int64_t hulls_ = 0;
    std::string focus_;
    std::string output_;
    std::string glb_;
    bool recentre_ = false;
    bool json_ = false;
};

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
                throw content::file_error(output_, "is a scene, and would be overwritten");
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

std::unique_ptr<Command> make_fracture_command() { return std::make_unique<FractureCommand>(); }

std::unique_ptr<Command> make_bake_command() { return std::make_unique<BakeCommand>(); }

}  // namespace crumple::cli
