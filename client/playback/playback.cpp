#include "crumple/playback.h"

#include <cerrno>
#include <cmath>
#include <filesystem>
#include <fstream>

#include "client/playback/track_player.h"

namespace crumple {
namespace {

/// Further than this, it is quicker to jump than to play through.
constexpr double kLongestPlaySeconds = 10;

template <class Action>
auto naming_log(const std::string& file, const Action& action) {
    try {
        return action();
    } catch (const InputError& error) {
        throw InputError(file + ": " + error.what());
    }
}

std::ifstream open_log(const std::string& file) {
    std::error_code error;
    // Opening a pipe could wait for ever, and one cannot seek.
    if (!std::filesystem::is_regular_file(file, error)) {
        throw InputError(error ? "cannot be opened: " + error.message() : "is not a file");
    }
    std::ifstream stream(file, std::ios::binary);
    if (!stream) throw InputError("cannot be opened: " + std::generic_category().message(errno));
    return stream;
}

}  // namespace

struct Playback::Implementation {
    Implementation(const std::string& log, const PlaybackOptions& options)
        : file(log), stream(open_log(log)), player(stream, options.simulate_cloth) {}

    enum class Manner : std::uint8_t { kPlay, kJump };

    void move_to(double wanted, Manner manner) {
        const View& view = player.view();
        const double tick = std::isnan(wanted) ? view.tick()
                                               : std::clamp(wanted, static_cast<double>(player.index().first_tick),
                                                            static_cast<double>(player.index().last_tick));
        const double ahead = (tick - view.tick()) / view.tick_rate();
        const bool plays = ahead == 0 || (manner == Manner::kPlay && ahead > 0 && ahead <= kLongestPlaySeconds);
        naming_log(file, [&] { plays ? player.play_to(tick) : player.jump_to(tick); });
    }

    std::string file;
    std::ifstream stream;
    client::TrackPlayer player;
    bool paused = false;
    double speed = 1;
};

Playback::Playback(const std::string& file, const PlaybackOptions& options)
    : implementation_(naming_log(file, [&] { return std::make_unique<Implementation>(file, options); })) {}
Playback::Playback(Playback&& other) noexcept = default;
Playback& Playback::operator=(Playback&& other) noexcept = default;
Playback::~Playback() = default;

const View& Playback::view() const { return implementation_->player.view(); }
std::int64_t Playback::first_tick() const { return implementation_->player.index().first_tick; }
std::int64_t Playback::last_tick() const { return implementation_->player.index().last_tick; }
const std::string& Playback::warning() const { return implementation_->player.index().warning; }
std::span<const TimelineEvent> Playback::events() const { return implementation_->player.index().events; }

std::vector<RecordedPlayer> Playback::players() const { return implementation_->player.players(); }

void Playback::update(double seconds) {
    const double played = paused() || !(seconds > 0) ? 0 : seconds * speed();
    implementation_->move_to(view().tick() + played * view().tick_rate(), Implementation::Manner::kPlay);
}

void Playback::seek(double tick) { implementation_->move_to(tick, Implementation::Manner::kJump); }

void Playback::step(std::int64_t ticks) {
    set_paused(true);
    const double whole = ticks < 0 ? std::ceil(view().tick()) : std::floor(view().tick());
    implementation_->move_to(whole + static_cast<double>(ticks), Implementation::Manner::kPlay);
}

bool Playback::paused() const { return implementation_->paused; }
void Playback::set_paused(bool paused) { implementation_->paused = paused; }
double Playback::speed() const { return implementation_->speed; }

void Playback::set_speed(double speed) {
    if (!std::isnan(speed)) implementation_->speed = std::clamp(speed, kMinSpeed, kMaxSpeed);
}

}  // namespace crumple
