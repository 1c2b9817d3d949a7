#include "crumple/c_playback.h"

#include <array>
#include <optional>
#include <vector>

#include "client/c_api/bridge.h"
#include "crumple/playback.h"

struct crumple_playback {  // NOLINT(readability-identifier-naming): C names it
    crumple::Playback playback;
    /// Those at this tick, once they have been asked for. The caller has pointers into them.
    mutable std::optional<std::vector<crumple::RecordedPlayer>> players;
    /// Keeping this must need no memory.
    std::array<char, 512> failure{};
};

namespace crumple::client::bridge {
namespace {

static_assert(CRUMPLE_NO_ENTITY == TimelineEvent::kNoEntity);

void fill_event(const TimelineEvent& from, crumple_timeline_event& to) {
    to.tick = from.tick;
    put(to.position, from.position.value_or(std::array<double, 3>{}));
    to.type = c_text(from.type);
    to.entity_name = from.entity_name.c_str();
    to.by = from.by.c_str();
    to.entity = from.entity;
    to.has_position = from.position ? 1 : 0;
    to.count = from.count;
}

void fill_player(const RecordedPlayer& from, crumple_recorded_player& to) {
    to.id = from.id.c_str();
    to.name = from.name.c_str();
    to.has_seat = from.seat ? 1 : 0;
    to.seat = from.seat.value_or(0);
}

void fill_input(const RecordedPlayer& player, crumple_input& to) {
    const Input& from = player.input;
    to.throttle = from.throttle;
    to.brake = from.brake;
    to.steer = from.steer;
    to.clutch = from.clutch;
    to.handbrake = from.handbrake ? 1 : 0;
    to.boost = from.boost ? 1 : 0;
    to.gear = from.gear;  // NOLINT(bugprone-signed-char-misuse): it is a number
    to.pitch = from.pitch;
    to.roll = from.roll;
    to.buttons = from.buttons;
    put(to.axes, from.axes);
    put(to.walk, from.walk);
    to.jump = from.jump ? 1 : 0;
    to.use = from.use ? 1 : 0;
    to.posture = static_cast<int32_t>(from.posture);
    to.has_aim = from.aim ? 1 : 0;
    put(to.aim, from.aim.value_or(std::array<float, 2>{}));
    to.sprint = from.sprint ? 1 : 0;
    to.mantle = from.mantle ? 1 : 0;
    to.grab = from.grab ? 1 : 0;
    to.toss = from.toss ? 1 : 0;
    to.next_place = from.next_place ? 1 : 0;
}

template <class Fill, class Struct>
std::size_t read_players(const crumple_playback* playback, const Fill& fill, Struct* out, std::size_t capacity,
                         std::size_t item_size) {
    if (playback == nullptr) return 0;
    return guarded(std::size_t{0}, [&] {
        if (!playback->players) playback->players = playback->playback.players();
        return copy_out(*playback->players, fill, out, capacity, item_size);
    });
}

template <class Move>
std::int32_t move_playback(crumple_playback* playback, const Move& move) noexcept {
    if (playback == nullptr || playback->failure[0] != 0) return 0;
    playback->players.reset();
    try {
        move(playback->playback);
        return 1;
    } catch (...) {
        write_exception(playback->failure.data(), playback->failure.size());
        return 0;
    }
}

}  // namespace

extern "C" {

crumple_playback* crumple_playback_create(const char* file, const crumple_playback_options* options,
                                          size_t options_size, char* error, size_t error_size) {
    write_text("", error, error_size);
    try {
        if (file == nullptr) throw InputError("the log's name is null");
        return new crumple_playback{Playback(file, {.simulate_cloth = copy_in(options, options_size).no_cloth == 0})};
    } catch (...) {
        write_exception(error, error_size);
        return nullptr;
    }
}

void crumple_playback_destroy(crumple_playback* playback) { delete playback; }

const crumple_view* crumple_playback_view(const crumple_playback* playback) {
    return playback == nullptr ? nullptr : handle_of(playback->playback.view());
}

int64_t crumple_playback_first_tick(const crumple_playback* playback) {
    return playback == nullptr ? 0 : playback->playback.first_tick();
}

int64_t crumple_playback_last_tick(const crumple_playback* playback) {
    return playback == nullptr ? 0 : playback->playback.last_tick();
}

const char* crumple_playback_warning(const crumple_playback* playback) {
    return playback == nullptr ? "" : playback->playback.warning().c_str();
}

size_t crumple_playback_events(const crumple_playback* playback, crumple_timeline_event* out, size_t capacity,
                               size_t item_size) {
    return playback == nullptr ? 0 : copy_out(playback->playback.events(), fill_event, out, capacity, item_size);
}

size_t crumple_playback_players(const crumple_playback* playback, crumple_recorded_player* out, size_t capacity,
                                size_t item_size) {
    return read_players(playback, fill_player, out, capacity, item_size);
}

size_t crumple_playback_inputs(const crumple_playback* playback, crumple_input* out, size_t capacity,
                               size_t item_size) {
    return read_players(playback, fill_input, out, capacity, item_size);
}

int32_t crumple_playback_update(crumple_playback* playback, double seconds) {
    return move_playback(playback, [&](Playback& own) { own.update(seconds); });
}

int32_t crumple_playback_seek(crumple_playback* playback, double tick) {
    return move_playback(playback, [&](Playback& own) { own.seek(tick); });
}

int32_t crumple_playback_step(crumple_playback* playback, int64_t ticks) {
    return move_playback(playback, [&](Playback& own) { own.step(ticks); });
}

const char* crumple_playback_failure(const crumple_playback* playback) {
    return playback == nullptr ? "" : playback->failure.data();
}

int32_t crumple_playback_paused(const crumple_playback* playback) {
    return playback != nullptr && playback->playback.paused() ? 1 : 0;
}

void crumple_playback_set_paused(crumple_playback* playback, int32_t paused) {
    if (playback != nullptr) playback->playback.set_paused(paused != 0);
}

double crumple_playback_speed(const crumple_playback* playback) {
    return playback == nullptr ? 0 : playback->playback.speed();
}

void crumple_playback_set_speed(crumple_playback* playback, double speed) {
    if (playback != nullptr) playback->playback.set_speed(speed);
}

}  // extern "C"

}  // namespace crumple::client::bridge
