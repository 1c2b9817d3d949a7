#include "tests/support/random_scene.h"

#include <array>
#include <map>
#include <string_view>
#include <vector>

#include "sim/math/random.h"

namespace crumple::testing {
namespace {

/// What each <symbol> may become. Symbols are replaced from left to right, so every compiler draws the same numbers.
using Grammar = std::map<std::string_view, std::vector<std::string_view>>;

const Grammar& everyday_values() {
    static const Grammar grammar = {
        {"tick_rate", {"30", "60", "60"}},
        {"gravity", {"[0, -9.81, 0]"}},
        {"ground", {"200"}},
        {"size", {"0.3", "0.7", "1", "2.5"}},
        {"radius", {"0.15", "0.5", "1.2"}},
        {"mass", {"2", "40", "500", "4000"}},
        {"speed", {"0", "0", "2", "-3", "12", "-15"}},
        {"spin", {"0", "0", "1", "-6"}},
        {"friction", {"0.2", "0.6", "1"}},
        {"restitution", {"0", "0", "0.5"}},
        {"damping", {"0", "0.2"}},
        {"force", {"200", "5000", "1e5"}},
        {"impulse", {"50", "-800", "4000"}},
        {"blast", {"500", "3000", "20000"}},
        {"reach", {"3", "8"}},
        {"blow", {"5", "20", "30"}},
        {"pace", {"0", "2", "-5"}},
    };
    return grammar;
}

const Grammar& extreme_values() {
    static const Grammar grammar = {
        {"tick_rate", {"10", "60", "60", "1000"}},
        {"gravity", {"[0, -9.81, 0]", "[0, 0, 0]", "[0, -1000, 0]", "[1000, -1000, -1000]"}},
        {"ground", {"200", "4096"}},
        {"size", {"0.02", "0.3", "1", "8", "64"}},
        {"radius", {"0.01", "0.5", "4", "16"}},
        {"mass", {"0.001", "1", "500", "1e6", "1e9"}},
        {"speed", {"0", "0", "3", "-40", "288", "-288"}},
        {"spin", {"0", "0", "5", "577", "-577"}},
        {"friction", {"0", "0.6", "100"}},
        {"restitution", {"0", "0.5", "1"}},
        {"damping", {"0", "0", "1000"}},
        {"force", {"0.01", "5000", "1e12"}},
        {"impulse", {"0.001", "-800", "1e9", "-1e9"}},
        {"blast", {"1", "20000", "1e9"}},
        {"reach", {"3", "30", "1000"}},
        {"blow", {"0.1", "30", "500"}},
        {"pace", {"0", "35", "-35"}},
    };
    return grammar;
}

const Grammar& entity_rules() {
    static const Grammar grammar = {
        {"bool", {"true", "false"}},
        {"angle", {"0", "0", "17", "-45", "90", "180"}},
        {"turn", {"[<angle>, <angle>, <angle>]"}},
        {"velocity", {"[<speed>, <speed>, <speed>]"}},
        {"axis", {"[1, 0, 0]", "[0, 1, 0]", "[0, 0, -1]", "[1, -2, 3]"}},
        {"convex",
         {"{ box = [<size>, <size>, <size>] }", "{ sphere = <radius> }", "{ capsule = [<radius>, 1] }",
          "{ cylinder = [<radius>, <size>] }",
          "{ hull = [[0, 0, 0], [<size>, 0, 0], [0, <size>, 0], [0, 0, <size>], [0.02, 0.02, 0.02]] }"}},
        {"shape",
         {"<convex>", "<convex>",
          "{ compound = [{ box = [1, 0.2, 3] }, { sphere = <radius>, position = [0, 1, 0] }] }"}},
        {"body",
         {"shape = <shape>\nposition = <above>\nrotation = <turn>\nmass = <mass>\nvelocity = <velocity>\n"
          "angular_velocity = [<spin>, <spin>, <spin>]\nfriction = <friction>\nrestitution = <restitution>\n"
          "linear_damping = <damping>\nangular_damping = <damping>\n<trait>"}},
        {"trait",
         {"", "", "rolling_resistance = 0.1", "gravity_scale = -0.5", "surface_velocity = <velocity>",
          "lock_position = ['z']\nlock_rotation = ['x', 'y']"}},
        {"fixture",
         {"motion = 'static'\nshape = <shape>\nposition = <on>\nrotation = <turn>\nsensor = <bool>",
          "motion = 'kinematic'\nshape = <shape>\nposition = <on>\nvelocity = <velocity>\n"
          "angular_velocity = [0, <spin>, 0]"}},
        {"pattern", {"uniform", "clustered", "radial", "splinter", "brick"}},
        {"material", {"brick", "concrete", "wood", "glass", "reinforced_concrete", "steel"}},
        {"anchor", {"bottom", "bottom", "top", "none"}},
        {"bonded", {"true", "true", "true", "false"}},
        {"prop", {"lamp_post", "window", "shop_window", "stall", "gate", "barrier"}},
        {"vehicle", {"sedan", "sedan", "truck", "tank", "boat", "plane"}},
        {"motor", {"{ speed = 2, strength = <force> }", "{ target = 0.5, strength = <force> }"}},
        {"joint",
         {"type = 'fixed'", "type = 'hinge'\naxis = <axis>\nlimits = [-40, 90]\nmotor = <motor>",
          "type = 'ball'\naxis = <axis>\ncone = 50\nlimits = [-20, 20]\nfriction = <force>",
          "type = 'slider'\naxis = <axis>\nlimits = [-1, 2]\nmotor = <motor>", "type = 'rod'", "type = 'rope'",
          "type = 'spring'\nstiffness = <force>\ndamping = <force>"}},
        {"strength", {"", "break_force = <force>"}},
    };
    return grammar;
}

const Grammar& command_rules() {
    static const Grammar grammar = {
        {"loose", {"b0", "b1", "b2", "b3", "b4", "b5", "v0", "v1"}},
        {"victim", {"wall", "prop", "v0", "v1", "drum", "post"}},
        {"control", {"-1", "0", "0.4", "1"}},
        {"posture", {"stand", "stand", "crouch", "prone"}},
        {"car", {"v0", "v1"}},
        {"part", {"bonnet", "door_front_left", "door_left", "windscreen", "bumper_front", "wheel_1_left"}},
        {"broken", {"wall", "prop", "post", "lintel"}},
        {"action",
         {"drive = { target = '<car>', throttle = <control>, steer = <control>, handbrake = <bool> }",
          "burst_tyre = { target = '<car>', part = 'wheel_1_right' }",
          "stop_engine = { target = '<car>' }",
          "open_part = { target = '<car>', part = '<part>' }",
          "remove_part = { target = '<car>', part = '<part>' }",
          "walk = { target = 'person', velocity = [<pace>, 0, <pace>], jump = <bool>, posture = '<posture>' }",
          "ragdoll = { target = 'person' }",
          "get_up = { target = 'person' }",
          "enter = { target = 'person', vehicle = '<car>' }",
          "leave = { target = 'person' }",
          "explode = { position = <on>, inner_radius = 2, outer_radius = <reach>, impulse = <blast> }",
          "impact = { target = '<victim>', point = <above>, direction = <axis>, speed = <blow> }",
          "impact = { target = '<victim>', point = <on>, direction = <axis>, speed = <blow> }",
          "repair = { target = '<victim>' }",
          "teleport = { target = '<loose>', position = <above>, rotation = <turn> }",
          "set_velocity = { target = '<loose>', velocity = <velocity>, angular_velocity = [<spin>, <spin>, <spin>] }",
          "push = { target = '<loose>', point = <above>, impulse = [<impulse>, 0, 0] }",
          "shot = { from = <above>, to = <on>, impulse = <blast>, damage = 50, radius = 0.3 }",
          "break_off = { target = '<broken>' }",
          "teleport = { target = 'post', position = <above> }",
          "damage = { target = '<broken>', amount = 80 }",
          "restore = { target = '<broken>' }",
          "spawn = { name = '<fresh>', like = '<loose>', position = <above>, velocity = <velocity> }",
          "attach = { name = '<fresh>', body = '<loose>', to = 'wall' }",
          "wind = { target = 'tether', length = <reach>, speed = 5 }",
          "cut = { target = 'j0' }",
          "remove = { target = 'b5' }",
          "tune_breaking = { strength = 0.5 }",
          "cap_breaks = { cap = 2 }",
          "raycast = { from = <above>, to = <on> }",
          "sweep = { shape = <convex>, from = <above>, to = <on> }",
          "overlap = { shape = <convex>, position = <on> }",
          "set_data = { key = 'score', value = '<angle>' }"}},
    };
    return grammar;
}

constexpr std::string_view kFixedPart = R"(
[world]
tick_rate = <tick_rate>
gravity = <gravity>
sleep = <bool>
[[body]]
name = 'ground'
motion = 'static'
shape = { box = [<ground>, 2, <ground>] }
position = <below>
[[body]]
name = 'fixture'
<fixture>
[[body]]
name = 'drum'
shape = { box = [1, 2, 1] }
position = <above>
mass = <mass>
dents = true
[[breakable]]
name = 'wall'
shape = { box = [4, 2, 0.3] }
position = <above>
material = '<material>'
anchor = '<anchor>'
fracture = { pieces = 12, pattern = '<pattern>' }
[[breakable]]
name = 'prop'
type = '<prop>'
position = <on>
[[breakable]]
name = 'post'
shape = { box = [0.4, 2, 0.4] }
position = <post>
material = '<material>'
fracture = { pieces = 4 }
[[breakable]]
name = 'lintel'
shape = { box = [5, 2, 0.2] }
position = <lintel>
material = '<material>'
bonded = <bonded>
fracture = { pieces = 6 }
[[character]]
name = 'person'
position = <on>
[[water]]
name = 'pond'
size = [8, 4, 8]
position = <above>
waves = [{ height = 0.4, length = 6 }]
[[joint]]
name = 'tether'
type = 'rope'
body = 'b4'
position = <above>
winch = { min = 0.5 }
[[joint]]
name = 'j0'
body = 'b0'
to = 'b1'
<joint>
<strength>
[[joint]]
name = 'j1'
body = 'b2'
to = 'b1'
<joint>
<strength>
)";

class SceneWriter {
public:
    explicit SceneWriter(std::uint64_t seed)
        : random_{seed}, grammar_(is_at_limits(seed) ? extreme_values() : everyday_values()) {
        grammar_.insert(entity_rules().begin(), entity_rules().end());
        grammar_.insert(command_rules().begin(), command_rules().end());
        constexpr std::array kPlaces = {0, 131'000, -131'000};
        for (int& coordinate : origin_) coordinate = is_at_limits(seed) ? kPlaces[random_.below(3)] : 0;
    }

    std::string write() {
        constexpr int kCommands = 30;
        expand(kFixedPart);
        for (int body = 0; body < 6; ++body) expand("[[body]]\nname = 'b" + std::to_string(body) + "'\n<body>\n");
        for (const std::string name : {"v0", "v1"})
            expand("[[vehicle]]\nname = '" + name +
                   "'\ntype = '<vehicle>'\nposition = <on>\nvelocity = [<speed>, 0, <speed>]\n");
        for (int command = 0; command < kCommands; ++command)
            expand("[[command]]\ntick = " + std::to_string(random_.below(kRandomSceneTicks)) + "\n<action>\n");
        return text_;
    }

private:
    void expand(std::string_view pattern) {
        for (std::size_t open = pattern.find('<'); open != std::string_view::npos; open = pattern.find('<')) {
            const std::size_t close = pattern.find('>', open);
            text_ += pattern.substr(0, open);
            replace(pattern.substr(open + 1, close - open - 1));
            pattern.remove_prefix(close + 1);
        }
        text_ += pattern;
    }

    void replace(std::string_view symbol) {
        if (symbol == "below") return write_point(0, -1, 0);
        if (symbol == "post") return write_point(2, 1, 3);
        if (symbol == "lintel") return write_point(1, 3, 3);
        if (symbol == "on" || symbol == "above") {
            const int x = static_cast<int>(random_.below(15)) - 7;
            const int y = symbol == "on" ? 0 : 1 + static_cast<int>(random_.below(4));
            return write_point(x, y, static_cast<int>(random_.below(15)) - 7);
        }
        if (symbol == "fresh") return expand("n" + std::to_string(++names_));
        const std::vector<std::string_view>& choices = grammar_.at(symbol);
        expand(choices[random_.below(static_cast<std::uint32_t>(choices.size()))]);
    }

    void write_point(int x, int y, int z) {
        text_ += "[" + std::to_string(origin_[0] + x) + ", " + std::to_string(origin_[1] + y) + ", " +
                 std::to_string(origin_[2] + z) + "]";
    }

    sim::Random random_;
    Grammar grammar_;
    std::array<int, 3> origin_{};
    int names_ = 0;
    std::string text_;
};

}  // namespace

std::string random_scene(std::uint64_t seed) { return SceneWriter(seed).write(); }

}  // namespace crumple::testing
