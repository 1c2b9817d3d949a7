#pragma once

#include "content/reading/document.h"

namespace crumple::content {

/// The scene with the tables of every file that it includes, at any depth. Throws InputError.
Document join_includes(const Document& scene);

}  // namespace crumple::content
