// A session for a unit test: its rules and pretend players, with no socket or clock. Link Crumple::server.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "crumple/rules.h"
#include "crumple/server.h"

namespace crumple {

/// Paths are UTF-8.
struct PlaytestOptions {
    /// A built-in scene or a file.
    std::string scene = "derby";
    RuleBook rules;
    /// Where `change_scene` finds NAME.toml. By default, beside the scene.
    std::string scene_folder;
    /// A file to record the session in, which is replaced. Empty records nothing.
    std::string log;
};

/// Players go by their ids. Mistakes throw InputError, and an exception from the rules passes through `step`.
class Playtest {
public:
    explicit Playtest(const PlaytestOptions& options);
    Playtest(Playtest&& other) noexcept;
    Playtest& operator=(Playtest&& other) noexcept;
    ~Playtest();

    /// As the rules see it, so that a test can also set things up. It is good until the next `step` or `restart`.
    Game game() const;
    /// Returns their id. The rules hear of it in the next step.
    std::string join(const TokenOptions& token = {});
    void leave(const std::string& player_id);
    /// Held until the next.
    void set_input(const std::string& player_id, const Input& input);
    void send_message(const std::string& player_id, const std::string& message);

    /// It follows a change of scene, and stops early if the session ends.
    void step(std::int64_t ticks = 1);
    /// As if the server had been stopped and started: new rules take over, and the players join again.
    void restart();

    /// Those of all the ticks of the last `step`.
    std::span<const GameEvent> events() const;
    /// What the rules have sent the player since the last call.
    std::vector<std::string> take_messages(const std::string& player_id);
    /// What their client would have as Client::own_data.
    const std::map<std::string, std::string>& own_data(const std::string& player_id) const;
    /// Why they were turned away or removed, if they were.
    const std::string& end_reason(const std::string& player_id) const;
    /// What a script has printed, and each of its errors and refused commands, since the last call.
    std::vector<std::string> take_reports();
    std::uint64_t script_errors() const;
    bool has_ended() const;
    std::uint64_t hash() const;

private:
    class Implementation;
    std::unique_ptr<Implementation> implementation_;
};

}  // namespace crumple
