import type { BackendFacts } from './backend-facts.ts'

/** Each is also the name of the plugin's `allow` entry. */
export const BLOCKERS = ['refusedCases', 'replayedCandidate', 'freshRecording', 'sameModel', 'constantOutputs'] as const

/** A reason why a gate that passed may not have measured its candidate. It blocks a release, and is otherwise a note. */
export interface Blocker {
  kind: (typeof BLOCKERS)[number]
  message: string
}

/** Those that any gate has by the way in which its backends answered. */
export function* backendBlockers(backends: BackendFacts[]): Generator<Blocker> {
  for (const facts of backends) {
    const { role, replayed, recorded_now } = facts
    if (replayed && isUnderTest(facts)) {
      yield { kind: 'replayedCandidate', message: `the ${role} answered through a recording` }
    } else if (recorded_now) {
      yield { kind: 'freshRecording', message: `the ${role} was recorded during this run, so nobody has reviewed it` }
    }
  }
}

export function isUnderTest({ role, under_test }: BackendFacts): boolean {
  return under_test ?? ['candidate', 'backend'].includes(role)
}
