#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <trellis/models/crf/data.hpp>
#include <trellis/models/parameters.hpp>

#include "convert.hpp"

namespace trellis::python {

/// Reads features in python-crfsuite's forms, and labels. Strings are viewed, not copied.
class CrfReader {
 public:
  /// `labels` may be None.
  CrfData read(nb::handle features, nb::handle labels) && {
    if (!is_collection(features)) refuse_type(features, "features", "a list of sequences");
    const auto all_labels = as_tuple(labels, "labels", "a list of sequences");
    for (const nb::handle tokens : features) {
      const std::size_t index = data_.sequences().size();
      const bool labelled = all_labels && index < all_labels->size();
      read_sequence(tokens, labelled ? nb::object((*all_labels)[index]) : nb::none());
      if (index % 256 == 255) poll_interrupts();
    }
    if (all_labels && all_labels->size() != data_.sequences().size()) {
      throw InvalidInput("features has {} sequences, but labels has {}", data_.sequences().size(),
                         all_labels->size());
    }
    return std::move(data_);
  }

 private:
  static constexpr std::size_t most_depth = 32;

  /// The UTF-8 of a str, or the contents of bytes.
  static std::optional<std::string_view> text_of(nb::handle object) {
    if (PyUnicode_Check(object.ptr())) {
      Py_ssize_t size = 0;
      const char* const text = PyUnicode_AsUTF8AndSize(object.ptr(), &size);
      if (text == nullptr) throw nb::python_error();
      return std::string_view(text, size);
    }
    if (!PyBytes_Check(object.ptr())) return std::nullopt;
    return std::string_view(PyBytes_AS_STRING(object.ptr()), PyBytes_GET_SIZE(object.ptr()));
  }

  /// Text can be iterated too, but that is never what was meant.
  static bool is_collection(nb::handle object) {
    return Py_TYPE(object.ptr())->tp_iter != nullptr && !text_of(object);
  }

  static std::optional<nb::tuple> as_tuple(nb::handle object, const std::string& name,
                                           const char* wanted) {
    if (object.is_none()) return std::nullopt;
    if (!is_collection(object)) refuse_type(object, name, wanted);
    return nb::tuple(object);
  }

  /// Such as "features[2][0]", for the token that is being read.
  std::string place(std::string_view argument) const {
    return fmt::format("{}[{}][{}]", argument, data_.sequences().size() - 1,
                       data_.sequences().back().length() - 1);
  }

  void read_sequence(nb::handle tokens, nb::handle given) {
    const std::string index = "[" + std::to_string(data_.sequences().size()) + "]";
    if (!is_collection(tokens) || PyDict_Check(tokens.ptr())) {
      refuse_type(tokens, "features" + index, "a sequence: a list of tokens");
    }
    const auto labels = as_tuple(given, "labels" + index, "a list with a label for each token");
    data_.start_sequence();
    std::size_t count = 0;
    for (const nb::handle token : tokens) {
      data_.start_token();
      if (!is_collection(token)) {
        refuse_type(token, place("features"), "a token: a list or a dict of features");
      }
      read_features(token, 0);
      if (labels && count < labels->size()) read_labels((*labels)[count]);
      ++count;
    }
    if (labels && labels->size() != count) {
      throw InvalidInput("features{0} has {1} tokens, but labels{0} has {2}", index, count,
                         labels->size());
    }
  }

  void read_labels(nb::handle given) {
    const auto add = [&](nb::handle label) {
      const auto name = text_of(label);
      if (!name) refuse_type(given, place("labels"), "a string, a set of strings, or None");
      data_.add_label(*name);
    };
    if (given.is_none()) return;
    if (!is_collection(given)) return add(given);
    // A set's order changes from run to run, and the numbering of the labels should not.
    for (const nb::handle label : nb::module_::import_("builtins").attr("sorted")(given))
      add(label);
    if (data_.labels(data_.tokens() - 1).empty()) {
      throw InvalidInput("{} allows no label; write None for an unknown one", place("labels"));
    }
  }

  std::string_view name_of(nb::handle object) const {
    const auto name = text_of(object);
    if (!name) refuse_type(object, "a feature's name in " + place("features"), "a string");
    return *name;
  }

  /// Below the top, each name gets `prefix_`: the keys that lead to it, each with a colon.
  void read_features(nb::handle features, std::size_t depth) {
    if (depth > most_depth) {
      throw InvalidInput("{} is nested more than {} deep", place("features"), most_depth);
    }
    if (PyDict_Check(features.ptr())) {
      for (const auto [key, value] : nb::borrow<nb::dict>(features)) {
        read_entry(name_of(key), nb::borrow(value), depth);
      }
    } else if (!PyList_Check(features.ptr()) && nb::hasattr(features, "keys")) {
      read_features(nb::handle(reinterpret_cast<PyObject*>(&PyDict_Type))(features), depth);
    } else {
      for (const nb::handle name : features) add_feature(name_of(name));
    }
  }

  void read_entry(std::string_view key, nb::handle value, std::size_t depth) {
    const std::size_t outer = prefix_.size();
    prefix_ += key;
    if (const auto text = text_of(value)) {
      prefix_ += ':';
      add_feature(*text);
    } else if (is_collection(value)) {
      prefix_ += ':';
      read_features(value, depth + 1);
    } else if (double number = 0; nb::try_cast(value, number)) {
      data_.add_feature(prefix_, number);
    } else {
      refuse_type(value, fmt::format("{} in {}", detail::in_quotes(prefix_), place("features")),
                  "a number, a bool, a string, a list or a dict");
    }
    prefix_.resize(outer);
  }

  void add_feature(std::string_view name) {
    if (prefix_.empty()) return data_.add_feature(name);
    const std::size_t outer = prefix_.size();
    data_.add_feature(prefix_ += name);
    prefix_.resize(outer);
  }

  CrfData data_;
  std::string prefix_;
};

}  // namespace trellis::python
