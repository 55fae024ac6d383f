import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { compareDetections, compareRankings, compareSpans, compareTranscripts } from '../../../src/core.ts'
import { PYTHON, without } from '../../support/python.ts'

const SCRIPT = join(import.meta.dirname, '../../python/measure_peers.py')
const COMPARISONS = {
  ranking: compareRankings,
  spans: compareSpans,
  detections: compareDetections,
  transcript: compareTranscripts,
}

test('each measure equals that of scipy, seqeval, jiwer or numpy, on 1,000 random cases', ({ skip }) => {
  skip(...without('scipy', 'seqeval', 'jiwer'))
  const peers = JSON.parse(execFileSync(PYTHON, [SCRIPT], { encoding: 'utf8', maxBuffer: 2 ** 28 }))
  for (const [kind, compare] of Object.entries(COMPARISONS)) {
    expect(peers[kind]).toHaveLength(1000)
    const wrong = peers[kind].flatMap(([candidate, reference, options, figures], at: number) => {
      const { measured } = compare(candidate, reference, options)
      return Object.entries<number>(figures)
        .filter(([name, figure]) => !(Math.abs(measured[name] - figure) <= 1e-9))
        .map(([name, figure]) => `${kind} ${at}: ${name} is ${measured[name]}, not ${figure}`)
    })
    expect(wrong).toEqual([])
  }
})
