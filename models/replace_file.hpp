#pragma once

#include <filesystem>
#include <string_view>

namespace trellis {

/// Writes a file so that a failure or a full disk leaves the old one whole. It follows symbolic
/// links and keeps permissions; a device or a pipe is simply written to. Throws std::system_error.
void replace_file(const std::filesystem::path& path, std::string_view contents);

}  // namespace trellis
