// What the panels share. Text from a world is never used as a format, since a server chooses it.
#pragma once

#include <string_view>

#include <imgui.h>

namespace crumple::viewer {

inline constexpr float kMargin = 12;
inline const ImVec4 kAccent{1, 0.62F, 0.18F, 1};
inline const ImVec4 kAlarm{1, 0.42F, 0.36F, 1};

/// Begins a window that fits its content. `anchor` is its place on the screen: 0 to 1 across, and 0 to 1 down.
/// Close it with ImGui::End.
inline void begin_box(const char* name, const ImVec2& anchor, ImGuiWindowFlags flags = ImGuiWindowFlags_NoInputs,
                      float lift = 0) {
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos(
        {kMargin + anchor.x * (screen.x - 2 * kMargin), kMargin + anchor.y * (screen.y - 2 * kMargin) - lift},
        ImGuiCond_Always, anchor);
    ImGui::Begin(name, nullptr,
                 flags | ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_AlwaysAutoResize |
                     ImGuiWindowFlags_NoFocusOnAppearing);
}

inline void plain_text(std::string_view text) { ImGui::TextUnformatted(text.data(), text.data() + text.size()); }

inline void coloured_text(const ImVec4& colour, std::string_view text) {
    ImGui::PushStyleColor(ImGuiCol_Text, colour);
    plain_text(text);
    ImGui::PopStyleColor();
}

}  // namespace crumple::viewer
