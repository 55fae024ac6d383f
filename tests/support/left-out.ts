import type { Reporter } from 'vitest/node'
import { SHORT_GPU_NOTE } from '../../src/plugin/meta.ts'

/** Vitest only counts skipped tests. This says what they needed. The plugin already does so for GPU tests. */
export const leftOut: Reporter = {
  onTestRunEnd(modules) {
    const counts = new Map<string, number>()
    for (const test of modules.flatMap((module) => [...module.children.allTests('skipped')])) {
      const result = test.result()
      const note = result.state === 'skipped' ? result.note : undefined
      if (note && note !== SHORT_GPU_NOTE) counts.set(note, (counts.get(note) ?? 0) + 1)
    }
    for (const [note, count] of counts) console.log(` Left out (${count}): ${note}`)
  },
}
