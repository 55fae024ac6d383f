import { GateInputError, messageOf } from '../compare/errors.ts'
import { printableLines } from '../compare/text.ts'

const INSTALL_COMMANDS: Record<string, string> = { pnpm: 'pnpm add -D', yarn: 'yarn add -D', bun: 'bun add -d' }

/**
 * Imports an optional native package on first use, as in `loadPeer('sharp', 'toMatchImage', () => import('sharp'))`.
 * A missing one gives the command that installs it.
 */
export async function loadPeer<T>(name: string, neededBy: string, load: () => Promise<T>): Promise<T> {
  try {
    return await load()
  } catch (cause) {
    const manager = process.env.npm_config_user_agent?.split('/')[0] ?? ''
    const command = `${INSTALL_COMMANDS[manager] ?? 'npm install -D'} ${name}`
    const missing = new RegExp(`(Cannot find (package|module)|Could not resolve) ['"]${name}['"/]`).test(
      messageOf(cause),
    )
    if (missing) throw new GateInputError(`${neededBy} needs the package ${name}. Install it: ${command}`)
    const reason = printableLines(messageOf(cause), 6)
    throw new GateInputError(`${neededBy} needs the package ${name}, which is installed but does not load: ${reason}`, {
      cause,
    })
  }
}
