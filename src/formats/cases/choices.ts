import { GateInputError } from '../../base/errors.ts'
import { describeValue, listNames } from '../../base/text.ts'
import { type Case, isBlank, type CaseRows } from './case.ts'
import { type GivenAnswer, type ExpectedAs, findKey, readAnswers, settleAnswers } from './expected.ts'
import type { Roles } from './fields.ts'
import { type Option, readOptions } from './options.ts'
import type { SourceRow } from './row.ts'

export interface CaseChoices extends Pick<Case, 'expected' | 'rightKeys' | 'multiLabel'> {
  options: Option[]
  /** Its options are the gate's or the reference's. */
  sharesOptions?: true
}

export interface CaseWithOptions extends Case, CaseChoices {}

/** Reads the parts of a case that are one task's own. It is given every row, since one may settle how to read another. */
export interface ReadOwn<Own> {
  roles: Roles
  read(rows: SourceRow[], context: OwnContext): Own[]
}

export interface OwnContext {
  source: CaseRows
  options?: Option[] | undefined
  expectedAs?: ExpectedAs | undefined
}

export const lacksOptions = (row: SourceRow): boolean => isBlank(row.raw('options'))

/** A classifier's part of a row. */
export const readChoices: ReadOwn<CaseChoices> = {
  roles: { options: ['options'], expected: ['expected', 'label'] },

  read(rows, context) {
    const all = rows.map((row) => {
      const options = optionsOf(row, context.options)
      return { row, options, ...answersOf(row, options, context) }
    })
    const read = !context.expectedAs && areMarks(all) ? all.map(fromMarks) : all
    const settle = settleAnswers(
      read.flatMap(({ answers = [] }) => answers),
      context.source.untyped === true,
      context.expectedAs,
    )
    return read.map(({ options, answers, listed }): CaseChoices => {
      const own: CaseChoices = options === context.options ? { options, sharesOptions: true } : { options }
      if (!answers) return own
      const places = answers.map(settle)
      const { key } = options[places[0]!] ?? {}
      if (listed || answers.length > 1) {
        const rightKeys = [...new Set(places)].sort((a, b) => a - b).map((at) => options[at]!.key)
        return { ...own, expected: rightKeys.join(' + '), rightKeys, multiLabel: true }
      }
      const twins = places[0] === answers[0]!.byKey ? twinsOf(key!, options, options === context.options) : undefined
      own.expected = key
      return twins ? { ...own, rightKeys: twins } : own
    })
  },
}

interface AnsweredRow {
  row: SourceRow
  options: Option[]
  answers?: GivenAnswer[]
  listed?: boolean
}

const MARK = /^([01](\.0*)?|true|false)$/i

/** One-hot and multi-hot rows. As lists of positions, they would make the first two options right whatever they mark. */
function areMarks(rows: AnsweredRow[]): boolean {
  const labelled = rows.filter(({ answers }) => answers)
  const marksEach = ({ options, answers, listed }: AnsweredRow): boolean =>
    listed === true && answers!.length === options.length && answers!.every(({ given }) => MARK.test(String(given)))
  return labelled.length > 0 && labelled.every(marksEach)
}

function fromMarks(one: AnsweredRow): AnsweredRow {
  if (!one.answers) return one
  one.row.note('whose expected answer is read as a 0 or 1 for each option, in their order')
  const answers = one.answers.flatMap((answer, at) =>
    /^[1t]/i.test(String(answer.given)) ? { ...answer, byKey: at, byPosition: at, numeric: false } : [],
  )
  return { ...one, answers }
}

function optionsOf(row: SourceRow, shared: Option[] | undefined): Option[] {
  if (lacksOptions(row)) {
    if (shared) return shared
    throw new GateInputError(
      `${row.place}: options must be two or more keys or [key, description] pairs, not ${describeValue(row.raw('options'))}, and the reference has no labels. Give the gate's options (--options), or name their field in columns. For a model that does not classify, give its task, such as embed (--task).`,
    )
  }
  const { options: fields } = row.layout
  const given = row.list('options')
  if (!Array.isArray(fields)) return readOptions(given, row.place)
  const pairs = (given as unknown[]).flatMap((text, at) => (isBlank(text) ? [] : [[fields[at], String(text)]]))
  return readOptions(pairs, row.place)
}

function answersOf(
  row: SourceRow,
  options: Option[],
  { source, expectedAs }: OwnContext,
): { answers?: GivenAnswer[]; listed?: boolean } {
  const cell = row.value('expected')
  if (
    isBlank(cell) ||
    (row.untyped && /^nan$/i.test(cell as string) && findKey(cell as string, options) === undefined)
  ) {
    if (row.layout.expected !== undefined) row.note('with an empty expected answer, left out of the accuracy')
    return {}
  }
  // An option may itself be spelled like a list.
  const given = row.untyped && findKey(cell as string, options) === undefined ? row.list('expected') : cell
  const classes = source.classNames?.[row.layout.expected as string]
  // That is how Hugging Face's `datasets` marks a row whose class is withheld.
  if (classes && given === -1) {
    row.note('with an empty expected answer, left out of the accuracy')
    return {}
  }
  const answers = [given].flat().flatMap((one) => {
    if (typeof one !== 'string' && typeof one !== 'number' && typeof one !== 'boolean')
      throw new GateInputError(
        `${row.place}: expected must be a key, a position or a list of them, not ${describeValue(one)}`,
      )
    if (Array.isArray(given) && /^\p{P}$/u.test(String(one)) && findKey(String(one), options) === undefined) {
      row.note('with a punctuation mark among the expected answers, which was not read')
      return []
    }
    const name = expectedAs ? undefined : classes?.[one as number]
    // A file's classes may be in another order than the model's, so their names come first.
    if (name !== undefined && sharesNames(classes!, options))
      return { ...readAnswers(name, options, row.place, false, 'key')[0]!, byPosition: undefined }
    if (name !== undefined)
      row.note(
        `whose class is read by its number, since the file's names for them (${listNames(classes!, 3)}) are not the options`,
      )
    return readAnswers(one, options, row.place, row.untyped, expectedAs)
  })
  return { answers, listed: Array.isArray(given) }
}

const sharesNames = (classes: string[], options: Option[]): boolean =>
  classes.some((name) => findKey(name, options) !== undefined)

const REPEATS = new WeakMap<Option[], Option[]>()

/** The keys of the options that share this one's name, where any do. */
function twinsOf(key: string, options: Option[], isShared: boolean): string[] | undefined {
  // All of a source's rows may share one long list.
  const repeated = REPEATS.get(options) ?? options.filter(({ repeats }) => repeats)
  if (isShared) REPEATS.set(options, repeated)
  const twins = repeated.filter(({ repeats }) => repeats === key)
  return twins.length > 0 ? [key, ...twins.map((twin) => twin.key)] : undefined
}
