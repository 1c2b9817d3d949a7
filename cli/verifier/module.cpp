// `crumple replay verify` as a WebAssembly module, for client/web/src/verifier_worker.ts.

#include <nlohmann/json.hpp>

#include "server/replay/verify.h"

namespace crumple::cli {

/// Tells `on_progress` the bytes read after each tick, and `on_result` a `Verification` in JSON.
extern "C" void crumple_verify_file(const char* file, void (*on_progress)(double), void (*on_result)(const char*)) {
    const server::Verification result =
        server::verify_log(file, {}, [&](std::uint64_t bytes) { on_progress(static_cast<double>(bytes)); });
    const nlohmann::json json{{"verdict", name_of(result.verdict)},     {"problem", result.problem},
                              {"firstTick", result.first_tick},         {"lastTick", result.last_tick},
                              {"hash", server::hash_text(result.hash)}, {"cutOff", result.cut_off}};
    on_result(json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace).c_str());
}

}  // namespace crumple::cli
