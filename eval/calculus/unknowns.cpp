#include "eval/calculus/unknowns.hpp"

#include "eval/calculus/formulas.hpp"
#include "eval/containers.hpp"

namespace ricci::core {
namespace {

[[noreturn]] void refuse(std::string_view caller) {
  fail(ErrorKind::type,
       "{}: a variable is a symbol, an element of one, or a tensor of those, as in [x, q[0]]", caller);
}

Unknown unknown_at(const NodePtr& tensor, const Shape& index, std::string_view caller) {
  const NodePtr element = element_of(tensor, index);
  const auto* view = std::get_if<View>(&element->primitive());
  const NodePtr& source = view != nullptr && element->traced() ? element->operands()[0] : element;
  if (!is_one_of<Symbol>(source->primitive())) {
    refuse(caller);
  }
  return {source, view != nullptr ? view->starts : Shape()};
}

}  // namespace

const std::string& name_of(const GraphNode& symbol) {
  return std::get<Symbol>(symbol.primitive()).name;
}

std::vector<Unknown> unknowns_in(Context& context, const NodePtr& tensor, std::string_view caller) {
  if (!tensor->holds_symbols() || is_symbolic(tensor->shape())) {
    refuse(caller);
  }
  expect_items(context, tensor->size(), sizeof(Unknown));
  std::vector<Unknown> unknowns;
  Shape index(tensor->rank());
  for (std::int64_t count = 0; count < tensor->size(); ++count) {
    context.poll();
    unknowns.push_back(unknown_at(tensor, index, caller));
    for (std::size_t axis = index.size(); axis-- > 0 && ++index[axis] == tensor->shape()[axis];) {
      index[axis] = 0;
    }
  }
  return unknowns;
}

}  // namespace ricci::core
