#pragma once

// The engine, the core semirings, the named queries and the HMM. Further semirings, adaptors and
// fitting each have a header of their own.
#include <trellis/array_chain.hpp>
#include <trellis/batch.hpp>
#include <trellis/function_chain.hpp>
#include <trellis/marginals.hpp>
#include <trellis/messages.hpp>
#include <trellis/models/families.hpp>
#include <trellis/models/hmm.hpp>
#include <trellis/models/model_file.hpp>
#include <trellis/semirings/entropy.hpp>
#include <trellis/semirings/expectation.hpp>
#include <trellis/semirings/k_best_paths.hpp>
#include <trellis/semirings/log_sum_exp.hpp>
#include <trellis/semirings/max_plus.hpp>
#include <trellis/semirings/n_best.hpp>
#include <trellis/semirings/paths.hpp>
#include <trellis/semirings/queries.hpp>
#include <trellis/semirings/sum_product.hpp>
#include <trellis/total.hpp>
#include <trellis/traceback.hpp>
