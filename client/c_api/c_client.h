#pragma once

#include "crumple/c_api.h"
#include "crumple/client.h"

struct crumple_client {  // NOLINT(readability-identifier-naming): C names it
    crumple::Client client;
    /// Why it has ended, if that was an exception. Keeping this must need no memory.
    std::array<char, 256> failure{};
};
