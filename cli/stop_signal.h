#pragma once

#include "server/runtime/stop_signal.h"

namespace crumple::cli {

using server::catch_stop_signals;
using server::stop_requested;

}  // namespace crumple::cli
