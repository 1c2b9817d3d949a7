#include "content/reading/common_keys.h"

#include <charconv>

#include <fmt/core.h>

#include "content/reading/scene_builder.h"

namespace crumple::content {

sim::Placement read_placement(const Field& table) {
    sim::Placement placement;
    table["position"].read(placement.pose.position, ranges::kCoordinate);
    placement.pose.rotation = table["rotation"].rotation();
    if (const Field velocity = table["velocity"]) {
        placement.velocity = from_double<sim::Speed>(velocity.vec3_of_length(ranges::kSpeed));
    }
    if (const Field spin = table["angular_velocity"]) {
        placement.angular_velocity = from_double<sim::AngularSpeed>(spin.vec3_of_length(ranges::kAngularSpeed));
    }
    return placement;
}

sim::Material read_material(const Field& table, SceneBuilder& builder, const sim::Material& defaults) {
    sim::Material material = defaults;
    table["friction"].read(material.friction, ranges::kFriction);
    table["restitution"].read(material.restitution, ranges::kFraction);
    if (const Field surface = table["surface"]) material.surface = builder.surface(surface);
    return material;
}

sim::Filter read_filter(const Field& table) {
    sim::Filter filter;
    read_layers(table["layers"], filter.layers);
    read_layers(table["collides_with"], filter.mask);
    table["group"].read(filter.group, 0, UINT16_MAX);
    return filter;
}

void read_layers(const Field& list, std::uint32_t& bits) {
    if (!list) return;
    bits = 0;
    for (const Field& layer : list.items()) bits |= 1U << layer.integer(0, 31);
}

std::vector<std::string> read_tags(const Field& tags) {
    std::vector<std::string> names;
    for (const Field& tag : tags.is<std::string>() ? std::vector{tags} : tags.items()) {
        if (names.size() == kMaxTags) tag.fail(fmt::format("is past the limit of {} tags", kMaxTags));
        names.push_back(tag.name());
    }
    return names;
}

std::array<std::uint8_t, 3> read_colour(const Field& colour) {
    std::array<std::uint8_t, 3> channels{};
    if (!colour.is<std::string>()) {
        const std::vector<Field> parts = colour.items(3, "[red, green, blue] or \"#rrggbb\"");
        for (std::size_t i = 0; i < channels.size(); ++i) parts[i].read(channels[i], 0, 255);
        return channels;
    }
    const std::string& text = colour.text();
    bool valid = text.size() == 7 && text[0] == '#';
    for (std::size_t i = 0; valid && i < channels.size(); ++i) {
        const char* digits = &text[1 + 2 * i];
        valid = std::from_chars(digits, digits + 2, channels[i], 16).ptr == digits + 2;
    }
    if (!valid) colour.refuse("must be \"#rrggbb\" or [red, green, blue]");
    return channels;
}

}  // namespace crumple::content
