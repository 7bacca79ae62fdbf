#pragma once

#include <deque>
#include <mutex>
#include <string_view>
#include <unordered_map>

#include "eval/value.hpp"
#include "session/io/cell_reader.hpp"

namespace ricci::core {

/// Makes the strings of a table's cells, one for all cells that are equal. Thread-safe.
class Labels {
 public:
  explicit Labels(const BudgetPtr& budget) : budget_(budget), charge_(budget, 0) {}

  /// Spares one thread the lock for the labels that it has met.
  class Reader {
   public:
    explicit Reader(Labels& labels) : labels_(labels) {}

    /// Lives as long as the Labels. Fails, naming the line, if the cell is no valid text.
    const Value* label_of(const Cell& cell, std::size_t line);

   private:
    Labels& labels_;
    std::unordered_map<std::string_view, const Value*> known_;
  };

 private:
  const Value* find_or_make(std::string_view written, const Cell& cell, std::size_t line);

  std::mutex mutex_;
  BudgetPtr budget_;
  Charge charge_;
  std::deque<Value> strings_;
  std::unordered_map<std::string_view, const Value*> known_;
};

}  // namespace ricci::core
