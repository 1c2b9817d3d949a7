#include "tests/conformance/conformance.h"

#include <fstream>

#include <fmt/core.h>

#include "content/built_in/built_in.h"
#include "protocol/codec/flat.h"
#include "protocol/log/log_reader.h"
#include "sim/world/snapshot.h"
#include "tests/support/checked_step.h"
#include "tests/support/random_scene.h"
#include "tests/support/scripted_world.h"

namespace crumple::testing {
namespace {

void record(const std::filesystem::path& folder, const std::string& name, const sim::Scene& scene, sim::Tick ticks) {
    std::filesystem::create_directories(folder);
    const protocol::Bytes log = record_log(scene, ticks);
    std::ofstream file(folder / (name + ".crlog"), std::ios::binary);
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file.write(reinterpret_cast<const char*>(log.data()), std::ssize(log));
}

sim::Scene driven_derby() {
    std::string text(*content::built_in_text("scenes", "derby"));
    const sim::Scene parked = load_text(text).scene;
    for (const sim::EntityId seat : parked.seats) {
        text += fmt::format("\n[[command]]\ntick = 0\ndrive = {{ target = '{}', throttle = 1 }}\n",
                            parked.entities[static_cast<std::size_t>(seat)].name);
    }
    return load_text(text).scene;
}

/// Many small islands, and one that is large enough for threads to share.
sim::Scene piles() {
    std::string text =
        "[[body]]\nname = 'ground'\nmotion = 'static'\nshape.box = [999, 1, 999]\nposition = [0, -0.5, 0]\n";
    for (int pile = 0; pile < 30; ++pile) {
        const int base = pile == 0 ? 36 : 6;
        for (int row = 0; row < base; ++row) {
            for (int column = 0; column < base - row; ++column) {
                text += fmt::format("[[body]]\nname = '{} {} {}'\nshape.box = [1, 1, 1]\nposition = [{}, {}, {}]\n",
                                    pile, row, column, column + 0.5 * row, row + 0.5, 3 * pile);
            }
        }
    }
    return load_text(text +
                     "[[command]]\ntick = 5\nexplode = { position = [3, 1, 1.5], outer_radius = 9, impulse = 9000 }")
        .scene;
}

}  // namespace

void record_corpus(const std::filesystem::path& folder, int random_scenes) {
    record(folder, "sandbox", content::load_scene("sandbox").scene, 620);
    for (int seed = 0; seed < random_scenes; ++seed)
        record(folder, fmt::format("random_{}", seed), load_random_scene(seed), kRandomSceneTicks);
}

void record_large_scenes(const std::filesystem::path& folder) {
    record(folder, "derby", driven_derby(), 360);
    record(folder, "piles", piles(), 20);
}

std::string first_difference(const std::filesystem::path& log, const sim::Execution& execution) {
    std::ifstream stream(log, std::ios::binary);
    protocol::LogReader reader(stream, protocol::LogReader::Track::kFollow);
    if (!reader.is_this_revision()) return fmt::format("it is of simulation revision {}", reader.header().revision);
    sim::World world(reader.snapshot(), execution);
    for (;; sim::checked_step(world, reader.commands())) {
        if (world.hash() != reader.hash()) return fmt::format("the hash differs at tick {}", reader.tick());
        if (reader.has_snapshot() && protocol::encode(reader.snapshot()) != protocol::encode(world.snapshot()))
            return fmt::format("the snapshot differs at tick {}", reader.tick());
        if (!reader.advance()) break;
    }
    if (reader.structure().checksum() != world.structure().checksum()) return "the state track ends differently";
    return reader.is_cut_off() ? "it is cut off" : "";
}

std::string baked_digests() {
    std::string lines;
    for (const std::string_view name : content::built_in_names("scenes")) {
        content::LoadedScene loaded = content::load_scene(name);
        // A digest names a blob's content, whatever zstd's version makes of it.
        for (protocol::Blob& blob : loaded.looks.blobs) blob.compressed.clear();
        lines += fmt::format("{} {} {}\n", name, to_hex(protocol::digest_of(protocol::encode(loaded.scene))),
                             to_hex(protocol::digest_of(protocol::encode(loaded.looks))));
    }
    return lines;
}

}  // namespace crumple::testing
