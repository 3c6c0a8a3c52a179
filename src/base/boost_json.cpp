// Compiles Boost.JSON, so that no Boost library is needed at run time.
#include <boost/json/src.hpp>
