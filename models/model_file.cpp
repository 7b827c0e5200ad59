#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <trellis/models/data/text.hpp>
#include <trellis/models/family_list.hpp>
#include <trellis/models/json_file.hpp>
#include <trellis/models/model_file.hpp>
#include <trellis/models/replace_file.hpp>

namespace trellis {
namespace detail::json_file {

template <>
constexpr bool is_optional<Covariance> = true;
template <>
constexpr bool is_optional<TransitionCovariates> = true;

constexpr std::string_view format_name = "trellis-hmm";
constexpr int format_version = 1;
constexpr std::array<std::string_view, 3> structure_names{"full", "diagonal", "tied"};

DurationFamily read(const Node& node, Tag<DurationFamily>) {
  const auto* const name = std::ranges::find(duration_family_names, read(node, Tag<std::string>{}));
  node.expect(name != duration_family_names.end(), R"("table", "poisson" or "negative_binomial")");
  return static_cast<DurationFamily>(name - duration_family_names.begin());
}

Covariance read(const Node& node, Tag<Covariance>) {
  const auto* const name = std::ranges::find(structure_names, read(node, Tag<std::string>{}));
  node.expect(name != structure_names.end(), R"("full", "diagonal" or "tied")");
  return static_cast<Covariance>(name - structure_names.begin());
}

Emission read(const Node& node, Tag<Emission>);
TransitionCovariates read(const Node& node, Tag<TransitionCovariates>);
Durations read(const Node& node, Tag<Durations>);

Emission read(const Node& node, Tag<Emission>) {
  Fields fields(node);
  Emission emission =
      make_emission(fields.get<std::string>("family"),
                    [&](const char* key, auto type) { return fields.get(key, type); });
  fields.refuse_others();
  return emission;
}

TransitionCovariates read(const Node& node, Tag<TransitionCovariates>) {
  Fields fields(node);
  TransitionCovariates covariates{fields.get<std::vector<double>>("centre"),
                                  fields.get<std::vector<Table<double>>>("slopes")};
  fields.refuse_others();
  return covariates;
}

Durations read(const Node& node, Tag<Durations>) {
  Fields fields(node);
  Durations durations{fields.get<DurationFamily>("family"),
                      fields.get<std::optional<std::size_t>>("minimum").value_or(1),
                      fields.get<std::size_t>("maximum")};
  for_each_duration_parameter(
      durations, [&]<class T>(const char* key, T& value) { value = fields.get<T>(key); });
  fields.refuse_others();
  return durations;
}

/// Text is written with one row of numbers to a line. `indent` is that of the line it starts on.
std::string write(double number, const std::string& /*indent*/) { return Json(number).dump(); }

std::string write(std::string_view text, const std::string& /*indent*/) { return quote(text); }

std::string write(Covariance structure, const std::string& indent) {
  return write(structure_names.at(static_cast<std::size_t>(structure)), indent);
}

std::string write(const Table<double>& table, const std::string& indent);
std::string write(const Emission& emission, const std::string& indent);
std::string write(const Durations& durations, const std::string& indent);

std::string block(char open, const std::vector<std::string>& lines, char close,
                  const std::string& indent) {
  return fmt::format("{0}\n{1}  {2}\n{1}{3}", open, indent, fmt::join(lines, ",\n  " + indent),
                     close);
}

template <class T>
std::string write(const std::vector<T>& values, const std::string& indent) {
  std::vector<std::string> entries;
  entries.reserve(values.size());
  for (const T& value : values) entries.push_back(write(value, indent + "  "));
  if (std::same_as<T, double> || std::same_as<T, std::string>) {
    return fmt::format("[{}]", fmt::join(entries, ", "));
  }
  return block('[', entries, ']', indent);
}

std::string write(const Table<double>& table, const std::string& indent) {
  std::vector<std::vector<double>> rows(table.rows());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    rows[row].assign(table.row(row).begin(), table.row(row).end());
  }
  return write(rows, indent);
}

template <class T>
std::string field(std::string_view key, const T& value, const std::string& indent) {
  return fmt::format("\"{}\": {}", key, write(value, indent + "  "));
}

std::string write(const Emission& emission, const std::string& indent) {
  std::vector<std::string> lines{field("family", emission.name(), indent)};
  const bool built_in = for_each_parameter(emission, [&]<class T>(const char* key, const T& value) {
    if constexpr (std::same_as<T, std::optional<std::string>>) {
      if (value) lines.push_back(field(key, *value, indent));
    } else if constexpr (is_optional<T>) {
      if (value != T{}) lines.push_back(field(key, value, indent));
    } else {
      lines.push_back(field(key, value, indent));
    }
  });
  if (!built_in) throw InvalidInput("a model file can hold only the built-in families");
  return block('{', lines, '}', indent);
}

std::string write(const Durations& durations, const std::string& indent) {
  std::vector<std::string> lines{field("family", duration_family_name(durations.family), indent),
                                 fmt::format("\"minimum\": {}", durations.minimum),
                                 fmt::format("\"maximum\": {}", durations.maximum)};
  for_each_duration_parameter(durations, [&](const char* key, const auto& value) {
    lines.push_back(field(key, value, indent));
  });
  return block('{', lines, '}', indent);
}

}  // namespace detail::json_file

using namespace detail::json_file;

Hmm parse_model(std::string_view text) {
  const Json json = parse_json(text);
  Fields fields({json, Fields::top});
  check_format(fields, format_name, format_version);
  auto states = fields.get<std::vector<std::string>>("states");
  detail::check_state_count(states.size());
  auto columns = fields.get<std::optional<std::vector<std::string>>>("columns");
  auto initial = fields.get<std::vector<double>>("initial");
  auto transition = fields.get<Table<double>>("transition");
  auto covariates = fields.get<TransitionCovariates>("transition_covariates");
  auto durations = fields.get<std::optional<Durations>>("durations");
  auto emission = fields.get<Emission>("emission");
  fields.refuse_others();
  const Hmm model(std::move(initial), std::move(transition), std::move(emission), std::move(states),
                  std::move(covariates));
  return (durations ? model.with_durations(std::move(*durations)) : model)
      .with_column_names(std::move(columns).value_or(std::vector<std::string>{}));
}

std::string format_model(const Hmm& model) {
  const std::vector<std::string>& columns = model.column_names();
  std::vector<std::string> lines{field("format", format_name, ""),
                                 fmt::format("\"version\": {}", format_version),
                                 field("states", model.state_names(), "")};
  if (!columns.empty()) lines.push_back(field("columns", columns, ""));
  lines.push_back(field("initial", model.initial(), ""));
  lines.push_back(field("transition", model.transition(), ""));
  if (model.has_covariates()) {
    const auto& [centre, slopes] = model.covariates();
    lines.push_back(
        "\"transition_covariates\": " +
        block('{', {field("centre", centre, "  "), field("slopes", slopes, "  ")}, '}', "  "));
  }
  if (model.has_durations()) lines.push_back(field("durations", model.durations(), ""));
  lines.push_back(field("emission", model.emission(), ""));
  return block('{', lines, '}', "") + "\n";
}

Hmm parse_model_file(std::string_view text, std::string_view source) {
  detail::check_utf8(text, source);
  return parse_file(text, source, parse_model);
}

Hmm load_model(const std::filesystem::path& path) {
  return parse_model_file(detail::read_text(path), detail::source_name(path));
}

void save_model(const Hmm& model, const std::filesystem::path& path) {
  replace_file(path, format_model(model));
}

}  // namespace trellis
