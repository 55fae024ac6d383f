import { is } from '../../base/options.ts'
import { describeValue, formatCount, formatNumber, plural, printable, table } from '../../base/text.ts'
import { failed, notRun, type Outcome, passed } from '../engine/result.ts'
import type { BothWays, ScenarioRun } from './scenario-run.ts'

/** A cache that works in blocks evaluates the document's last, partial block again for each question. */
export const BLOCK_TOKENS = 16

export async function checkSplit(run: ScenarioRun): Promise<Outcome> {
  const abilities = await run.open()
  const { state } = await run.document()
  if (!abilities.splitPrompt) return notRun('the backend has no splitPrompt')

  const questions = Object.entries(run.scenario.questions)
  const mismatches: { name: string; split: number; at: number; joined: number[]; whole: number[] }[] = []
  for (const [name, question] of questions) {
    const parts = await abilities.splitPrompt(state, question)
    const [prefix = [], suffix = [], whole = []] = [parts.prefix, parts.suffix, parts.whole].map((ids) =>
      Array.from(ids),
    )
    if (prefix.length === 0) return failed(`splitPrompt gives no document tokens for "${printable(name)}"`)
    const joined = prefix.concat(suffix)
    const at = (joined.length > whole.length ? joined : whole).findIndex((_, index) => joined[index] !== whole[index])
    if (at >= 0) mismatches.push({ name, split: prefix.length, at, joined, whole })
  }
  const [first] = mismatches
  if (!first)
    return passed(`the two parts join into the whole prompt's tokens for ${plural(questions.length, 'question')}`)

  const show = async (token: number | undefined): Promise<string> => {
    if (token === undefined) return ''
    return abilities.detokenize ? `${token} "${await abilities.detokenize([token])}"` : String(token)
  }
  const { name, split, at, joined, whole } = first
  const rows: string[][] = []
  for (let index = Math.max(0, at - 2); index < Math.min(at + 5, Math.max(joined.length, whole.length)); index++) {
    const part = index < split ? 'document' : 'question'
    rows.push([String(index), part, await show(joined[index]), await show(whole[index])])
  }
  return failed(
    [
      `the document's tokens joined with the question's are not the whole prompt's, for ${mismatches.length} of ${plural(questions.length, 'question')}`,
      `"${printable(name)}" is split before token ${split}, and first differs at token ${at}:`,
      '',
      ...table(['token', 'part', 'joined', 'whole'], rows),
      '',
      '  Split where no token can span the split, or tokenise the whole prompt and split its tokens.',
    ].join('\n'),
  )
}

export async function checkLength(run: ScenarioRun): Promise<Outcome> {
  const { leastTokens = 0 } = await run.document()
  const bothWays = await run.bothWays()
  const flaw = countFlaw(bothWays)
  if (flaw) return failed(flaw)
  const tokens = bothWays.shared.documentTokens
  const counted = `the backend counted ${plural(tokens, 'document token')}`
  if (tokens >= leastTokens) return passed(counted)
  return failed(`${counted}, but was given at least ${formatCount(leastTokens)}: it has cut the document`)
}

/** Why the replies' token counts cannot be used, if so. */
export function countFlaw({ shared, sequential }: BothWays): string | undefined {
  for (const reply of [shared, sequential]) {
    for (const field of ['documentTokens', 'evaluatedTokens'] as const) {
      const expected = is.positiveCount(reply[field])
      if (expected) return `the ${reply.mode} reply's ${field} must be ${expected}, not ${describeValue(reply[field])}`
    }
  }
  if (shared.documentTokens === sequential.documentTokens) return undefined
  const [ours, theirs] = [shared, sequential].map(({ documentTokens }) => formatCount(documentTokens))
  return `the document has ${ours} tokens in shared mode and ${theirs} in sequential mode`
}

/**
 * How often shared mode evaluated the document. Sequential mode does so once for each question, and the questions cost
 * the same both ways, so every document's worth of tokens that is saved is one time less.
 */
export function documentPrefills({ shared, sequential }: BothWays): number {
  const questions = Object.keys(shared.questions).length
  const size = shared.documentTokens
  const evaluated = questions * size - (sequential.evaluatedTokens - shared.evaluatedTokens)
  const slack = Math.min(BLOCK_TOKENS * (questions - 1), size / 3)
  return evaluated <= size + slack ? Number(evaluated > slack) : evaluated / size
}

export async function checkReuse(run: ScenarioRun): Promise<Outcome> {
  const bothWays = await run.bothWays()
  const flaw = countFlaw(bothWays)
  if (flaw) return failed(flaw)
  const { shared, sequential } = bothWays
  const questions = Object.keys(shared.questions).length
  const [ours, theirs, size] = [shared.evaluatedTokens, sequential.evaluatedTokens, shared.documentTokens].map(
    formatCount,
  )
  const counts = `${questions} questions on a document of ${size} tokens took ${ours} tokens shared and ${theirs} sequential`
  if (sequential.evaluatedTokens < questions * shared.documentTokens) {
    return failed(`sequential mode did not start afresh for each question, so it is no reference: ${counts}`)
  }
  const prefills = documentPrefills(bothWays)
  if (prefills <= 1)
    return passed(
      `${prefills === 1 ? 'the document was evaluated once' : 'the document was in the cache already'}: ${counts}`,
    )
  const cause = prefills >= questions ? 'the cache never hits' : 'the cache misses part of the time'
  return failed(`the document was evaluated ${formatNumber(prefills, 4)} times, so ${cause}: ${counts}`)
}

export async function checkBatching(run: ScenarioRun, branchBatchSize: number | undefined): Promise<Outcome> {
  const { branchBatches, questions } = (await run.bothWays()).shared
  if (branchBatches === undefined)
    return notRun('the backend does not say that it batches: it reports no branchBatches')
  const expected = is.positiveCount(branchBatches)
  if (expected)
    return failed(`the shared reply's branchBatches must be ${expected}, not ${describeValue(branchBatches)}`)
  const count = Object.keys(questions).length
  const took = `${count} questions took ${branchBatches} ${branchBatches === 1 ? 'batch' : 'batches'}`
  const most = branchBatchSize === undefined ? count - 1 : Math.ceil(count / branchBatchSize)
  if (branchBatches <= most) return passed(took)
  return failed(
    branchBatchSize === undefined
      ? `${took}, so none was batched with another`
      : `${took}, and a branchBatchSize of ${branchBatchSize} allows ${most}`,
  )
}
