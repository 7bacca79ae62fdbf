#pragma once

#include <span>

#include "algebra/array_algebra.hpp"
#include "eval/value.hpp"

namespace ricci::core::quick {

/// What a built-in does with int64 and float64 numbers, where that takes less time than matching arguments.
class NumberBuiltin {
 public:
  /// One that always declines.
  NumberBuiltin() = default;

  /// For calls with that many arguments, all positional.
  NumberBuiltin(const Builtin& builtin, std::size_t arguments, const HostAlgebra& algebra);

  /// Puts the result in place of the first argument, and leaves all of them inline. False if it declines.
  bool call(std::span<Value> arguments) const;

  /// Its result, if it is `range` and does not decline.
  [[nodiscard]] std::optional<Range> range(std::span<const Value> arguments) const;

  /// Its element-wise operation, if it is one.
  [[nodiscard]] std::optional<Op> op() const {
    return kind_ == Kind::map ? std::optional(op_) : std::nullopt;
  }

 private:
  enum class Kind : std::uint8_t { none, map, least, greatest, length, integer, real, range };

  [[nodiscard]] bool map(std::span<Value> arguments) const;

  Kind kind_ = Kind::none;
  Op op_ = Op::cast;
  MapLoop loop_ = nullptr;
};

}  // namespace ricci::core::quick
