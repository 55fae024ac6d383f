import { type CaseSource, type LoadedCases, readCases } from '../../formats/manifest.ts'
import { casesFromTexts } from '../../tasks/forced-text.ts'
import type { Task } from '../../tasks/task.ts'
import type { AgreementInputs } from './options.ts'

export async function loadCases(task: Task, { cases, texts }: AgreementInputs): Promise<LoadedCases> {
  return texts ? { cases: casesFromTexts(texts), notes: [] } : readCases(cases!, task)
}

/** A search's queries, from anything that `cases` may be. Each state is a string, and the ids are `queries/0` and on. */
export function loadQueries(queries: CaseSource): Promise<LoadedCases> {
  return readCases(queries, { holds: 'text', name: 'queries' })
}
