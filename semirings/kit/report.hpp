#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace trellis::kit {

/// One thing that was checked.
struct Finding {
  std::string claim;
  /// The simplest one found, or nothing if the claim held.
  std::optional<std::string> counterexample;
};

struct Report {
  std::vector<Finding> findings;

  bool passed() const { return !refutes(""); }

  /// Whether a claim with these words in it was refuted.
  bool refutes(std::string_view words) const {
    return std::ranges::any_of(findings, [&](const Finding& finding) {
      return finding.counterexample && finding.claim.find(words) != std::string::npos;
    });
  }

  /// Each claim that failed with its counterexample, and then a count.
  std::string text() const {
    std::string lines;
    std::size_t held = findings.size();
    for (const Finding& finding : findings) {
      if (!finding.counterexample) continue;
      lines += fmt::format("FAILED: {}\n  {}\n", finding.claim, *finding.counterexample);
      --held;
    }
    return lines + fmt::format("{} of {} checks passed\n", held, findings.size());
  }
};

}  // namespace trellis::kit
