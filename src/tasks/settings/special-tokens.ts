import type { Abilities, SpecialTokens } from '../../backends/backend.ts'
import { isSpecialTokens } from '../../backends/special-tokens.ts'
import { listNames, printable } from '../../base/text.ts'
import { speller } from '../spelling.ts'
import type { Sides } from '../task.ts'
import { type SettingFinding, SIDES } from './finding.ts'

/** By member: its name in a note, and where a model's files hold it. */
const MEMBERS = {
  addsBos: {
    name: 'whether a BOS is added',
    keys: 'tokenizer.ggml.add_bos_token in a GGUF; the post_processor of tokenizer.json; for a pipeline, add_bos_token in tokenizer_config.json',
  },
  bos: { name: 'the BOS', keys: 'tokenizer.ggml.bos_token_id in a GGUF; bos_token in tokenizer_config.json' },
  eos: { name: 'the EOS', keys: 'tokenizer.ggml.eos_token_id in a GGUF; eos_token in tokenizer_config.json' },
  ends: {
    name: 'the end tokens',
    keys: 'tokenizer.ggml.eos_token_id, eot_token_id and eom_token_id in a GGUF; eos_token_id in generation_config.json',
  },
}

export const statedBy = ({ specialTokens }: Abilities): SpecialTokens =>
  isSpecialTokens(specialTokens) ? {} : specialTokens!

/** `templateTokens` are those of a conversation in the reference's template. */
export async function compareSpecialTokens(sides: Sides, templateTokens: number[]): Promise<SettingFinding[]> {
  const stated = { reference: statedBy(sides.reference), candidate: statedBy(sides.candidate) }
  const { reference, candidate } = stated
  const spell = speller(sides)
  async function show(...ids: number[]): Promise<string> {
    const shown = []
    for (const id of ids) {
      const text = await spell(String(id))
      shown.push(text.startsWith('#') ? text : `${printable(text, 40)} (#${id})`)
    }
    return listNames(shown)
  }

  const findings: SettingFinding[] = []
  const differ = (member: keyof typeof MEMBERS, what: string): void => {
    const setting = member === 'eos' || member === 'ends' ? 'eos' : 'bos'
    findings.push({ setting, what, details: [`See ${MEMBERS[member].keys}`] })
  }
  const inBoth = (member: keyof typeof MEMBERS): boolean => {
    const by = SIDES.filter((side) => stated[side][member] === undefined)
    if (by.length > 0) findings.push({ unstated: MEMBERS[member].name, by })
    return by.length === 0
  }

  if (inBoth('addsBos') && candidate.addsBos !== reference.addsBos) {
    const added = async ({ addsBos, bos }: SpecialTokens): Promise<string> =>
      !addsBos ? 'no BOS' : bos === undefined ? 'a BOS' : `the BOS ${await show(bos)}`
    differ('addsBos', `puts ${await added(candidate)} before a text, and the reference ${await added(reference)}`)
  }
  for (const member of ['bos', 'eos'] as const) {
    if (!inBoth(member) || candidate[member] === reference[member]) continue
    const [ours, theirs] = [await show(candidate[member]!), await show(reference[member]!)]
    differ(member, `has ${ours} as its ${member.toUpperCase()}, and the reference ${theirs}`)
  }
  if (!inBoth('ends')) return findings

  const only = { reference: endsOnlyOf(reference, candidate), candidate: endsOnlyOf(candidate, reference) }
  // llama.cpp ends at more tokens than a faithful GGUF's source does. But a reply must end where the template closes it.
  const isRuntimes = (side: keyof typeof only, id: number): boolean =>
    stated[side].addedEnds?.includes(id) === true &&
    !(side === 'reference' && id !== reference.bos && templateTokens.includes(id))
  const clauses = []
  for (const side of SIDES) {
    const own = only[side].filter((id) => isRuntimes(side, id))
    const rest = only[side].filter((id) => !own.includes(id))
    if (own.length > 0) findings.push({ note: `the ${side}'s runtime also ends a reply at ${await show(...own)}` })
    if (rest.length === 0) continue
    const tokens = await show(...rest)
    clauses.push(
      side === 'candidate'
        ? `ends a reply at ${tokens}, where the reference goes on`
        : `goes on after ${tokens}, where the reference ends a reply`,
    )
  }
  if (clauses.length > 0) differ('ends', clauses.join(', and '))
  return findings
}

const endsOnlyOf = (one: SpecialTokens, other: SpecialTokens): number[] =>
  [...new Set(one.ends)].filter((id) => !other.ends!.includes(id))
