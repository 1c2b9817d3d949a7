#pragma once

#include <vector>

#include "content/reading/table_rows.h"

namespace crumple::content {

std::vector<ActionTable> animation_actions();

}  // namespace crumple::content
