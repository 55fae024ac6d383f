import { type CaseTerms, TOKENS_INPUT } from '../../base/terms.ts'
import { holdsTokens, readApproved } from './file.ts'

/** Each answer as a case, without what made it: approving the same answers again changes none. */
export async function approvedAnswers(path: string): Promise<CaseTerms[]> {
  const { sections } = await readApproved(path)
  return sections.flatMap(({ lines }) =>
    Array.from(lines, ([key, line]) => ({ id: key, input: holdsTokens(line) ? TOKENS_INPUT : key, label: line })),
  )
}
