// What each kind of hit sounds like.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "client/viewer/sound/one_shot.h"
#include "crumple/client_types.h"

namespace crumple::viewer {

enum class Timbre : std::uint8_t { kMasonry, kMetal, kGlass, kWood, kSoft };

/// By words in a surface's name, such as "steel" or "wet grass". Nothing if it has none that is known.
std::optional<Timbre> timbre_of(std::string_view surface);

struct PlacedPatch {
    Patch patch;
    std::array<double, 3> position{};
};

/// Adds the sounds of a hit between things of these two timbres: none, one or two.
void add_sounds(const Hit& hit, std::array<Timbre, 2> timbres, std::vector<PlacedPatch>& sounds);

}  // namespace crumple::viewer
