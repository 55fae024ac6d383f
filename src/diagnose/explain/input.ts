// Whether the two sides read the same thing.
import { has } from '../../backends/abilities.ts'
import type { ChatPrompt } from '../../backends/backend.ts'
import { splitState, stateText } from '../../backends/state.ts'
import { deepCopy } from '../../base/copy.ts'
import { countOf, printable } from '../../base/text.ts'
import type { Case } from '../../formats/manifest.ts'
import type { CaseRow } from '../../gates/agreement/pairs.ts'
import { textAround } from '../../kinds/generation/excerpt.ts'
import { firstDifference } from '../../kinds/generation/split.ts'
import type { ChatRequest } from '../../kinds/reply/chat.ts'
import { describeOtherTokens } from '../../tasks/other-tokens.ts'
import type { Sides, Task } from '../../tasks/task.ts'
import type { DisagreementCause } from './result.ts'

/** Other tokens, by the gate's own account. */
export function tokenCauses(rows: CaseRow[]): DisagreementCause[] {
  const differing = rows.filter(({ mismatch }) => mismatch)
  if (differing.length === 0) return []
  const { suite, index, mismatch } = differing[0]!
  const evidence = `other tokens in ${countOf(differing.length, rows.length, 'case')}. On ${printable(`${suite}/${index}`)}, the candidate ${mismatch}`
  return [{ where: 'the tokenizer', evidence, stage: 'input' }]
}

/** For the tasks that go through a chat template: where the rendered prompts part. */
export async function promptCauses(task: Task, cases: Case[], sides: Sides): Promise<DisagreementCause[]> {
  const chats = task.needs.includes('chat')
  if (!chats && !task.needs.includes('classify')) return []
  if (!has(sides.reference, 'chatPrompt') || !has(sides.candidate, 'chatPrompt')) return []

  const found = { text: [] as string[], tokens: [] as string[] }
  for (const { id, state } of cases) {
    const request = chats ? state : { messages: [{ role: 'user', content: stateText(splitState(state).state) }] }
    const render = async (side: 'reference' | 'candidate'): Promise<ChatPrompt | undefined> => {
      await sides.pause()
      // A request that a side refuses is the gate's to report.
      return Promise.resolve()
        .then(() => sides[side].chatPrompt!(deepCopy(request) as ChatRequest))
        .catch(() => undefined)
    }
    const [theirs, ours] = [await render('reference'), await render('candidate')]
    if (!theirs || !ours) continue
    const at = firstDifference(theirs.text, ours.text)
    const tokens = describeOtherTokens(ours.tokens, theirs.tokens)
    const place = `On ${printable(id)}, the candidate`
    if (at !== undefined)
      found.text.push(`${place} reads ${textAround(ours.text, at)}, and the reference ${textAround(theirs.text, at)}`)
    else if (tokens) found.tokens.push(`${place} ${tokens}`)
  }
  const cause = (where: string, what: string, all: string[]): DisagreementCause[] =>
    all.length > 0
      ? [{ where, evidence: `${what} in ${countOf(all.length, cases.length, 'case')}. ${all[0]}`, stage: 'input' }]
      : []
  return [
    ...cause('the chat template', 'another prompt', found.text),
    ...cause('the tokenizer', 'the same prompt in other tokens', found.tokens),
  ]
}
