#pragma once

#include <string>

#include "parser/builder.hpp"
#include "parser/placement.hpp"
#include "parser/reader.hpp"

namespace ricci::core::parsing {

/// What the grammar's primitives and actions share during one parse.
struct State {
  Reader& reader;
  Builder tree;
  NameTable& names;
  std::string string_text;  ///< The decoded part of the string being read.
  SignedStatements signed_statements;

  [[noreturn]] void reject(Span span, const std::string& message) const {
    fail_at(reader.source(), span, message);
  }
};

/// Reads the whole text, and leaves its statements on the stack.
void read_statements(State& state);

}  // namespace ricci::core::parsing
