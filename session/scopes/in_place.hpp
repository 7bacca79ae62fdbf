#pragma once

#include "session/scopes/variable_store.hpp"

namespace ricci::core {

/// Runs a program in the session's own scope, where what it assigns stays, even if it then fails.
Awaitable<ricci::Value> run_in_place(const Course& course, VariableStore& store,
                                     const VariableStore::Turn& turn, ProgramPtr program,
                                     Overrides overrides);

}  // namespace ricci::core
