#pragma once

// All of Ricci but <ricci/async.hpp>, which needs Boost.Asio.

#include "ricci/algebra.hpp"
#include "ricci/display.hpp"
#include "ricci/dispose_scope.hpp"
#include "ricci/dtype.hpp"
#include "ricci/error.hpp"
#include "ricci/expression.hpp"
#include "ricci/formula.hpp"
#include "ricci/function.hpp"
#include "ricci/jit.hpp"
#include "ricci/limits.hpp"
#include "ricci/number.hpp"
#include "ricci/progress.hpp"
#include "ricci/raw_file.hpp"
#include "ricci/session.hpp"
#include "ricci/tensor.hpp"
#include "ricci/value.hpp"
#include "ricci/variables.hpp"
#include "ricci/worker.hpp"
