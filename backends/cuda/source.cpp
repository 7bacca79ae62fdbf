#include "backends/cuda/source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "device_source.hpp"

namespace ricci::core::cuda {
namespace {

/// {x}, {y} and {z} stand for the operands, {T} for the dtype that they have and {R} for the result's.
/// The value is converted to the latter.
constexpr std::string_view expression_for(Op op) {
  // clang-format off
  switch (op) {
    case Op::cast: return "convert<{R}>({x})";
    case Op::negative: return "-wrapping({x})";
    case Op::abs: return "absolute({x})";
    case Op::sign: return "{x} > 0 ? {T}(1) : {x} < 0 ? {T}(-1) : {x} == 0 ? {T}(0) : {x}";
    case Op::sqrt: return "sqrt({x})";
    case Op::cbrt: return "cbrt({x})";
    case Op::exp: return "exp({x})";
    case Op::exp2: return "exp2({x})";
    case Op::expm1: return "expm1({x})";
    case Op::log: return "log({x})";
    case Op::log2: return "log2({x})";
    case Op::log10: return "log10({x})";
    case Op::log1p: return "log1p({x})";
    case Op::sin: return "sin({x})";
    case Op::cos: return "cos({x})";
    case Op::tan: return "tan({x})";
    case Op::arcsin: return "asin({x})";
    case Op::arccos: return "acos({x})";
    case Op::arctan: return "atan({x})";
    case Op::sinh: return "sinh({x})";
    case Op::cosh: return "cosh({x})";
    case Op::tanh: return "tanh({x})";
    case Op::arcsinh: return "asinh({x})";
    case Op::arccosh: return "acosh({x})";
    case Op::arctanh: return "atanh({x})";
    case Op::erf: return "erf({x})";
    case Op::erfc: return "erfc({x})";
    case Op::erfinv: return "erfinv({x})";
    case Op::gamma: return "tgamma({x})";
    case Op::lgamma: return "lgamma({x})";
    case Op::digamma: return "digamma({x})";
    case Op::floor: return "floor({x})";
    case Op::ceil: return "ceil({x})";
    case Op::trunc: return "trunc({x})";
    case Op::rint: return "rint({x})";
    case Op::isnan: return "{x} != {x}";
    case Op::isinf: return "fabs({x}) == highest<{T}>()";
    case Op::isfinite: return "fabs({x}) < highest<{T}>()";
    case Op::signbit: return "copysign({T}(1), {x}) < 0";
    case Op::invert: return "{x} ^ {T}(-1)";
    case Op::imag: return "{x}.imag";
    case Op::add: return "wrapping({x}) + wrapping({y})";
    case Op::subtract: return "wrapping({x}) - wrapping({y})";
    case Op::multiply: return "wrapping({x}) * wrapping({y})";
    case Op::divide: return "{x} / {y}";
    case Op::floor_divide: return "floored_quotient({x}, {y})";
    case Op::mod: return "floored_remainder({x}, {y})";
    case Op::fmod: return "truncated_remainder({x}, {y})";
    case Op::power: return "power({x}, {y})";
    case Op::minimum: return "{x} < {y} || {x} != {x} ? {x} : {y}";
    case Op::maximum: return "{x} > {y} || {x} != {x} ? {x} : {y}";
    case Op::arctan2: return "atan2({x}, {y})";
    case Op::polygamma: return "polygamma({x}, {y})";
    case Op::hypot: return "hypot({x}, {y})";
    case Op::copysign: return "copysign({x}, {y})";
    case Op::less: return "{x} < {y}";
    case Op::less_equal: return "{x} <= {y}";
    case Op::greater: return "{x} > {y}";
    case Op::greater_equal: return "{x} >= {y}";
    case Op::equal: return "{x} == {y}";
    case Op::not_equal: return "{x} != {y}";
    case Op::bitwise_and: return "{x} & {y}";
    case Op::bitwise_or: return "{x} | {y}";
    case Op::bitwise_xor: return "{x} ^ {y}";
    case Op::left_shift: return "wrapping({y}) < 8 * sizeof({T}) ? wrapping({x}) << {y} : 0";
    case Op::right_shift: return "wrapping({y}) < 8 * sizeof({T}) ? {x} >> {y} : {T}({x} < 0 ? -1 : 0)";
    case Op::gcd: return "common_divisor({x}, {y})";
    case Op::complex: return "{x}, {y}";
    case Op::threefry: return "threefry({x}, {y})";
    case Op::where: return "{x} ? {y} : {z}";
  }
  // clang-format on
  return {};
}

constexpr std::string_view type_name(DType dtype) {
  constexpr std::array<std::string_view, dtype_count> names = std::to_array<std::string_view>(
      {"bool", "unsigned char", "unsigned short", "unsigned", "unsigned long long", "signed char", "short",
       "int", "long long", "Float16", "BFloat16", "float", "double", "Complex<float>", "Complex<double>"});
  return names[static_cast<std::size_t>(dtype)];
}

/// What a reduction starts from. For a sum it is -0.0, which alone leaves every number as it is.
constexpr std::string_view identity_for(Op op) {
  switch (op) {
    case Op::add:
      return "convert<Result>(-0.0)";
    case Op::multiply:
      return "1";
    default:
      return op == Op::minimum ? "highest<Result>()" : "lowest<Result>()";
  }
}

constexpr std::string_view lanes_name(KernelForm::Lanes lanes) {
  constexpr std::array names{"Lanes::strided", "Lanes::adjacent", "Lanes::uniform"};
  return names[static_cast<std::size_t>(lanes)];
}

std::string operation(Op op, std::string_view operand_type, std::string_view result_type,
                      const std::array<std::string, max_arity>& operands) {
  const std::string value =
      fmt::format(fmt::runtime(expression_for(op)), fmt::arg("x", operands[0]), fmt::arg("y", operands[1]),
                  fmt::arg("z", operands[2]), fmt::arg("T", operand_type), fmt::arg("R", result_type));
  return fmt::format("{}({})", result_type, value);
}

std::string value_of(const KernelBody& body, std::size_t index) {
  const Instruction& instruction = body.instructions[index];
  const std::size_t argument = instruction.operands[0];
  switch (instruction.kind) {
    case Instruction::Kind::input:
      return fmt::format("input{}.lane[lane]", argument);
    case Instruction::Kind::scalar:
      return fmt::format("point.template scalar<{}>({})", info(instruction.dtype).name, argument);
    case Instruction::Kind::counter:
      return fmt::format("point.count({}, lane)", argument);
    case Instruction::Kind::map:
      break;
  }
  std::array<std::string, max_arity> operands;
  std::ranges::transform(instruction.operands, operands.begin(),
                         [](auto earlier) { return fmt::format("v{}", earlier); });
  return operation(instruction.op, info(body.operand_dtype(index)).name, info(instruction.dtype).name,
                   operands);
}

constexpr std::string_view body_template = R"(
struct Body {{
  using Index = {index};
  using Result = {result};
  static constexpr int inputs = {inputs}, counters = {counters}, scalars = {scalars};
  static constexpr int kept = {kept}, reduced = {reduced}, width = {width};
  static constexpr bool ragged = {ragged}, rows = {rows};
  static constexpr Lanes output = {output};
{reduction}
  template <class Point>
  __device__ static Pack<Result, width> evaluate(const Point& point) {{
{loads}    Pack<Result, width> result;
#pragma unroll
    for (int lane = 0; lane < width; ++lane) {{
{values}      result.lane[lane] = v{last};
    }}
    return result;
  }}
}};

extern "C" __global__ void __launch_bounds__(block_threads)
ricci_kernel(const __grid_constant__ Arguments<Body> arguments) {{
  {loop}(arguments);
}}
)";

}  // namespace

std::string element_source() {
  std::string text(scalars_source);
  for (std::size_t index = 0; index < dtype_count; ++index) {
    if (const std::string_view type = type_name(static_cast<DType>(index)); type != dtype_table[index].name) {
      text += fmt::format("using {} = {};\n", dtype_table[index].name, type);
    }
  }
  return text;
}

std::string combination_source(Op op) {
  return fmt::format(
      "  __device__ static Result identity() {{ return Result({}); }}\n"
      "  __device__ static Result combine(Result x, Result y) {{ return {}; }}\n",
      identity_for(op), operation(op, "Result", "Result", {"x", "y"}));
}

std::string kernel_source(const KernelBody& body, const KernelForm& form) {
  std::string loads;
  std::string values;
  for (std::size_t index = 0; index < body.instructions.size(); ++index) {
    const Instruction& instruction = body.instructions[index];
    const std::string_view type = info(instruction.dtype).name;
    if (instruction.kind == Instruction::Kind::input) {
      loads += fmt::format("    const auto input{0} = point.template load<{1}, {2}>({0});\n",
                           instruction.operands[0], type, lanes_name(form.lanes[instruction.operands[0]]));
    }
    values += fmt::format("      const {} v{} = {};\n", type, index, value_of(body, index));
  }

  std::string reduction;
  std::string_view loop = "store_each";
  if (form.reduced != 0) {
    loop = form.rows ? "reduce_rows" : "reduce_columns";
    reduction = combination_source(*body.reduction);
  }
  const auto count = [&](Instruction::Kind kind) {
    return std::ranges::count(body.instructions, kind, &Instruction::kind);
  };
  const std::string printed = fmt::format(
      fmt::runtime(body_template), fmt::arg("index", form.wide ? "long long" : "int"),
      fmt::arg("result", info(body.dtype()).name), fmt::arg("inputs", form.lanes.size() - 1),
      fmt::arg("counters", count(Instruction::Kind::counter)),
      fmt::arg("scalars", count(Instruction::Kind::scalar)), fmt::arg("kept", form.kept),
      fmt::arg("reduced", form.reduced), fmt::arg("width", form.width), fmt::arg("ragged", form.ragged),
      fmt::arg("rows", form.rows), fmt::arg("output", lanes_name(form.lanes.back())),
      fmt::arg("reduction", reduction), fmt::arg("loads", loads), fmt::arg("values", values),
      fmt::arg("last", body.instructions.size() - 1), fmt::arg("loop", loop));
  return fmt::format("{}{}{}", element_source(), loops_source, printed);
}

std::string kernel_key(const KernelBody& body, const KernelForm& form) {
  std::string key;
  const auto add = [&](auto... fields) { (key.push_back(static_cast<char>(fields)), ...); };
  key.reserve(16 + form.lanes.size() + body.instructions.size() * sizeof(Instruction));
  add(form.wide, form.rows, form.ragged, form.width, form.kept, form.reduced, form.lanes.size());
  std::ranges::for_each(form.lanes, add);
  add(body.reduction.value_or(Op::cast));
  for (const Instruction& instruction : body.instructions) {
    add(instruction.kind, instruction.dtype, instruction.op);
    for (const std::uint16_t operand : instruction.operands) {
      add(operand, operand >> 8);
    }
  }
  return key;
}

}  // namespace ricci::core::cuda
