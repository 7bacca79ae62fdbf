#pragma once

#include "algebra/allocator.hpp"
#include "eval/environment.hpp"
#include "ricci/session.hpp"

namespace ricci::core {

/// An Environment with the real parser, back ends and files, as the options ask.
std::shared_ptr<Environment> make_environment(SessionOptions options,
                                              const std::shared_ptr<Allocator>& allocator);

}  // namespace ricci::core
