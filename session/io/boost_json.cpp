// Boost.JSON's own code. It stands alone, so that the linker leaves it out of a program that has its own
// copy.
#include <boost/json/src.hpp>
