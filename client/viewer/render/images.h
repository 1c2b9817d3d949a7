#pragma once

#include <string>

#include "client/viewer/render/gl.h"

namespace crumple::viewer {

/// From rows of four bytes to a pixel. It repeats, and has mipmaps.
Texture make_texture(int width, int height, const std::uint8_t* pixels, GLenum format = GL_SRGB8_ALPHA8);

/// What `noise` in common.glsl reads.
Texture make_noise_texture();

/// Writes the framebuffer that is bound for reading as a PNG, or as a JPEG if the name ends in .jpg or .jpeg.
/// Throws InputError.
void save_picture(const std::string& file, int width, int height);

}  // namespace crumple::viewer
