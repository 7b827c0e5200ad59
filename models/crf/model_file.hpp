#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <trellis/models/crf/model.hpp>

namespace trellis {

/// Reads the text of a CRF's model file. Throws InvalidInput with the key and the cause.
Crf parse_crf(std::string_view text);

/// The text of a model file, whose numbers read back to the same doubles.
std::string format_crf(const Crf& model);

/// As `parse_crf`; an error starts with the path.
Crf load_crf(const std::filesystem::path& path);

/// Replaces the file atomically, as `replace_file` does.
void save_crf(const Crf& model, const std::filesystem::path& path);

}  // namespace trellis
