#pragma once

// The linear-chain conditional random field: its data, model, training, tagging and files.
#include <trellis/models/crf/data.hpp>
#include <trellis/models/crf/data_file.hpp>
#include <trellis/models/crf/model.hpp>
#include <trellis/models/crf/model_file.hpp>
#include <trellis/models/crf/tag.hpp>
#include <trellis/models/crf/train.hpp>
