import { type Case, type CaseSource, type LoadedCases, readCases } from '../../formats/manifest.ts'
import { casesFromTexts } from '../../tasks/forced-text.ts'
import type { Task } from '../../tasks/task.ts'
import type { AgreementInputs } from './options.ts'

export async function loadCases(task: Task, { cases, texts, queries }: AgreementInputs): Promise<LoadedCases> {
  const loaded = texts ? { cases: casesFromTexts(texts), notes: [] } : await readCases(cases!, task)
  return queries ? withQueries(loaded, await loadQueries(queries)) : loaded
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

/** A search's queries, from anything that `cases` may be. Each state is a string, and the ids are `queries/0` and on. */
function loadQueries(queries: CaseSource): Promise<LoadedCases> {
  return readCases(queries, { holds: 'text', name: 'queries' })
}
