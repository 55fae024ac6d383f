import { commands } from 'vitest/browser'
import { GateInputError } from '../../base/errors.ts'
import { COMMAND, type PageRequests } from './protocol.ts'

// Vitest's socket closes on a message of 100 MiB, and the run then hangs.
const MAX_MIB = 64

export async function askNode<Name extends keyof PageRequests>(
  name: Name,
  ...args: Parameters<PageRequests[Name]>
): Promise<ReturnType<PageRequests[Name]>> {
  const text = JSON.stringify(args)
  if (text.length > MAX_MIB * 2 ** 20) {
    throw new GateInputError(
      `a browser test cannot write over ${MAX_MIB} MiB to a baseline. Keep a part of the outputs.`,
    )
  }
  const command = Reflect.get(commands, COMMAND) as (name: Name, text: string) => Promise<string | undefined>
  const answer = await command(name, text)
  return (answer ? JSON.parse(answer) : undefined) as ReturnType<PageRequests[Name]>
}
