#include <optional>
#include <trellis/models/crf/moves.hpp>
#include <trellis/models/data/cell_text.hpp>
#include <trellis/models/parameters.hpp>

namespace trellis::detail {
namespace {

/// The X of "B-X" or "B_X", where B is `prefix`. It is empty for a bare "B".
std::optional<std::string_view> chunk_type(std::string_view label, char prefix) {
  if (!label.starts_with(prefix)) return std::nullopt;
  if (label.size() == 1) return "";
  if (label[1] != '-' && label[1] != '_') return std::nullopt;
  return label.substr(2);
}

void forbid_stray_insides(const std::vector<std::string>& labels, AllowedMoves& moves) {
  bool found = false;
  for (std::size_t to = 0; to < labels.size(); ++to) {
    const auto type = chunk_type(labels[to], 'I');
    if (!type) continue;
    found = true;
    moves.initial[to] = -infinity<double>;
    for (std::size_t from = 0; from < labels.size(); ++from) {
      if (chunk_type(labels[from], 'B') == type || chunk_type(labels[from], 'I') == type) continue;
      moves.transition(from, to) = -infinity<double>;
    }
  }
  if (!found) moves.warnings.emplace_back("BIO forbids nothing, as no label is of the form I-X");
}

State label_named(const Vocabulary& labels, const std::string& name) {
  if (const auto label = labels.find(name)) return *label;
  const auto quoted = [&](std::size_t index) { return in_quotes(labels.names()[index]); };
  throw InvalidInput("a forbidden move names {}, but the labels are {}", in_quotes(name),
                     short_list(labels.size(), quoted));
}

std::string describe_labels(const CrfData& data, std::size_t token) {
  std::string text;
  for (const State label : data.labels(token)) {
    text += (text.empty() ? "" : " or ") + in_quotes(data.label_names().names()[label]);
  }
  return text.empty() ? "an unknown label" : text;
}

}  // namespace

AllowedMoves allowed_moves(const Vocabulary& labels, const CrfOptions& options) {
  AllowedMoves moves{std::vector<double>(labels.size()), {labels.size(), labels.size()}};
  if (options.bio) forbid_stray_insides(labels.names(), moves);
  for (const auto& [from, to] : options.forbidden) {
    moves.transition(label_named(labels, from), label_named(labels, to)) = -infinity<double>;
  }
  return moves;
}

void refuse_move(const CrfData& data, std::size_t sequence, std::size_t token) {
  const std::size_t at = data.sequences()[sequence].first + token;
  const std::string where = token == 0 ? "at the start" : "after " + describe_labels(data, at - 1);
  throw InvalidToken(sequence, token,
                     fmt::format("{} is forbidden {}; correct the labels, or allow that move",
                                 describe_labels(data, at), where));
}

}  // namespace trellis::detail
