#include "client/viewer/ui/interface.h"

#include "client/viewer/ui/widgets.h"

namespace crumple::viewer {

Interface::Interface() {
    ImGuiStyle& style = ImGui::GetStyle();
    style.WindowRounding = 6;
    style.FrameRounding = style.GrabRounding = 3;
    style.WindowBorderSize = 0;
    style.WindowPadding = {10, 8};
    style.WindowMinSize = {8, 8};
    style.Colors[ImGuiCol_WindowBg] = {0.06F, 0.07F, 0.09F, 0.78F};
    style.Colors[ImGuiCol_TextDisabled] = {0.66F, 0.68F, 0.72F, 1};
    for (const ImGuiCol part : {ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_Header}) {
        style.Colors[part] = {1, 1, 1, 0.13F};
    }
    style.Colors[ImGuiCol_SliderGrab] = {kAccent.x, kAccent.y, kAccent.z, 0.5F};
    for (const ImGuiCol part : {ImGuiCol_CheckMark, ImGuiCol_PlotLines, ImGuiCol_PlotHistogram}) {
        style.Colors[part] = kAccent;
    }
}

bool Interface::wants_keys() const { return ImGui::GetIO().WantTextInput; }
bool Interface::wants_mouse() const { return ImGui::GetIO().WantCaptureMouse; }

void Interface::lay_out(Session& session, const glm::ivec2& points, float seconds) {
    backend_.begin_frame(points, seconds);
    const float lift = session.playback ? show_timeline(session) + kMargin : 0;
    show_gauges(session, lift);
    show_game(session, lift);
    if (session.playback) show_input(session, lift);
    if (session.settings.overlays.has(Overlay::kStress)) show_stress_legend(lift);
    show_help(session, shows_help_);
    if (session.settings.panels) show_side_panel(session, typed_, lift);
    show_status(session);
    backend_.end_frame();
}

}  // namespace crumple::viewer
