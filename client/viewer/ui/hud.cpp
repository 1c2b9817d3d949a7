#include <algorithm>
#include <cmath>

#include "client/viewer/render/stress_overlay.h"
#include "client/viewer/ui/panels.h"
#include "client/viewer/ui/widgets.h"

namespace crumple::viewer {
namespace {

constexpr float kGaugeWidth = 190;
constexpr float kKilometresAnHour = 3.6F;

struct HelpLine {
    const char* keys;
    const char* effect;
};

void help_lines(std::initializer_list<HelpLine> lines) {
    for (const HelpLine& line : lines) {
        ImGui::TableNextColumn();
        coloured_text(kAccent, line.keys);
        ImGui::TableNextColumn();
        plain_text(line.effect);
    }
}

void seat_help(const Session& session) {
    const char* directions = session.camera.is_free() ? "Arrows" : "W A S D";
    const CharacterView* character = session.character();
    if (character != nullptr && !character->vehicle) {
        help_lines({{directions, "walk"},
                    {"Shift", "sprint"},
                    {"Space", "jump, climb"},
                    {"X Z", "crouch, lie"},
                    {"E Q", "pick up, throw"}});
    } else if (character == nullptr || session.seat()->id != character->entity) {
        help_lines({{directions, "drive"}, {"Space", "handbrake"}, {"I K J L", "pitch, roll"}});
    }
    if (character != nullptr) help_lines({{"F", character->vehicle ? "get out" : "get in"}, {"M", "aim by mouse"}});
    if (character != nullptr && character->vehicle) help_lines({{"G", "change places"}});
    help_lines({{"Ctrl V B N", "the game's buttons"}});
}

void show_vehicle_gauges(const VehicleView& vehicle) {
    ImGui::PushFont(ImGui::GetIO().Fonts->Fonts.back());
    ImGui::Text("%.0f", std::abs(vehicle.speed) * kKilometresAnHour);
    ImGui::PopFont();
    ImGui::SameLine(kGaugeWidth / 2);
    ImGui::BeginGroup();
    ImGui::TextDisabled("km/h");
    const std::string gear = vehicle.gear < 0 ? "R" : vehicle.gear == 0 ? "N" : std::to_string(vehicle.gear);
    if (!vehicle.wheels.empty())
        ImGui::TextDisabled("%s   %.0f rpm", gear.c_str(), std::round(vehicle.engine_rpm / 100) * 100);
    ImGui::EndGroup();
    ImGui::TextDisabled("Damage %.0f%%", 100 * vehicle.damage);
    ImGui::ProgressBar(vehicle.damage, {kGaugeWidth, 6}, "");
}

void show_connection(Session& session) {
    const ClientStatus status = session.client ? session.client->status() : ClientStatus::kConnecting;
    const bool is_resuming = session.client && session.client->statistics().resuming;
    if (status == ClientStatus::kPlaying && !is_resuming) return;
    begin_box("connection", {0.5F, 0.5F}, ImGuiWindowFlags_None);
    if (status == ClientStatus::kEnded) {
        coloured_text(kAlarm, session.client->end_reason());
        if (ImGui::Button("Join again")) session.channel.send(Message::Kind::kJoin);
        ImGui::SameLine();
        if (ImGui::Button("Watch")) session.channel.send(Message::Kind::kWatch);
    } else if (is_resuming) {
        plain_text("The server is silent. Trying to reach it again...");
    } else {
        plain_text(status == ClientStatus::kJoining ? "Joining..." : "Connecting...");
        ImGui::ProgressBar(session.client ? static_cast<float>(session.client->join_progress()) : 0, {kGaugeWidth, 6},
                           "");
    }
    ImGui::End();
}

}  // namespace

void show_gauges(const Session& session, float lift) {
    const VehicleView* vehicle = session.vehicle();
    const Entity* entity = vehicle == nullptr ? nullptr : session.view()->find_entity(vehicle->entity);
    if (entity == nullptr) return;
    begin_box("gauges", {0, 1}, ImGuiWindowFlags_NoInputs, lift);
    coloured_text(kAccent, entity->name);
    show_vehicle_gauges(*vehicle);
    ImGui::End();
}

void show_stress_legend(float lift) {
    begin_box("stress", {0.5F, 1}, ImGuiWindowFlags_NoInputs, lift);
    plain_text("Stress over strength:");
    for (const StressShade& shade : stress_scale()) {
        ImGui::SameLine();
        coloured_text(ImColor(shade.colour[0], shade.colour[1], shade.colour[2]), shade.label);
    }
    ImGui::End();
}

void show_help(const Session& session, bool in_full) {
    begin_box("help", {0, 0});
    if (ImGui::BeginTable("keys", 2, ImGuiTableFlags_SizingFixedFit)) {
        if (in_full && session.playback) {
            help_lines({{"Space", "pause"}, {", .", "step"}, {"Left Right", "skip 5 s"}, {"Down Up", "speed"}});
        } else if (in_full && session.seat() != nullptr) {
            seat_help(session);
            if (session.admin) help_lines({{"R", "repair"}, {"Backspace", "set upright"}});
        }
        if (in_full) {
            if (session.admin) help_lines({{"T", "what a click does"}});
            if (session.camera.is_free()) help_lines({{"W A S D Q E", "fly"}});
            help_lines({{"Right drag", "look"},
                        {"C", "chase or fly"},
                        {"Tab", "follow the next"},
                        {"1 to 6", "overlays"},
                        {"F3 - =", "mute, volume"}});
        }
        help_lines({{"F1", in_full ? "hide this" : "help"}, {"F2", "panel"}});
        ImGui::EndTable();
    }
    ImGui::End();
}

void show_status(Session& session) {
    if (!session.playback) show_connection(session);
    if (session.notices.empty()) return;
    begin_box("notices", {0.5F, 0});
    ImGui::PushTextWrapPos(ImGui::GetIO().DisplaySize.x * 0.45F);
    for (const Notice& notice : session.notices) coloured_text(notice.is_problem ? kAlarm : kAccent, notice.text);
    ImGui::PopTextWrapPos();
    ImGui::End();
}

}  // namespace crumple::viewer
