#pragma once

#include "server/config/options.h"

namespace crumple::cli {

// They live in the server library, so that a game's own server has the options of `crumple serve`.
using server::Option;
using server::Options;

}  // namespace crumple::cli
