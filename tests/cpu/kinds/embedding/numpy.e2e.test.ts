import { join } from 'node:path'
import { expect, test } from 'vitest'
import { seededRandom } from '../../../../src/base/random.ts'
import { compareEmbeddings } from '../../../../src/core.ts'
import { run, scratch } from '../../../support/project.ts'
import { PYTHON, without } from '../../../support/python.ts'

const PEER = `
import json, sys
import numpy as np

def norm(vectors):
    return np.linalg.norm(vectors, axis=1)

def top(queries, documents, k):
    scores = (queries / norm(queries)[:, None]) @ (documents / norm(documents)[:, None]).T
    return np.argsort(-scores, axis=1, kind="stable")[:, :k]

def overlap(found, truth):
    return np.mean([np.isin(theirs, ours).mean() for ours, theirs in zip(found, truth)])

values, results = np.fromfile(sys.argv[1], np.float32).astype(np.float64), []
for documents, queries, width, k in json.load(open(sys.argv[2])):
    size = 2 * (documents + queries) * width
    (old, new), values = values[:size].reshape(2, -1, width), values[size:]
    truth = top(old[documents:], old[:documents], k)
    results.append({
        "minCosine": np.min(np.sum(old * new, axis=1) / norm(old) / norm(new)),
        "maxNormError": np.max(np.abs(norm(new) - norm(old)) / norm(old)),
        "minOverlap": overlap(top(new[documents:], new[:documents], k), truth),
        "minOldIndexOverlap": overlap(top(new[documents:], old[:documents], k), truth),
    })
print(json.dumps(results))
`

test("each measure is numpy's within 1e-9, on 1,000 seeded random searches", async ({ skip }) => {
  skip(...without('numpy'))
  const random = seededRandom('embeddings against numpy')
  const searches = Array.from({ length: 1000 }, () => {
    const shape = [2 + random.below(150), 1 + random.below(12), 3 + random.below(40), 1 + random.below(15)]
    const [documents, queries, width] = shape
    const [scale, noise] = [10 ** (4 * random.next() - 2), 10 ** (3.5 * random.next() - 3)]
    const reference = Float32Array.from({ length: (documents + queries) * width }, () => scale * (random.next() - 0.4))
    const candidate = reference.map((value) => value + scale * noise * (random.next() - 0.5))
    return { shape, reference, candidate }
  })
  const folder = scratch({
    vectors: Buffer.concat(
      searches.flatMap((one) => [one.reference, one.candidate].map(({ buffer }) => Buffer.from(buffer))),
    ),
    shapes: JSON.stringify(searches.map(({ shape }) => shape)),
  })
  const peer = await run(PYTHON, ['-c', PEER, join(folder, 'vectors'), join(folder, 'shapes')])
  expect(peer.stderr).toBe('')
  const expected: Record<string, number>[] = JSON.parse(peer.stdout)
  expect(expected.filter(({ minOverlap }) => minOverlap < 1).length).toBeGreaterThan(400)

  for (const [at, { shape, reference, candidate }] of searches.entries()) {
    const [documents, queries, width, k] = shape
    const side = (values: Float32Array) => ({
      documents: { data: values.subarray(0, documents * width), dims: [documents, width] },
      queries: { data: values.subarray(documents * width), dims: [queries, width] },
    })
    const { measured } = compareEmbeddings(side(candidate), side(reference), { k })
    for (const [name, figure] of Object.entries(expected[at]))
      expect(Math.abs(measured[name] - figure), `${name} of search ${at}`).toBeLessThanOrEqual(1e-9)
  }
})
