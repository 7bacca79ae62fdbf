#include <algorithm>
#include <boost/locale/utf.hpp>
#include <cmath>
#include <iterator>

#include "eval/convert.hpp"
#include "eval/number/integer.hpp"
#include "eval/strings.hpp"
#include "eval/tensor/tensor.hpp"
#include "eval/text/number_text.hpp"
#include "eval/text/specification.hpp"
#include "eval/text/tensor_text.hpp"
#include "eval/text/text.hpp"

namespace ricci::core {
namespace {

using Specification = FormatSpecification;

/// Whether the type is one of `types`, where `-` stands for none.
bool has_type(const Specification& format, std::string_view types) {
  return types.find(format.type != 0 ? format.type : '-') != std::string_view::npos;
}

/// `prefix` is what `=` puts before the padding.
std::string padded(Context& context, const Specification& format, char default_align, std::string_view prefix,
                   std::string_view body) {
  const char align = format.align != 0 ? format.align : default_align;
  const std::string_view fill = format.fill.empty() ? " " : format.fill;
  const std::size_t spare = format.width - std::min(format.width, prefix.size() + count_code_points(body));
  const std::size_t after = align == '<' ? spare : align == '^' ? spare - spare / 2 : 0;
  StringBuilder out(context);
  out.expect(prefix.size() + body.size() + spare * fill.size());
  out.append(align == '=' ? prefix : "");
  out.repeat(fill, spare - after);
  out.append(align == '=' ? "" : prefix);
  out.append(body);
  out.repeat(fill, after);
  return out.take();
}

/// A number as text before grouping and padding.
struct Numeral {
  std::string prefix;  ///< The sign, and the mark of the base.
  std::string digits;  ///< Those before the point.
  std::string rest;
};

std::string sign_of(bool negative, char option) {
  return negative ? "-" : option == '+' ? "+" : option == ' ' ? " " : "";
}

/// The digits in groups, with zeros in front up to `width`, and the rest.
std::string grouped(Context& context, const Specification& format, const Numeral& numeral,
                    std::size_t width) {
  if (format.grouping == 0 || numeral.digits.empty()) {
    return numeral.digits + numeral.rest;
  }
  const std::size_t group = has_type(format, "boxX") ? 4 : 3;
  const std::size_t count =
      std::max(numeral.digits.size(), width == 0 ? 0 : width - (width - 1) / (group + 1));
  StringBuilder out(context);
  out.expect(count + count / group + numeral.rest.size());
  const std::string_view digits = numeral.digits;
  for (std::size_t left = count; left > 0; --left) {
    out.append(left > digits.size() ? "0" : digits.substr(digits.size() - left, 1));
    if (left > 1 && (left - 1) % group == 0) {
      out.append({&format.grouping, 1});
    }
  }
  out.append(numeral.rest);
  return out.take();
}

std::string laid_out(Context& context, const Specification& format, const Numeral& numeral) {
  const char default_align = format.zero_padded ? '=' : '>';
  const bool zeros_are_digits =
      format.fill == "0" && (format.align != 0 ? format.align : default_align) == '=';
  const std::size_t others = numeral.prefix.size() + numeral.rest.size();
  const std::size_t width = zeros_are_digits ? format.width - std::min(format.width, others) : 0;
  return padded(context, format, default_align, numeral.prefix, grouped(context, format, numeral, width));
}

void match_case(const Specification& format, std::string& text) {
  if (has_type(format, "XEFG")) {
    for (char& letter : text) {
      letter = letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
    }
  }
}

/// `%g`. Without a type, a whole number that fills the precision has no room for ".0" and turns scientific.
std::string general_text(double magnitude, std::size_t precision, bool keeps_zeros, bool needs_point) {
  std::string text = scientific_text(magnitude, precision - 1);
  const std::int64_t exponent = std::stoi(text.substr(text.find('e') + 1));
  const std::int64_t decimals = static_cast<std::int64_t>(precision) - 1 - exponent;
  if (exponent >= -4 && decimals >= (needs_point ? 1 : 0)) {
    text = fixed_text(magnitude, decimals);
  }
  if (!keeps_zeros && text.find('.') != std::string::npos) {
    const std::size_t end = std::min(text.find('e'), text.size());
    const std::size_t last = text.find_last_not_of('0', end - 1);
    const std::size_t kept = text[last] == '.' ? last : last + 1;
    text.erase(kept, end - kept);
  }
  return text;
}

std::string magnitude_text(const Specification& format, double magnitude, bool needs_point) {
  constexpr std::size_t default_precision = 6;
  if (!std::isfinite(magnitude)) {
    return shortest_text(magnitude);
  }
  const std::size_t precision = format.precision.value_or(default_precision);
  std::string text;
  if (has_type(format, "fF%")) {
    text = fixed_text(magnitude, precision);
  } else if (has_type(format, "eE")) {
    text = scientific_text(magnitude, precision);
  } else if (format.type != 0 || format.precision) {
    text = general_text(magnitude, std::max<std::size_t>(precision, 1), format.alternate, needs_point);
  } else {
    text = shortest_text(magnitude);
  }
  if (needs_point) {
    text = with_point(std::move(text));
  }
  if (format.alternate && text.find('.') == std::string::npos) {
    text.insert(std::min(text.find('e'), text.size()), 1, '.');
  }
  return text;
}

Numeral real_numeral(Context& context, const Specification& format, double real, bool needs_point) {
  // The decimals are copied a few times on their way out.
  constexpr std::size_t copies = 4;
  const Charge room(context.budget(), copies * format.precision.value_or(0));
  Pace(context).step_over_bytes(room.bytes());
  const bool percent = format.type == '%';
  std::string text = magnitude_text(format, std::abs(percent ? real * 100 : real), needs_point);
  const bool rounds_to_zero = text.find_first_not_of("0.e+") == std::string::npos;
  const bool negative = std::signbit(real) && !std::isnan(real) && !(format.unsigned_zero && rounds_to_zero);
  match_case(format, text);
  text += percent ? "%" : "";
  const std::size_t whole = std::min(text.find_first_not_of("0123456789"), text.size());
  return {sign_of(negative, format.sign), text.substr(0, whole), text.substr(whole)};
}

std::string format_real(Context& context, const Specification& format, double real) {
  if (!has_type(format, "-eEfFgG%")) {
    format.refuse("a float takes the types e, f, g and %");
  }
  return laid_out(context, format, real_numeral(context, format, real, format.type == 0));
}

std::string format_complex(Context& context, const Specification& format, Complex number) {
  if (!has_type(format, "-eEfFgG") || format.fill == "0" || format.align == '=') {
    format.refuse("a complex number takes the types e, f and g, and no zero padding or '='");
  }
  const auto part = [&](double real, char sign) {
    Specification own = format;
    own.sign = sign;
    const Numeral numeral = real_numeral(context, own, real, false);
    return numeral.prefix + grouped(context, format, numeral, 0);
  };
  if (format.type == 0 && number.real() == 0 && !std::signbit(number.real())) {
    return padded(context, format, '>', "", part(number.imag(), format.sign) + 'j');
  }
  const std::string sum = part(number.real(), format.sign) + part(number.imag(), '+') + 'j';
  return padded(context, format, '>', "", format.type == 0 ? fmt::format("({})", sum) : sum);
}

std::string format_character(Context& context, const Specification& format, std::int64_t code) {
  namespace utf = boost::locale::utf;
  if (format.sign != 0 || format.alternate || format.grouping != 0) {
    format.refuse("the type c takes no sign, '#' or grouping");
  }
  if (code != static_cast<utf::code_point>(code) ||
      !utf::is_valid_codepoint(static_cast<utf::code_point>(code))) {
    format.refuse("the integer is not a Unicode code point");
  }
  Numeral numeral;
  utf::utf_traits<char>::encode(static_cast<utf::code_point>(code), std::back_inserter(numeral.rest));
  return laid_out(context, format, numeral);
}

std::string format_integer(Context& context, const Specification& format, const Value& integer) {
  if (has_type(format, "eEfFgG%")) {
    return format_real(context, format, number_as_double(integer));
  }
  if (format.type == 's' || format.precision || format.unsigned_zero) {
    format.refuse("an integer takes the types d, b, o, x and c, or with a precision e, f, g and %");
  }
  if (format.type == 'c') {
    return format_character(context, format, saturated_integer(integer));
  }
  const int base = format.type == 'b' ? 2 : format.type == 'o' ? 8 : has_type(format, "xX") ? 16 : 10;
  if (base != 10 && format.grouping == ',') {
    format.refuse("only decimal digits are grouped by ','; use '_'");
  }
  Numeral numeral{sign_of(integer_sign(integer) < 0, format.sign), integer_digits(context, integer, base)};
  match_case(format, numeral.digits);
  if (format.alternate && base != 10) {
    numeral.prefix += {'0', format.type};
  }
  return laid_out(context, format, numeral);
}

std::string format_string(Context& context, const Specification& format, const String& string) {
  if (!has_type(format, "-s") || format.sign != 0 || format.unsigned_zero || format.alternate ||
      format.grouping != 0 || format.align == '=') {
    format.refuse("a string takes only a fill, '<', '>' or '^', a width and a precision");
  }
  const std::int64_t kept =
      std::min(string.length, static_cast<std::int64_t>(format.precision.value_or(string.length)));
  const Value shown = pick_code_points(context, string, {.size = kept});
  return padded(context, format, '<', "", shown.as<StringPtr>()->text);
}

std::string formatted(Context& context, const Specification& format, const Value& value) {
  if (value.is_integer()) {
    return format_integer(context, format, value);
  }
  if (const auto* real = value.get_if<double>()) {
    return format_real(context, format, *real);
  }
  if (const auto* complex = value.get_if<Complex>()) {
    return format_complex(context, format, *complex);
  }
  if (const auto* string = value.get_if<StringPtr>()) {
    return format_string(context, format, **string);
  }
  const auto* tensor = value.get_if<NodePtr>();
  if (tensor == nullptr) {
    fail(ErrorKind::type, "{} takes no format; to pad its text, write !s before the ':'", describe(value));
  }
  const auto element = [&](const Value& number) { return formatted(context, format, number); };
  return (*tensor)->rank() == 0 ? element(item(context, *tensor))
                                : tensor_elements_text(context, *tensor, element);
}

}  // namespace

std::string format_value(Context& context, const Value& value, std::string_view specification) {
  return specification.empty() ? to_str(context, value)
                               : formatted(context, Specification::parse(specification), value);
}

}  // namespace ricci::core
