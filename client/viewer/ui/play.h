#pragma once

#include "client/viewer/session/session.h"
#include "client/viewer/ui/window.h"

namespace crumple::viewer {

/// Shows the session in the window, until the player closes that or `crumple` closes the channel.
void play(Session& session, const Window& window);

}  // namespace crumple::viewer
