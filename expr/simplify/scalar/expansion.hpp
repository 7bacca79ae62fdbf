#pragma once

#include "expr/simplify/scalar/term.hpp"

namespace ricci::core::canonical {

/// Multiplies out products and whole powers of sums, in arguments and denominators too.
class Expansion {
 public:
  Term operator()(Term root);

 private:
  TermMap expanded_;
};

}  // namespace ricci::core::canonical
