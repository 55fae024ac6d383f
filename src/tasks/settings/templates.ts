import { has } from '../../backends/abilities.ts'
import type { ChatPrompt } from '../../backends/backend.ts'
import { isDoesNotFit, isRecord, messageOf } from '../../base/errors.ts'
import { printable } from '../../base/text.ts'
import { textAround, tokensAround } from '../../kinds/generation/excerpt.ts'
import { firstDifference } from '../../kinds/generation/split.ts'
import type { Side } from '../../kinds/kind.ts'
import type { BySide, Sides } from '../task.ts'
import { type SettingFinding, SIDES } from './finding.ts'
import { type Probe, PROBES } from './probes.ts'
import { statedBy } from './special-tokens.ts'

/** `undefined` where a side cannot show what it does. */
type Rendering = ChatPrompt | { refusal: string } | undefined
type Renderings = Partial<Record<Probe, Rendering>>

const KEYS = [
  'See the chat template: tokenizer.chat_template in a GGUF; chat_template.jinja or tokenizer_config.json',
  'What a runtime gives it counts too, such as enable_thinking',
]
const NAMES = Object.keys(PROBES) as Probe[]
const NOT_STORED = /has no (approved )?answer to chatPrompt/

const MONTH = '(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*'
const DATE = new RegExp(String.raw`\d{4}-\d\d-\d\d|\d\d? ${MONTH} \d{4}|${MONTH} \d\d?, \d{4}`, 'g')

/** Two templates are equal when they render the probes alike, whatever their source. */
export async function compareTemplates(
  sides: Sides,
): Promise<{ findings: SettingFinding[]; templateTokens: number[] }> {
  // Each side is asked whatever the other has, so that a recording serves any later candidate.
  const all = { reference: await renderAll(sides, 'reference'), candidate: await renderAll(sides, 'candidate') }
  const turns = all.reference['several turns']
  return { findings: findingsOf(all, sides), templateTokens: isPrompt(turns) ? turns.tokens : [] }
}

function findingsOf(all: BySide<Renderings>, sides: Sides): SettingFinding[] {
  const without = SIDES.filter((side) => !Object.values(all[side]).some(Boolean))
  if (without.length > 0) return [{ unstated: 'the chat template', by: without }]

  const findings: SettingFinding[] = []
  const differing: { name: Probe; details: string[] }[] = []
  // Where a template knows no tools, each runtime has its own way with a call.
  const hasTools = SIDES.some((side) => takesTools(all[side]))
  for (const name of NAMES.filter((one) => hasTools || one !== 'a tool call and its result')) {
    const [reference, candidate] = [all.reference[name], all.candidate[name]]
    if (!reference || !candidate) {
      findings.push({ unstated: `the prompt with ${name}`, by: SIDES.filter((side) => !all[side][name]) })
      continue
    }
    const found = compare({ reference, candidate }, name, sides)
    if (Array.isArray(found)) differing.push({ name, details: found })
    else if (found) findings.push(found)
  }
  if (differing.length === 0) return findings
  const what = `renders another prompt for a conversation with ${differing.map(({ name }) => name).join('; ')}`
  return [{ setting: 'chatTemplate', what, details: [...differing[0]!.details, ...KEYS] }, ...findings]
}

const isPrompt = (one: unknown): one is ChatPrompt =>
  isRecord(one) && typeof one.text === 'string' && Array.isArray(one.tokens)

const takesTools = ({ tools }: Renderings): boolean =>
  isPrompt(tools) && tools.text.includes(PROBES.tools.tools[0]!.function.name)

async function renderAll(sides: Sides, side: Side): Promise<Renderings> {
  const model = sides[side]
  const renderings: Renderings = {}
  let typeErrors = 0
  for (const name of has(model, 'chatPrompt') ? NAMES : []) {
    try {
      const prompt: unknown = await model.chatPrompt!(structuredClone(PROBES[name]))
      if (isPrompt(prompt)) renderings[name] = { text: prompt.text, tokens: [...prompt.tokens] }
    } catch (error) {
      if (isRecord(error) && error.name === 'TypeError') typeErrors++
      const isUnknown = isDoesNotFit(error) || (model.replayed && NOT_STORED.test(messageOf(error)))
      if (!isUnknown) renderings[name] = { refusal: messageOf(error) }
    }
    await sides.pause()
  }
  // A backend's own helper by this name takes something else than a request, or gives something else than a prompt.
  return typeErrors === NAMES.length ? {} : renderings
}

/** The lines that show a difference, or a note on one that is no template's doing. */
function compare(
  pair: BySide<NonNullable<Rendering>>,
  name: Probe,
  sides: Sides,
): string[] | SettingFinding | undefined {
  const { reference, candidate } = pair
  const both = (show: (side: Side) => string): string[] => SIDES.map((side) => `${side}  ${show(side)}`)
  if (!isPrompt(reference) || !isPrompt(candidate)) {
    if (!isPrompt(reference) && !isPrompt(candidate))
      return { note: `neither side renders a conversation with ${name}: ${printable(candidate.refusal, 200)}` }
    return both((side) => ('refusal' in pair[side] ? `throws: ${printable(pair[side].refusal, 200)}` : 'renders it'))
  }

  const prompts = { reference, candidate }
  // One runtime spells the BOS in its text, and another adds it afterwards.
  if (reference.tokens.length > 0 && firstDifference(reference.tokens, candidate.tokens) === undefined) return undefined
  const [ours, theirs] = SIDES.map((side) => prompts[side].text.replace(DATE, '(date)')) as [string, string]
  const character = firstDifference(ours, theirs)
  if (character !== undefined) return both((side) => textAround(side === 'reference' ? ours : theirs, character))
  if (reference.text !== candidate.text)
    return { note: 'the two chat templates write other dates, and are otherwise alike' }

  const [before, after] = SIDES.map((side) => {
    const [{ tokens }, { addsBos, bos }] = [prompts[side], statedBy(sides[side])]
    return addsBos && tokens[0] === bos ? tokens.slice(1) : tokens
  }) as [number[], number[]]
  const token = firstDifference(before, after)
  if (token !== undefined) {
    const shown = both((side) => tokensAround(side === 'reference' ? before : after, token))
    return ['The text is the same, and is split into other tokens', ...shown]
  }
  if (reference.tokens.length === candidate.tokens.length) return undefined
  const adding = reference.tokens.length > candidate.tokens.length ? 'reference' : 'candidate'
  return { note: `only the ${adding}'s runtime puts a BOS before what the chat template renders` }
}
