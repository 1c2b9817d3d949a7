#include <complex>
#include <limits>
#include <numeric>

#include <gtest/gtest.h>

#include "client/viewer/sound/soundscape.h"
#include "crumple/playback.h"
#include "tests/content/support/scratch.h"
#include "tests/support/process.h"

namespace crumple::viewer {
namespace {

using Samples = std::vector<float>;

/// The listener is at the origin and faces +Z, so its right is -X.
constexpr std::array<double, 3> kNearby{0, 0, 5};

std::array<Samples, 2> hear(Mixer& mixer, float seconds) {
    Samples both(2 * static_cast<std::size_t>(seconds * kSampleRate));
    mixer.render(both);
    std::array<Samples, 2> ears;
    for (std::size_t i = 0; i < both.size(); ++i) ears[i % 2].push_back(both[i]);
    return ears;
}

std::array<Samples, 2> hear(const Hit& hit, Timbre timbre, float seconds = 0.2F) {
    SoundFrame frame;
    add_sounds(hit, {timbre, timbre}, frame.sounds);
    Mixer mixer;
    mixer.take(frame);
    return hear(mixer, seconds);
}

/// Once it has settled.
Samples hear(const VehicleSound& vehicle) {
    Mixer mixer;
    mixer.take({.vehicles = {vehicle}});
    hear(mixer, 0.15F);
    return hear(mixer, 0.25F)[0];
}

Hit knock(float impulse, const std::array<double, 3>& position = kNearby) {
    return {.position = position, .speed = impulse / 10, .impulse = impulse};
}

float rms_of(std::span<const float> samples) {
    return std::sqrt(std::inner_product(samples.begin(), samples.end(), samples.begin(), 0.0F) /
                     static_cast<float>(samples.size()));
}

float peak_of(std::span<const float> samples) {
    return std::accumulate(samples.begin(), samples.end(), 0.0F,
                           [](float most, float sample) { return std::abs(sample) <= most ? most : std::abs(sample); });
}

Samples steps_of(const Samples& samples) {
    Samples steps(samples.size());
    std::adjacent_difference(samples.begin(), samples.end(), steps.begin());
    steps.erase(steps.begin());
    return steps;
}

/// The root of the mean square of its frequencies, by Parseval's theorem for its derivative.
float brightness_of(const Samples& samples) {
    return rms_of(steps_of(samples)) / rms_of(samples) * kSampleRate / kCycle;
}

/// The amplitude at one frequency, by Goertzel's recurrence.
double amplitude_at(const Samples& samples, double hertz) {
    const double angle = 2 * std::numbers::pi * hertz / kSampleRate;
    const double twice_cosine = 2 * std::cos(angle);
    double last = 0;
    double before = 0;
    for (const float sample : samples) {
        const double next = double{sample} + twice_cosine * last - before;
        before = last;
        last = next;
    }
    return 2 * std::abs(last - before * std::polar(1.0, -angle)) / static_cast<double>(samples.size());
}

double strongest_between(const Samples& samples, int low, int high, int step) {
    std::pair<double, double> best;
    for (int hertz = low; hertz <= high; hertz += step) best = std::max(best, {amplitude_at(samples, hertz), hertz});
    return best.second;
}

TEST(EngineSound, ItsPitchIsItsFiringRateAndLoadMakesItLouderAndBrighter) {
    for (const float rpm : {900.0F, 3'000.0F, 6'600.0F}) {
        EXPECT_NEAR(strongest_between(hear({.position = kNearby, .rpm = rpm}), 10, 460, 5), rpm / 30, 2.5);
    }
    EXPECT_NEAR(strongest_between(hear({.position = kNearby, .rpm = 3'000, .shift = 1.2F}), 80, 140, 5), 120, 2.5);
    const Samples coasting = hear({.position = kNearby, .rpm = 3'000});
    const Samples pulling = hear({.position = kNearby, .rpm = 3'000, .load = 1});
    EXPECT_GT(rms_of(pulling), 2 * rms_of(coasting));
    EXPECT_GT(brightness_of(pulling), 1.3F * brightness_of(coasting));
    EXPECT_EQ(peak_of(hear({.position = kNearby})), 0);
}

TEST(TyreSound, SquealsOnARoadAndOnlyHissesOnLooseGround) {
    const auto tyres = [](float sliding, bool is_loose) {
        return hear({.position = kNearby, .rolling = 10, .sliding = sliding, .is_on_loose_ground = is_loose});
    };
    EXPECT_EQ(tyres(1, false), tyres(0, false));
    EXPECT_GT(rms_of(tyres(4, false)), 2 * rms_of(tyres(0, false)));
    EXPECT_GT(rms_of(tyres(8, false)), 1.5F * rms_of(tyres(4, false)));
    EXPECT_GT(rms_of(tyres(8, true)), 2 * rms_of(tyres(0, true)));
    const auto tonality = [](const Samples& samples) {
        return amplitude_at(samples, strongest_between(samples, 1'000, 1'140, 4)) / double{rms_of(samples)};
    };
    EXPECT_GT(tonality(tyres(8, false)), 2.5 * tonality(tyres(8, true)));
}

TEST(ImpactSound, EachMaterialHasItsOwnSpectrumAndOnlyMetalRingsOn) {
    using enum Timbre;
    float duller = 0;
    for (const Timbre timbre : {kSoft, kWood, kMetal, kGlass}) {
        const float brightness = brightness_of(hear(knock(30), timbre)[0]);
        EXPECT_GT(brightness, 1.2F * duller) << static_cast<int>(timbre);
        duller = brightness;
    }
    EXPECT_GT(duller, 3'000);
    EXPECT_LT(strongest_between(hear(knock(30), kMasonry, 0.1F)[0], 50, 2'000, 25), 280);
    EXPECT_GT(strongest_between(hear(knock(30), kWood, 0.1F)[0], 50, 2'000, 25), 280);
    for (const Timbre timbre : {kSoft, kWood, kMetal, kGlass, kMasonry}) {
        const Samples samples = hear(knock(30), timbre, 0.4F)[0];
        const std::span all(samples);
        EXPECT_EQ(rms_of(all.last(4'800)) > 0.1F * rms_of(all.first(4'800)), timbre == kMetal);
    }
    EXPECT_EQ(timbre_of("rusty steel"), kMetal);
    EXPECT_EQ(timbre_of("default"), std::nullopt);
}

TEST(ImpactSound, GrowsWithImpulseAndFallsWithDistanceAndComesLateFromItsOwnSide) {
    float quieter = 0;
    for (const float impulse : {10.0F, 100.0F, 1'000.0F}) {
        const float level = rms_of(hear(knock(impulse), Timbre::kWood)[0]);
        EXPECT_NEAR(quieter == 0 ? 2.63F : level / quieter, 2.63F, 0.05F);
        quieter = level;
    }
    const auto from = [](double x, double z) { return hear(knock(100, {x, 0, z}), Timbre::kSoft, 0.6F); };
    EXPECT_NEAR(rms_of(from(0, 10)[0]) / rms_of(from(0, 40)[0]), 4, 0.1);
    const Samples far = from(0, 152)[0];
    const auto onset = std::ranges::find_if(far, [](float sample) { return sample != 0; }) - far.begin();
    EXPECT_NEAR(static_cast<double>(onset) / kSampleRate, 0.4, 0.005);
    EXPECT_LT(brightness_of(hear(knock(100, {0, 0, 150}), Timbre::kMetal, 0.6F)[0]),
              0.95F * brightness_of(hear(knock(100), Timbre::kMetal)[0]));

    const auto [left, right] = from(-10, 0);
    EXPECT_GT(rms_of(right), 4 * rms_of(left));
    EXPECT_NEAR(rms_of(from(10, 0)[0]), rms_of(right), 1e-5);
    EXPECT_NEAR(std::hypot(rms_of(left), rms_of(right)), std::numbers::sqrt2_v<float> * rms_of(from(0, 10)[0]), 1e-5);
}

TEST(HitSounds, EveryKindIsHeardAndNoNumberBreaksOne) {
    constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
    for (int kind = 0; kind <= static_cast<int>(Hit::Kind::kLetGo); ++kind) {
        for (const float number : {2'000.0F, 0.0F, -1.0F, 1e30F, kNan}) {
            const Hit hit{.kind = static_cast<Hit::Kind>(kind),
                          .position = kNearby,
                          .speed = number,
                          .impulse = number,
                          .from = kNearby,
                          .amount = number};
            const float peak = peak_of(hear(hit, Timbre::kMetal, 0.02F)[0]);
            EXPECT_LE(peak, Mixer::kCeiling + 1e-6F) << kind << " " << number;
            EXPECT_TRUE(number != 2'000 || hit.kind == Hit::Kind::kEffect || peak > 0.005F) << kind;
        }
    }
    const Samples rumble =
        hear({.kind = Hit::Kind::kCollapse, .position = kNearby, .amount = 2e4F}, Timbre::kMasonry, 2)[0];
    EXPECT_GT(rms_of(std::span(rumble).last(9'600)), 0.03F);
    EXPECT_LT(strongest_between(Samples(rumble.end() - 9'600, rumble.end()), 20, 600, 20), 150);
}

TEST(SoundMixer, AStormKeepsToItsVoicesAndItsCeilingAndTheLoudestIsHeard) {
    Mixer mixer;
    SoundFrame frame;
    for (std::uint32_t i = 0; i < 200; ++i) add_sounds(knock(1, {0, 0, 5.0 + i % 9}), {}, frame.sounds);
    mixer.take(frame);
    EXPECT_EQ(mixer.voices(), Mixer::kMaxOneShots);
    EXPECT_LT(peak_of(hear(mixer, 0.02F)[0]), 0.8F);
    for (std::uint32_t i = 0; i < 200; ++i) {
        add_sounds({.kind = Hit::Kind::kExplosion, .impulse = 1e5F, .amount = 20}, {}, frame.sounds);
        frame.vehicles.push_back({.entity = i, .position = {0, 0, 1.0 * i}, .rpm = 5'000, .load = 1});
    }
    for (int round = 0; round < 5; ++round) {
        mixer.take(frame);
        EXPECT_LE(mixer.voices(), 2 * (Mixer::kMaxOneShots + Mixer::kMaxVehicles));
        const float peak = peak_of(hear(mixer, 0.02F)[0]);
        EXPECT_LE(peak, Mixer::kCeiling + 1e-6F);
        EXPECT_GT(peak, 0.3F);
    }
    mixer.take({.is_cut = true});
    hear(mixer, 0.15F);
    EXPECT_EQ(mixer.voices(), 0U);
}

TEST(SoundMixer, NoChangeClicksAndACutOrMuteLeavesSilence) {
    const VehicleSound car{.position = {3, 0, 0}, .rpm = 3'000};
    Mixer mixer;
    Samples all;
    const auto go_on = [&](const SoundFrame& frame) {
        mixer.take(frame);
        const Samples more = hear(mixer, 0.171F)[0];
        all.insert(all.end(), more.begin(), more.end());
        return peak_of(std::span(more).last(500));
    };
    go_on({.vehicles = {car}});
    const float steepest = peak_of(steps_of(all));
    go_on({.vehicles = {{.position = {-80, 0, 0}, .rpm = 1'000}}});
    EXPECT_GT(go_on({.vehicles = {car}}), 0.02F);
    mixer.set_volume(0);
    EXPECT_EQ(go_on({.vehicles = {car}}), 0);
    mixer.set_volume(1);
    SoundFrame far_blast{.vehicles = {car}};
    add_sounds({.kind = Hit::Kind::kExplosion, .position = {0, 0, 120}, .impulse = 1e4F, .amount = 5}, {},
               far_blast.sounds);
    EXPECT_GT(go_on(far_blast), 0.02F);
    EXPECT_EQ(go_on({.is_cut = true}), 0);
    EXPECT_EQ(go_on({}), 0);
    EXPECT_LT(peak_of(steps_of(all)), 1.5F * steepest);
}

TEST(SceneSound, FollowsCarsOverTheirGroundAndIsCutByAPauseASeekOrAStandstill) {
    const content::Scratch scratch;
    const std::string scene = scratch.write("cars.toml", R"(
        body = [{ name = "field", motion = "static", shape.box = [10, 1, 200], position = [-6, -0.5, 0], surface = "grass" },
                { name = "road", motion = "static", shape.box = [10, 1, 200], position = [6, -0.5, 0], surface = "asphalt" }]
        vehicle = [{ name = "a", type = "sedan", position = [-6, 0, 0] }, { name = "b", type = "sedan", position = [6, 0, 0] }]
        command = [{ tick = 0, drive = { target = "a", throttle = 1 } }, { tick = 0, drive = { target = "b", throttle = 1 } }])");
    const std::string log = scratch.folder() / "cars.crlog";
    ASSERT_EQ(
        crumple::testing::Process({CRUMPLE_PROGRAM, "run", scene, "--ticks", "200", "--record", log}).wait().exit_code,
        0);
    Playback playback(log);
    Soundscape soundscape;
    const auto next_frame = [&] {
        playback.update(1.0 / 60);
        return soundscape.listen(&playback.view(), {}, 1.0 / 60);
    };
    for (int frame = 0; frame < 90; ++frame) EXPECT_FALSE(next_frame().is_cut);
    const std::vector<VehicleSound> cars = next_frame().vehicles;
    ASSERT_EQ(cars.size(), 2U);
    for (const VehicleSound& car : cars) {
        EXPECT_EQ(car.is_on_loose_ground, car.position[0] < 0);
        EXPECT_GT(car.rpm, 1'000);
        EXPECT_GT(car.rolling, 1);
        EXPECT_GT(car.load, 0.5F);
        EXPECT_LT(car.shift, 1);
    }
    EXPECT_TRUE(soundscape.listen(nullptr, {}, 0).is_cut);
    for (const double tick : {80.0, 195.0}) {
        EXPECT_FALSE(next_frame().is_cut);
        playback.seek(tick);
        EXPECT_TRUE(next_frame().is_cut);
    }
    for (int frame = 0; frame < 30; ++frame) next_frame();
    EXPECT_TRUE(next_frame().vehicles.empty());
}

}  // namespace
}  // namespace crumple::viewer
