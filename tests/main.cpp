#define BOOST_TEST_MODULE ricci
#include <boost/test/unit_test.hpp>
