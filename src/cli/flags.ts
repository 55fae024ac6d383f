import { parseArgs } from 'node:util'
import { GateInputError } from '../base/errors.ts'
import { checkValue, unknownName } from '../base/options.ts'
import { describeValue } from '../base/text.ts'
import type { Flag } from './command.ts'

/** Reads a command's arguments. An unknown, repeated or malformed flag is an error, never ignored. */
export function parseFlags(
  where: string,
  args: string[],
  flags: Record<string, Flag>,
): { values: Record<string, unknown>; positionals: string[] } {
  const options = Object.fromEntries(
    Object.entries(flags).map(([name, { value }]) => [name, { type: value ? 'string' : 'boolean' } as const]),
  )
  const { tokens, positionals } = parseArgs({ args, options, strict: false, tokens: true })
  const values: Record<string, unknown> = {}

  for (const token of tokens) {
    if (token.kind !== 'option') continue
    if (!Object.hasOwn(flags, token.name)) {
      throw unknownName(
        where,
        'flag',
        token.rawName,
        Object.keys(flags).map((name) => `--${name}`),
      )
    }
    const place = `${where}: --${token.name}`
    if (token.name in values) throw new GateInputError(`${place} is given twice`)
    values[token.name] = readValue(place, flags[token.name]!, token.value)
  }

  const missing = Object.keys(flags).find((name) => flags[name]!.required && !(name in values))
  if (missing) throw new GateInputError(`${where}: --${missing} is required`)
  return { values, positionals }
}

function readValue(place: string, flag: Flag, text: string | undefined): unknown {
  if (!flag.value) {
    if (text !== undefined) throw new GateInputError(`${place} takes no value`)
    return true
  }
  if (!text || text.startsWith('--')) throw new GateInputError(`${place} needs a value: ${flag.value}`)

  const toNumber = (part: string): number => {
    if (part.trim() && Number.isFinite(Number(part))) return Number(part)
    throw new GateInputError(`${place} takes a number, not ${describeValue(part)}`)
  }
  const parts = text.split(',').map((part) => part.trim())
  const readers = { number: () => toNumber(text), numbers: () => parts.map(toNumber), list: () => parts }
  const value = flag.as ? readers[flag.as]() : text
  if (flag.rule) checkValue(place, value, flag.rule)
  return value
}

export function flagHelp(flags: Record<string, Flag>): string[] {
  const rows = Object.entries(flags).map(([name, flag]) => ({
    usage: `--${name}${flag.value ? ` ${flag.value}` : ''}`,
    help: flag.help + (flag.required ? ' (required)' : ''),
  }))
  const width = Math.max(...rows.map(({ usage }) => usage.length))
  return rows.map(({ usage, help }) => `  ${usage.padEnd(width)}  ${help}`)
}
