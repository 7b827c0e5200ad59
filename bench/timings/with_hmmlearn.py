"""The likelihood, Viterbi path and posteriors of a CSV file, as a user of hmmlearn gets them."""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from hmmlearn import hmm

model_file, data_file, implementation = sys.argv[1:]
given = json.loads(Path(model_file).read_text())
model = hmm.GaussianHMM(len(given["states"]), implementation=implementation)
model.startprob_ = np.array(given["initial"])
model.transmat_ = np.array(given["transition"])
model.means_ = np.array(given["emission"]["mean"])[:, None]
model.covars_ = np.array(given["emission"]["sd"])[:, None] ** 2

x = pd.read_csv(data_file).to_numpy()
log_likelihood, posteriors = model.score_samples(x)
log_probability, _ = model.decode(x)
print(log_likelihood, log_probability, posteriors[:, 0].sum())
