import { basename } from 'node:path'
import { isRecord } from '../../base/errors.ts'
import { isTensor } from '../../base/tensor.ts'
import { printable } from '../../base/text.ts'
import { type ChatMessage, textIn } from '../../kinds/reply/chat.ts'
import { ABILITIES, type AbilityName } from '../abilities.ts'
import { keyFrom } from '../recorded/answers.ts'
import { callName, inputText } from '../recorded/input.ts'

const SHOWN = 100

/** A call's key, which nothing about the backend is part of, and its input as a person would know it. */
export async function questionOf(
  call: AbilityName,
  args: unknown[],
  truncates: boolean,
): Promise<{ key: string; input: string }> {
  const text = await inputText(call, args)
  return { key: keyFrom(callName(call, truncates), text), input: printable(shown(call, args[0], text), SHOWN) }
}

function shown(call: AbilityName, first: unknown, text: string): string {
  if (ABILITIES[call].file)
    return typeof first === 'string' && !first.startsWith('data:') ? basename(first) : `sha256 ${text.slice(2, 14)}`
  if (call === 'run') {
    const feeds = Object.entries(first as object)
    return feeds.map(([name, feed]) => (isTensor(feed) ? `${name} [${feed.dims.join(', ')}]` : name)).join(', ')
  }
  // It is read back from the key's text, in which an image is a hash and not a path of this machine.
  const [input] = JSON.parse(text) as unknown[]
  const main = isRecord(input) ? (input.state ?? lastMessage(input) ?? input.query ?? input.tokens ?? input) : input
  const one: unknown = Array.isArray(main) && main.length === 1 ? main[0] : main
  return typeof one === 'string' ? one : JSON.stringify(one)
}

function lastMessage({ messages }: Record<string, unknown>): string | undefined {
  return Array.isArray(messages) && messages.length > 0 ? textIn(messages.at(-1) as ChatMessage) : undefined
}
