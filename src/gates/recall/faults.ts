import type { Abilities } from '../../backends/backend.ts'
import type { Planting } from '../engine/strength.ts'
import { Tape } from '../engine/tape.ts'
import type { LongContextRecallOptions } from './options.ts'

export function plantInRecall(options: LongContextRecallOptions): Planting<LongContextRecallOptions> {
  const tape = new Tape(options.backend)
  const [memory, reference] = [options.memoryBackend, options.reference].map((backend) => backend && new Tape(backend))
  let called = false

  const dropFront = (healthy: Abilities): Abilities => ({
    async generate(request) {
      called = true
      // The count stays that of the whole prompt, as it does when a runtime shifts its context without a word.
      const { promptTokens } = await healthy.generate!(request)
      const characters = Array.from(request.prompt)
      const reply = await healthy.generate!({ ...request, prompt: characters.slice(characters.length >> 1).join('') })
      return { ...reply, promptTokens }
    },
  })

  return {
    options: {
      ...options,
      backend: tape.recording(),
      memoryBackend: memory?.recording(),
      reference: reference?.recording(),
    },
    faults: [
      {
        name: 'the front half of the prompt dropped',
        options: {
          ...options,
          backend: tape.replaying(dropFront),
          memoryBackend: memory?.replaying(dropFront),
          reference: reference?.replaying(),
          resume: undefined,
        },
        tookEffect: () => called,
      },
    ],
  }
}
