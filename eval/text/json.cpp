#include <boost/locale/utf.hpp>
#include <cmath>

#include "eval/access.hpp"
#include "eval/containers.hpp"
#include "eval/strings.hpp"
#include "eval/tensor/tensor.hpp"
#include "eval/text/number_text.hpp"
#include "eval/text/tensor_text.hpp"
#include "eval/text/text.hpp"

namespace ricci::core {
namespace {

class JsonWriter {
 public:
  explicit JsonWriter(Context& context) : out_(context) {}

  void write(const Value& value) {
    Context& context = out_.context();
    if (value.is_number()) {
      write_number(value);
    } else if (value.is<None>()) {
      out_.append("null");
    } else if (const auto* dict = value.get_if<DictPtr>()) {
      write_object(**dict);
    } else if (const auto* tensor = value.get_if<NodePtr>(); tensor != nullptr && !(*tensor)->lacks_value()) {
      write_block(to_host(context, *tensor), 0, 0);
    } else if (value.is<TuplePtr>() || value.is<RangePtr>()) {
      write_list("[]", length_of(value), [&](std::int64_t index) { write(get_item(context, value, index)); });
    } else {
      write_string(to_str(context, value));
    }
  }

  std::string take() { return out_.take(); }

 private:
  template <class WriteItem>
  void write_list(std::string_view brackets, std::int64_t count, const WriteItem& write_item) {
    constexpr std::size_t least_bytes_per_item = 3;
    out_.expect(saturated_product(count, least_bytes_per_item));
    out_.append(brackets.substr(0, 1));
    for (std::int64_t index = 0; index < count; ++index) {
      out_.append(index > 0 ? ", " : "");
      write_item(index);
    }
    out_.append(brackets.substr(1));
  }

  void write_object(const Dict& dict) {
    write_list("{}", static_cast<std::int64_t>(dict.size()), [&](std::int64_t index) {
      write_string(dict.keys()[index]);
      out_.append(": ");
      write(dict.values().items()[index]);
    });
  }

  /// `block` counts, in C order, the blocks that the axes before `axis` make.
  void write_block(const Array& array, std::size_t axis, std::int64_t block) {
    if (axis == array.shape().size()) {
      write_number(as_printed(element_at(array, block)));
      return;
    }
    const std::int64_t extent = array.shape()[axis];
    write_list("[]", extent,
               [&](std::int64_t index) { write_block(array, axis + 1, block * extent + index); });
  }

  void write_number(const Value& number) {
    if (const auto* flag = number.get_if<bool>()) {
      out_.append(*flag ? "true" : "false");
    } else if (const auto* complex = number.get_if<Complex>()) {
      out_.append(R"({"real": )");
      write_number(complex->real());
      out_.append(R"(, "imag": )");
      write_number(complex->imag());
      out_.append("}");
    } else if (number.is<double>() && !std::isfinite(number.as<double>())) {
      write_string(shortest_text(number.as<double>()));
    } else {
      out_.append(number_text(out_.context(), number));
    }
  }

  void write_string(std::string_view text) {
    namespace utf = boost::locale::utf;
    constexpr std::string_view escaped = "\"\\\b\f\n\r\t";
    constexpr std::string_view letters = R"("\bfnrt)";
    out_.append("\"");
    for (const char* at = text.begin(); at != text.end();) {
      const char* start = at;
      const utf::code_point code = utf::utf_traits<char>::decode(at, text.end());
      if (code == utf::illegal || code == utf::incomplete) {
        out_.append("\\ufffd");
        at = start + 1;
      } else if (const std::size_t letter = escaped.find(*start); letter != std::string_view::npos) {
        out_.append(fmt::format("\\{}", letters[letter]));
      } else if (code < ' ') {
        out_.append(fmt::format("\\u{:04x}", code));
      } else {
        out_.append({start, at});
      }
    }
    out_.append("\"");
  }

  StringBuilder out_;
};

}  // namespace

std::string to_json(Context& context, const Value& value) {
  JsonWriter writer(context);
  writer.write(value);
  return writer.take();
}

}  // namespace ricci::core
