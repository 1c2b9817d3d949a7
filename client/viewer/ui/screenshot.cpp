#include "client/viewer/ui/screenshot.h"

#include <chrono>
#include <filesystem>
#include <optional>
#include <thread>
#include <vector>

#include <fmt/core.h>

#include "client/viewer/render/images.h"
#include "client/viewer/sound/soundscape.h"
#include "client/viewer/sound/wav_file.h"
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

void check_frames(const Session& session) {
    const ViewSettings& settings = session.settings;
    if (!session.playback) throw InputError("--frames needs a log or a scene, not a live session");
    const std::int64_t last = settings.tick.value_or(session.playback->first_tick()) + settings.ticks_of_frames();
    if (last > session.playback->last_tick()) {
        throw InputError(fmt::format("--frames: the last would be of tick {}, and the log ends at tick {}", last,
                                     session.playback->last_tick()));
    }
}

std::string frame_file(const std::filesystem::path& name, std::int64_t frame) {
    return (name.parent_path() / fmt::format("{}-{:05}{}", name.stem().string(), frame, name.extension().string()))
        .string();
}

/// The sound that goes with a film.
class SoundTrack {
public:
    explicit SoundTrack(const Session& session)
        : tick_rate_(session.view()->tick_rate()),
          mixer_(session.settings.loudness()),
          file_(session.settings.sound, frames_in(session.settings.ticks_of_frames())) {}

    /// Writes the tick that has just been played.
    void add_tick(const Session& session) {
        mixer_.take(soundscape_.listen(session.view(), session.camera.lens({}), 1.0 / tick_rate_));
        samples_.resize(2 * static_cast<std::size_t>(frames_in(ticks_ + 1) - frames_in(ticks_)));
        ++ticks_;
        mixer_.render(samples_);
        file_.write(samples_);
    }

    void close() { file_.close(); }

private:
    std::int64_t frames_in(std::int64_t ticks) const { return ticks * kSampleRate / tick_rate_; }

    int tick_rate_;
    std::int64_t ticks_ = 0;
    Soundscape soundscape_;
    Mixer mixer_;
    WavFile file_;
    std::vector<float> samples_;
};

/// Tick by tick, so that effects and the camera move as they would in a window.
void play_on(Session& session, std::int64_t ticks, std::optional<SoundTrack>& sound) {
    for (std::int64_t i = 0; i < ticks; ++i) {
        session.playback->step(1);
        session.camera.update(*session.view(), 1 / static_cast<float>(session.view()->tick_rate()));
        if (sound) sound->add_tick(session);
    }
}

}  // namespace

void take_screenshot(Session& session) {
    const ViewSettings& settings = session.settings;
    if (settings.frames) check_frames(session);
    session.playback ? run_up_replay(session) : wait_for_live_tick(session);
    const glm::ivec2 size(settings.size[0], settings.size[1]);
    if (const View* view = session.view()) {
        // Terrain takes its detail from the viewpoint of the update before.
        view->effects().set_viewpoint(Viewpoint{to_array(session.camera.lens(size).eye)});
        session.update(0);
    }
    SessionRenderer renderer(settings.quality != Quality::kLow);
    std::optional<Interface> interface;
    if (settings.panels) interface.emplace();
    std::optional<SoundTrack> sound;
    if (settings.frames && !settings.sound.empty()) sound.emplace(session);
    for (std::int64_t frame = 0; frame < settings.frames.value_or(1); ++frame) {
        if (frame > 0) {
            while (session.channel.receive()) {
            }
            if (session.channel.is_closed()) throw std::runtime_error("stopped before the last picture was taken");
            play_on(session, settings.every, sound);
        }
        renderer.draw(session, session.camera.lens(size));
        if (interface) {
            // Panels take their size from the frames before.
            for (int pass = 0; pass < 3; ++pass) interface->lay_out(session, size, kFrameSeconds);
            interface->draw(size);
        }
        save_picture(settings.frames ? frame_file(settings.screenshot, frame) : settings.screenshot, size.x, size.y);
    }
    if (sound) sound->close();
}

}  // namespace crumple::viewer
