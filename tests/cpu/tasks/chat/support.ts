import { type AgreementResult, type Backend, runBackendAgreement } from '../../../../src/core.ts'
import { KNOWN, type Knowledge, QUESTIONS, toyChat } from '../../../support/toy-chat.ts'

export const CHECKS = {
  prompt: 'renders the same prompt',
  ends: 'ends its replies where it should',
  valid: 'writes valid tool calls and JSON',
  values: 'agrees on tool calls and JSON',
  replies: 'agrees on the replies',
}

export const gate = (candidate: Backend, options: object = {}) =>
  runBackendAgreement({ task: 'chat', reference: toyChat(), candidate, cases: QUESTIONS, ...options })

export const checkOf = (result: AgreementResult, name: keyof typeof CHECKS) =>
  result.checks.find((check) => check.name === CHECKS[name])!

export const redIn = (result: AgreementResult) =>
  (Object.keys(CHECKS) as (keyof typeof CHECKS)[]).filter((name) => checkOf(result, name)?.status === 'failed')

/** As an honest quantization: it takes the other side of two near-ties. */
export const TIPPED: Knowledge = {
  ...KNOWN,
  'Time?': { ...KNOWN['Time?'], 'It is midday now. Bye.': 12.01 },
  'Where?': { ...KNOWN['Where?'], 'Come the|re now.': 12.01 },
}

export const EIGHT_BIT = { limits: { preset: '8-bit' } }
