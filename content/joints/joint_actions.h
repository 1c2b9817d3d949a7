#pragma once

#include <vector>

#include "content/scene/tables.h"

namespace crumple::content {

std::vector<ActionTable> joint_actions();

}  // namespace crumple::content
