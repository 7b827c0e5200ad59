#include <trellis/models/data/steps.hpp>
#include <trellis/models/data/table.hpp>
#include <trellis/models/data/values.hpp>
#include <trellis/models/limits.hpp>
#include <trellis/threads.hpp>
#include <utility>

namespace trellis::detail {
namespace {

class TableContents : public Contents {
 public:
  TableContents(TextTable table, const ColumnTypes& types, const DataOptions& options)
      : table_(std::move(table)) {
    source = table_.source();
    warnings = table_.warnings();
    roles_ = assign_roles(table_, types, options, warnings);
    for (const std::size_t column : roles_.values) {
      columns.push_back({table_.name(column), table_.label(column)});
    }
    if (roles_.time) {
      time_name = table_.name(*roles_.time).empty() ? "index" : table_.name(*roles_.time);
    }

    Steps steps = find_steps(table_, roles_, options, warnings);
    rows_ = std::move(steps.rows);
    lengths = std::move(steps.lengths);
    sequence_names = std::move(steps.names);

    RowReader reader(table_, roles_.values, types.alphabets, options.na_is_symbol);
    reader.settle_number_format(options.decimal_mark);
    require_memory(bytes_of<double>(rows_.size(), columns.size()), "reading " + source);
    auto numbers = Table<double>::for_overwrite(rows_.size(), columns.size());
    read_rows(reader, numbers.entries());
    values = std::move(numbers);
    alphabets = reader.alphabets();
  }

  std::size_t line(std::size_t step) const override { return table_.line(rows_[step]); }
  std::string_view time(std::size_t step) const override {
    return table_(rows_[step], *roles_.time);
  }

  std::vector<double> symbols(std::string_view column,
                              std::vector<std::string>& names) const override {
    const RowReader reader(table_, {table_.column(column)}, {Alphabet{names}});
    names = reader.alphabets()[0]->symbols;
    std::vector<double> indices(rows_.size());
    read_rows(reader, indices);
    return indices;
  }

 private:
  void read_rows(const RowReader& reader, std::span<double> entries) const {
    const std::size_t width = reader.alphabets().size();
    constexpr std::size_t block = 1U << 15U;
    in_parallel((rows_.size() + block - 1) / block, [&](std::size_t task) {
      const std::size_t end = std::min((task + 1) * block, rows_.size());
      for (std::size_t step = task * block; step < end; ++step) {
        reader.read(rows_[step], entries.subspan(step * width, width));
      }
    });
  }

  TextTable table_;
  Roles roles_;
  LongList<std::uint32_t> rows_;  ///< Of each step.
};

}  // namespace

std::shared_ptr<const Contents> read_table(Text text, std::string source, const ColumnTypes& types,
                                           const DataOptions& options) {
  return std::make_shared<TableContents>(
      TextTable(std::move(text), std::move(source), types, options), types, options);
}

}  // namespace trellis::detail
