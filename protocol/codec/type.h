// The run-time tables that the encoder, the decoder, the schema printer and the comparison walk.
#pragma once

#include "sim/math/reflection.h"

namespace crumple::protocol {

using sim::reflection::Contents;
using sim::reflection::Kind;
using sim::reflection::Member;
using sim::reflection::Type;
using sim::reflection::type_of;
using sim::reflection::TypeLink;

}  // namespace crumple::protocol
