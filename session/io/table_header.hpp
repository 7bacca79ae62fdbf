#pragma once

#include <string>
#include <vector>

#include "algebra/budget.hpp"
#include "session/io/table_layout.hpp"
#include "session/io/table_sample.hpp"

namespace ricci::core {

struct ColumnLayout : TableLayout {
  std::vector<std::string> names;  ///< No two are alike. A column without one is `column1` and so on.
};

/// Finds the header of a table that may hold text, counting the columns by `charge`. Where two readings are
/// likely, fails and names the option that decides.
ColumnLayout find_column_layout(const Splitting& table, const TableOptions& options, Charge& charge);

}  // namespace ricci::core
