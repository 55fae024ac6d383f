import { GateInputError, isGateInputError } from '../../base/errors.ts'
import { checkValue, is } from '../../base/options.ts'
import { MAX_MESSAGE_LINES, printable, shorten } from '../../base/text.ts'
import { broken, type FullVerdict, type Verdict } from '../../base/verdict.ts'
import type { Baseline } from '../../formats/baseline/value.ts'
import type { ImageFiles } from '../../formats/image/judge-images.ts'
import { findBehind } from '../../kinds/distribution/behind.ts'
import { attachDiff } from '../attach-diff.ts'
import type { MatcherContext } from '../define-matcher.ts'
import type { MatcherSide } from '../side.ts'
import { noteModel } from '../test-models.ts'
import { baselineComparison, type BaselineComparison, judgeAlone } from './compare.ts'
import { resolveMadeBy } from './opened.ts'
import type { BaselineOptions, BaselineUse, MadeBy } from './options.ts'
import type { BaselineStore } from './store.ts'

interface BaselineCall {
  candidate: unknown
  kind: BaselineOptions['kind']
  comparison: BaselineComparison
  madeBy: MadeBy
  maxBytes: number
  store: BaselineStore
}

interface Decision {
  verdict: FullVerdict
  drawDiff?: () => Promise<Uint8Array>
  status: BaselineUse['status']
}

/** For each run of a test file, the last assertion on each baseline. The next one waits for it, and learns what it did. */
const runs = new WeakMap<object, Map<string, Promise<Decision['status'] | undefined>>>()

export async function matchBaseline(
  { images, openBaseline, describeModel }: MatcherSide,
  context: MatcherContext,
  candidate: unknown,
  name: string,
  options: BaselineOptions,
): Promise<Verdict & { baseline: BaselineUse }> {
  const task = context.task!
  const checked = checkArguments(images, task, candidate, name, options)
  noteModel(task, checked.madeBy, describeModel)
  const store = await openBaseline({ testFile: task.file.filepath, name, kind: options.kind })
  const { file } = store
  const mode = context.isNot ? 'none' : context.snapshotState.snapshotUpdateState

  const turns = runs.get(task.file) ?? new Map<string, Promise<Decision['status'] | undefined>>()
  const earlier = turns.get(file)
  const pending = Promise.resolve(earlier).then((status) => decide({ ...checked, candidate, store }, mode, status))
  runs.set(
    task.file,
    turns.set(
      file,
      pending.then(({ status }) => status).catch(() => earlier),
    ),
  )

  const outcome = await pending
  return { ...(await attachDiff(context, outcome)), baseline: { file, status: outcome.status } }
}

function checkArguments(images: ImageFiles, task: object, candidate: unknown, name: string, options: BaselineOptions) {
  const where = 'toMatchModelBaseline'
  checkValue(`${where}: the name`, name, is.text)
  const comparison = baselineComparison(
    images,
    where,
    options,
    { madeBy: is.object, maxBytes: is.positiveCount },
    candidate,
  )
  const { kind, madeBy, maxBytes = 8 * 2 ** 20 } = options
  return { kind, comparison, maxBytes, madeBy: resolveMadeBy(task, madeBy) }
}

async function decide(call: BaselineCall, mode: string, earlier: Decision['status'] | undefined): Promise<Decision> {
  const { shownPath } = call.store
  // Otherwise a retry would pass against what its first attempt wrote.
  if (earlier === 'written') {
    return { status: 'written', verdict: broken(`${shownPath} was written in this run. Review it, and run again.`) }
  }

  const stored = await call.store.read()
  if (!stored) {
    if (mode !== 'none') return write(call, mode === 'all' ? 'updated' : 'written', 'missing')
    const advice = 'It is never written in CI or under .not: run the test locally, then commit the file.'
    return { status: 'missing', verdict: broken(`there is no baseline at ${shownPath}. ${advice}`) }
  }

  // Two assertions that share a baseline and disagree would rewrite it in turn, and both pass.
  const mayRewrite = mode === 'all' && earlier !== 'compared' && earlier !== 'updated'
  const comparison = 'damage' in stored ? stored : await compareWith(call, stored)
  // An earlier release's baseline lacks what lies behind a classifier's rows, and would otherwise never gain it.
  const gains = mayRewrite && 'value' in stored && findBehind(call.candidate).length > findBehind(stored.value).length
  if ('verdict' in comparison && comparison.verdict.pass && !gains) {
    return { ...comparison, status: earlier === 'updated' ? 'updated' : 'compared' }
  }
  if (mayRewrite) return write(call, 'updated', 'compared')
  if ('damage' in comparison) {
    throw new GateInputError(
      `cannot use ${shownPath}: ${comparison.damage}. Restore it, or run with -u to write it again.`,
    )
  }

  const changes = await call.store.makerChanges((stored as Baseline).madeBy, call.madeBy)
  const advice =
    mode === 'all' ? 'An earlier assertion in this run holds to it.' : 'If the change is meant, run with -u.'
  const footer = [
    '',
    ...changes.map((change) => `  Since the baseline, ${change}`),
    `  Baseline: ${shownPath}. ${advice}`,
  ]
  const message = [shorten(comparison.verdict.message, MAX_MESSAGE_LINES - footer.length), ...footer].join('\n')
  return { ...comparison, status: 'compared', verdict: { ...comparison.verdict, message } }
}

/** `damage` says why the baseline cannot serve. A flawed candidate gives a verdict. */
async function compareWith(
  { candidate, kind, comparison }: BaselineCall,
  stored: Baseline,
): Promise<Omit<Decision, 'status'> | { damage: string }> {
  if (stored.kind !== kind) return { damage: `it holds the kind ${printable(stored.kind)}, not ${kind}` }
  try {
    return await comparison.compare(candidate, stored.value)
  } catch (error) {
    if (!isGateInputError(error)) throw error
    const verdict = await judgeAlone(comparison, candidate)
    return verdict ? { verdict } : { damage: error.message.replace(/\.$/, '') }
  }
}

async function write(
  call: BaselineCall,
  status: 'written' | 'updated',
  otherwise: Decision['status'],
): Promise<Decision> {
  const { candidate, comparison, madeBy, maxBytes, store } = call
  const { shownPath } = store
  const flawed = await judgeAlone(comparison, candidate)
  if (flawed)
    return { status: otherwise, verdict: { ...flawed, message: `${flawed.message}\n  ${shownPath} was not written.` } }

  await store.write(await comparison.keep(candidate), madeBy, maxBytes)
  if (status === 'updated')
    return {
      status,
      verdict: {
        pass: true,
        compared: true,
        message: `wrote ${shownPath}`,
        measured: {},
        notes: ['the baseline was written, so nothing was compared'],
      },
    }
  return {
    status,
    verdict: broken(`there was no baseline, so ${shownPath} was written. Review it, commit it, and run again.`),
  }
}
