#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <numbers>
#include <sstream>
#include <string>

#include "client/viewer/ui/panels.h"
#include "client/viewer/ui/widgets.h"

namespace crumple::viewer {
namespace {

constexpr std::string_view kScorePrefix = "score/";
/// A server chooses these, so it cannot fill the screen with them.
constexpr int kMostStandings = 12;
constexpr std::size_t kLongestCell = 40;

void add_row(std::string_view key, std::string_view value) {
    ImGui::TableNextColumn();
    coloured_text(kAccent, first_line(key, kLongestCell));
    ImGui::TableNextColumn();
    plain_text(first_line(value, kLongestCell));
}

/// Empty unless a round is under way.
std::string time_left(const View& view) {
    const std::string text = view.data("round/ends");
    std::int64_t tick = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), tick).ec != std::errc{} || tick <= 0) return "";
    const auto seconds =
        std::lround(std::clamp(std::ceil((static_cast<double>(tick) - view.tick()) / view.tick_rate()), 0.0, 1e6));
    return std::to_string(seconds / 60) + (seconds % 60 < 10 ? ":0" : ":") + std::to_string(seconds % 60);
}

/// A `goal` of "X Y Z", which rules give to bots, as a distance and a way.
std::string way_to(const std::string& goal, const Session& session) {
    constexpr std::array kWays{"ahead",  "ahead, left",   "left",  "behind, left",
                               "behind", "behind, right", "right", "ahead, right"};
    const Body* own = session.client->seat() ? session.view()->main_body_of(*session.client->seat()) : nullptr;
    glm::dvec3 place{};
    if (!(std::istringstream(goal) >> place.x >> place.y >> place.z) || own == nullptr) return goal;
    const double x = place.x - own->position[0];
    const double z = place.z - own->position[2];
    const glm::dvec3 forward = session.camera.lens({1, 1}).forward;
    const long eighths = std::lround((std::atan2(x, z) - std::atan2(forward.x, forward.z)) * 4 / std::numbers::pi);
    return std::to_string(std::lround(std::hypot(x, z))) + " m " + kWays[eighths & 7];
}

void show_standings(const Session& session, float lift) {
    const View& view = *session.view();
    const std::span<const DataItem> data = view.all_data();
    const auto is_score = [](const DataItem& item) { return item.key.starts_with(kScorePrefix); };
    auto score = std::ranges::lower_bound(data, kScorePrefix, {}, &DataItem::key);
    const std::string clock = time_left(view);
    const bool has_own = session.client && !session.client->own_data().empty();
    if (clock.empty() && !has_own && (score == data.end() || !is_score(*score))) return;

    begin_box("standings", {session.settings.panels ? 0.7F : 1, 1}, ImGuiWindowFlags_NoInputs, lift);
    if (ImGui::BeginTable("standings", 2, ImGuiTableFlags_SizingFixedFit)) {
        if (!clock.empty()) add_row("time", clock);
        for (int row = 0; row < kMostStandings && score != data.end() && is_score(*score); ++row, ++score)
            add_row(score->key.substr(kScorePrefix.size()), score->value);
        if (has_own) {
            int rows = 0;
            for (const auto& [key, value] : session.client->own_data()) {
                if (++rows <= kMostStandings) add_row(key + ":", key == "goal" ? way_to(value, session) : value);
            }
        }
        ImGui::EndTable();
    }
    ImGui::End();
}

void show_messages(const Session& session) {
    if (session.messages.empty()) return;
    begin_box("messages", {0, 0.7F});
    for (const Notice& message : session.messages)
        coloured_text({1, 1, 1, std::min(message.seconds_left, 1.0F)}, message.text);
    ImGui::End();
}

void show_crosshair(const Session::Sights& sights) {
    const ImVec2 middle{ImGui::GetIO().DisplaySize.x / 2, ImGui::GetIO().DisplaySize.y / 2};
    const ImU32 colour = sights.limb.empty() ? IM_COL32_WHITE : ImGui::GetColorU32(kAlarm);
    ImDrawList& list = *ImGui::GetBackgroundDrawList();
    list.AddCircle(middle, 5, IM_COL32(0, 0, 0, 160), 0, 3.5F);
    list.AddCircle(middle, 5, colour, 0, 1.5F);
    list.AddText({middle.x + 12, middle.y + 6}, colour, sights.limb.c_str());
}

}  // namespace

void show_game(const Session& session, float lift) {
    if (session.view() == nullptr) return;
    show_standings(session, lift);
    show_messages(session);
    if (const std::optional<Session::Sights> sights = session.sights()) show_crosshair(*sights);
}

}  // namespace crumple::viewer
