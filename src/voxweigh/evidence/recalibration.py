"""Regularised logistic calibration on the few speakers of one case's population.

    ln LR = ln(floor + (1 − floor) × exp(slope × (the system's own ln LR − offset)))

The prior is that the system is calibrated already. Its tails are Cauchy's: a small departure, as a
few dozen speakers or an imperfect simulation give by chance, is followed only in part, and a large
one, as another language may bring, nearly in full.
"""

import numpy as np

from voxweigh.arrays import Array
from voxweigh.evidence.bounds import MISLEADING_WEIGHT
from voxweigh.evidence.calibration import Calibration, Terms

LOG_SLOPE_SCALE = 0.3
OFFSET_SCALE_NATS = 1.5
"""These two gave the least Cllr on calibration speakers, also with their scores shifted."""
USUAL_FLOOR_LOGIT = -4.0
"""One same-speaker trial in 55, as in the bundled systems. Its prior is a unit normal."""
LIMITS = ((-5, 5), (None, None), (-15, 5))
"""Of the log slope, the offset and the floor's logit, so that no step of the search overflows."""
BINS_PER_NAT = 10
"""Trials that score so nearly alike are fitted as one."""


def plain_terms(scores: Array) -> Terms:
    ones = np.ones((len(scores), 1))
    return Terms(scores, ones, ones, ones[:, 0])


def recalibrate(log_lrs: Array, same: Array, weights: Array, *, speakers: int) -> Calibration:
    """A new slope, offset and floor for a system's natural-log LRs. A pair of sessions weighs 1.

    Against the prior, each kind of trial counts as so many `speakers`, however many trials they
    give. One made-up same-speaker trial scores as low as any, as the bounds assume: that raises the
    floor, so that one odd session cannot flatten the slope.
    """
    from scipy import optimize

    scores, same = np.append(log_lrs, log_lrs.min()), np.append(same, True)
    scores, same, weights = _binned(scores, same, np.append(weights, MISLEADING_WEIGHT))
    weights = weights * speakers / np.where(same, weights[same].sum(), weights[~same].sum())
    signs, scales = np.where(same, 1, -1), np.array([LOG_SLOPE_SCALE, OFFSET_SCALE_NATS])
    terms = plain_terms(scores)

    def cost(values: Array) -> float:
        fitted = np.log(10) * _calibration(values).log10_lrs(terms)
        prior = np.log1p(np.square(values[:2] / scales)).sum()
        prior += np.square(values[2] - USUAL_FLOOR_LOGIT) / 2
        return float(prior + weights @ np.logaddexp(0, -signs * fitted))

    # The prior makes a second minimum, so the search also starts from between the two kinds.
    starts = ([0, offset, USUAL_FLOOR_LOGIT] for offset in (0, np.average(scores, weights=weights)))
    fits = (optimize.minimize(cost, start, method="L-BFGS-B", bounds=LIMITS) for start in starts)
    return _calibration(min(fits, key=lambda fit: fit.fun).x)


def _calibration(values: Array) -> Calibration:
    log_slope, offset, floor_logit = values.tolist()
    return Calibration((log_slope,), (offset,), float(1 / (1 + np.exp(-floor_logit))))


def _binned(scores: Array, same: Array, weights: Array) -> tuple[Array, Array, Array]:
    keys, bins = np.unique(2 * np.round(scores * BINS_PER_NAT) + same, return_inverse=True)
    totals = np.bincount(bins, weights)
    return np.bincount(bins, weights * scores) / totals, keys % 2 == 1, totals
