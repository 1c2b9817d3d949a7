// What the simulation must never contain, to show that the check would find it.
#include <libfixmath/fix16.h>

double scaled_sine(fix16_t angle, double scale) { return fix16_sin(angle) * scale; }
