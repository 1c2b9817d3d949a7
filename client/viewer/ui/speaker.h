#pragma once

#include <cstdint>

#include "client/viewer/session/session.h"
#include "client/viewer/sound/soundscape.h"

namespace crumple::viewer {

/// Plays a session's sound through SDL, which must be running for as long as this lasts.
class Speaker {
public:
    /// If there is no audio device it says so once, and does nothing more.
    explicit Speaker(const Session& session);
    Speaker(const Speaker&) = delete;
    Speaker& operator=(const Speaker&) = delete;
    ~Speaker();

    /// After each of the session's updates.
    void update(const Session& session, float seconds);

private:
    Soundscape soundscape_;
    std::uint32_t world_number_ = 0;
    /// SDL's thread uses it, so any other locks the device first.
    Mixer mixer_;
    /// 0 for none.
    std::uint32_t device_ = 0;
};

}  // namespace crumple::viewer
