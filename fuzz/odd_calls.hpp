#pragma once

#include <string_view>

/// Declares the names that the mutations use.
constexpr std::string_view odd_names = "sym S, V[2], M[2, 2], N[length]; t = [0.5, 2.0]; i = 1";
