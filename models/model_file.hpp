#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <trellis/models/hmm.hpp>

namespace trellis {

/// Reads the text of a model file. Throws InvalidInput with the key and the cause. Whatever was
/// repaired is in the model's `warnings()`.
Hmm parse_model(std::string_view text);

/// The same for a file's bytes. An error starts with `source`.
Hmm parse_model_file(std::string_view text, std::string_view source);

/// The text of a model file, whose numbers read back to the same doubles. Throws InvalidInput if
/// the emission is not of a built-in family.
std::string format_model(const Hmm& model);

/// As `parse_model`; an error starts with the path.
Hmm load_model(const std::filesystem::path& path);

/// Replaces the file atomically, as `replace_file` does.
void save_model(const Hmm& model, const std::filesystem::path& path);

}  // namespace trellis
