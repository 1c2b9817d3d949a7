#include "client/viewer/ui/screenshot.h"

#include <chrono>
#include <thread>

#include "client/viewer/render/images.h"
#include "client/viewer/ui/interface.h"
#include "client/viewer/ui/session_renderer.h"

namespace crumple::viewer {
namespace {

/// Effects are not recorded, so they run for this long first: cloth fills, dust rises and shards fall.
constexpr int kRunUpSeconds = 4;
constexpr int kLiveRunUpSeconds = 1;
constexpr int kLongestWaitSeconds = 60;
constexpr float kFrameSeconds = 1.0F / 60;

void run_up_replay(Session& session) {
    Playback& playback = *session.playback;
    const std::int64_t tick = session.settings.tick.value_or(playback.first_tick());
    playback.seek(static_cast<double>(tick - kRunUpSeconds * playback.view().tick_rate()));
    playback.set_paused(true);
    while (playback.view().tick() < static_cast<double>(tick)) playback.step(1);
    session.update(0);
}

void wait_for_live_tick(Session& session) {
    std::optional<double> wanted;
    while (!wanted || session.view()->tick() < *wanted) {
        std::this_thread::sleep_for(std::chrono::duration<float>(kFrameSeconds));
        session.update(kFrameSeconds);
        if (session.channel.is_closed()) throw std::runtime_error("stopped before the picture was taken");
        if (!session.client) continue;
        if (session.client->status() == ClientStatus::kEnded) throw std::runtime_error(session.client->end_reason());
        if (wanted || session.view() == nullptr) continue;

        const View& view = *session.view();
        const auto now = static_cast<std::int64_t>(view.tick());
        const std::int64_t latest = now + kLongestWaitSeconds * view.tick_rate();
        wanted = static_cast<double>(session.settings.tick.value_or(now + kLiveRunUpSeconds * view.tick_rate()));
        if (*wanted < static_cast<double>(now) || *wanted > static_cast<double>(latest)) {
            throw InputError("--tick must be within the session's next minute, from " + std::to_string(now) + " to " +
                             std::to_string(latest) + "; for an earlier tick, view its log");
        }
    }
}

}  // namespace

void take_screenshot(Session& session) {
    session.playback ? run_up_replay(session) : wait_for_live_tick(session);
    const ViewSettings& settings = session.settings;
    const glm::ivec2 size(settings.size[0], settings.size[1]);
    if (const View* view = session.view()) {
        // Terrain takes its detail from the viewpoint of the update before.
        view->effects().set_viewpoint(Viewpoint{to_array(session.camera.lens(size).eye)});
        session.update(0);
    }
    SessionRenderer renderer(settings.quality != Quality::kLow);
    renderer.draw(session, session.camera.lens(size));
    if (settings.panels) {
        Interface interface;
        // Panels take their size from the frames before.
        for (int frame = 0; frame < 3; ++frame) interface.lay_out(session, size, kFrameSeconds);
        interface.draw(size);
    }
    save_picture(settings.screenshot, size.x, size.y);
}

}  // namespace crumple::viewer
