#include "protocol/replication/hits.h"

#include "protocol/replication/difference_coder.h"
#include "protocol/replication/real_numbers.h"

namespace crumple::protocol {
namespace {

constexpr std::ptrdiff_t kHitsPerFrame = 2;
constexpr double kEarshot = 60;
constexpr double kQuietestSpeed = 2;
/// Loudness is the root of the joules lost. Damage counts as a fair crash.
constexpr double kLoudnessOfDamage = 100;
/// Within this, nearer is no louder.
constexpr double kEarRadius = 5;

}  // namespace

void HitList::add(const sim::Event& event) {
    const auto keep = [&](Hit hit, const sim::WorldPoint& point, double loudness) {
        for (int axis = 0; axis < 3; ++axis) {
            hit.point[axis] = static_cast<std::int32_t>(std::lround(real(point[axis]) / Hit::kPointStep));
        }
        heard_.push_back({hit, event.tick, point, loudness});
    };
    if (const auto* contact = std::get_if<sim::ContactEvent>(&event.what)) {
        if (const double speed = real(contact->speed); speed >= kQuietestSpeed) {
            keep({.entities = {contact->a, contact->b},
                  .speed = static_cast<std::uint16_t>(std::lround(speed / Hit::kSpeedStep)),
                  .surfaces = {contact->surface_a, contact->surface_b}},
                 contact->point, std::sqrt(std::abs(real(contact->impulse)) * speed));
        }
    } else if (const auto* broken = std::get_if<sim::BreakEvent>(std::get_if<sim::BreakableEvent>(&event.what))) {
        keep({.kind = Hit::Kind::kBreak, .entities = {broken->entity, sim::EntityId::kNone}}, broken->point,
             kLoudnessOfDamage);
    } else if (const auto* named = std::get_if<sim::EffectEvent>(std::get_if<sim::BreakableEvent>(&event.what))) {
        keep({.kind = Hit::Kind::kEffect, .entities = {named->entity, sim::EntityId::kNone}, .effect = named->name},
             named->point, kLoudnessOfDamage);
    } else if (const auto* dent = std::get_if<sim::DentEvent>(std::get_if<sim::VehicleEvent>(&event.what))) {
        keep({.kind = Hit::Kind::kDent, .entities = {dent->entity, sim::EntityId::kNone}}, dent->point,
             kLoudnessOfDamage);
    }
}

std::vector<Hit> HitList::loudest(const std::optional<sim::WorldPoint>& listener, sim::Tick frame) const {
    std::vector<std::pair<double, const Heard*>> audible;
    for (const Heard& heard : heard_) {
        if (const double distance = listener ? real_length(heard.point - *listener) : 0; distance <= kEarshot) {
            audible.emplace_back(heard.loudness / std::max(distance, kEarRadius), &heard);
        }
    }
    std::ranges::sort(audible, std::greater{});
    std::vector<Hit> hits;
    for (const auto& [loudness, heard] : audible) {
        // A wall that sheds twenty pieces at once is one sound.
        const auto is_same = [&source = heard->hit](const Hit& hit) {
            return hit.kind == source.kind && hit.entities == source.entities && hit.effect == source.effect;
        };
        // Named effects have room of their own, so that the crash that causes one does not drown it.
        const auto is_rival = [is_named = heard->hit.kind == Hit::Kind::kEffect](const Hit& hit) {
            return (hit.kind == Hit::Kind::kEffect) == is_named;
        };
        if (std::ranges::count_if(hits, is_rival) < kHitsPerFrame && std::ranges::none_of(hits, is_same)) {
            hits.push_back(heard->hit);
            hits.back().ticks_ago = static_cast<std::uint8_t>(frame - heard->tick);
        }
    }
    return hits;
}

void code_hits(RangeCoder& coder, std::vector<Hit>& hits) { DifferenceCoder(coder).code(hits, {}, 0); }

}  // namespace crumple::protocol
