#pragma once

#include <array>
#include <boost/test/unit_test.hpp>
#include <functional>
#include <thread>

#include "ricci/ricci.hpp"

// What the tests of tensors and compiled programs share.
namespace ricci::test::checks {

using Reals = std::vector<double>;
using Kind = Error::Kind;

inline constexpr std::array every_dtype{DType::bool_,   DType::uint8,     DType::uint16,    DType::uint32,
                                        DType::uint64,  DType::int8,      DType::int16,     DType::int32,
                                        DType::int64,   DType::float16,   DType::bfloat16,  DType::float32,
                                        DType::float64, DType::complex64, DType::complex128};

inline Reals reals(const Tensor& tensor) {
  return tensor.to_vector<double>();
}

/// 0, 1, 2 and so on, as float64.
inline Tensor counting(const Extents& shape) {
  Reals elements(Tensor::zeros(shape).size());
  for (std::size_t index = 0; index < elements.size(); ++index) {
    elements[index] = static_cast<double>(index);
  }
  return Tensor::from_vector(elements, shape);
}

inline bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// Runs `work(number)` on that many threads at once, and counts those on which it gave true.
inline int successes_on_threads(int count, const std::function<bool(int)>& work) {
  std::atomic<int> successes = 0;
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int number = 0; number < count; ++number) {
    threads.emplace_back([&, number] { successes += work(number) ? 1 : 0; });
  }
  threads.clear();
  return successes;
}

}  // namespace ricci::test::checks

/// The expression must throw an Error of that kind, with `part` in its message.
#define RICCI_CHECK_FAILS(expression, wanted_kind, part)                                                  \
  BOOST_CHECK_EXCEPTION(static_cast<void>(expression), ::ricci::Error, [&](const ::ricci::Error& error) { \
    BOOST_TEST_INFO(error.what());                                                                        \
    return error.kind() == ::ricci::Error::Kind::wanted_kind &&                                           \
           ::ricci::test::checks::mentions(error.what(), part);                                           \
  })
