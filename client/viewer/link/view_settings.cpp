#include "client/viewer/link/view_settings.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <vector>

#include "crumple/error.h"

namespace crumple::viewer {
namespace {

constexpr double kMaxCoordinate = 200'000;
constexpr double kMaxShownTick = 1e15;
constexpr double kMinSide = 64;
constexpr double kMaxSide = 8192;

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> words;
    for (std::size_t start = 0; start <= text.size(); start += words.back().size() + 1) {
        words.push_back(text.substr(start, text.find(separator, start) - start));
    }
    return words;
}

/// Nothing, unless it is exactly that many, each within the range.
template <std::size_t Count>
std::optional<std::array<double, Count>> numbers(std::string_view text, char separator, double least, double most) {
    const std::vector<std::string_view> words = split(text, separator);
    if (words.size() != Count) return std::nullopt;
    std::array<double, Count> values{};
    for (std::size_t i = 0; i < Count; ++i) {
        const char* end = std::to_address(words[i].end());
        const auto [stop, error] = std::from_chars(std::to_address(words[i].begin()), end, values[i]);
        if (error != std::errc{} || stop != end || !(values[i] >= least && values[i] <= most)) return std::nullopt;
    }
    return values;
}

bool is_whole(double value) { return value == std::floor(value); }

CameraSetting parse_camera(std::string_view text) {
    using Kind = CameraSetting::Kind;
    if (text == "chase") return {Kind::kChase};
    if (text == "overview") return {Kind::kOverview};
    if (const std::vector<std::string_view> halves = split(text, ':'); halves.size() == 2) {
        const auto first = numbers<3>(halves[0], ',', -kMaxCoordinate, kMaxCoordinate);
        const auto second = numbers<3>(halves[1], ',', -kMaxCoordinate, kMaxCoordinate);
        if (halves[0] == "orbit" && second && (*second)[2] > 0) return {Kind::kOrbit, *second};
        if (first && second && first != second) return {.kind = Kind::kPlaced, .eye = *first, .target = *second};
    }
    throw InputError(
        "must be chase, overview, orbit:AROUND,ABOVE,METRES such as orbit:40,15,7, or two different places "
        "EYE:TARGET such as 10,4,10:0,1,0");
}

Overlays parse_overlays(std::string_view text) {
    Overlays overlays;
    for (const std::string_view word : split(text, ',')) {
        const auto* found = std::find(kOverlayNames.begin(), kOverlayNames.end(), word);
        if (found == kOverlayNames.end()) {
            throw InputError(
                "must be shapes, lattices, bonds, sleep, contacts or stress, or several with commas between");
        }
        overlays.shown.set(found - kOverlayNames.begin());
    }
    return overlays;
}

std::array<int, 2> parse_size(std::string_view text) {
    const auto size = numbers<2>(text, 'x', kMinSide, kMaxSide);
    if (!size || !std::ranges::all_of(*size, is_whole)) {
        throw InputError("must be WIDTHxHEIGHT, each from 64 to 8192, such as 1920x1080");
    }
    return {static_cast<int>((*size)[0]), static_cast<int>((*size)[1])};
}

std::int64_t parse_tick(std::string_view text) {
    const auto tick = numbers<1>(text, ',', 0, kMaxShownTick);
    if (!tick || !is_whole(tick->front())) throw InputError("must be a whole number, from 0");
    return static_cast<std::int64_t>(tick->front());
}

std::int64_t parse_count(std::string_view text) {
    const auto count = numbers<1>(text, ',', 1, 100'000);
    if (!count || !is_whole(count->front())) throw InputError("must be a whole number from 1 to 100000");
    return static_cast<std::int64_t>(count->front());
}

int parse_volume(std::string_view text) {
    const auto volume = numbers<1>(text, ',', 0, 100);
    if (!volume || !is_whole(volume->front())) throw InputError("must be a whole number from 0 to 100");
    return static_cast<int>(volume->front());
}

Quality parse_quality(std::string_view text) {
    if (text == "auto") return Quality::kAutomatic;
    if (text == "low") return Quality::kLow;
    if (text == "high") return Quality::kHigh;
    throw InputError("must be auto, low or high");
}

std::string parse_name(std::string_view text) {
    if (text.empty()) throw InputError("must not be empty");
    return std::string(text);
}

}  // namespace

void ViewSettings::set(std::string_view assignment) {
    const std::string_view name = assignment.substr(0, assignment.find('='));
    const std::string_view value = assignment.substr(std::min(name.size() + 1, assignment.size()));
    if (name == "title") {
        title = value;
    } else if (name == "log") {
        log = parse_name(value);
    } else if (name == "cache") {
        cache = value;
    } else if (name == "admin") {
        admin = true;
    } else if (name == "local") {
        local = true;
    } else if (name == "screenshot") {
        screenshot = parse_name(value);
    } else if (name == "tick") {
        tick = parse_tick(value);
    } else if (name == "frames") {
        frames = parse_count(value);
    } else if (name == "every") {
        every = parse_count(value);
    } else if (name == "find") {
        find = parse_name(value);
    } else if (name == "camera") {
        camera = parse_camera(value);
    } else if (name == "follow") {
        follow = parse_name(value);
    } else if (name == "overlay") {
        overlays = parse_overlays(value);
    } else if (name == "panels") {
        panels = true;
    } else if (name == "size") {
        size = parse_size(value);
    } else if (name == "quality") {
        quality = parse_quality(value);
    } else if (name == "sound") {
        sound = parse_name(value);
    } else if (name == "volume") {
        volume = parse_volume(value);
    } else {
        throw InputError("this program is started by `crumple play` and `crumple replay view`, of the same version");
    }
}

std::span<const ViewOption> view_options() {
    static constexpr auto kOptions = std::to_array<ViewOption>({
        {"--screenshot PNG", "Write one picture and end, with no display; a .jpg name gives a JPEG"},
        {"--tick N", "The tick of the picture, or where a replay starts"},
        {"--frames N", "With --screenshot NAME.png: write N pictures, as NAME-00000.png and so on"},
        {"--every TICKS", "Between those pictures (default 1)"},
        {"--sound WAV", "With --frames: write the sound from the first picture to the last"},
        {"--find WORDS", "In a replay: mark only events with these words, such as 'shot ann', and start at the first"},
        {"--camera VIEW", "chase, overview, orbit:AROUND,ABOVE,METRES, or X,Y,Z:X,Y,Z for an eye and its target"},
        {"--follow NAME", "The entity that chase and orbit look at"},
        {"--overlay LIST", "Any of shapes, lattices, bonds, sleep, contacts and stress, with commas between"},
        {"--panels", "Start with the panel open; in a screenshot, show the panels"},
        {"--size WxH", "Of the window or picture (default 1280x720)"},
        {"--quality LEVEL", "low, high or auto, which is low only in a window without a graphics card"},
        {"--volume PERCENT", "From 0 to 100 (default 100)"},
    });
    return kOptions;
}

}  // namespace crumple::viewer
