#pragma once

#include <array>
#include <map>
#include <vector>

#include "algebra/op.hpp"
#include "algebra/scalar.hpp"
#include "eval/host_function.hpp"
#include "ricci/limits.hpp"

namespace ricci::core {

/// What a program does with its scalar arguments: a tree of branches over a graph of operations.
struct Recording {
  using Id = std::uint16_t;

  static constexpr std::size_t max_operations = 2048;
  static constexpr std::size_t max_host_arguments = 16;

  /// Below this an integer neither overflows nor is rounded as a float.
  static constexpr double integer_bound = 0x1p53;

  /// The dtypes of plain numbers.
  static bool takes(DType dtype) {
    return dtype == DType::float64 || dtype == DType::int64 || dtype == DType::bool_;
  }

  struct Operation {
    enum class Kind : std::uint8_t { parameter, constant, map, plain_power, host_call };

    Kind kind = Kind::parameter;
    DType dtype = DType::float64;
    Op op = Op::cast;
    std::vector<Id> operands;
    std::uint64_t bits = 0;  ///< Of a constant, or the number of a parameter.
    const HostFunction* function = nullptr;

    auto operator<=>(const Operation&) const = default;
  };

  struct Branch {
    enum class Kind : std::uint8_t {
      unknown,  ///< The program itself has to be run.
      test,     ///< Of a bool.
      result,   ///< A float64.
    };

    Kind kind = Kind::unknown;
    Id value = 0;
    std::array<std::size_t, 2> next{};  ///< If the test fails, and if it holds.
  };

  /// Equal operations are one. Refuses past max_operations, or if an integer could fail or reach its bound.
  Id add(const Operation& operation);

  std::vector<Operation> operations;       ///< The parameters come first, and operands before their users.
  std::vector<Branch> branches{Branch()};  ///< The first is the root.
  std::map<Operation, Id> ids;
  std::vector<double> magnitudes;  ///< By operation: the most that an integer or bool can be.
};

/// Ends a run. A call that comes its way is evaluated like any program.
[[noreturn]] void refuse_to_record();

class Compiled;

/// Runs the program on placeholders, once for each way through its conditions, up to a limit.
Recording record(const Compiled& compiled, const Limits& limits);

}  // namespace ricci::core
