#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <trellis/models/data/options.hpp>

#include "arguments.hpp"
#include "grid.hpp"

// The arguments and options that several commands share.
namespace trellis::cli {

void declare_model(Arguments& arguments, std::string& path);
void declare_data(Arguments& arguments, std::string& path);
void declare_seed(Arguments& arguments, std::uint64_t& seed);
void declare_json(Arguments& arguments, bool& json);
void declare_threads(Arguments& arguments);
/// `--table FILE`, which writes `content`.
void declare_table(Arguments& arguments, std::string& path, std::string_view content);
/// `--format NAME`, and `--json` for short.
void declare_format(Arguments& arguments, Format& format);

/// The options that say how to read a table, as the last group of the help.
void declare_data_options(Arguments& arguments, DataOptions& options);

}  // namespace trellis::cli
