#pragma once

#include "session/scopes/snapshot.hpp"

namespace ricci::core {

/// As `Session::variables`. It computes and copies nothing.
std::vector<VariableInfo> inventory(Context& context, const Snapshot& snapshot, std::string_view dict);

}  // namespace ricci::core
