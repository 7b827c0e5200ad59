#include "compile.hpp"
