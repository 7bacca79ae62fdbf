#pragma once

#include "ricci/dtype.hpp"
#include "ricci/error.hpp"
#include "ricci/session.hpp"
#include "ricci/tensor.hpp"
#include "ricci/value.hpp"
