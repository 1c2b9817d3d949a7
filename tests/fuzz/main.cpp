// One libFuzzer program for every reader. scripts/fuzz.py runs it.
// Usage: fuzzer --target=NAME [LIBFUZZER'S ARGUMENTS], or fuzzer --write-seeds=FOLDER
#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include <fmt/core.h>

#include "crumple/error.h"
#include "tests/fuzz/target.h"

namespace crumple::fuzz {
namespace {

Target chosen;

std::vector<Target> all_targets() {
    std::vector<Target> targets = file_targets();
    std::ranges::copy(model_targets(), std::back_inserter(targets));
    std::ranges::copy(network_targets(), std::back_inserter(targets));
    return targets;
}

/// A seed that is refused would leave its fuzzer at the door, so that fails.
void write_seeds(const std::filesystem::path& folder) {
    for (const Target& target : all_targets()) {
        std::filesystem::create_directories(folder / target.name);
        int number = 0;
        for (const Bytes& seed : target.seeds()) {
            if (!target.run(seed)) throw std::logic_error(fmt::format("{} refuses its seed {}", target.name, number));
            std::ofstream(folder / target.name / fmt::format("seed{}", number++), std::ios::binary)
                .write(reinterpret_cast<const char*>(seed.data()), std::ssize(seed));
        }
        fmt::print("{}\n", target.name);
    }
}

void initialise(std::span<char*> arguments) {
    for (const std::string_view argument : arguments) {
        if (constexpr std::string_view kSeeds = "--write-seeds="; argument.starts_with(kSeeds)) {
            write_seeds(argument.substr(kSeeds.size()));
            std::exit(0);
        }
        for (const Target& target : all_targets()) {
            if (argument == fmt::format("--target={}", target.name)) chosen = target;
        }
    }
    if (chosen.run != nullptr) return;
    fmt::print(stderr, "Give --target=NAME, or --write-seeds=FOLDER, which lists the names.\n");
    std::exit(2);
}

}  // namespace
}  // namespace crumple::fuzz

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
    crumple::fuzz::initialise({*arguments, static_cast<std::size_t>(*count)});
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    try {
        crumple::fuzz::chosen.run({data, size});
    } catch (const crumple::InputError&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer
    }
    return 0;
}
// NOLINTEND(readability-identifier-naming)
