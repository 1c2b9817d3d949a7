// Every test and benchmark program has this, so that neither it nor a program that it starts uses the user's baked
// scenes.

#include <cstdlib>

namespace {

[[maybe_unused]] const int kBakeCacheIsOff = setenv("CRUMPLE_BAKE_CACHE", "off", 1);

}  // namespace
