#include "eval/text/writing.hpp"

#include "eval/builtins/builtin.hpp"
#include "eval/calculus/formulas.hpp"
#include "eval/containers.hpp"
#include "eval/text/number_text.hpp"
#include "eval/text/tensor_text.hpp"
#include "eval/text/text.hpp"

namespace ricci::core {
namespace {

void write_quoted(StringBuilder& out, std::string_view text) {
  const auto holds = [&](char mark) { return text.find(mark) != std::string_view::npos; };
  const std::string_view quote = holds('\'') && !holds('"') ? "\"" : "'";
  out.append(quote);
  for (std::size_t offset = 0; offset < text.size();) {
    const std::string_view code_point = code_point_at(text, offset);
    offset += code_point.size();
    if (code_point == quote || code_point == "\\") {
      out.append("\\");
    }
    if (code_point.size() == 1 && code_point[0] >= ' ' && code_point[0] <= '~') {
      out.append(code_point);
    } else {
      // fmt escapes what is not printable as Python does, between quotes of its own.
      const std::string escaped = fmt::format("{:?}", code_point);
      out.append(std::string_view(escaped).substr(1, escaped.size() - 2));
    }
  }
  out.append(quote);
}

/// The column where the text ends, or 0 if it is too far right to indent a tensor's rows to.
std::size_t margin_after(std::string_view text) {
  constexpr std::size_t widest = 40;
  const std::string_view end = text.substr(text.size() - std::min(text.size(), widest + 1));
  const std::string_view line = end.substr(end.rfind('\n') + 1);
  return line.size() <= widest ? count_code_points(line) : 0;
}

class ReprWriter {
 public:
  ReprWriter(StringBuilder& out, const Value& value) : out_(&out), value_(&value) {}

  template <class Number>
  void operator()(const Number& /*number*/) const {
    out_->append(number_text(out_->context(), *value_));
  }

  void operator()(None /*none*/) const { out_->append("None"); }
  void operator()(Ellipsis /*ellipsis*/) const { out_->append("Ellipsis"); }
  void operator()(DType dtype) const { out_->append(info(dtype).name); }
  void operator()(const StringPtr& string) const { write_quoted(*out_, string->text); }
  void operator()(const Builtin* builtin) const { write_function(builtin->name); }

  void operator()(const ClosurePtr& closure) const {
    write_function(closure->node->name ? closure->node->name.text() : "<lambda>");
  }

  void operator()(const NodePtr& tensor) const {
    const std::optional<std::string> formula = text_if_formula(out_->context(), tensor);
    out_->append(formula
                     ? *formula
                     : tensor_text(out_->context(), tensor, {margin_after(out_->text()), out_->columns()}));
  }

  void operator()(const RangePtr& range) const {
    const std::string step = range->step == 1 ? "" : fmt::format(", {}", range->step);
    out_->append(fmt::format("range({}, {}{})", range->start, range->stop, step));
  }

  void operator()(const SlicePtr& slice) const {
    const auto part = [](std::optional<std::int64_t> bound) {
      return bound ? std::to_string(*bound) : "None";
    };
    out_->append(fmt::format("slice({}, {}, {})", part(slice->start), part(slice->stop), part(slice->step)));
  }

  void operator()(const TuplePtr& tuple) const {
    out_->append("(");
    for (std::size_t index = 0; index < tuple->size(); ++index) {
      separate(tuple->items(), index);
      if (!tuple->fields().empty()) {
        out_->append(tuple->fields()[index]);
        out_->append("=");
      }
      write_repr(*out_, tuple->items()[index]);
    }
    out_->append(tuple->size() == 1 ? ",)" : ")");
  }

  void operator()(const DictPtr& dict) const {
    out_->append("{");
    for (std::size_t index = 0; index < dict->size(); ++index) {
      separate(dict->values().items(), index);
      write_quoted(*out_, dict->keys()[index]);
      out_->append(": ");
      write_repr(*out_, dict->values().items()[index]);
    }
    out_->append("}");
  }

 private:
  void write_function(std::string_view name) const { out_->append(fmt::format("<function {}>", name)); }

  /// A tensor of several rows stands on lines of its own, so that they align.
  void separate(std::span<const Value> items, std::size_t index) const {
    const auto has_rows = [](const Value& item) {
      return item.is<NodePtr>() && item.as<NodePtr>()->rank() > 1 && !is_formula(item);
    };
    if (index > 0) {
      out_->append(has_rows(items[index - 1]) || has_rows(items[index]) ? ",\n " : ", ");
    }
  }

  StringBuilder* out_;
  const Value* value_;
};

}  // namespace

void write_str(StringBuilder& out, const Value& value) {
  if (const auto* string = value.get_if<StringPtr>()) {
    out.append((*string)->text);
  } else {
    write_repr(out, value);
  }
}

void write_repr(StringBuilder& out, const Value& value) {
  std::visit(ReprWriter(out, value), value.variant());
}

std::string to_str(Context& context, const Value& value) {
  StringBuilder out(context);
  write_str(out, value);
  return out.take();
}

std::string to_repr(Context& context, const Value& value) {
  StringBuilder out(context);
  write_repr(out, value);
  return out.take();
}

}  // namespace ricci::core
