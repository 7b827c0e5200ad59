#pragma once

#include <trellis/models/summaries.hpp>

#include "json.hpp"

namespace trellis::cli {

/// Writes the summary as fields of the open object.
inline void write_summary(Json& json, const SampleSummary& summary) {
  json.field("count", summary.count);
  json.field("mean", summary.mean);
  json.field("sd", summary.sd);
  json.field("lower", summary.lower);
  json.field("median", summary.median);
  json.field("upper", summary.upper);
  json.field("autocorrelation", summary.autocorrelation);
}

}  // namespace trellis::cli
