import { isRecord } from '../base/errors.ts'
import { rule, type Rule } from '../base/options.ts'

/** What stands before a text that is embedded, such as `{ query: 'query: ', document: 'passage: ' }`. */
export interface Prompts {
  query?: string | undefined
  /** Also before every text of a gate without `queries`. */
  document?: string | undefined
}

export const isPrompts: Rule = rule(
  '{ query, document }, each a string',
  (value) =>
    isRecord(value) &&
    Object.entries(value).every(
      ([role, prompt]) => ['query', 'document'].includes(role) && typeof (prompt ?? '') === 'string',
    ),
)

/** The key in `abilityNotes` of what holds only for the task `embed` without `queries`. */
export const WITHOUT_QUERIES = 'embed without queries'

export const UNUSED_PROMPTS = 'its prompts for queries and documents were not compared, since the gate has no queries'
