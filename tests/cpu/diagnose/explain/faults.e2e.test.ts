import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { seededRandom } from '../../../../src/base/random.ts'
import { explainDisagreement } from '../../../../src/core.ts'
import { FAULT_KINDS, plantFault } from '../../../support/graph-faults.ts'
import { networkFile, NETWORKS, onFile } from '../../../support/small-networks.ts'

const networks = Object.entries(NETWORKS)

test('of 100 seeded faults in three architectures, the planted place comes first in at least 95', async () => {
  const sources = await Promise.all(networks.map(([, { graph }]) => networkFile(graph())))
  const missed: string[] = []
  for (let seed = 0; seed < 100; seed++) {
    const [name, { gate }] = networks[seed % 3]
    const [source, kind] = [sources[seed % 3], FAULT_KINDS[Math.floor(seed / 3) % FAULT_KINDS.length]]
    const target = join(dirname(source), `fault-${seed}.onnx`)
    const { node, weight } = await plantFault(source, target, kind, seededRandom(seed))
    const { pass, causes, nodes } = await explainDisagreement({
      ...gate,
      reference: onFile(source),
      candidate: onFile(target),
    })

    // The files' diff names a weight by itself, so the run must have found its node too.
    const [top] = nodes.toSorted((a, b) => (b.share ?? 0) - (a.share ?? 0))
    const isFirst =
      causes[0]?.where.includes(weight ?? node) && causes[0].node === node && top?.name === node && top.share! > 0.9
    if (pass || !isFirst) missed.push(`${seed}: ${name}, ${kind} ${weight ?? node}: ${JSON.stringify(causes[0])}`)
  }
  expect(missed.length, missed.join('\n')).toBeLessThanOrEqual(5)
})

test.for(networks)('nothing is named for the %s against itself, or against a copy', async ([, { graph, gate }]) => {
  const [model, copy] = [await networkFile(graph()), await networkFile(graph())]
  for (const other of [model, copy]) {
    const found = await explainDisagreement({ ...gate, reference: onFile(model), candidate: onFile(other) })
    expect(found).toMatchObject({
      pass: true,
      causes: [],
      nodes: [],
      message: expect.stringContaining('Nothing is to blame'),
    })
  }
})
