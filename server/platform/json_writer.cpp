#include "server/platform/json_writer.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include <fmt/core.h>

#include "content/text/text.h"
#include "content/text/value.h"
#include "protocol/transport/crypto.h"

namespace crumple::server {

JsonWriter& JsonWriter::literal(std::string_view json) {
    if (needs_comma_) text_ += ", ";
    text_ += json;
    needs_comma_ = true;
    return *this;
}

JsonWriter& JsonWriter::open(char bracket) {
    literal({&bracket, 1});
    needs_comma_ = false;
    return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
    text_ += bracket;
    needs_comma_ = true;
    return *this;
}

JsonWriter& JsonWriter::key(std::string_view name) {
    value(name);
    text_ += ": ";
    needs_comma_ = false;
    return *this;
}

JsonWriter& JsonWriter::value(std::string_view text) {
    const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
    if (!std::all_of(text.begin(), text.end(), is_plain)) return literal(content::to_json({std::string(text)}));
    // Nearly every key and name of a trace has nothing to escape.
    literal("\"");
    text_.append(text) += '"';
    return *this;
}

JsonWriter& JsonWriter::bytes_field(std::string_view name, std::string_view bytes) {
    if (content::is_utf8(bytes)) return field(name, bytes);
    return base64_field(std::string(name).append(kBase64Suffix), bytes);
}

JsonWriter& JsonWriter::base64_field(std::string_view name, std::string_view bytes) {
    return field(name, protocol::to_base64({reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()}));
}

JsonWriter& JsonWriter::value(double number, int decimals) {
    if (!std::isfinite(number)) return null();
    constexpr std::array kScales = {1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
    const double scaled = std::abs(number) * kScales.at(decimals);
    if (scaled >= 1e18) return literal(fmt::format("{}", number));

    // Whole-number arithmetic is several times faster than a general routine.
    auto digits = static_cast<std::uint64_t>(std::llround(scaled));
    const bool is_negative = number < 0 && digits != 0;
    for (; decimals > 0 && digits % 10 == 0; --decimals) digits /= 10;
    std::array<char, 24> buffer{};
    auto start = buffer.end();
    for (int place = 0; digits != 0 || place <= decimals; ++place, digits /= 10) {
        if (place == decimals && place > 0) *--start = '.';
        *--start = static_cast<char>('0' + digits % 10);
    }
    if (is_negative) *--start = '-';
    return literal({start, buffer.end()});
}

void JsonWriter::clear() {
    text_.clear();
    needs_comma_ = false;
}

}  // namespace crumple::server
