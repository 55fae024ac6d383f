import { isRecord } from '../base/errors.ts'
import { is, type Rule, rule } from '../base/options.ts'

const isIds = rule('token ids', (ids) => Array.isArray(ids) && ids.every((id) => !is.count(id)))
const MEMBERS: Record<string, Rule> = {
  bos: is.count,
  addsBos: is.boolean,
  eos: is.count,
  ends: isIds,
  addedEnds: isIds,
}

/** A backend may keep something of its own by this name, such as the tokens' spellings. That breaks this rule. */
export const isSpecialTokens: Rule = rule('{ bos, addsBos, eos, ends }, with tokens as ids', (value) => {
  const stated = Object.keys(MEMBERS).filter((name) => isRecord(value) && value[name] !== undefined)
  return stated.length > 0 && stated.every((name) => !MEMBERS[name]!((value as Record<string, unknown>)[name]))
})

/** A config states one token id, or a list of them. */
export const idsIn = (stated: unknown): number[] => [stated].flat().filter((id): id is number => !is.count(id))
