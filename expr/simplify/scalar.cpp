#include "expr/simplify/scalar.hpp"

#include "expr/simplify/scalar/expansion.hpp"
#include "expr/simplify/scalar/reader.hpp"
#include "expr/simplify/scalar/search.hpp"
#include "expr/simplify/scalar/writer.hpp"

namespace ricci::core {

class ScalarSimplifier::Parts {
 public:
  Parts(const Workshop& workshop, Goal goal)
      : goal_(goal),
        terms_(workshop.stop, workshop.budget),
        reader_(terms_, workshop.stop, std::bind_front(&canonical::Writer::notice, &writer_)),
        writer_(terms_, goal, std::bind_front(&canonical::Reader::remember, &reader_)),
        search_(goal) {}

  NodePtr simplified(const NodePtr& node) {
    const canonical::Term term = reader_(node);
    return writer_(goal_ == Goal::expanded ? expansion_(term) : search_(term), *node);
  }

 private:
  Goal goal_;
  canonical::Terms terms_;
  canonical::Reader reader_;
  canonical::Writer writer_;
  canonical::Search search_;
  canonical::Expansion expansion_;
};

ScalarSimplifier::ScalarSimplifier(const Workshop& workshop, Goal goal)
    : parts_(std::make_unique<Parts>(workshop, goal)) {}

ScalarSimplifier::~ScalarSimplifier() = default;

NodePtr ScalarSimplifier::operator()(const NodePtr& node) {
  return parts_->simplified(node);
}

}  // namespace ricci::core
