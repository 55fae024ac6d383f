import { type Backend, isBackend } from '../../backends/backend.ts'
import { GateInputError, isRecord } from '../../base/errors.ts'
import { checkOptions, given, is, rule, type Rule, type Rules } from '../../base/options.ts'
import { type LimitsSource, loadLimits } from '../../formats/calibration.ts'
import type { CaseSettings, ManifestRow } from '../../formats/manifest.ts'
import type { ChatLimits } from '../../kinds/chat/limits.ts'
import type { Limits } from '../../kinds/distribution/options.ts'
import type { EmbeddingLimits } from '../../kinds/embedding/limits.ts'
import type { DetectionLimits } from '../../kinds/detections/index.ts'
import type { RankingLimits } from '../../kinds/ranking/criterion.ts'
import type { TensorLimits } from '../../kinds/tensor/limits.ts'
import type { TranscriptLimits } from '../../kinds/transcript/index.ts'
import { canFail, measuring, resolveLimits, rulesOf, tiedLimits } from '../../kinds/limits.ts'
import type { ChatTaskOptions } from '../../tasks/chat/index.ts'
import type { ClassifyOptions } from '../../tasks/classify.ts'
import type { EmbedOptions } from '../../tasks/embed.ts'
import { forcedText, type ForcedTextOptions, forcedTops } from '../../tasks/forced-text.ts'
import * as TASKS from '../../tasks/index.ts'
import { type Preset, PRESET_NAMES, PRESETS } from '../../tasks/presets.ts'
import type { MadeUpOptions } from '../../tasks/tensors/made-up.ts'
import type { Task } from '../../tasks/task.ts'
import { GATE_RULES, type GateOptions } from '../engine/options.ts'
import { ACCURACY_RULES, type AccuracyLimit, accuracyLimit } from './accuracy.ts'
import { checkCases } from './cases.ts'

/** What the two sides are given: `cases` or `texts`. */
export interface AgreementInputs
  extends
    CaseSettings,
    Pick<ChatTaskOptions, 'method' | 'maxTokens'>,
    ClassifyOptions,
    EmbedOptions,
    ForcedTextOptions,
    MadeUpOptions {
  /** What the backends do with `cases`. Default `classify`. */
  task?: keyof typeof TASKS
  /** For `transcribe`: fold case and sentence punctuation first. Default true. */
  normalize?: boolean
  /** For `rank`, and `embed` with `queries`: how many of the best documents an overlap counts. Default 10. */
  k?: number
  /** Rows or strings; a JSON, JSON Lines, CSV, TSV or Parquet file; or a folder of images or audio. */
  cases?: readonly (ManifestRow | string | object)[] | string
  /** The share of cases or texts that may be skipped. Default 0.5. */
  maxSkipRate?: number
  /** Cut a text that is too long, as production does, in place of skipping it. The result counts the cuts. */
  truncate?: boolean
}

type TaskLimits =
  | (Limits & AccuracyLimit)
  | ChatLimits
  | EmbeddingLimits
  | RankingLimits
  | DetectionLimits
  | TranscriptLimits
  | TensorLimits

export interface AgreementOptions extends GateOptions, AgreementInputs {
  reference: Backend
  candidate: Backend
  /** Default: no flip, and a largest error of 0.02. `texts` has no default. Also a calibration, or its path. */
  limits?: LimitsSource<TaskLimits & { preset?: Preset }>
  /** Adds a check that the candidate takes at most this many times as long as the reference. */
  maxLatencyRatio?: number
  /** How long that check may sample, in milliseconds. Default 60,000. */
  latencyBudget?: number
  /** Adds a check that the candidate answers a case alone as it does in a padded batch of this many. */
  batchSize?: number
  /** With `false`, two sides that share a vocabulary may read other tokens for a case, as after a change of prompt. */
  sameTokens?: boolean
}

export const NAMED_TASKS: Record<string, Task> = TASKS
export const SEARCH_TASKS: Task[] = Object.values(NAMED_TASKS).flatMap(({ withQueries }) => withQueries ?? [])
const TASK_RULES = Object.fromEntries(
  [...Object.values(NAMED_TASKS), ...SEARCH_TASKS, forcedText].flatMap(({ options = {} }) => Object.entries(options)),
)

const isForcedText = (text: unknown): boolean =>
  typeof text === 'string' ? text !== '' : is.listOf(is.count)(text) === undefined

export const INPUT_RULES = {
  cases: is.either(is.text, is.listOf(is.anything)),
  texts: rule('a list or an object of texts or token lists, none of them empty', (value) => {
    const texts = Array.isArray(value) || isRecord(value) ? Object.values(value) : []
    return texts.length > 0 && texts.every(isForcedText)
  }),
  columns: is.object,
  options: is.either(is.text, is.object, is.listOf(is.anything)),
  expectedAs: is.oneOf('key', 'position'),
  maxSkipRate: is.fraction,
  truncate: is.boolean,
  ...TASK_RULES,
  task: is.oneOf(...Object.keys(TASKS)),
} as Rules<AgreementInputs>

export const DEFAULT_MAX_SKIP_RATE = 0.5

const WHERE = 'backend agreement'

export interface CheckedOptions {
  task: Task
  /** With their preset and their defaults. */
  limits: object
  /** As the user gave them. */
  own: object
  /** What the task's kind measures by. */
  measuring: object
}

export function checkAgreementOptions(options: AgreementOptions): CheckedOptions {
  checkOptions(
    WHERE,
    options,
    {
      ...GATE_RULES,
      ...INPUT_RULES,
      reference: isBackend,
      candidate: isBackend,
      limits: is.either(is.object, is.text),
      maxLatencyRatio: is.positive,
      latencyBudget: is.positive,
      sameTokens: is.boolean,
      batchSize: rule('a whole number of 2 or more', (value) => Number.isSafeInteger(value) && (value as number) >= 2),
    },
    ['reference', 'candidate'],
  )
  const task = chooseTask(WHERE, options)
  if (options.latencyBudget && !options.maxLatencyRatio)
    throw new GateInputError(`${WHERE}: latencyBudget needs maxLatencyRatio`)

  const loaded = loadLimits<object>(options.limits ?? {})
  const own = withPreset(task, loaded)
  if (options.texts && Object.keys(given(own)).length === 0) {
    throw new GateInputError(
      [
        `${WHERE}: texts needs explicit limits, since some of many positions always differ. Typical ones:`,
        "  16-bit or another runtime   limits: { preset: 'port' }",
        "  8-bit                       limits: { preset: '8-bit' }",
        "  4-bit                       limits: { preset: '4-bit' }",
        'Or measure your own with model-gates calibrate.',
      ].join('\n'),
    )
  }
  const limits = resolveWithAccuracy(task, own, options)
  // Rows given in code are checked now, so that a bad one is reported where the gate is declared.
  checkCases(task, options)
  return { task, limits, own: loaded, measuring: measuring({ ...own, ...task.reading?.(options) }, limits) }
}

/** `maxAccuracyDrop` is the gate's own limit, and with it all of the kind's may be lifted. */
function resolveWithAccuracy({ kind }: Task, own: AccuracyLimit, { batchSize }: AgreementOptions): object {
  const maxAccuracyDrop = accuracyLimit(own)
  if (maxAccuracyDrop === undefined) return resolveLimits(WHERE, kind.criteria, own)
  const limits = tiedLimits(WHERE, kind.criteria, own)
  if (batchSize && !kind.criteria.some((one) => canFail(one, limits)))
    throw new GateInputError(`${WHERE}: batchSize needs a limit on flips or probabilities, to hold a batch to`)
  return { ...limits, maxAccuracyDrop }
}

/** Checks the limits, and puts those of their preset under them. */
function withPreset(task: Task, limits: { preset?: Preset }): object {
  const presets = presetsOf(task)
  const rules: Record<string, Rule> = {
    ...rulesOf(task.kind.criteria),
    ...('choiceOf' in task && ACCURACY_RULES),
    ...(presets && { preset: is.oneOf(...PRESET_NAMES) }),
  }
  if (!('choiceOf' in task) && 'maxAccuracyDrop' in given(limits))
    throw new GateInputError(`${WHERE}: maxAccuracyDrop needs cases with expected, which only the task classify has`)
  checkOptions<object>(`${WHERE}: limits`, limits, rules)
  const { preset, ...own } = given(limits)
  // Without queries, a preset's overlaps do not apply.
  const applying = Object.entries(preset ? presets![preset] : {}).filter(([name, value]) => !rules[name]!(value))
  return { ...Object.fromEntries(applying), ...own }
}

export function presetsOf(task: Task): (typeof PRESETS)[string] | undefined {
  const [name = 'texts'] = Object.entries(NAMED_TASKS).find(([, one]) => one === task || one.withQueries === task) ?? []
  return PRESETS[name]
}

/** It refuses an option that the task would ignore. */
export function chooseTask(where: string, options: AgreementInputs & Partial<AgreementOptions>): Task {
  const forced = options.topTokens ? forcedTops : forcedText
  const named: Task = options.texts ? forced : NAMED_TASKS[options.task ?? 'classify']!
  if (options.cases === undefined ? !options.texts && !named.makeCases : options.texts)
    throw new GateInputError(`${where}: give either cases or texts`)
  const making = named.makeCases && options.cases && Object.keys(named.options!).find((name) => name in given(options))
  if (making) throw new GateInputError(`${where}: ${making} shapes inputs that are made up, and cases are given`)
  const task = (options.queries && named.withQueries) || named
  const applies = {
    ...Object.fromEntries(Object.keys(TASK_RULES).map((name) => [name, name in (task.options ?? {})])),
    task: !options.texts,
    columns: options.cases !== undefined,
    options: 'readCase' in task,
    expectedAs: 'readCase' in task,
    batchSize: 'batch' in task,
    truncate: 'tokens' in task,
    sameTokens: 'tokens' in task || task.holds === 'chat',
    maxLatencyRatio: 'call' in task,
  }
  const [stray] = Object.entries(applies).find(([name, does]) => !does && name in given(options)) ?? []
  const what = options.texts ? 'texts' : options.task ? `the task ${options.task}` : 'cases'
  if (stray && stray in (task.withQueries?.options ?? {})) throw new GateInputError(`${where}: ${stray} needs queries`)
  if (stray) throw new GateInputError(`${where}: ${stray} does not apply to ${what}`)
  return task
}
