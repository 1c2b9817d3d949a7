#include <algorithm>

#include <fmt/core.h>

#include "client/viewer/render/overlays.h"
#include "client/viewer/ui/panels.h"
#include "client/viewer/ui/widgets.h"

namespace crumple::viewer {
namespace {

constexpr float kPanelWidth = 310;
constexpr float kFieldWidth = 175;
constexpr ImGuiSliderFlags kLogarithmic = ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_AlwaysClamp;

void overlay_section(Session& session) {
    for (std::size_t i = 0; i < kOverlayNames.size(); ++i) {
        const auto overlay = static_cast<Overlay>(i);
        bool shown = session.settings.overlays.has(overlay);
        if (ImGui::Checkbox(kOverlayNames[i], &shown)) session.settings.overlays.shown.flip(i);
        if (!shown) continue;
        for (const LegendEntry& entry : overlay_legend()) {
            if (entry.overlay != overlay) continue;
            ImGui::SameLine();
            coloured_text(ImColor(entry.colour[0], entry.colour[1], entry.colour[2]), entry.meaning);
        }
        if (overlay == Overlay::kContacts && !session.admin) {
            ImGui::SameLine();
            ImGui::TextDisabled(session.playback ? "not in a log" : "if an admin sends them");
        }
    }
}

void plot(const char* name, const char* unit, const std::vector<float>& samples) {
    const std::string figure = fmt::format("{:.1f} {}", samples.back(), unit);
    ImGui::PlotLines(name, samples.data(), static_cast<int>(samples.size()), 0, figure.c_str(), 0,
                     1.8F * std::max(std::ranges::max(samples), 1.0F), {kFieldWidth, 38});
}

void network_section(Session& session) {
    plot("bandwidth", "kbit/s", session.history.down_kbps);
    plot("round trip", "ms", session.history.round_trip_ms);
    plot("server tick", "ms", session.history.server_tick_ms);
    Conditions& conditions = session.conditions;
    ImGui::SliderFloat("added latency", &conditions.latency_ms, 0, 1000, "%.0f ms", ImGuiSliderFlags_AlwaysClamp);
    ImGui::SliderFloat("added jitter", &conditions.jitter_ms, 0, 200, "%.0f ms", ImGuiSliderFlags_AlwaysClamp);
    ImGui::SliderFloat("added loss", &conditions.loss_percent, 0, 50, "%.0f%%", ImGuiSliderFlags_AlwaysClamp);
}

void drawing_section(const Session& session) {
    const auto& [scene, view, shadows] = session.drawn;
    ImGui::Text("%zu of %zu triangles", view.triangles, scene.triangles);
    ImGui::Text("%zu of %zu meshes, in %zu draws", view.meshes, scene.meshes, view.draws);
    ImGui::Text("Shadows: %zu triangles, in %zu draws", shadows.triangles, shadows.draws);
    if (session.settings.screenshot.empty()) ImGui::TextDisabled("%.0f frames a second", ImGui::GetIO().Framerate);
}

void sound_section(ViewSettings& settings) {
    ImGui::SliderInt("volume", &settings.volume, 0, 100, "%d%%", ImGuiSliderFlags_AlwaysClamp);
    ImGui::Checkbox("mute", &settings.is_muted);
}

void tool_section(Session& session) {
    Tool& tool = session.tool;
    ImGui::TextDisabled("Click to");
    for (std::size_t i = 0; i < Tool::kNames.size(); ++i) {
        const auto kind = static_cast<Tool::Kind>(i);
        ImGui::SameLine(0, i == 0 ? -1 : 4);
        ImGui::PushStyleColor(ImGuiCol_Text, tool.kind == kind ? kAccent : ImGui::GetStyleColorVec4(ImGuiCol_Text));
        if (ImGui::SmallButton(Tool::kNames[i])) tool.kind = kind;
        ImGui::PopStyleColor();
    }
    if (tool.kind == Tool::Kind::kHit) ImGui::SliderFloat("speed", &tool.hit_speed, 1, 100, "%.0f m/s", kLogarithmic);
    if (tool.kind == Tool::Kind::kShoot) {
        ImGui::SliderFloat("impulse", &tool.shot_impulse, 10, 1e5F, "%.0f N s", kLogarithmic);
    }
    if (tool.kind == Tool::Kind::kBlast) {
        ImGui::SliderFloat("radius", &tool.blast_radius, 0.5F, 30, "%.1f m", kLogarithmic);
        ImGui::SliderFloat("impulse", &tool.blast_impulse, 100, 1e5F, "%.0f N s/m²", kLogarithmic);
    }
    if (ImGui::Button("Repair all") && session.view() != nullptr) session.admin->repair_all(*session.view());
    if (!session.settings.local) return;
    ImGui::SameLine();
    if (ImGui::Button("Reload")) session.channel.send(Message::Kind::kReload);
}

void tuning_section(Session& session, TypedText& typed) {
    BreakingTuning& tuning = session.tuning;
    for (const auto& [name, value] : {std::pair{"strength", &tuning.strength},
                                      {"damage", &tuning.damage},
                                      {"vehicles hit", &tuning.vehicles},
                                      {"blasts hit", &tuning.explosions}}) {
        ImGui::SliderFloat(name, value, 0.05F, 20, "x %.2f", kLogarithmic);
        // Every command is logged, so one goes when the slider is let go.
        if (ImGui::IsItemDeactivatedAfterEdit()) session.admin->tune(tuning);
    }
    if (ImGui::InputTextWithHint("command", "JSON, then Enter", typed.command.data(), typed.command.size(),
                                 ImGuiInputTextFlags_EnterReturnsTrue)) {
        session.admin->send(typed.command.data());
    }
}

void entity_section(Session& session, const View& view, TypedText& typed) {
    ImGui::InputTextWithHint("find", "part of a name", typed.entity_filter.data(), typed.entity_filter.size());
    std::vector<const Entity*> found;
    for (const Entity& entity : view.entities()) {
        if (entity.name.find(typed.entity_filter.data()) != std::string::npos) found.push_back(&entity);
    }
    std::ranges::sort(found, {}, &Entity::name);
    ImGui::BeginChild("entities", {0, 130});
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(found.size()));
    while (clipper.Step()) {
        for (int row = clipper.DisplayStart; row < clipper.DisplayEnd; ++row) {
            const Entity& entity = *found[row];
            ImGui::PushID(row);
            if (ImGui::Selectable(entity.name.c_str(), entity.id == session.camera.followed())) {
                session.camera.follow(entity.id);
            }
            ImGui::PopID();
        }
    }
    ImGui::EndChild();
    const Entity* followed = session.camera.followed() ? view.find_entity(*session.camera.followed()) : nullptr;
    if (session.settings.local && followed != nullptr && followed != session.seat() &&
        ImGui::Button("Restart in its seat")) {
        session.channel.send(Message::Kind::kReload, followed->name);
    }
}

void data_section(const View& view) {
    constexpr std::size_t kShownBytes = 200;
    const std::span<const DataItem> items = view.all_data();
    if (items.empty()) ImGui::TextDisabled("None");
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(items.size()));
    while (clipper.Step()) {
        for (const DataItem& item : items.subspan(clipper.DisplayStart, clipper.DisplayEnd - clipper.DisplayStart)) {
            coloured_text(kAccent, item.key);
            ImGui::SameLine();
            plain_text(item.value.substr(0, std::min(item.value.find('\n'), kShownBytes)));
        }
    }
}

}  // namespace

void show_side_panel(Session& session, TypedText& typed, float lift) {
    const auto section = [](const char* name, bool starts_open) {
        return ImGui::CollapsingHeader(name, starts_open ? ImGuiTreeNodeFlags_DefaultOpen : ImGuiTreeNodeFlags_None);
    };
    const float room = std::max(ImGui::GetIO().DisplaySize.y - 2 * kMargin - lift, 1.0F);
    ImGui::SetNextWindowSizeConstraints({kPanelWidth, 0}, {kPanelWidth, room});
    begin_box("panel", {1, 0}, ImGuiWindowFlags_None);
    ImGui::PushItemWidth(kFieldWidth);
    if (section("Overlays", true)) overlay_section(session);
    if (section("Drawing", true)) drawing_section(session);
    if (section("Sound", false)) sound_section(session.settings);
    if (session.client && section("Network", true)) network_section(session);
    if (session.admin && section("Admin", true)) tool_section(session);
    if (session.admin && section("Tuning", false)) tuning_section(session, typed);
    if (session.playback && section("Events", true)) list_found_events(session);
    if (session.playback && section("Players", true)) list_players(session);
    if (const View* view = session.view()) {
        if (section("Follow", session.playback.has_value())) entity_section(session, *view, typed);
        if (section("Data", true)) data_section(*view);
    }
    ImGui::PopItemWidth();
    ImGui::End();
}

}  // namespace crumple::viewer
