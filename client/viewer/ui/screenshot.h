#pragma once

#include "client/viewer/session/session.h"

namespace crumple::viewer {

/// Brings the session to the tick that its settings ask for, and writes the picture. For a log, the same settings give
/// the same picture. Throws InputError, or std::runtime_error if a live session fails.
void take_screenshot(Session& session);

}  // namespace crumple::viewer
