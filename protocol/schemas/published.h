#pragma once

#include <string>

namespace crumple::protocol {

/// The text of crumple.fbs: every table that is stored or sent.
std::string published_schema();

}  // namespace crumple::protocol
