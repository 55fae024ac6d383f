import type { Abilities } from '../../backends/backend.ts'
import { GateInputError } from '../../base/errors.ts'
import { checkColumns } from '../../formats/cases/fields.ts'
import {
  type Case,
  type CaseReading,
  type CaseSettings,
  type CaseSource,
  casesFromRows,
  type LoadedCases,
  readCases,
  type ReferenceFacts,
  rolesFor,
} from '../../formats/manifest.ts'
import { casesFromTexts, type ForcedTextOptions } from '../../tasks/forced-text.ts'
import type { Task } from '../../tasks/task.ts'

type CaseInputs = CaseSettings & Pick<ForcedTextOptions, 'texts'> & Partial<Record<'cases' | 'queries', CaseSource>>

/** `reference` opens it, and is called only when the cases leave something to it, such as their options. */
export async function loadCases(
  task: Task,
  inputs: CaseInputs,
  reference: () => Promise<Abilities>,
): Promise<LoadedCases> {
  const { cases, texts, queries } = inputs
  if (texts) return { cases: casesFromTexts(texts), notes: [] }
  if (!cases) return { cases: await task.makeCases!(await reference(), inputs), notes: [] }
  const loaded = await readCases(cases, {
    ...readingOf(task, inputs),
    reference: async () => factsOf(await reference()),
  })
  return queries ? withQueries(loaded, await readCases(queries, queryReading(inputs))) : loaded
}

/** Throws on what is wrong in the cases before any file is read. */
export function checkCases(task: Task, inputs: CaseInputs): void {
  const { cases, queries } = inputs
  const reading = readingOf(task, inputs)
  checkColumns(reading.columns ?? {}, rolesFor(reading))
  if (Array.isArray(cases)) casesFromRows(cases, task.readCase, reading)
  if (Array.isArray(queries)) casesFromRows(queries, undefined, queryReading(inputs))
}

/** The notes name the fields that were not read, among which the answers probably are. */
export function needExpected({ cases, notes }: LoadedCases): void {
  if (cases.some(({ expected }) => expected !== undefined)) return
  const advice =
    "maxAccuracyDrop needs cases with expected, and none has it. Name its field with columns: { expected: 'NAME' }, or --columns expected=NAME."
  throw new GateInputError([advice, ...notes.map((note) => `  ${note}`)].join('\n'))
}

function readingOf({ holds, readCase }: Task, { columns, options, expectedAs, queries }: CaseInputs): CaseReading {
  return { holds, readCase, options, expectedAs, columns: queries ? { ...columns, query: undefined } : columns }
}

/** Queries are texts. Their field is `columns.query`, or has a usual name, or else that of the documents' field. */
function queryReading({ columns = {} }: CaseInputs): CaseReading {
  const usual = ['state', 'query', ...(typeof columns.state === 'string' ? [columns.state] : []), 'text']
  return { holds: 'text', name: 'queries', roles: { state: usual }, columns: { state: columns.query } }
}

// A backend of the user's own may have a member `labels` that means something else.
function factsOf(model: Abilities): ReferenceFacts {
  const labels: unknown = model.labels
  const areNames = Array.isArray(labels) && labels.length > 1 && labels.every((label) => typeof label === 'string')
  return {
    labels: areNames ? labels : undefined,
    vision: model.vision,
    readsText: model.inputTokens !== undefined || model.tokenize !== undefined,
  }
}

function withQueries(documents: LoadedCases, queries: LoadedCases): LoadedCases {
  const asQuery = (one: Case): Case => {
    const suite = one.suite === 'queries' ? one.suite : `queries/${one.suite}`
    return { ...one, suite, id: `${suite}/${one.index}`, role: 'query' }
  }
  return {
    cases: [...documents.cases.map((one): Case => ({ ...one, role: 'document' })), ...queries.cases.map(asQuery)],
    notes: [...documents.notes, ...queries.notes],
  }
}
