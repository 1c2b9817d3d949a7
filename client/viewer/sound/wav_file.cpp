#include "client/viewer/sound/wav_file.h"

#include <cerrno>
#include <system_error>
#include <utility>

#include "client/viewer/sound/signals.h"
#include "crumple/error.h"

namespace crumple::viewer {

WavFile::WavFile(std::string name, std::int64_t frames) : name_(std::move(name)) {
    constexpr std::int64_t kMostFrames = std::int64_t{6} * 3'600 * kSampleRate;
    constexpr std::uint32_t kFrameBytes = 4;
    constexpr std::uint32_t kRestOfHeader = 36;
    constexpr std::uint32_t kFormatBytes = 16;
    constexpr std::uint32_t kPulseCodeModulation = 1;
    if (frames > kMostFrames) throw InputError(name_ + ": a WAV file holds at most six hours");
    const std::uint32_t data_bytes = static_cast<std::uint32_t>(frames) * kFrameBytes;
    file_.open(name_, std::ios::binary);
    check();
    file_ << "RIFF";
    put(kRestOfHeader + data_bytes, 4);
    file_ << "WAVEfmt ";
    put(kFormatBytes, 4);
    put(kPulseCodeModulation, 2);
    put(2, 2);
    put(kSampleRate, 4);
    put(kSampleRate * kFrameBytes, 4);
    put(kFrameBytes, 2);
    put(16, 2);
    file_ << "data";
    put(data_bytes, 4);
}

void WavFile::write(std::span<const float> samples) {
    for (const float sample : samples) put(static_cast<std::uint32_t>(std::lround(sample * 32'767)), 2);
    check();
}

void WavFile::close() {
    file_.close();
    check();
}

void WavFile::put(std::uint32_t value, int bytes) {
    for (int i = 0; i < bytes; ++i) file_.put(static_cast<char>(value >> (8 * i)));
}

void WavFile::check() const {
    if (!file_) throw InputError(name_ + ": cannot be written: " + std::generic_category().message(errno));
}

}  // namespace crumple::viewer
