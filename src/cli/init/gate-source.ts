// A gate as the text of a test file. The user's own text goes only into string literals.
import { inspect } from 'node:util'
import { given } from '../../base/options.ts'
import type { BackendCall } from '../model-backend.ts'
import { BLANK_LINE, type OwnGate } from './own-gate.ts'
import type { InitTask } from './task.ts'

const OUTPUTS: Record<InitTask, string> = {
  classify: 'decisions',
  embed: 'embeddings',
  rank: 'ranking',
  tag: 'spans',
  detect: 'detections',
  transcribe: 'transcripts',
  run: 'tensors',
  chat: 'replies',
  texts: 'next tokens',
}

const literal = (value: unknown): string =>
  inspect(value, { breakLength: Infinity, compact: true, depth: null, maxArrayLength: null, maxStringLength: null })

export function gateSource(gate: OwnGate): string {
  const { reference, candidate, task, preset, samples } = gate
  const { cases, ...settings } = gate.inputs
  const imports = new Set([
    'describeBackendAgreement',
    ...[reference, candidate].map(({ factory }) => factory.split('.')[0]!),
  ])
  const field = task === 'texts' ? 'texts' : 'cases'
  const readsTexts = task === 'texts' && cases
  const inputs = samples
    ? [
        '// These are made up. Put real inputs of your app in their place.',
        `${field}: [`,
        ...samples.map((one) => `  ${literal(one)},`),
        '],',
      ]
    : readsTexts
      ? [`texts: readFileSync(${literal(cases)}, 'utf8').trim().split(${String(BLANK_LINE)}),`]
      : cases
        ? [`cases: ${literal(cases)},`]
        : ['// With no cases, the inputs are seeded numbers. Real inputs show more.']
  const options = [
    ...(task === 'texts' ? [] : [`task: '${task}',`]),
    `reference: ${callSource(reference, 'MODEL_GATES_REFERENCE_KEY')},`,
    `candidate: ${callSource(candidate, 'MODEL_GATES_CANDIDATE_KEY')},`,
    ...inputs,
    ...Object.entries(settings).map(([name, value]) => `${name}: ${literal(value)},`),
    ...(task === 'texts' ? ['topTokens: 256,'] : []),
    `limits: { preset: '${preset}' },`,
  ]
  return [
    ...(readsTexts ? ["import { readFileSync } from 'node:fs'"] : []),
    `import { ${[...imports].sort().join(', ')} } from 'vitest-model-gates'`,
    '',
    `describeBackendAgreement('same ${OUTPUTS[task]}${cases ? '' : ', on made-up cases'}', {`,
    ...options.map((line) => `  ${line}`),
    '})',
    '',
  ].join('\n')
}

/** A key stays in the environment. */
function callSource({ factory, options }: BackendCall, keyName: string): string {
  const members = Object.entries(given(options)).map(([name, value]) => `${name}: ${literal(value)}`)
  if (factory === 'openaiCompatible' && process.env[keyName]) members.push(`apiKey: process.env.${keyName}`)
  return `${factory}({ ${members.join(', ')} })`
}
