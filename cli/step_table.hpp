#pragma once

#include <cstddef>
#include <string>
#include <trellis/models/data_file.hpp>

#include "csv.hpp"

namespace trellis::cli {

/// A CSV table whose rows start with the sequence, the step, and the data's own date or index.
class StepTable : public Csv {
 public:
  /// Writes the start of the header.
  StepTable(const std::string& path, const DataFile& data)
      : Csv(path), data_(data), sequence_names_(data.sequence_names()) {
    text("sequence");
    text("step");
    if (const auto time = data.time_name()) {
      text(*time == "step" ? "data_step" : *time);
      has_time_ = true;
    }
  }

  /// Ends the header, writes a row for each step and closes the file. `cells(sequence, step, row)`
  /// writes the rest of a row; `row` counts through all the sequences.
  template <std::invocable<std::size_t, std::size_t, std::size_t> Cells>
  void write_rows(Cells cells) {
    end_row();
    std::size_t first = 0;
    for (std::size_t sequence = 0; sequence < data_.lengths().size(); ++sequence) {
      for (std::size_t step = 0; step < data_.lengths()[sequence]; ++step) {
        name(sequence_names_, sequence);
        count(step);
        if (has_time_) text(data_.time(first + step));
        cells(sequence, step, first + step);
        end_row();
      }
      first += data_.lengths()[sequence];
    }
    close();
  }

 private:
  const DataFile& data_;
  CsvNames sequence_names_;
  bool has_time_ = false;
};

}  // namespace trellis::cli
