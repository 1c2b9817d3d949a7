#include <algorithm>
#include <exception>
#include <map>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "tests/conformance/conformance.h"
#include "tests/support/random_scene.h"

namespace crumple::testing {
namespace {

constexpr std::string_view kUsage = R"(Usage: conformance COMMAND

  record FOLDER COUNT        Write the logs of sandbox and of COUNT random scenes
  record-large FOLDER        Write those of a derby and of many piles
  check FOLDER THREADS SIMD  Compare every tick of its logs. SIMD is auto, 8, 4 (lanes at most) or scalar
  bake                       Print the digests of the built-in scenes
  scene SEED                 Print a random scene
)";

int check(const std::filesystem::path& folder, int threads, const std::string& simd) {
    using sim::Simd;
    const std::map<std::string, Simd> choices = {
        {"auto", Simd::kAuto}, {"8", Simd::kUpTo8Lanes}, {"4", Simd::kUpTo4Lanes}, {"scalar", Simd::kScalar}};
    const sim::Execution execution{threads, choices.at(simd)};
    int logs = 0;
    int faults = 0;
    for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(folder)) {
        if (entry.path().extension() != ".crlog") continue;
        ++logs;
        if (const std::string difference = first_difference(entry.path(), execution); !difference.empty()) {
            fmt::print("{}: {}\n", entry.path().string(), difference);
            ++faults;
        }
    }
    fmt::print("{} of {} logs are the same with {} on {} threads\n", logs - faults, logs,
               sim::instruction_set(execution.simd), threads);
    return logs > 0 && faults == 0 ? 0 : 1;
}

int run(const std::vector<std::string>& words) {
    const auto is = [&](std::string_view command, std::size_t arguments) {
        return words.size() == arguments + 1 && words.front() == command;
    };
    if (is("check", 3)) return check(words[1], std::stoi(words[2]), words[3]);
    if (is("record", 2)) {
        record_corpus(words[1], std::stoi(words[2]));
    } else if (is("record-large", 1)) {
        record_large_scenes(words[1]);
    } else if (is("bake", 0)) {
        fmt::print("{}", baked_digests());
    } else if (is("scene", 1)) {
        fmt::print("{}", random_scene(std::stoull(words[1])));
    } else {
        fmt::print(stderr, "{}", kUsage);
        return 2;
    }
    return 0;
}

}  // namespace
}  // namespace crumple::testing

int main(int argc, char** argv) {
    try {
        return crumple::testing::run({argv + 1, argv + argc});
    } catch (const std::exception& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 2;
    }
}
