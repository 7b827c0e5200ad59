#include <trellis/models/data/cell_text.hpp>
#include <trellis/models/data/conll.hpp>
#include <trellis/models/data/fasta.hpp>
#include <trellis/models/data/format.hpp>

namespace trellis::detail {

DataOptions with_format(DataOptions options, std::string_view text, std::string_view source,
                        const ColumnTypes& types) {
  if (!options.format) {
    const std::string extension = lower_case(std::filesystem::path(source).extension().string());
    if (extension.starts_with(".conll")) {
      options.format = DataFormat::conll;
    } else if (looks_like_fasta(text)) {
      options.format = DataFormat::fasta;
    } else {
      const bool is_conll = extension != ".csv" && looks_like_conll(text, source, types, options);
      options.format = is_conll ? DataFormat::conll : DataFormat::table;
    }
  }
  if (options.format == DataFormat::conll) {
    options.delimiter = conll_delimiter(text);
    options.empty_rows = options.empty_rows.value_or(EmptyRows::split);
  }
  return options;
}

}  // namespace trellis::detail
