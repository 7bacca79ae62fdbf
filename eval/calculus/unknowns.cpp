#include "eval/calculus/unknowns.hpp"

#include "eval/calculus/formulas.hpp"
#include "eval/containers.hpp"

namespace ricci::core {
namespace {

Unknown unknown_at(const NodePtr& tensor, const Shape& index, std::string_view refusal) {
  const NodePtr element = element_of(tensor, index);
  const auto* view = std::get_if<View>(&element->primitive());
  const NodePtr& source = view != nullptr && element->traced() ? element->operands()[0] : element;
  if (!is_one_of<Symbol>(source->primitive())) {
    fail(ErrorKind::type, "{}", refusal);
  }
  return {source, view != nullptr ? view->starts : Shape()};
}

}  // namespace

const std::string& name_of(const GraphNode& symbol) {
  return std::get<Symbol>(symbol.primitive()).name;
}

std::vector<Unknown> unknowns_in(Context& context, const NodePtr& tensor, std::string_view refusal) {
  if (!tensor->holds_symbols() || is_symbolic(tensor->shape())) {
    fail(ErrorKind::type, "{}", refusal);
  }
  expect_items(context, tensor->size(), sizeof(Unknown));
  std::vector<Unknown> unknowns;
  Shape index(tensor->rank());
  for (std::int64_t count = 0; count < tensor->size(); ++count) {
    context.poll();
    unknowns.push_back(unknown_at(tensor, index, refusal));
    for (std::size_t axis = index.size(); axis-- > 0 && ++index[axis] == tensor->shape()[axis];) {
      index[axis] = 0;
    }
  }
  return unknowns;
}

}  // namespace ricci::core
