#pragma once

#include <string>
#include <variant>
#include <vector>

#include "algebra/array.hpp"
#include "algebra/error.hpp"
#include "eval/value.hpp"
#include "session/io/text.hpp"

namespace ricci::core {

/// One item of a flat dict: a host array or, in a table, a tuple of strings.
struct Entry {
  /// About what an entry costs while its file is read or written, apart from its key and elements.
  static constexpr std::size_t overhead_bytes = 512;

  std::string key;
  Array array;
  TuplePtr strings;  ///< Null if it is an array.
};

/// No two have the same key.
using Entries = std::vector<Entry>;

/// What a file holds.
using Contents = std::variant<Array, Entries>;

inline std::string quote_key(std::string_view key) {
  constexpr std::size_t longest_key_shown = 120;
  return quote(key, longest_key_shown);
}

/// Runs `action`, and puts what `place` gives in front of the cause of any failure.
template <class Place, class Action>
auto placing_errors(const Place& place, const Action& action) {
  try {
    return action();
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    fail(error.kind(), "{}: {}", place(), error.what());
  }
}

template <class Action>
auto naming_the_entry(std::string_view key, const Action& action) {
  return placing_errors([&] { return "entry " + quote_key(key); }, action);
}

}  // namespace ricci::core
