import { splitState } from '../../backends/state.ts'
import { type CaseTerms, termsFor } from '../../base/terms.ts'
import { type HeldTo, mediaTerm, type OwnTerms } from '../engine/terms.ts'
import type { SharedDocumentOptions } from './options.ts'
import type { SharedDocumentFigures } from './result.ts'
import type { CheckedScenario, Document } from './scenario.ts'

export async function sharedDocumentTerms(
  { limits }: SharedDocumentOptions,
  scenarios: CheckedScenario[],
  maxTokens: number,
): Promise<OwnTerms> {
  const cases = scenarios.map(async (one): Promise<CaseTerms> => {
    const documents = await Promise.all([one, one.secondDocument].map(async (each) => each && documentTerm(each)))
    const input = [documents, one.questions, one.texts, one.conversation, one.length]
    return { id: one.name, input, label: one.expected }
  })
  // What `checks` leaves out shows as checks that are gone.
  const told = { scenarios: undefined, limits: undefined, checks: undefined }
  return {
    settings: { ...told, preset: (limits as { preset?: string } | undefined)?.preset, maxTokens },
    cases: await Promise.all(cases),
  }
}

async function documentTerm(document: Document): Promise<unknown> {
  const { state, images = document.images ?? [] } = splitState(document.state)
  return [state, await Promise.all(images.map(mediaTerm))]
}

export function sharedDocumentHeldTo(result: SharedDocumentFigures): HeldTo {
  const { limits, reply_limits, scenarios, skipped } = result
  // A result from the first release has no replies.
  const replies = result.replies ?? []
  const types = Object.entries(limits)
  const byType = Object.keys(limits.choice).map((name) =>
    termsFor(name, Object.fromEntries(types.map(([type, own]) => [type, Reflect.get(own, name) ?? false]))),
  )
  const names = new Set([...[...scenarios, ...skipped].map(({ name }) => name), ...replies.map((one) => one.scenario)])
  return {
    settings: Object.assign({}, ...byType, reply_limits) as object,
    amounts: { questions: scenarios.flatMap(({ questions }) => questions).length },
    cases: Array.from(names, (id) => ({ id })),
  }
}
