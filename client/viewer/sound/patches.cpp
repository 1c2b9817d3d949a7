#include "client/viewer/sound/patches.h"

#include <utility>

namespace crumple::viewer {
namespace {

/// A thing of 10 kg that is struck, in the order of Timbre. Metal and glass have the long, inharmonic modes of a plate,
/// and wood those of a bar. Masonry and soil are so damped that they are mostly noise.
constexpr auto kStruck = std::to_array<Patch>({
    {.modes = {{{135, 0.035F, 0.5F},
                {260, 0.02F, 0.3F},
                {520, 0.012F, 0.25F},
                {1'150, 0.006F, 0.2F},
                {2'100, 0.004F, 0.15F}}},
     .bands = {{{170, 0.06F, 0.5F}, {1'300, 0.025F, 0.2F}}}},
    {.modes = {{{410, 0.3F, 0.22F},
                {735, 0.26F, 0.25F},
                {1'130, 0.22F, 0.25F},
                {1'790, 0.16F, 0.2F},
                {2'640, 0.11F, 0.15F},
                {3'950, 0.07F, 0.1F}}},
     .bands = {{{220, 0.05F, 0.4F}, {2'600, 0.02F, 0.25F}}}},
    {.modes = {{{2'050, 0.09F, 0.25F},
                {2'930, 0.08F, 0.3F},
                {3'870, 0.07F, 0.3F},
                {4'900, 0.05F, 0.25F},
                {6'300, 0.04F, 0.2F},
                {7'700, 0.03F, 0.15F}}},
     .bands = {{{5'000, 0.012F, 0.25F}}}},
    {.modes = {{{330, 0.045F, 0.55F}, {590, 0.03F, 0.4F}, {910, 0.022F, 0.35F}, {1'780, 0.01F, 0.2F}}},
     .bands = {{{800, 0.01F, 0.3F}}}},
    {.modes = {{{75, 0.04F, 0.5F}}}, .bands = {{{110, 0.05F, 0.35F, 0.004F}}}},
});

constexpr Patch kBlast{.modes = {{{42, 0.25F, 0.8F}, {67, 0.15F, 0.5F}}},
                       .bands = {{{130, 0.6F, 1, 0.004F, 0.3F}, {1'800, 0.09F, 0.7F, 0.001F, 0.2F}}}};
constexpr Patch kGunshot{.modes = {{{150, 0.025F, 0.6F}}},
                         .bands = {{{500, 0.11F, 0.35F, 0.001F, 0.4F}, {2'800, 0.012F, 1, 0.0003F}}}};
constexpr Patch kRumble{.modes = {{{48, 0.12F, 0.35F}, {83, 0.08F, 0.3F}, {160, 0.04F, 0.2F}, {420, 0.015F, 0.12F}}},
                        .bands = {{{70, 1.6F, 1, 0.25F, 0.55F}, {450, 0.9F, 0.18F, 0.15F, 0.5F}}},
                        .rattle = {22, 1.5F, 1}};
constexpr Patch kBlowOut{.modes = {{{110, 0.03F, 0.6F}}},
                         .bands = {{{900, 0.02F, 0.8F}, {4'500, 0.3F, 0.1F, 0.01F, 0.6F}}}};
constexpr Patch kSputter{.modes = {{{62, 0.04F, 0.6F}, {140, 0.03F, 0.4F}, {380, 0.02F, 0.2F}}},
                         .rattle = {18, 0.3F, 1, 0.7F}};

/// Whatever a server sends, it is within the range.
float within(float value, float least, float most) { return value > least ? std::min(value, most) : least; }

Patch with_rattle(Patch patch, const Patch::Rattle& rattle) {
    patch.rattle = rattle;
    return patch;
}

/// Impulses span seven orders of magnitude, which these powers bring within what ears and loudspeakers can take.
Patch struck(Timbre timbre, float impulse, float kilograms) {
    const float gain = (timbre == Timbre::kGlass ? 0.05F : 0.02F) * std::pow(within(impulse, 0, 1e6F), 0.42F);
    return kStruck[static_cast<std::size_t>(timbre)].scaled(gain,
                                                            std::pow(within(kilograms, 0.1F, 2'000) / 10, -0.13F));
}

/// By stick and slip, at a rate that falls as it eases.
Patch creak(Timbre timbre, float strain) {
    Patch patch = struck(timbre, 6 * within(strain, 0.3F, 2), 1'000);
    patch.bands = {};
    for (Patch::Mode& mode : patch.modes) mode.decay = std::min(mode.decay, 0.03F);
    return with_rattle(patch, {55, 0.4F, 1, timbre == Timbre::kMasonry ? 0.3F : 0.92F});
}

void add_contact(const Hit& hit, std::array<Timbre, 2> timbres, std::vector<PlacedPatch>& sounds) {
    constexpr float kUnknownKilograms = 50;
    const auto count = static_cast<float>(std::max(hit.count, 1U));
    const float impulse = (hit.impulse > 0 ? hit.impulse : kUnknownKilograms * hit.speed) / count;
    const float kilograms = impulse / std::max(hit.speed, 1.0F);
    // Many at once are a clatter, whose powers add.
    const float more = std::min(std::sqrt(count), 3.0F);
    const Patch::Rattle clatter =
        count > 1 ? Patch::Rattle{std::min(15 * count, 120.0F), 0.08F, 0.8F} : Patch::Rattle{};
    for (std::size_t side = 0; side < (timbres[0] == timbres[1] ? 1 : 2); ++side) {
        const bool is_cushioned = timbres[side] != Timbre::kSoft && timbres[1 - side] == Timbre::kSoft;
        const Patch patch = struck(timbres[side], impulse, kilograms).scaled(is_cushioned ? 0.3F * more : more, 1);
        sounds.push_back({with_rattle(patch, clatter), hit.position});
    }
}

std::optional<Patch> patch_of(const Hit& hit, Timbre timbre) {
    using enum Hit::Kind;
    switch (hit.kind) {
        case kBreak:
            return with_rattle(struck(timbre, 3 * hit.amount, hit.amount / static_cast<float>(std::max(hit.count, 1U))),
                               {70, 0.13F, 0.7F});
        case kDent:
            return with_rattle(struck(Timbre::kMetal, 8'000 * hit.amount, 400), {110, 0.07F, 0.7F});
        case kCrack:
            return with_rattle(struck(Timbre::kGlass, 12, 25), {150, 0.02F, 0.6F});
        case kShatter: {
            Patch patch = with_rattle(struck(Timbre::kGlass, 70, 5), {80, 0.28F, 0.8F});
            patch.bands[0].decay = 0.12F;
            return patch;
        }
        case kStrain:
            return creak(timbre, hit.amount);
        case kCollapse:
            // A post that loses its footing is no falling house.
            if (!(hit.amount > 1'000)) return std::nullopt;
            return kRumble.scaled(0.025F * std::pow(within(hit.amount, 0, 1e7F), 0.4F), 1);
        case kExplosion: {
            const float size =
                std::cbrt(within(hit.impulse, 10, 1e6F) / 1'000) * std::sqrt(within(hit.amount, 0.5F, 100) / 5);
            return kBlast.scaled(2.5F * size, within(1 / std::sqrt(size), 0.6F, 2));
        }
        case kLanding:
        case kKnockDown:
            return struck(Timbre::kSoft, 80 * std::max(hit.speed, 2.0F), 10);
        case kBurst:
            return kBlowOut.scaled(0.7F, 1);
        case kDetach:
        case kJam:
        case kSnap:
            return with_rattle(struck(timbre, 300, 8), {40, 0.06F, 0.6F});
        case kOpen:
        case kLatch:
        case kEnter:
        case kLeave:
            return with_rattle(struck(Timbre::kWood, 40, 300), {25, 0.04F, 1});
        case kEngineStop:
            return kSputter.scaled(0.25F, 1);
        case kPickUp:
        case kLetGo:
            return struck(Timbre::kSoft, 15, 1);
        default:
            return std::nullopt;
    }
}

}  // namespace

std::optional<Timbre> timbre_of(std::string_view surface) {
    using enum Timbre;
    static constexpr auto kWords = std::to_array<std::pair<std::string_view, Timbre>>({
        {"brick", kMasonry},
        {"concrete", kMasonry},
        {"stone", kMasonry},
        {"asphalt", kMasonry},
        {"tarmac", kMasonry},
        {"metal", kMetal},
        {"steel", kMetal},
        {"iron", kMetal},
        {"glass", kGlass},
        {"wood", kWood},
        {"grass", kSoft},
        {"dirt", kSoft},
        {"mud", kSoft},
        {"sand", kSoft},
        {"snow", kSoft},
        {"gravel", kSoft},
    });
    for (const auto& [word, timbre] : kWords) {
        if (surface.find(word) != std::string_view::npos) return timbre;
    }
    return std::nullopt;
}

void add_sounds(const Hit& hit, std::array<Timbre, 2> timbres, std::vector<PlacedPatch>& sounds) {
    if (hit.kind == Hit::Kind::kContact) {
        add_contact(hit, timbres, sounds);
    } else if (hit.kind == Hit::Kind::kShot) {
        sounds.push_back({kGunshot.scaled(1.2F, 1), hit.from});
        if (hit.entity != Hit::kNoEntity) sounds.push_back({struck(timbres[0], 60, 0.3F), hit.position});
    } else if (const std::optional<Patch> patch = patch_of(hit, timbres[0])) {
        sounds.push_back({*patch, hit.position});
    }
}

}  // namespace crumple::viewer
