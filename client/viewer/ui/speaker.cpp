#include "client/viewer/ui/speaker.h"

#include <cstdio>
#include <utility>

#include <SDL.h>
#include <fcntl.h>
#include <unistd.h>

namespace crumple::viewer {
namespace {

/// While this lasts, standard error goes nowhere. ALSA fills it with a dozen lines when it finds no card.
class QuietErrors {
public:
    QuietErrors() {
        const int nowhere = saved_ < 0 ? -1 : open("/dev/null", O_WRONLY | O_CLOEXEC);
        if (nowhere < 0) return;
        dup2(nowhere, STDERR_FILENO);
        close(nowhere);
    }
    QuietErrors(const QuietErrors&) = delete;
    QuietErrors& operator=(const QuietErrors&) = delete;
    ~QuietErrors() {
        if (saved_ < 0) return;
        dup2(saved_, STDERR_FILENO);
        close(saved_);
    }

private:
    int saved_ = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
};

void fill_audio(void* mixer, Uint8* bytes, int size) {
    static_cast<Mixer*>(mixer)->render(
        {reinterpret_cast<float*>(bytes), static_cast<std::size_t>(size) / sizeof(float)});
}

SDL_AudioDeviceID open_audio(Mixer& mixer) {
    const QuietErrors quiet;
    // About 11 ms at a time. SDL converts it to whatever the device takes.
    const SDL_AudioSpec wanted{.freq = kSampleRate,
                               .format = AUDIO_F32SYS,
                               .channels = 2,
                               .samples = 512,
                               .callback = fill_audio,
                               .userdata = &mixer};
    return SDL_InitSubSystem(SDL_INIT_AUDIO) == 0 ? SDL_OpenAudioDevice(nullptr, 0, &wanted, nullptr, 0) : 0;
}

}  // namespace

Speaker::Speaker(const Session& session) : mixer_(session.settings.loudness()), device_(open_audio(mixer_)) {
    if (device_ == 0) {
        std::fputs("There is no audio device, so the viewer plays no sound.\n", stderr);
    } else {
        SDL_PauseAudioDevice(device_, 0);
    }
}

Speaker::~Speaker() {
    if (device_ != 0) SDL_CloseAudioDevice(device_);
}

void Speaker::update(const Session& session, float seconds) {
    if (device_ == 0) return;
    const bool is_new = std::exchange(world_number_, session.world_number()) != session.world_number();
    const bool is_paused = session.playback && session.playback->paused();
    const SoundFrame& frame =
        soundscape_.listen(is_new || is_paused ? nullptr : session.view(), session.camera.lens({}),
                           double{seconds} * (session.playback ? session.playback->speed() : 1));
    SDL_LockAudioDevice(device_);
    mixer_.set_volume(session.settings.loudness());
    mixer_.take(frame);
    SDL_UnlockAudioDevice(device_);
}

}  // namespace crumple::viewer
