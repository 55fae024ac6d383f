import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import { stripVTControlCharacters } from 'node:util'
import { GateInputError, messageOf } from '../../base/errors.ts'
import { formatCount, printable } from '../../base/text.ts'
import { showPath } from '../../formats/files.ts'
import { spawnGroup } from '../process-group.ts'

/** It says this once the model is loaded. */
const LISTENING = /\blistening on (http:\/\/127\.0\.0\.1:\d+)/
const COMPLAINT = /^[\d.]+ E |\berror\b|\bfailed\b|GGML_ASSERT/i
const KEPT_LINES = 40
/** How long the end of a process may lag behind a closed connection, or its last words behind that end. */
const LAG_MS = 1000

export interface ServerLaunch {
  command: string
  args: string[]
  env: NodeJS.ProcessEnv
  timeout: number
}

export interface RunningServer {
  origin: string
  /** All that it wrote until it was ready. */
  log: string
  /** Why it ended, with its last words, if it has ended or does so in a moment. */
  ending: () => Promise<Error | undefined>
  /** Resolves once it has gone, and so has freed its memory. */
  stop: () => Promise<void>
}

/** Resolves when the server is ready. It is stopped if it is not, and whenever `signal` aborts. */
export async function startServer(
  { command, args, env, timeout }: ServerLaunch,
  signal: AbortSignal,
): Promise<RunningServer> {
  signal.throwIfAborted()
  const group = spawnGroup(command, args, env)
  const { child } = group
  const exited = new Promise((resolve) => child.once('exit', resolve)).then(() => group.kill())
  const closed = new Promise((resolve) => child.once('close', resolve))
  await once(child, 'spawn').catch((error: NodeJS.ErrnoException) => {
    const cause = error.code === 'ENOENT' ? 'there is no such program' : messageOf(error)
    throw new GateInputError(
      `cannot start ${showPath(command)}: ${cause}. Install llama.cpp, as from conda-forge or Homebrew, or give its llama-server as command.`,
    )
  })

  const recent: string[] = []
  let log = ''
  let origin: string | undefined
  let wake = (): void => {}
  const woken = new Promise<void>((resolve) => (wake = resolve))
  for (const input of [child.stdout, child.stderr]) {
    createInterface({ input }).on('line', (raw) => {
      const line = stripVTControlCharacters(raw)
      if (line.trim() !== '' && recent.push(line) > KEPT_LINES) recent.shift()
      if (origin) return
      log += `${line}\n`
      origin = LISTENING.exec(line)?.[1]
      if (origin) wake()
    })
  }

  async function stop(): Promise<void> {
    signal.removeEventListener('abort', onAbort)
    group.kill()
    await exited
    await Promise.race([closed, sleep(LAG_MS, undefined, { ref: false })])
    for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.destroy()
  }
  const onAbort = (): void => void stop()
  signal.addEventListener('abort', onAbort)
  if (signal.aborted) onAbort()

  async function failure(cause: string): Promise<Error> {
    await stop()
    return new Error(`llama-server ${cause}. ${lastWords(recent)}`)
  }
  const hasEnded = (): boolean => (child.exitCode ?? child.signalCode) !== null
  const howItEnded = (): string =>
    child.signalCode
      ? `was killed by ${child.signalCode}${child.signalCode === 'SIGKILL' ? ', as happens when memory runs out' : ''}`
      : `exited with code ${child.exitCode}`

  const timer = setTimeout(wake, Math.min(timeout, 2 ** 31 - 1))
  await Promise.race([woken, exited])
  clearTimeout(timer)
  if (!origin || hasEnded() || signal.aborted) {
    const late = `was not ready within ${formatCount(timeout)} ms. If it needs longer, raise startTimeout`
    const error = await failure(hasEnded() ? `did not start: it ${howItEnded()}` : late)
    signal.throwIfAborted()
    throw error
  }

  return {
    origin,
    log,
    stop,
    async ending() {
      await Promise.race([exited, sleep(LAG_MS, undefined, { ref: false })])
      return hasEnded() ? failure(howItEnded()) : undefined
    },
  }
}

/** Its first complaints name the cause, and may be followed by its usage. */
function lastWords(recent: string[]): string {
  if (recent.length === 0) return 'It wrote nothing.'
  const complaints = recent.slice(0, -8).filter((line) => COMPLAINT.test(line))
  const lines = [...(complaints.length > 0 ? [...complaints.slice(0, 4), '…'] : []), ...recent.slice(-8)]
  return `Its last words:\n${lines.map((line) => `  ${printable(line, 300)}`).join('\n')}`
}
