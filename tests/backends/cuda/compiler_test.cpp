#include "backends/cuda/picks.hpp"
#include "backends/cuda/source.hpp"
#include "tests/backends/cuda/rig.hpp"

#ifdef RICCI_NVIDIA
#include "backends/cuda/nvidia/compiler.hpp"
#endif

namespace ricci::test {
namespace {

using namespace core;
using Kind = Instruction::Kind;
using Lanes = cuda::KernelForm::Lanes;

void check_compiles([[maybe_unused]] const std::string& source) {
#ifdef RICCI_NVIDIA
  const std::string cubin = cuda::Compiler(90).compile(source);
  BOOST_TEST(cubin.starts_with("\177ELF"));
  BOOST_TEST(cubin.find(cuda::kernel_name) != std::string::npos);
#endif
}

/// Sums the results of every operation and cast on two inputs of `dtype`, so that none is optimised away.
KernelBody every_operation(DType dtype) {
  KernelBody body;
  const auto add = [&](const Instruction& instruction) {
    body.instructions.push_back(instruction);
    return static_cast<std::uint16_t>(body.instructions.size() - 1);
  };
  const std::uint16_t x = add({Kind::input, dtype, Op::cast, {0}});
  const std::uint16_t y = add({Kind::input, dtype, Op::cast, {1}});
  const std::uint16_t truth = add({Kind::map, DType::bool_, Op::cast, {x}});
  std::uint16_t total = add({Kind::scalar, DType::float64, Op::cast, {0}});
  const auto include = [&](const Instruction& instruction) {
    const std::uint16_t term = add({Kind::map, DType::float64, Op::cast, {add(instruction)}});
    total = add({Kind::map, DType::float64, Op::add, {total, term}});
  };
  include({Kind::counter, DType::int64, Op::cast, {0}});
  include({Kind::scalar, dtype, Op::cast, {1}});
  include({Kind::map, dtype, Op::where, {truth, x, y}});
  for (std::size_t result = 0; result < dtype_count; ++result) {
    include({Kind::map, static_cast<DType>(result), Op::cast, {x}});
  }
  for (const OpInfo& row : op_table) {
    if (row.op != Op::cast && row.op != Op::where && computes_in(row.op, dtype)) {
      include({Kind::map, result_dtype(row.op, dtype), row.op, {x, y}});
    }
  }
  return body;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(nvrtc, *boost::unit_test::precondition(has_toolkit))

BOOST_AUTO_TEST_CASE(every_operation_compiles_in_every_dtype) {
  for (std::size_t number = 0; number < dtype_count; ++number) {
    const cuda::KernelForm form{.wide = number % 2 == 0,
                                .ragged = true,
                                .width = 2,
                                .kept = 2,
                                .lanes = {Lanes::adjacent, Lanes::uniform, Lanes::strided}};
    check_compiles(cuda::kernel_source(every_operation(static_cast<DType>(number)), form));
  }
}

BOOST_AUTO_TEST_CASE(every_reduction_compiles_along_rows_and_columns) {
  for (std::size_t number = 0; number < dtype_count; ++number) {
    const auto dtype = static_cast<DType>(number);
    for (const Op op : {Op::add, Op::multiply, Op::minimum, Op::maximum}) {
      // Each operation and each dtype meets both loops.
      const bool rows = (number % 2 == 0) == (op == Op::add || op == Op::minimum);
      if (computes_in(op, dtype)) {
        const cuda::KernelForm form{.wide = op == Op::minimum,
                                    .rows = rows,
                                    .ragged = op == Op::add,
                                    .width = static_cast<std::uint8_t>(16 / info(dtype).size),
                                    .kept = 1,
                                    .reduced = 1,
                                    .lanes = {Lanes::adjacent, rows ? Lanes::uniform : Lanes::adjacent}};
        check_compiles(cuda::kernel_source(*KernelBody::of(Reduce{op, 1}, dtype, {dtype}), form));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(gather_and_scatter_compile_in_every_dtype) {
  for (std::size_t number = 0; number < dtype_count; ++number) {
    check_compiles(cuda::picks_source_for(static_cast<DType>(number), 1 + number % 4, 4 - number % 4));
  }
}

BOOST_AUTO_TEST_CASE(a_faulty_source_is_a_device_error_with_the_log) {
  const std::string message =
      failure(Error::Kind::device, [] { check_compiles("int x = undeclared_name;"); });
  BOOST_TEST(message.find("undeclared_name") != std::string::npos, message);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
