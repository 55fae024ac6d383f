// Reasoning that a server does not mark as such.
import type { Offer } from './offer.ts'

const OPENING = String.raw`(<(\w+:)?think(ing)?>|\[THINK\]|<\|channel\|?>|<\|START_THINKING\|>)`
const [STARTS, ENDS_OPEN] = [new RegExp(`^\\s*${OPENING}`), new RegExp(`${OPENING}\\s*$`)]
const CLOSING = /<\/(\w+:)?think(ing)?>|\[\/THINK\]|<\|message\|>|<channel\|>|<\|END_THINKING\|>/

/** A server hides an opening token that stands alone, so the reply looks empty. */
export const startsThought = (text: string | null | undefined): boolean => STARTS.test(text ?? '')

export const closesThought = (text: string): boolean => CLOSING.test(text)

/** Some templates open the thought themselves, so that no tag in the reply shows it. */
export async function opensThought({ prompts }: Offer, request: Record<string, unknown>): Promise<boolean> {
  return prompts !== undefined && ENDS_OPEN.test((await prompts.whole(request)).text.slice(-100))
}
