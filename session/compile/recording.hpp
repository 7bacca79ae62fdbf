#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "algebra/scalar.hpp"
#include "algebra/scalar_program.hpp"
#include "eval/host_function.hpp"

namespace ricci::core {

/// What a program does with its scalar arguments: a tree of branches over a graph of operations.
struct Recording {
  using Id = ScalarProgram::Id;

  static constexpr std::size_t max_operations = 4096;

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
    std::uint64_t bits =
        0;  ///< Of a constant, the number of a parameter, or what tells calls under different guards apart.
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
    std::vector<Id>
        host_calls;  ///< Since the last test. Each may fail, so it is made even if it is not used.
  };

  /// Equal operations are one. Refuses past max_operations, or if an integer could fail or reach its bound.
  Id add(const Operation& operation);
  Id constant(double value);
  Id constant(bool truth);

  /// Any but a cast.
  Id map(Op op, std::vector<Id> operands);

  /// Whether every branch has a result.
  [[nodiscard]] bool is_whole() const;

  std::vector<Operation> operations;       ///< The parameters come first, and operands before their users.
  std::vector<Branch> branches{Branch()};  ///< The first is the root.
  std::map<Operation, Id> ids;
  std::vector<double> magnitudes;  ///< By operation: the most that an integer or bool can be.

 private:
  /// Something cheaper with the same bits, if there is such.
  std::optional<Id> simplified(const Operation& operation);
};

/// Ends a run. A call that comes its way is evaluated like any program.
[[noreturn]] void refuse_to_record();

}  // namespace ricci::core
