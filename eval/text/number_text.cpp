#include "eval/text/number_text.hpp"

#include <charconv>
#include <cmath>

#include "eval/number/integer.hpp"
#include "eval/number/reading.hpp"
#include "eval/tensor/tensor.hpp"

namespace ricci::core {
namespace {

/// `options` are those of std::to_chars.
template <class... Options>
std::string written(double real, std::size_t decimals, Options... options) {
  constexpr std::size_t most_besides_decimals = 320;
  std::string text(most_besides_decimals + decimals, '\0');
  text.resize(std::to_chars(text.data(), text.data() + text.size(), real, options...).ptr - text.data());
  return text;
}

std::string complex_text(Complex number) {
  const std::string imaginary = shortest_text(number.imag());
  if (number.real() == 0 && !std::signbit(number.real())) {
    return imaginary + 'j';
  }
  return fmt::format("({}{}{}j)", shortest_text(number.real()), imaginary.starts_with('-') ? "" : "+",
                     imaginary);
}

}  // namespace

std::string number_text(Context& context, const Value& number) {
  if (const auto* small = number.get_if<std::int64_t>()) {
    return std::to_string(*small);
  }
  if (const auto* real = number.get_if<double>()) {
    return with_point(shortest_text(*real));
  }
  if (const auto* flag = number.get_if<bool>()) {
    return *flag ? "True" : "False";
  }
  if (const auto* complex = number.get_if<Complex>()) {
    return complex_text(*complex);
  }
  return fmt::format("{}{}", integer_sign(number) < 0 ? "-" : "", integer_digits(context, number));
}

std::string shortest_text(double real) {
  return std::isnan(real) ? "nan" : fmt::format("{}", real);
}

std::string fixed_text(double real, std::size_t decimals) {
  return written(real, decimals, std::chars_format::fixed, static_cast<int>(decimals));
}

std::string scientific_text(double real, std::optional<std::size_t> decimals) {
  return decimals ? written(real, *decimals, std::chars_format::scientific, static_cast<int>(*decimals))
                  : written(real, 0, std::chars_format::scientific);
}

std::string with_point(std::string text) {
  if (text.find_first_not_of("-0123456789") == std::string::npos) {
    text += ".0";
  }
  return text;
}

Value as_printed(const Scalar& element) {
  const auto single = [](float real) { return read_real(fmt::format("{}", real)).value(); };
  if (element.dtype() == DType::float32) {
    return single(element.as<float>());
  }
  if (element.dtype() == DType::complex64) {
    const auto parts = element.as<std::complex<float>>();
    return Complex(single(parts.real()), single(parts.imag()));
  }
  constexpr std::size_t most_decimals = 4;  // Five digits tell any two halves apart.
  for (std::size_t decimals = 0; is_half(element.dtype()) && decimals <= most_decimals; ++decimals) {
    const double rounded = read_real(fmt::format("{:.{}e}", element.as<double>(), decimals)).value();
    if (Scalar::of(rounded).cast(element.dtype()) == element) {
      return rounded;
    }
  }
  return to_number(element);
}

}  // namespace ricci::core
