"""Seeded random cases, each with the figures that the usual Python library gives for it."""

import json
import sys

import jiwer
import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.stats import kendalltau
from seqeval.metrics import f1_score
from seqeval.metrics.sequence_labeling import get_entities

random = np.random.default_rng(13)


def ranking():
    k, digits = int(random.integers(1, 12)), int(random.choice([0, 1, 9]))
    reference, candidate = [], []
    while len(reference) < 3:
        scores = random.normal(0, 3, random.integers(2, 40))
        pair = np.round([scores, scores + random.normal(0, 1, len(scores))], digits)
        if np.ptp(pair, axis=1).all():
            reference.append(pair[0])
            candidate.append(pair[1])
    pairs = list(zip(reference, candidate, strict=True))

    def top(scores):
        return set(np.argsort(-scores, kind="stable")[:k])

    error = max(np.abs(p - q).max() for p, q in pairs)
    measured = {
        "minOverlap": np.mean([len(top(p) & top(q)) / len(top(p)) for p, q in pairs]),
        "maxScoreError": error,
        "maxRelativeError": error / np.ptp(np.concatenate(reference)),
        "minTau": np.mean([kendalltau(p, q).statistic for p, q in pairs]),
    }
    return [q.tolist() for q in candidate], [p.tolist() for p in reference], {"k": k}, measured


def changed(items, pool, rate):
    return [str(random.choice(pool)) if random.random() < rate else item for item in items]


def spans():
    tags = ["O", "O", "O", "B-PER", "I-PER", "B-LOC", "I-LOC", "B-ORG"]
    reference = [["B-ORG", *changed("O" * random.integers(1, 30), tags, 1)] for _ in range(3)]
    candidate = [changed(row, tags, 0.2) for row in reference]

    def listed(rows):
        return [[{"label": label, "start": a, "end": b + 1} for label, a, b in get_entities(row)] for row in rows]

    return listed(candidate), listed(reference), {}, {"minF1": f1_score(reference, candidate)}


def detections():
    count, least = random.integers(1, 12), float(random.choice([0.3, 0.5, 0.9]))
    corners = random.uniform(0, 30, (count, 2))
    p = np.hstack([corners, corners + random.uniform(30, 60, (count, 2))])
    labels = random.integers(0, 2, count)
    picked = random.integers(0, count, random.integers(0, 12))
    q = p[picked] + random.normal(0, 1.5, (len(picked), 4))
    sides = np.minimum(p[:, None, 2:], q[None, :, 2:]) - np.maximum(p[:, None, :2], q[None, :, :2])
    shared = sides.clip(0).prod(axis=2)
    union = (p[:, 2:] - p[:, :2]).prod(axis=1)[:, None] + (q[:, 2:] - q[:, :2]).prod(axis=1) - shared
    suits = (shared / union >= least) & (labels[:, None] == labels[picked])
    matched = suits[linear_sum_assignment(suits, maximize=True)].sum()

    def listed(boxes, names):
        edges = [dict(zip(["xmin", "ymin", "xmax", "ymax"], box.tolist(), strict=True)) for box in boxes]
        return [{"label": str(n), "score": random.random(), "box": box} for n, box in zip(names, edges, strict=True)]

    return listed(q, labels[picked]), listed(p, labels), {"minIou": least}, {"minF1": 2 * matched / (count + len(q))}


def transcript():
    words = ["a", "the", "cat", "cart", "sat", "-1.5", "15", "año", "काम", "𠮷野", "don't"]
    reference = [changed("a" * random.integers(1, 90), words, 1) for _ in range(3)]
    candidate = [
        [w for w in changed(row, words, 0.2) for _ in range(random.choice([0, 1, 1, 1, 1, 2]))] for row in reference
    ]
    p, q = ([" ".join(row) for row in rows] for rows in (reference, candidate))
    return q, p, {}, {"maxWordErrorRate": jiwer.wer(p, q), "maxCharacterErrorRate": jiwer.cer(p, q)}


json.dump(
    {make.__name__: [make() for _ in range(1000)] for make in (ranking, spans, detections, transcript)}, sys.stdout
)
