#pragma once

#include <cstddef>
#include <string>
#include <trellis/models/crf/train.hpp>
#include <vector>

namespace trellis::detail {

/// Zero for each start and move that is allowed, and minus infinity for the others.
struct AllowedMoves {
  std::vector<double> initial;
  Table<double> transition;
  std::vector<std::string> warnings;
};

/// Throws InvalidInput if a forbidden move names a label that is not there.
AllowedMoves allowed_moves(const Vocabulary& labels, const CrfOptions& options);

/// Throws InvalidToken for a token that no allowed move leads to, with the labels at fault.
[[noreturn]] void refuse_move(const CrfData& data, std::size_t sequence, std::size_t token);

}  // namespace trellis::detail
