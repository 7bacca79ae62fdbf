#pragma once

#include <fmt/core.h>

#include <cmath>

#include "algebra/dtype.hpp"
#include "algebra/shape.hpp"
#include "tests/eval/tables.hpp"

namespace ricci::test {

inline constexpr std::string_view variables = R"(
v = array([0.25, -1.5, 2.5]); u = array([0.25, 0.5]); n = array([7, -3, 2]); b = array([True, False, True])
f = float32(v); odd = array([nan, -inf, -0.0, 1.0])
A = array([[3, 1, 4], [1, 5, 9]]); T = arange(12).reshape(2, 3, 2)
)";

/// The dtype, the shape, and the elements to as many digits as two correct libraries share.
inline std::string summary(const Tensor& tensor) {
  const std::vector<std::int64_t> shape = tensor.shape();
  std::string text =
      fmt::format("{} {}", core::info(tensor.dtype()).name, core::to_string({shape.begin(), shape.end()}));
  if (!core::is_floating(tensor.dtype())) {
    for (const std::int64_t element : tensor.to_vector<std::int64_t>()) {
      text += fmt::format(" {}", element);
    }
    return text;
  }
  for (const double element : tensor.to_vector<double>()) {
    text += std::isnan(element) ? " nan"
                                : fmt::format(" {:.{}g}", element, tensor.dtype() == DType::float32 ? 5 : 9);
  }
  return text;
}

/// Each expected summary is that of the same text's value in NumPy 2, or where NumPy has none, in Python's
/// `math`, SciPy or PyTorch.
inline void check_as_numpy(std::initializer_list<Example> examples) {
  for (const auto& [source, expected] : examples) {
    Session session;
    session.eval(variables);
    BOOST_TEST_CONTEXT(source) {
      BOOST_CHECK_NO_THROW(BOOST_CHECK_EQUAL(summary(session.eval(source).tensor()), expected));
    }
  }
}

}  // namespace ricci::test
