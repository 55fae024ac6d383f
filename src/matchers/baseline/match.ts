import { join, relative } from 'node:path'
import { GateInputError, isGateInputError } from '../../base/errors.ts'
import { checkValue, is } from '../../base/options.ts'
import { formatCount, MAX_MESSAGE_LINES, printable, shorten } from '../../base/text.ts'
import { broken, type FullVerdict, type Verdict } from '../../base/verdict.ts'
import { type Baseline, encodeBaseline, readBaseline } from '../../formats/baseline/file.ts'
import { baselineFileName, baselineFolder } from '../../formats/baseline/location.ts'
import { showPath, writeAtomically } from '../../formats/files.ts'
import { findBehind } from '../../kinds/distribution/behind.ts'
import { attachDiff } from '../attach-diff.ts'
import type { MatcherContext } from '../define-matcher.ts'
import { baselineComparison, type BaselineComparison, judgeAlone } from './compare.ts'
import { describeMaker, makerChanges, resolveMadeBy } from './made-by.ts'
import type { BaselineOptions, BaselineUse, MadeBy } from './options.ts'

interface BaselineCall {
  candidate: unknown
  name: string
  kind: BaselineOptions['kind']
  comparison: BaselineComparison
  madeBy: MadeBy
  maxBytes: number
  path: string
  shownPath: string
}

interface Decision {
  verdict: FullVerdict
  drawDiff?: () => Buffer
  status: BaselineUse['status']
}

/** For each run of a test file, the last assertion on each baseline. The next one waits for it, and learns what it did. */
const runs = new WeakMap<object, Map<string, Promise<Decision['status'] | undefined>>>()

export async function matchBaseline(
  context: MatcherContext,
  candidate: unknown,
  name: string,
  options: BaselineOptions,
): Promise<Verdict & { baseline: BaselineUse }> {
  const task = context.task!
  const checked = checkArguments(task, candidate, name, options)
  const file = baselineFileName(name, options.kind)
  const path = join(baselineFolder(task.file.filepath), file)
  const call = { ...checked, candidate, name, path, shownPath: showPath(relative(process.cwd(), path)) }
  const mode = context.isNot ? 'none' : context.snapshotState.snapshotUpdateState

  const turns = runs.get(task.file) ?? new Map<string, Promise<Decision['status'] | undefined>>()
  const earlier = turns.get(file)
  const pending = Promise.resolve(earlier).then((status) => decide(call, mode, status))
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

function checkArguments(task: object, candidate: unknown, name: string, options: BaselineOptions) {
  const where = 'toMatchModelBaseline'
  checkValue(`${where}: the name`, name, is.text)
  const comparison = baselineComparison(where, options, { madeBy: is.object, maxBytes: is.positiveCount }, candidate)
  const { kind, madeBy, maxBytes = 8 * 2 ** 20 } = options
  return { kind, comparison, maxBytes, madeBy: resolveMadeBy(task, madeBy) }
}

async function decide(call: BaselineCall, mode: string, earlier: Decision['status'] | undefined): Promise<Decision> {
  const { shownPath } = call
  // Otherwise a retry would pass against what its first attempt wrote.
  if (earlier === 'written') {
    return { status: 'written', verdict: broken(`${shownPath} was written in this run. Review it, and run again.`) }
  }

  const stored = await readBaseline(call.path)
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

  const changes = makerChanges((stored as Baseline).madeBy, await describeMaker(call.madeBy))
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
  const { candidate, name, kind, comparison, maxBytes, shownPath } = call
  const flawed = await judgeAlone(comparison, candidate)
  if (flawed)
    return { status: otherwise, verdict: { ...flawed, message: `${flawed.message}\n  ${shownPath} was not written.` } }

  const value = await comparison.keep(candidate)
  const bytes = encodeBaseline({ name, kind, value, madeBy: await describeMaker(call.madeBy) })
  if (bytes.length > maxBytes) {
    const sizes = `would take ${formatCount(bytes.length)} bytes, and maxBytes is ${formatCount(maxBytes)}`
    throw new GateInputError(`${shownPath} ${sizes}. Keep a part of the outputs, or raise maxBytes.`)
  }
  await writeAtomically(call.path, bytes)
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
