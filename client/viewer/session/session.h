#pragma once

#include <vector>

#include "client/viewer/link/view_settings.h"
#include "client/viewer/render/draw_statistics.h"
#include "client/viewer/session/admin.h"
#include "client/viewer/session/camera.h"
#include "client/viewer/session/event_search.h"
#include "crumple/client.h"
#include "crumple/client_types.h"
#include "crumple/playback.h"

namespace crumple::viewer {

/// A connection's recent figures, for plots. Each list has the oldest first.
class LinkHistory {
public:
    static constexpr std::size_t kSamples = 120;

    void update(const LinkStatistics& statistics, float seconds) {
        constexpr float kPeriod = 0.25F;
        since_sample_ += seconds;
        if (since_sample_ < kPeriod) return;
        if (bytes_received_) {
            add(down_kbps, static_cast<double>(statistics.bytes_received - *bytes_received_) * 0.008 / since_sample_);
        }
        add(round_trip_ms, statistics.round_trip_ms);
        add(server_tick_ms, statistics.server_tick_ms);
        bytes_received_ = statistics.bytes_received;
        since_sample_ = 0;
    }

    std::vector<float> down_kbps = std::vector<float>(kSamples);
    std::vector<float> round_trip_ms = std::vector<float>(kSamples);
    std::vector<float> server_tick_ms = std::vector<float>(kSamples);

private:
    static void add(std::vector<float>& samples, double value) {
        samples.erase(samples.begin());
        samples.push_back(static_cast<float>(value));
    }

    float since_sample_ = 0;
    std::optional<std::uint64_t> bytes_received_;
};

struct Notice {
    std::string text;
    bool is_problem = false;
    float seconds_left = 0;
};

/// Up to any control character, and of at most this many bytes of whole UTF-8 characters.
std::string_view first_line(std::string_view text, std::size_t most);

/// How much worse the player has made the network.
struct Conditions {
    float latency_ms = 0;
    float jitter_ms = 0;
    float loss_percent = 0;
};

/// What is being watched, live or from a log, and how. The keys and the panels both change it.
class Session {
public:
    /// Throws InputError for a log that cannot be played.
    explicit Session(ViewSettings given);

    /// Asks `crumple` for a token, unless this is a replay.
    void join();
    /// Hears from `crumple`, moves the world on, and has the camera keep up.
    void update(float seconds);

    /// Null until there is a world.
    const View* view() const;
    /// Rises whenever `view` becomes another one, in which the ids of meshes mean other things.
    std::uint32_t world_number() const { return world_number_; }
    /// The player's own, if the seat is one.
    const CharacterView* character() const;
    /// The entity that the player controls, which for a character that drives is the vehicle.
    const Entity* seat() const;
    /// Of the seat, or else of the followed entity, if that is a vehicle.
    const VehicleView* vehicle() const;

    /// Where the player's character looks: at what is under the crosshair. Nothing unless the camera is behind it.
    struct Sights {
        std::array<float, 2> aim{};
        /// Empty unless that is a character.
        std::string limb;
    };
    std::optional<Sights> sights() const;

    /// Does what the tool does, to whatever is drawn along the ray.
    void click(const Ray& ray);
    /// Follows the next vehicle or character in order of name, or the one before.
    void follow_next(int step);
    /// Pauses a replay there, and follows what it befell, unless that is scenery.
    void go_to(const TimelineEvent& event);
    void notify(std::string text, bool is_problem = false);

    ViewSettings settings;
    Channel channel{kChannelDescriptor};
    /// Never both.
    std::optional<Client> client;
    std::optional<Playback> playback;
    /// With the rights to use it.
    std::optional<Admin> admin;
    Camera camera;
    EventSearch search;
    Tool tool;
    BreakingTuning tuning;
    Conditions conditions;
    LinkHistory history;
    /// Of the last picture.
    DrawStatistics drawn;
    std::vector<Notice> notices;
    /// The latest from the game's rules that are text.
    std::vector<Notice> messages;

private:
    void receive();
    void update_client(float seconds);
    void aim_camera(const View& world);

    std::uint32_t world_number_ = 0;
    bool is_camera_placed_ = false;
    /// What the camera was last aimed by.
    std::optional<std::uint32_t> known_seat_;
    bool has_joined_ = false;
    bool asked_for_contacts_ = false;
};

}  // namespace crumple::viewer
