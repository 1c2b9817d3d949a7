#include <algorithm>
#include <cmath>
#include <utility>

#include "client/viewer/ui/panels.h"
#include "client/viewer/ui/widgets.h"

namespace crumple::viewer {
namespace {

struct Lane {
    const char* name;
    ImU32 colour;
};

/// Each has the events of the type that it is named for, and the last has the rest.
constexpr auto kLanes = std::to_array<Lane>({{"break", 0xff3c8cff},
                                             {"dent", 0xffffc85a},
                                             {"contact", 0xffc8c8c8},
                                             {"shot", 0xffc878ff},
                                             {"other", 0xff78e68c}});
constexpr float kLaneHeight = 7;
/// In points: how near the mouse must be to an event.
constexpr float kReach = 3;
constexpr std::size_t kMaxListedEvents = 8;

std::size_t lane_of(const TimelineEvent& event) {
    return std::find_if(kLanes.begin(), kLanes.end() - 1, [&](const Lane& lane) { return event.type == lane.name; }) -
           kLanes.begin();
}

void transport(Playback& playback) {
    if (ImGui::Button(playback.paused() ? "Play###pause" : "Pause###pause", {56, 0})) toggle_pause(playback);
    for (const auto& [label, ticks] : {std::pair{"-1", -1}, {"+1", 1}}) {
        ImGui::SameLine();
        if (ImGui::Button(label)) playback.step(ticks);
    }
    ImGui::SameLine();
    ImGui::SetNextItemWidth(130);
    auto speed = static_cast<float>(playback.speed());
    if (ImGui::SliderFloat("##speed", &speed, 1.0F / 16, 16, "speed x %.2f", ImGuiSliderFlags_Logarithmic)) {
        playback.set_speed(speed);
    }
}

/// It comes last in its row, since its width changes.
void clock_and_legend(const Playback& playback) {
    const View& view = playback.view();
    const auto seconds = [&](double tick) {
        return (tick - static_cast<double>(playback.first_tick())) / view.tick_rate();
    };
    ImGui::SameLine();
    ImGui::Text("%.2f of %.2f s    tick %.0f   ", seconds(view.tick()),
                seconds(static_cast<double>(playback.last_tick())), std::floor(view.tick()));
    for (const Lane& lane : kLanes) {
        ImGui::SameLine();
        coloured_text(ImColor(lane.colour), lane.name);
    }
}

void finder(Session& session) {
    std::array<char, 128> typed{};
    session.settings.find.copy(typed.data(), typed.size() - 1);
    ImGui::SameLine(0, 20);
    ImGui::SetNextItemWidth(170);
    if (ImGui::InputTextWithHint("##find", "find: type or name", typed.data(), typed.size()))
        session.settings.find = typed.data();
    session.search.look_for(session.settings.find, session.playback->events());
    const double now = session.playback->view().tick();
    for (const auto& [label, event] : {std::pair{"<", session.search.before(now)}, {">", session.search.after(now)}}) {
        ImGui::SameLine();
        if (ImGui::Button(label) && event != nullptr) session.go_to(*event);
    }
    ImGui::SameLine();
    ImGui::TextDisabled("%zu found   ", session.search.found().size());
}

void list_events(std::span<const TimelineEvent* const> events) {
    ImGui::BeginTooltip();
    for (const TimelineEvent* event : events.first(std::min(events.size(), kMaxListedEvents))) {
        coloured_text(ImColor(kLanes[lane_of(*event)].colour),
                      describe(*event) + ", tick " + std::to_string(event->tick));
    }
    ImGui::TextDisabled("Shift and click follows the first");
    ImGui::EndTooltip();
}

void scrubber(Session& session) {
    Playback& playback = *session.playback;
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const ImVec2 size{std::max(ImGui::GetContentRegionAvail().x, 1.0F),
                      kLaneHeight * static_cast<float>(kLanes.size())};
    const auto first = static_cast<double>(playback.first_tick());
    const double ticks_per_point = std::max(static_cast<double>(playback.last_tick()) - first, 1.0) / size.x;
    const auto x_of = [&](double tick) {
        return std::floor(corner.x + static_cast<float>((tick - first) / ticks_per_point));
    };
    const auto tick_at = [&](float x) { return std::llround(first + (x - corner.x) * ticks_per_point); };
    ImGui::InvisibleButton("scrubber", size);

    ImDrawList& canvas = *ImGui::GetWindowDrawList();
    canvas.AddRectFilled(corner, {corner.x + size.x, corner.y + size.y}, ImGui::GetColorU32(ImGuiCol_FrameBg), 3);
    const std::span<const TimelineEvent* const> events = session.search.found();
    std::array<float, kLanes.size()> last_marks{};
    for (const TimelineEvent* event : events) {
        const std::size_t lane = lane_of(*event);
        const ImVec2 top{x_of(static_cast<double>(event->tick)), corner.y + kLaneHeight * static_cast<float>(lane)};
        if (std::exchange(last_marks[lane], top.x) == top.x) continue;
        canvas.AddRectFilled(top, {top.x + 2, top.y + kLaneHeight - 1}, kLanes[lane].colour);
    }
    const float now = x_of(playback.view().tick());
    canvas.AddRectFilled({now - 1, corner.y - 3}, {now + 2, corner.y + size.y + 3}, ImGui::GetColorU32(ImGuiCol_Text));

    if (!ImGui::IsItemHovered() && !ImGui::IsItemActive()) return;
    const float mouse = ImGui::GetIO().MousePos.x;
    const std::span<const TimelineEvent* const> near(
        std::ranges::lower_bound(events, tick_at(mouse - kReach), {}, &TimelineEvent::tick),
        std::ranges::upper_bound(events, tick_at(mouse + kReach), {}, &TimelineEvent::tick));
    if (!near.empty()) list_events(near);
    if (ImGui::IsItemActive()) {
        playback.set_paused(true);
        playback.seek(static_cast<double>(tick_at(mouse)));
        if (ImGui::GetIO().KeyShift && !near.empty()) session.go_to(*near.front());
    }
}

}  // namespace

void list_found_events(Session& session) {
    const std::span<const TimelineEvent* const> found = session.search.found();
    const TimelineEvent* latest = session.search.before(std::floor(session.view()->tick()) + 1);
    if (found.empty()) return ImGui::TextDisabled("None");
    const float row_height = ImGui::GetTextLineHeightWithSpacing();
    ImGui::BeginChild("events", {0, row_height * static_cast<float>(std::min(found.size(), kMaxListedEvents))});
    // It keeps up with the replay, until the mouse comes to choose from it.
    if (latest != nullptr && !ImGui::IsWindowHovered(ImGuiHoveredFlags_AllowWhenBlockedByActiveItem))
        ImGui::SetScrollY(row_height * static_cast<float>(std::ranges::lower_bound(found, latest) - found.begin() - 3));
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(found.size()), row_height);
    while (clipper.Step()) {
        for (int row = clipper.DisplayStart; row < clipper.DisplayEnd; ++row) {
            const TimelineEvent& event = *found[row];
            ImGui::PushID(row);
            if (ImGui::Selectable(std::to_string(event.tick).c_str(), &event == latest)) session.go_to(event);
            ImGui::SameLine(55);
            coloured_text(ImColor(kLanes[lane_of(event)].colour), describe(event));
            ImGui::PopID();
        }
    }
    ImGui::EndChild();
}

float show_timeline(Session& session) {
    const float width = ImGui::GetIO().DisplaySize.x - 2 * kMargin;
    ImGui::SetNextWindowSizeConstraints({width, 0}, {width, FLT_MAX});
    begin_box("timeline", {0, 1}, ImGuiWindowFlags_NoScrollbar);
    transport(*session.playback);
    finder(session);
    clock_and_legend(*session.playback);
    scrubber(session);
    const float height = ImGui::GetWindowHeight();
    ImGui::End();
    return height;
}

void toggle_pause(Playback& playback) {
    const bool has_ended = playback.view().tick() == static_cast<double>(playback.last_tick());
    if (has_ended) playback.seek(static_cast<double>(playback.first_tick()));
    playback.set_paused(!has_ended && !playback.paused());
}

}  // namespace crumple::viewer
