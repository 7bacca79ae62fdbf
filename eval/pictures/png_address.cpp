#include "eval/pictures/png_address.hpp"

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include "algebra/array_algebra.hpp"
#include "eval/environment.hpp"
#include "eval/files.hpp"

namespace ricci::core::pictures {
namespace {

Array channels_of(Context& context, const Samples& samples) {
  const TensorType type{DType::uint8, {samples.size.height, samples.size.width, 4}};
  Array image = context.environment().algebra({}).allocate(type);
  auto* next = image.elements<std::uint8_t>();
  for (const auto& [colour, level] : samples.items) {
    next = std::ranges::copy(std::array{colour.red, colour.green, colour.blue, colour.alpha}, next).out;
  }
  return image;
}

std::string base64(std::string_view bytes) {
  namespace iterators = boost::archive::iterators;
  using Digits = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  std::string text(Digits(bytes.begin()), Digits(bytes.end()));
  text.resize((text.size() + 3) / 4 * 4, '=');
  return text;
}

}  // namespace

void write_png_address(StringBuilder& out, const Samples& samples) {
  constexpr std::size_t copies = 3;
  Context& context = out.context();
  const Charge charge(context.budget(), copies * samples.items.size() * sizeof(Colour));
  out.append("data:image/png;base64,");
  out.append(base64(context.environment().files().png_bytes(context, channels_of(context, samples))));
}

}  // namespace ricci::core::pictures
