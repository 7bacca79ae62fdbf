#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include "expr/syntax.hpp"

namespace ricci::core {

inline constexpr std::size_t max_source_bytes = std::size_t{64} << 20;
inline constexpr std::size_t max_nesting = 1'000;

/// Parses UTF-8 `text`, which may start with a byte order mark. Errors carry a position in `name`.
std::shared_ptr<Program> parse(std::string name, std::string text, NameTable& names, const BudgetPtr& budget,
                               const std::stop_token& stop = {});

}  // namespace ricci::core
