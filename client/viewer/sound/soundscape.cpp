#include "client/viewer/sound/soundscape.h"

#include <utility>

#include "client/viewer/render/placement.h"

namespace crumple::viewer {
namespace {

/// Where its surface has no telling name, it goes by what it is.
Timbre timbre_in(const View& view, std::uint32_t entity, std::string_view surface) {
    if (const std::optional<Timbre> named = timbre_of(surface)) return *named;
    const Entity* found = view.find_entity(entity);
    const Entity::Kind kind = found != nullptr ? found->kind : Entity::Kind::kOther;
    return kind == Entity::Kind::kVehicle     ? Timbre::kMetal
           : kind == Entity::Kind::kCharacter ? Timbre::kSoft
                                              : Timbre::kMasonry;
}

/// By the material that is drawn there, which on shapes and terrain is named after the surface.
bool is_loose_under(const View& view, const VehicleView& vehicle) {
    const auto wheel = std::ranges::find(vehicle.wheels, true, &WheelView::contact);
    if (wheel == vehicle.wheels.end()) return false;
    const auto ground =
        cast_ray(view, {to_glm(wheel->position), -kUp}, 2 * wheel->radius + 1, [&](const Drawable& drawable) {
            return drawable.entity != vehicle.entity && drawable.kind == Drawable::Kind::kBody;
        });
    const RenderMaterial* material = ground ? view.find_material(ground->material) : nullptr;
    return material != nullptr && timbre_of(material->name) == Timbre::kSoft;
}

/// A server may send any number.
float at_most(float value, float most) { return std::abs(value) < most ? std::abs(value) : most; }

VehicleSound sound_of(const VehicleView& vehicle, const Body& body, float acceleration) {
    constexpr float kFastest = 150;
    const float speed = at_most(vehicle.speed, kFastest);
    VehicleSound sound{.entity = vehicle.entity, .position = body.position, .rpm = at_most(vehicle.engine_rpm, 12'000)};
    // A boat or a plane has no gearbox to tell by.
    if (sound.rpm == 0 && !vehicle.engine_stopped && speed > 1) sound.rpm = std::min(900 + 120 * speed, 6'000.0F);
    float spinning = 0;
    for (const WheelView& wheel : vehicle.wheels) {
        if (!wheel.contact || !wheel.attached) continue;
        sound.rolling = speed;
        sound.sliding = std::max(sound.sliding, at_most(std::hypot(wheel.slip, wheel.side_slip), kFastest));
        spinning = std::max(spinning, at_most(wheel.spin * wheel.radius, kFastest) - speed);
    }
    // Clients are not sent throttles, so the load is judged by what the engine does: speed it up, push air aside and
    // spin the wheels.
    sound.load = std::clamp(0.15F + acceleration / 4 + speed * speed / 2'500 + spinning / 5, 0.0F, 1.0F);
    return sound;
}

}  // namespace

void Soundscape::cut() {
    frame_.is_cut = true;
    frame_.vehicles.clear();
    tracked_.clear();
}

const SoundFrame& Soundscape::listen(const View* view, const Lens& lens, double seconds) {
    constexpr double kLongestJump = 0.5;
    constexpr double kLongestStandstill = 0.25;
    frame_.listener = lens;
    frame_.is_cut = false;
    frame_.sounds.clear();
    const std::optional<double> now =
        view != nullptr ? std::optional(view->tick() / std::max(view->tick_rate(), 1)) : std::nullopt;
    const std::optional<double> before = std::exchange(last_time_, now);
    const double passed = now && before ? *now - *before : seconds;
    seconds_still_ = passed == 0 ? seconds_still_ + seconds : 0;
    if (!now || passed < 0 || passed > seconds + kLongestJump || seconds_still_ > kLongestStandstill) {
        cut();
        return frame_;
    }
    for (const Hit& hit : view->hits()) {
        add_sounds(hit,
                   {timbre_in(*view, hit.entity, hit.surfaces[0]), timbre_in(*view, hit.other_entity, hit.surfaces[1])},
                   frame_.sounds);
    }
    if (passed > 0) list_vehicles(*view, *now, static_cast<float>(passed));
    return frame_;
}

void Soundscape::list_vehicles(const View& view, double now, float seconds) {
    constexpr float kEarshot = 250;
    // Anything faster is the camera's jump.
    constexpr float kFastestPassing = 120;
    constexpr float kTyresEarshot = 80;
    constexpr double kSecondsBetweenFeels = 0.3;
    const float share = 1 - std::exp(-seconds / 0.1F);
    // A ray goes through every drawable, so a frame casts one, for the vehicle that has waited longest.
    const VehicleView* due = nullptr;
    double earliest = now - kSecondsBetweenFeels;
    frame_.vehicles.clear();
    for (const VehicleView& vehicle : view.vehicles()) {
        const Body* body = view.find_body(vehicle.body);
        const float distance = body != nullptr ? length(frame_.listener.relative(body->position)) : kEarshot;
        if (!(distance < kEarshot)) continue;
        const float speed = at_most(vehicle.speed, kSpeedOfSound);
        Tracked& known =
            tracked_.try_emplace(vehicle.entity, Tracked{.speed = speed, .distance = distance, .felt_ground_at = -1})
                .first->second;
        known.heard_at = now;
        known.acceleration += share * ((speed - std::exchange(known.speed, speed)) / seconds - known.acceleration);
        const float receding = (distance - std::exchange(known.distance, distance)) / seconds;
        if (std::abs(receding) < kFastestPassing) known.receding += share * (receding - known.receding);

        VehicleSound sound = sound_of(vehicle, *body, known.acceleration);
        sound.is_on_loose_ground = known.is_on_loose_ground;
        sound.shift = kSpeedOfSound / (kSpeedOfSound + known.receding);
        const bool has_tyre_noise = sound.rolling + sound.sliding > 1;
        if (sound.rpm > 0 || has_tyre_noise) frame_.vehicles.push_back(sound);
        if (has_tyre_noise && distance < kTyresEarshot && known.felt_ground_at < earliest) {
            earliest = known.felt_ground_at;
            due = &vehicle;
        }
    }
    std::erase_if(tracked_, [now](const auto& entry) { return entry.second.heard_at != now; });
    if (due == nullptr) return;
    Tracked& known = tracked_.at(due->entity);
    known.is_on_loose_ground = is_loose_under(view, *due);
    known.felt_ground_at = now;
}

}  // namespace crumple::viewer
