#include "server/http/url.h"

#include <algorithm>
#include <charconv>
#include <cstdint>

#include <arpa/inet.h>
#include <fmt/core.h>

namespace crumple::server {

std::string percent_encoded(std::string_view text) {
    constexpr std::string_view kUnreserved = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~";
    std::string encoded;
    for (const char letter : text) {
        encoded += kUnreserved.find(letter) != std::string_view::npos
                       ? std::string(1, letter)
                       : fmt::format("%{:02X}", static_cast<std::uint8_t>(letter));
    }
    return encoded;
}

std::string percent_decoded(std::string_view text) {
    std::string decoded;
    while (!text.empty()) {
        std::uint8_t byte = 0;
        const bool is_escape = text.size() >= 3 && text.front() == '%' &&
                               std::from_chars(text.data() + 1, text.data() + 3, byte, 16).ptr == text.data() + 3;
        decoded += is_escape ? static_cast<char>(byte) : text.front();
        text.remove_prefix(is_escape ? 3 : 1);
    }
    return decoded;
}

std::multimap<std::string, std::string> parse_query(std::string query) {
    std::ranges::replace(query, '+', ' ');
    std::multimap<std::string, std::string> pairs;
    for (std::string_view rest = query; !rest.empty();) {
        const std::string_view pair = rest.substr(0, rest.find('&'));
        const std::string_view key = pair.substr(0, pair.find('='));
        pairs.emplace(percent_decoded(key), percent_decoded(pair.substr(std::min(key.size() + 1, pair.size()))));
        rest.remove_prefix(std::min(pair.size() + 1, rest.size()));
    }
    return pairs;
}

std::optional<protocol::Address> parse_host(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    const std::string host(text.substr(0, text.find_last_not_of(" \t") + 1));
    protocol::Address address;
    if (inet_pton(AF_INET, host.c_str(), address.octets.data()) == 1) return address;
    address.family = protocol::Address::Family::kIpv6;
    if (inet_pton(AF_INET6, host.c_str(), address.octets.data()) == 1) return host_of(address);
    return std::nullopt;
}

}  // namespace crumple::server
