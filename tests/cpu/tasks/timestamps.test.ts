import { join } from 'node:path'
import { expect, test } from 'vitest'
import { approved, type Backend, defineBackend, recorded, runBackendAgreement } from '../../../src/core.ts'
import { scratch } from '../../support/project.ts'

const endingAt = (end: number) =>
  defineBackend({
    name: `ends at ${end}`,
    open: () => ({
      outputSettings: { format: 'return_timestamps: true' },
      transcribe: ((_: string, asFormatted?: true) =>
        asFormatted ? { text: 'ok', chunks: [{ text: 'ok', timestamp: [0, end] }] } : 'ok') as any,
    }),
  })

test.for(['live', 'recorded', 'approved'])('a moved timestamp is red against a %s reference', async (form) => {
  const folder = scratch({ 'a.wav': 'sound' })
  const file = join(folder, 'answers.jsonl')
  const gate = (reference: Backend, end: number) =>
    runBackendAgreement({ task: 'transcribe', cases: [join(folder, 'a.wav')], reference, candidate: endingAt(end) })
  if (form === 'approved') await gate(approved(file, { update: true }), 4)
  const reference = () =>
    form === 'live' ? endingAt(4) : form === 'approved' ? approved(file) : recorded(endingAt(4), file)
  expect((await gate(reference(), 4.1)).pass).toBe(true)
  expect(await gate(reference(), 40)).toMatchObject({ pass: false, measured: { maxTimeError: 36 } })
})
