import { question } from '../../../src/core.ts'
import * as gates from '../../../src/core.ts'
import { solidPng } from '../../../src/formats/solid-png.ts'
import type { GateFacts } from '../../../src/report/report.ts'
import { scripted } from '../gates/recall/scripted.ts'
import { PASSED, resultOf, suite } from './support.ts'

/** Markup of every kind that a report could mistake for its own. */
export const MARKUP = `"'></svg></pre><img id=planted src=x>&lt;\`\`\`|\u001b[31m\u202e`

export function matcherGate(name: string, verdict: gates.Verdict): GateFacts {
  const failures = verdict.pass ? [] : [{ check: null, message: verdict.message }]
  const matchers = [{ matcher: 'toPlant', negated: false, omitted: 0, verdict }]
  return suite(name, undefined, { kind: 'matcher', result: null, matchers, failures })
}

export function agreement(count: number, name = 'demo'): Promise<gates.AgreementResult> {
  const side = (drift: number) =>
    gates.defineBackend({
      name,
      open: () => ({
        classify({ state }) {
          const first = 0.1 + 0.8 * (Number(state) / count) + drift * Math.sin(Number(state))
          return [first, 1 - first]
        },
      }),
    })
  const options = [name, 'other']
  const cases = Array.from({ length: count }, (_, index) => ({
    suite: name + (index % 2),
    index,
    state: `${index}`,
    options,
  }))
  return gates.runBackendAgreement({ reference: side(0), candidate: side(0.05), cases })
}

function sharedDocument(name: string): Promise<gates.SharedDocumentResult> {
  const backend = gates.defineBackend({
    name,
    open: () => ({
      answer({ questions, mode }) {
        const yes = mode === 'shared' ? 0.8 : 0.7
        const answer = { type: 'noul' as const, noul: yes, probabilities: { yes, no: 1 - yes } }
        const answers = Object.fromEntries(Object.keys(questions).map((one) => [one, answer]))
        return { answers, documentTokens: 100, evaluatedTokens: mode === 'shared' ? 120 : 220 }
      },
    }),
  })
  const questions = { [name]: question.noul('Is it?'), other: question.noul('Is it not?') }
  return gates.runSharedDocument({ backend, scenarios: [{ name, state: 'text', questions }], checks: ['agreement'] })
}

/** One gate of each kind, really run, with `text` wherever a user or a model can put text. */
export async function everyGate(text: string): Promise<GateFacts[]> {
  const copy = (bytes: Uint8Array) => bytes.slice()
  const compression = await gates.runCompression({
    selfTest: true,
    threads: 1,
    codecs: [
      'gzip6',
      { name: text, compress: copy, decompress: copy },
      { name: 'lossy', compress: copy, decompress: () => new Uint8Array(1) },
    ],
  })
  const recall = await gates.runLongContextRecall({
    backend: scripted(() => text),
    lengths: [256, 512],
    shortLength: 256,
  })
  // The names of systems reach the plots themselves.
  recall.systems[text] = recall.systems.dense_full_kv!
  recall.curves[text] = recall.curves.dense_full_kv!

  const diffImage = `data:image/png;base64,${Buffer.from(solidPng(96, 32, [200, 30, 30])).toString('base64')}`
  const strength = { weak: true, faults: [{ name: text, status: 'missed', message: text }] }
  return [
    suite(`agreement ${text}`, await agreement(40, text), { file: text, replay: text }),
    suite('shared document', await sharedDocument(text)),
    suite('compression', compression),
    suite('recall', recall),
    matcherGate('image', { pass: false, compared: true, message: text, diffImage } as gates.Verdict),
    matcherGate('not an image', {
      pass: true,
      compared: true,
      message: text,
      diffImage: diffImage + text,
    } as gates.Verdict),
    suite('weak', resultOf([PASSED], { strength })),
    suite('left out', undefined, { result: null, skip_reason: text }),
  ]
}
