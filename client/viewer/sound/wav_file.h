#pragma once

#include <cstdint>
#include <fstream>
#include <span>
#include <string>

namespace crumple::viewer {

/// Writes 16-bit stereo at kSampleRate. Each member throws InputError if the file cannot be written.
class WavFile {
public:
    /// Its length comes first, so it is given here, in pairs of samples. The format holds about six hours.
    WavFile(std::string name, std::int64_t frames);

    /// Left and right in turn, from -1 to 1.
    void write(std::span<const float> samples);
    void close();

private:
    void put(std::uint32_t value, int bytes);
    void check() const;

    std::string name_;
    std::ofstream file_;
};

}  // namespace crumple::viewer
