#pragma once

#include <optional>
#include <string_view>

#include "eval/value.hpp"

namespace ricci::core {

// Numbers from text, as Python's `int` and `float` read it: blanks around it, a sign, and underscores between
// digits are allowed. Nothing if it is no such number.

std::optional<Value> read_integer(const BudgetPtr& budget, std::string_view text, int base = 10);
std::optional<double> read_real(std::string_view text);

}  // namespace ricci::core
