#include <algorithm>
#include <trellis/models/crf/data_file.hpp>
#include <trellis/models/data/cell_text.hpp>
#include <trellis/models/data/token_lines.hpp>
#include <utility>

namespace trellis {
namespace {

using detail::excerpt;
using detail::take_until;
using detail::trimmed;

/// Removes the name from the start of `field` and writes it without its escapes. It ends at a bare
/// colon, which is left, only if `has_value`.
void take_name(std::string_view& field, bool has_value, std::string& name) {
  name.clear();
  while (true) {
    const auto special = [&](char c) { return c == '\\' || (has_value && c == ':'); };
    const std::size_t plain = std::ranges::find_if(field, special) - field.begin();
    name += field.substr(0, plain);
    field.remove_prefix(plain);
    if (!field.starts_with('\\')) return;
    if (field.starts_with("\\:") || field.starts_with("\\\\")) field.remove_prefix(1);
    name += field.front();
    field.remove_prefix(1);
  }
}

}  // namespace

CrfDataFile::CrfDataFile(std::string_view text, std::string source, CrfLabels labels)
    : source_(std::move(source)) {
  detail::check_utf8(text, source_);
  const bool has_tabs = text.find('\t') != text.npos;
  detail::for_each_token_line(text, [&](const detail::TokenLine& token) {
    const std::string_view line = token.text;
    line_ = token.number;
    if (line.find('\t') == line.npos && (!has_tabs || trimmed(line).find(' ') != line.npos)) {
      refuse(fmt::format("{} has no tab; a line is a label and features, with tabs between them",
                         excerpt(line)));
    }
    if (token.follows_blank || first_lines_.empty()) {
      data_.start_sequence();
      first_lines_.push_back(line_);
    }
    try {
      read_token(line, labels);
    } catch (const InvalidToken& fault) {
      refuse(fault);
    }
  });
  if (looks_like_conll()) {
    throw InvalidInput(
        "{}: the first column has {} different entries and the others only {}, as in CoNLL "
        "columns; a line must start with its label, and go on with its features. If it does, give "
        "a feature a value, as in bias:1",
        source_, data_.label_names().size(), data_.feature_names().size());
  }
}

// Words are many and tags are few. Features may be few as well, but then there is only a bias, or
// they have values or are written as name=value.
bool CrfDataFile::looks_like_conll() const {
  const std::size_t first = data_.label_names().size();
  const auto& others = data_.feature_names().names();
  const auto is_named = [](const std::string& name) { return name.find('=') != name.npos; };
  return first > 20 && first > 2 * others.size() && others.size() > 1 && !has_values_ &&
         std::ranges::none_of(others, is_named);
}

void CrfDataFile::read_token(std::string_view line, CrfLabels labels) {
  data_.start_token();
  read_label(trimmed(take_until(line, '\t')), labels);
  while (!line.empty()) {
    const std::string_view field = trimmed(take_until(line, '\t'));
    if (!field.empty()) read_feature(field);
  }
}

void CrfDataFile::read_label(std::string_view field, CrfLabels labels) {
  if (field.starts_with("@weight:")) refuse("sequences cannot be weighted; remove this line");
  if (labels == CrfLabels::ignored) return;
  const bool partial = labels == CrfLabels::partial;
  if (field.empty() && !partial) refuse("the label is empty; if it is unknown, pass --partial");
  if (field == "?" && partial) return;
  while (!field.empty()) {
    std::string_view label = trimmed(take_until(field, partial ? '|' : '\t'));
    take_name(label, false, unescaped_);
    if (unescaped_.empty()) refuse("one of the labels around a | is empty");
    data_.add_label(unescaped_);
  }
}

void CrfDataFile::read_feature(std::string_view field) {
  std::string_view rest = field;
  take_name(rest, true, unescaped_);
  const auto value = rest.size() <= 1 ? 1 : detail::parse_number(rest.substr(1));
  if (!value) {
    refuse(
        fmt::format("in feature {}, {} is not a number such as 0.5; write a colon in a name as \\:",
                    excerpt(field), excerpt(rest.substr(1))));
  }
  has_values_ |= rest.size() > 1;
  data_.add_feature(unescaped_, *value);
}

void CrfDataFile::refuse(const std::string& cause) const {
  throw InvalidInput("{}, line {}: {}", source_, line_, cause);
}

void CrfDataFile::refuse(const InvalidToken& fault) const {
  throw InvalidInput("{}, line {}: {}", source_, line(fault.sequence()) + fault.token(),
                     fault.cause());
}

CrfDataFile load_crf_data(const std::filesystem::path& path, CrfLabels labels) {
  return {detail::read_text(path), detail::source_name(path), labels};
}

}  // namespace trellis
